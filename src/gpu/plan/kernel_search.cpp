#include "gpu/plan/kernel_search.hpp"

#include "line/tables/factorize.hpp"
#include "tilefft/tile/modular.hpp"

namespace tilefft {
namespace {

constexpr int max_radix = 32;

/// For each thread. The longest lines would otherwise need more threads than have enough registers.
int max_values(int length) { return length > 16384 ? 48 : 32; }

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

}  // namespace

std::vector<tile::fft_shape> line_shapes(int length, tile::thread_order first,
                                         tile::thread_order last) {
  std::vector<tile::fft_shape> shapes;
  for (const std::vector<int>& radices : radix_choices(length, max_radix, 1)) {
    std::set<int> thread_counts{std::min(length / radices.back(), Hardware::max_block_threads)};
    for (const int radix : radices) {
      for (int butterflies = 1; radix * butterflies <= max_values(length); ++butterflies) {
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

bool suits_rader(const LineForm& form) {
  constexpr long_index longest = 1 << 15;
  const long_index core = form.core_length();
  return core < longest && !has_butterflies(core) && has_butterflies(core - 1) &&
         tile::is_prime(core) && !form.filtered && !form.source.is_twiddled() &&
         !form.sink.is_twiddled() && form.source.chain.trend_terms == 0;
}

long_index least_padded_length(const LineForm& form) {
  return std::max(form.core_inputs() + form.core_results() - 1, form.core_length() + 1);
}

int least_shared_values(const LineKernel& line) {
  if (line.form.finish.is_used())
    return std::max(line.fft.lines * line.fft.length(), line.kept_values());
  const bool exchanges =
      line.fft.stages.size > 1 || line.load.used || line.store.used || line.uses_mirror();
  return exchanges ? line.fft.lines * (line.fft.length() + (line.method == Method::rader ? 1 : 0))
                   : 0;
}

}  // namespace tilefft
