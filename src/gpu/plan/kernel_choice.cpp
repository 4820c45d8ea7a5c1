#include "gpu/plan/kernel_choice.hpp"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/plan/banks.hpp"
#include "gpu/plan/kernel_search.hpp"

namespace tilefft {
namespace {

/// Spends the shared memory that the resident blocks leave over on avoiding bank conflicts, and
/// places the tables.
void finish(PassKernel& kernel, const Hardware& hardware) {
  int table_at = 0;
  for (int i = 0; i < kernel.lines.size; ++i) {
    LineKernel& line = kernel.lines[i];
    if (line.fft_count() > 1) line.second_fft = reversed(line.fft);
    const int bytes = hardware.shared_bytes_for(kernel.resident_blocks) -
                      (line.shares_offsets() ? line.fft.lines * kernel.offsets_bytes() : 0);
    const int values = line.fft.lines * line.fft.length();
    choose_shared_layouts(line, kernel.complex_bytes(),
                          std::clamp(bytes / kernel.complex_bytes() - line.shared_at, values,
                                     values + values / 2 + 16));
    line.table_at = table_at;
    table_at = line.fold_roots_at() + static_cast<int>(line.form.root_count());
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
      "{}radices {} on {} lines{}{}{}",
      line.method == Method::bluestein ? fmt::format("Bluestein at {}, ", line.fft.length())
                                       : (line.method == Method::rader ? "Rader, " : ""),
      fmt::join(stages, " x "), line.fft.lines,
      (turns > 1 ? fmt::format(", {} times", turns) : "") +
          (line.form.sum.twins ? " of two real ones each" : "") +
          (line.loads_ahead ? ", loading ahead" : "") + (line.prefetches ? ", prefetching" : ""),
      line.load.used ? ", staged load" : "", line.store.used ? ", staged store" : "");
}

}  // namespace

std::vector<PassKernel> rank_kernels(const Pass& pass, const Hardware& hardware,
                                     std::size_t count) {
  Ranking ranking(count);
  (pass.sum().used         ? search_sums
   : pass.legs.size() == 1 ? search_lines
                           : search_bricks)(pass, hardware, ranking);
  std::vector<PassKernel> kernels;
  for (const auto& ranked : ranking.best()) finish(kernels.emplace_back(ranked.second), hardware);
  return kernels;
}

std::vector<PassKernel> varied_kernels(const Pass& pass, const Hardware& hardware,
                                       std::size_t count) {
  std::set<std::vector<int>> seen;
  std::vector<PassKernel> picked;
  for (const PassKernel& kernel : rank_kernels(pass, hardware, 20 * count)) {
    std::vector<int> traits{kernel.items, kernel.cluster, kernel.thread_count() / Hardware::warp};
    for (const LineKernel& line : kernel.lines) {
      traits.insert(traits.end(),
                    {line.fft.length(), line.fft.lines, line.fft.stages.size, line.load.used,
                     line.store.used, line.loads_ahead, line.prefetches});
    }
    if (seen.insert(traits).second && picked.size() < count) picked.push_back(kernel);
  }
  return picked;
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
