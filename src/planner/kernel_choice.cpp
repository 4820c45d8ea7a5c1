#include "planner/kernel_choice.hpp"

#include <set>

#include <fmt/format.h>

#include "planner/banks.hpp"
#include "planner/factorize.hpp"
#include "planner/kernel_cost.hpp"

namespace tilefft {
namespace {

using tile::thread_order;

constexpr int max_radix = 32;
constexpr int max_values = 32;

void check_supported(const Pass& pass, const Hardware& hardware) {
  const LineForm& form = pass.form;
  if (const std::int64_t rough = rough_part(form.length); rough != 1) {
    throw Unsupported(fmt::format(
        "axis {}: the GPU takes lengths whose prime factors are at most {}, and {} has the factor "
        "{}. Use the CPU, or set size to pad it to {}.",
        pass.axis, largest_radix_prime, form.length, rough,
        next_smooth(form.length, largest_radix_prime)));
  }
  const std::int64_t longest = hardware.block_shared_bytes / pass.complex_bytes();
  if (form.core_length() > longest) {
    throw Unsupported(fmt::format(
        "axis {}: a line of {} points does not fit in one block of sm_{}, which holds {} complex "
        "values of this precision, or twice that many reals of an even length. Use the CPU.",
        pass.axis, form.length, hardware.architecture, longest));
  }
}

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

/// Ways to transform one line.
std::vector<tile::fft_shape> line_shapes(int length) {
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
    }
  }
  return shapes;
}

std::set<int> line_counts(const PassPattern& pattern) {
  std::set<int> counts;
  for (const int unit : {1, pattern.source.adjacent, pattern.sink.adjacent}) {
    for (int lines = unit; lines <= 256; lines *= 2) counts.insert(lines);
  }
  return counts;
}

/// Calls `visit` with each way to give the shape's first and last stages their data.
template <class Visit>
void for_each_staging(LineKernel& kernel, const PassPattern& pattern, const Visit& visit) {
  auto& stages = kernel.fft.stages;
  const thread_order first = pattern.source.order;
  const thread_order last = pattern.sink.order;
  for (int i = 0; i < stages.size; ++i) stages[i].order = i == 0 ? first : last;
  const int lines = kernel.fft.lines;
  const auto interleave = [&](const SidePattern& side) {
    return side.adjacent < max_adjacent && lines % side.adjacent == 0 ? side.adjacent : lines;
  };
  kernel.load.interleave = interleave(pattern.source);
  kernel.store.interleave = interleave(pattern.sink);
  const bool must_stage = stages.size == 1 && first != last;  // One stage has only one order.
  const auto may_gain = [&](const SidePattern& side, int stage) {
    return interleave(side) < lines &&
           side.adjacent * kernel.fft.threads_per_line(stage) * kernel.complex_bytes() <= 128;
  };
  for (const bool load : {false, true}) {
    for (const bool store : {false, true}) {
      if ((load && !may_gain(pattern.source, 0)) ||
          (store != must_stage && (must_stage || !may_gain(pattern.sink, stages.size - 1)))) {
        continue;
      }
      kernel.load.used = load;
      kernel.store.used = store;
      visit(kernel);
    }
  }
}

/// The shared memory of a kernel whose layouts have no gaps.
int least_shared_bytes(const LineKernel& kernel) {
  if (kernel.fft.stages.size == 1 && !kernel.load.used && !kernel.stores_through_shared()) return 0;
  return kernel.fft.lines * (kernel.fft.length() * kernel.complex_bytes() +
                             (kernel.shares_offsets() ? static_cast<int>(sizeof(Offsets)) : 0));
}

/// Spends the shared memory that the resident blocks leave over on avoiding bank conflicts.
void finish(LineKernel& kernel, const Hardware& hardware) {
  const int share =
      hardware.shared_bytes / kernel.resident_blocks / 128 * 128 - hardware.reserved_shared_bytes();
  const int values = kernel.fft.lines * kernel.fft.length();
  const int spare = std::max(share - least_shared_bytes(kernel), 0) / kernel.complex_bytes();
  choose_shared_layouts(kernel, values + std::min(spare, values / 2 + 16));
}

}  // namespace

std::vector<LineKernel> rank_kernels(const Pass& pass, const Hardware& hardware,
                                     std::size_t count) {
  check_supported(pass, hardware);
  const PassPattern pattern = pattern_of(pass);
  const std::set<int> lines_per_block = line_counts(pattern);

  std::vector<std::pair<double, LineKernel>> best;
  const auto consider = [&](LineKernel& kernel) {
    const int least = least_shared_bytes(kernel);
    if (least > hardware.block_shared_bytes) return;
    const int padded = least + least / kernel.fft.stages[0].radix;
    kernel.resident_blocks = std::max(blocks_that_fit(kernel, padded, hardware), 1);
    const double cost = cycles_per_line(kernel, pattern, hardware);
    if (best.size() == count && cost >= best.back().first) return;
    const auto place = std::upper_bound(best.begin(), best.end(), cost,
                                        [](double a, const auto& b) { return a < b.first; });
    best.insert(place, {cost, kernel});
    if (best.size() > count) best.pop_back();
  };
  for (const tile::fft_shape& shape : line_shapes(static_cast<int>(pass.form.core_length()))) {
    LineKernel kernel{pass.is_double, pass.form, shape, {}, {}};
    const int line_threads = shape.thread_count();
    for (const int lines : lines_per_block) {
      if (lines * line_threads > Hardware::max_block_threads) break;
      if (lines * line_threads < Hardware::warp) continue;
      kernel.fft.lines = lines;
      for_each_staging(kernel, pattern, consider);
    }
  }

  std::vector<LineKernel> kernels;
  for (auto& [cost, kernel] : best) {
    finish(kernel, hardware);
    kernels.push_back(kernel);
  }
  return kernels;
}

LineKernel choose_kernel(const Pass& pass, const Hardware& hardware) {
  return rank_kernels(pass, hardware, 1).at(0);
}

std::string describe(const LineKernel& kernel) {
  std::vector<std::string> stages;
  for (const tile::fft_stage& stage : kernel.fft.stages) {
    stages.push_back(stage.butterflies == 1
                         ? std::to_string(stage.radix)
                         : fmt::format("{}({})", stage.radix, stage.butterflies));
  }
  return fmt::format("radices {}, {} lines on {} threads, {} bytes shared{}{}",
                     fmt::join(stages, " x "), kernel.fft.lines, kernel.fft.thread_count(),
                     kernel.shared_bytes(), kernel.load.used ? ", staged load" : "",
                     kernel.store.used ? ", staged store" : "");
}

}  // namespace tilefft
