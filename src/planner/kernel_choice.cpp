#include "planner/kernel_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "planner/banks.hpp"
#include "planner/factorize.hpp"
#include "planner/kernel_search.hpp"
#include "tilefft/error.hpp"

namespace tilefft {
namespace {

void check_supported(const Pass& pass, const PassLeg& leg, const Hardware& hardware) {
  const LineForm& form = leg.form;
  const int axis = pass.slots[leg.slot].axis;
  if (const std::int64_t rough = rough_part(form.length); rough != 1) {
    throw Unsupported(fmt::format(
        "axis {}: the GPU takes lengths whose prime factors are at most {}, and {} has the factor "
        "{}. Use the CPU, or set size to pad it to {}.",
        axis, largest_radix_prime, form.length, rough,
        next_smooth(form.length, largest_radix_prime)));
  }
  const std::int64_t longest = hardware.block_shared_bytes / pass.complex_bytes();
  if (form.core_length() > longest) {
    throw Unsupported(fmt::format(
        "axis {}: a line of {} points does not fit in one block of sm_{}, which holds {} complex "
        "values of this precision, or twice that many reals of an even length. Use the CPU.",
        axis, form.length, hardware.architecture, longest));
  }
}

tile::fft_shape reversed(const tile::fft_shape& fft) {
  tile::fft_shape result{fft.lines};
  const tile::thread_order order = fft.stages[fft.stages.size - 1].order;
  for (int i = fft.stages.size - 1; i >= 0; --i) {
    result.stages.push_back({fft.stages[i].radix, fft.stages[i].butterflies, order});
  }
  return result;
}

/// Spends the shared memory that the resident blocks leave over on avoiding bank conflicts, and
/// places the tables.
void finish(PassKernel& kernel, const Hardware& hardware) {
  int table_at = 0;
  for (int i = 0; i < kernel.lines.size; ++i) {
    LineKernel& line = kernel.lines[i];
    if (line.form.filtered) line.second_fft = reversed(line.fft);
    const int bytes = hardware.shared_bytes_for(kernel.resident_blocks) -
                      (line.shares_offsets() ? line.fft.lines * kernel.offsets_bytes() : 0);
    const int values = line.fft.lines * line.fft.length();
    choose_shared_layouts(line, kernel.complex_bytes(),
                          std::clamp(bytes / kernel.complex_bytes() - line.shared_at, values,
                                     values + values / 2 + 16));
    line.table_at = table_at;
    table_at = line.fold_roots_at() + static_cast<int>(line.form.fold_root_count());
  }
}

std::string describe(const LineKernel& line, int turns) {
  std::vector<std::string> stages;
  for (const tile::fft_stage& stage : line.fft.stages) {
    stages.push_back(stage.butterflies == 1
                         ? std::to_string(stage.radix)
                         : fmt::format("{}({})", stage.radix, stage.butterflies));
  }
  return fmt::format(
      "radices {} on {} lines{}{}{}", fmt::join(stages, " x "), line.fft.lines,
      (turns > 1 ? fmt::format(", {} times", turns) : "") +
          (line.form.sum.twins ? " of two real ones each" : "") +
          (line.loads_ahead ? ", loading ahead" : "") + (line.prefetches ? ", prefetching" : ""),
      line.load.used ? ", staged load" : "", line.store.used ? ", staged store" : "");
}

}  // namespace

std::vector<PassKernel> rank_kernels(const Pass& pass, const Hardware& hardware,
                                     std::size_t count) {
  for (const PassLeg& leg : pass.legs) check_supported(pass, leg, hardware);
  Ranking ranking(count);
  (pass.sum().used         ? search_sums
   : pass.legs.size() == 1 ? search_lines
                           : search_bricks)(pass, hardware, ranking);
  std::vector<PassKernel> kernels;
  for (const auto& ranked : ranking.best()) finish(kernels.emplace_back(ranked.second), hardware);
  return kernels;
}

PassKernel choose_kernel(const Pass& pass, const Hardware& hardware) {
  return rank_kernels(pass, hardware, 1).at(0);
}

std::string describe(const PassKernel& kernel) {
  std::string text;
  for (int i = 0; i < kernel.lines.size; ++i)
    text += describe(kernel.lines[i], kernel.turns(i)) + "; ";
  return text +
         fmt::format("{} threads, {} bytes shared{}", kernel.thread_count(), kernel.shared_bytes(),
                     kernel.cluster > 1 ? fmt::format(", in clusters of {}", kernel.cluster) : "");
}

}  // namespace tilefft
