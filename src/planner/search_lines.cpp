// Tries every number of lines per block, every way to share a line out, and staging either side.
#include <bit>
#include <set>

#include "planner/factorize.hpp"
#include "planner/kernel_search.hpp"

namespace tilefft {
namespace {

constexpr int max_radix = 32;
constexpr int max_values = 32;

/// The stages of a line on at most `threads` threads, each doing as few butterflies as it can.
tile::fft_shape share_out(const std::vector<int>& radices, int length, int threads) {
  tile::fft_shape fft;
  for (const int radix : radices) {
    int butterflies = (length / radix + threads - 1) / threads;
    while (length / radix % butterflies != 0) ++butterflies;
    fft.stages.push_back({radix, butterflies});
  }
  return fft;
}

/// A convolution is bound by its work on chip, where odd factors cost more than their arithmetic.
double padding_weight(const LineKernel& line) {
  if (!line.is_chirped()) return 1;
  const auto length = static_cast<unsigned>(line.fft.length());
  const unsigned odd = length >> std::countr_zero(length);
  return odd == 1 ? 1 : (odd < 9 ? 1.08 : (odd == 9 ? 1.12 : 1.25));
}

/// Calls `visit` with each way to give the shape's first and last stages their data.
template <class Visit>
void for_each_staging(LineKernel& line, const LegPattern& pattern, int complex_bytes,
                      const Visit& visit) {
  const tile::fft_shape& fft = line.fft;
  const auto interleave = [&](const SidePattern& side) {
    return side.adjacent < max_adjacent && fft.lines % side.adjacent == 0 ? side.adjacent
                                                                          : fft.lines;
  };
  const auto may_gain = [&](const SidePattern& side, int stage) {
    return interleave(side) < fft.lines &&
           side.adjacent * fft.threads_per_line(stage) * complex_bytes <= 128;
  };
  const bool may_load = may_gain(pattern.source, 0) && line.form.source.chain.trend_terms == 0;
  const bool may_store = may_gain(pattern.sink, line.fft_count() > 1 ? 0 : fft.stages.size - 1);
  // One stage has only one order.
  const bool must_store = fft.stages.size == 1 && pattern.source.order != pattern.sink.order;
  for (const bool load : {false, true}) {
    for (const bool store : {false, true}) {
      if ((load && !may_load) || (store ? !may_store && !must_store : must_store)) continue;
      line.load = {load, load ? interleave(pattern.source) : 1};
      line.store = {store, store ? interleave(pattern.sink) : 1};
      visit();
    }
  }
}

}  // namespace

std::vector<tile::fft_shape> line_shapes(int length, tile::thread_order first,
                                         tile::thread_order last) {
  std::vector<tile::fft_shape> shapes;
  for (const std::vector<int>& radices : radix_choices(length, max_radix, 1)) {
    std::set<int> thread_counts{std::min(length / radices.back(), Hardware::max_block_threads)};
    for (const int radix : radices) {
      for (int butterflies = 1; radix * butterflies <= max_values; ++butterflies) {
        if (length / radix % butterflies == 0) thread_counts.insert(length / radix / butterflies);
      }
    }
    for (const int threads : thread_counts) {
      if (threads > Hardware::max_block_threads) break;
      shapes.push_back(share_out(radices, length, threads));
      auto& stages = shapes.back().stages;
      for (int i = 0; i < stages.size; ++i) stages[i].order = i == 0 ? first : last;
    }
  }
  return shapes;
}

std::set<int> line_counts(const LegPattern& pattern) {
  std::set<int> counts;
  for (const int unit : {1, pattern.source.adjacent, pattern.sink.adjacent}) {
    for (int lines = unit; lines <= 256; lines *= 2) counts.insert(lines);
  }
  return counts;
}

long_index least_padded_length(const LineForm& form) {
  return std::max(form.core_inputs() + form.core_results() - 1, form.core_length() + 1);
}

int least_shared_values(const LineKernel& line) {
  const bool exchanges =
      line.fft.stages.size > 1 || line.load.used || line.store.used || line.uses_mirror();
  return exchanges ? line.fft.lines * line.fft.length() : 0;
}

void search_lines(const Pass& pass, const Hardware& hardware, Ranking& ranking) {
  const LegPattern pattern = pattern_of(pass, 0);
  PassKernel kernel{pass.is_double, pass.is_wide(), {LineKernel{pass.legs[0].form, {}}}};
  LineKernel& line = kernel.lines[0];
  const auto consider = [&] {
    const int bytes = least_shared_values(line) * kernel.complex_bytes() +
                      (line.shares_offsets() ? kernel.items * kernel.offsets_bytes() : 0);
    if (bytes > hardware.block_shared_bytes) return;
    const Work work = work_of(line, pattern, pass.is_double, hardware);
    kernel.resident_blocks =
        blocks_that_fit(work, bytes + bytes / line.fft.stages[0].radix, hardware);
    const double cost =
        cycles_of(work, kernel.resident_blocks) / kernel.items * padding_weight(line);
    if (ranking.accepts(cost)) ranking.add(cost, kernel);
  };

  const long_index core = line.form.core_length();
  std::vector<std::int64_t> lengths;
  if (rough_part(core) != 1) lengths = padded_lengths(least_padded_length(line.form));
  if (has_butterflies(core)) lengths.push_back(core);
  std::vector<tile::fft_shape> shapes;
  for (const std::int64_t length : lengths) {
    if (length * kernel.complex_bytes() > hardware.block_shared_bytes) continue;
    const auto more =
        line_shapes(static_cast<int>(length), pattern.source.order, pattern.sink.order);
    shapes.insert(shapes.end(), more.begin(), more.end());
  }

  const std::set<int> counts = line_counts(pattern);
  for (const tile::fft_shape& shape : shapes) {
    line.fft = shape;
    const int line_threads = shape.thread_count();
    for (const int lines : counts) {
      if (lines * line_threads > Hardware::max_block_threads) break;
      if (lines * line_threads < Hardware::warp) continue;
      kernel.items = line.fft.lines = lines;
      for_each_staging(line, pattern, kernel.complex_bytes(), consider);
    }
  }
}

}  // namespace tilefft
