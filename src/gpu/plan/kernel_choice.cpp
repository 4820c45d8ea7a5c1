#include "gpu/plan/kernel_choice.hpp"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/plan/kernel_search.hpp"

namespace tilefft {
namespace {

std::string describe_rader(const LineKernel& line) {
  const auto [first, second, is_real] = line.cofactor;
  if (first == 1) return "Rader, ";
  return fmt::format("{}{} x Rader of {}, ", first, second > 1 ? fmt::format(" x {}", second) : "",
                     line.fft.length() + 1);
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
                                       : (line.method == Method::rader ? describe_rader(line) : ""),
      fmt::join(stages, " x "), line.lines(),
      (turns > 1 ? fmt::format(", {} times", turns) : "") +
          (line.form.sum.twins ? " of two real ones each" : "") +
          (line.loads_ahead ? ", loading ahead" : "") + (line.prefetches ? ", prefetching" : "") +
          (line.follows_filter() ? ", in the filter's order" : ""),
      line.load.used ? ", staged load" : "", line.store.used ? ", staged store" : "");
}

}  // namespace

std::vector<PassKernel> rank_kernels(const Pass& pass, const Hardware& hardware,
                                     std::size_t count) {
  const Ranking ranking = search(pass, hardware, count);
  std::vector<PassKernel> kernels;
  for (const Candidate& ranked : ranking.best())
    lay_out(kernels.emplace_back(ranked.kernel), hardware);
  return kernels;
}

std::vector<PassKernel> varied_kernels(const Pass& pass, const Hardware& hardware,
                                       std::size_t count) {
  std::set<std::vector<int>> seen;
  std::vector<PassKernel> picked;
  for (const PassKernel& kernel : rank_kernels(pass, hardware, 20 * count)) {
    std::vector<int> traits{kernel.items, kernel.cluster, kernel.thread_count() / Hardware::warp};
    for (const LineKernel& line : kernel.lines) {
      traits.insert(traits.end(), {line.fft.length(), line.fft.lines, line.fft.stages.size,
                                   line.load.used, line.store.used, line.loads_ahead,
                                   line.prefetches, line.follows_filter(), line.cofactor.first});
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
