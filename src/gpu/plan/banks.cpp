#include "gpu/plan/banks.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace tilefft {
namespace {

using tile::encoding;
using tile::shared_layout;
using tile::stage_side;

/// The (line, index) that each of the first threads touches in one access. Other registers only
/// add a constant to every address, and later threads repeat the pattern.
using Access = std::vector<tile::multi_index<2>>;
constexpr int sampled_threads = 128;

Access access_of(const encoding& code) {
  const tile::digit_list threads = thread_digits(code);
  Access access;
  for (int thread = 0; thread < std::min(count_of(threads), sampled_threads); ++thread) {
    access.push_back({coordinate_of(threads, thread, 0), coordinate_of(threads, thread, 1)});
  }
  return access;
}

Access staged_access(const tile::fft_shape& fft, int interleave, int count) {
  Access access;
  for (int i = 0; i < std::min(fft.lines * count, sampled_threads); ++i) {
    access.push_back(staged_place(i, count, interleave));
    access.back()[1] %= fft.length();  // R2C's last bin comes from the first value.
  }
  return access;
}

/// Cycles per group of `lanes` threads: 1 without conflicts.
double cycles_of(const Access& access, const shared_layout& layout, int lanes) {
  int cycles = 0;
  int groups = 0;
  for (std::size_t first = 0; first < access.size(); first += lanes, ++groups) {
    std::array<int, 16> hits{};
    std::array<int, 16> latest{};
    int worst = 1;
    for (std::size_t i = first; i < std::min(access.size(), first + lanes); ++i) {
      const int offset = layout.offset(access[i]);
      const int bank = offset & (lanes - 1);
      if (hits[bank] == 0 || latest[bank] != offset) worst = std::max(worst, ++hits[bank]);
      latest[bank] = offset;
    }
    cycles += worst;
  }
  return static_cast<double>(cycles) / groups;
}

/// One trip through shared memory.
struct Exchange {
  /// The distributions among its two sides.
  std::vector<encoding> codes;
  Access first;
  Access second;

  double cycles(const shared_layout& layout, int lanes) const {
    return (cycles_of(first, layout, lanes) + cycles_of(second, layout, lanes)) / 2;
  }
};

Exchange between_stages(const tile::fft_shape& fft, int stage) {
  const encoding from = stage_encoding(fft, stage, stage_side::output);
  const encoding to = stage_encoding(fft, stage + 1, stage_side::input);
  return {{from, to}, access_of(from), access_of(to)};
}

Exchange with_memory(const tile::fft_shape& fft, stage_side side, const Staging& staging,
                     int count) {
  const encoding code =
      stage_encoding(fft, side == stage_side::input ? 0 : fft.stages.size - 1, side);
  return {{code}, access_of(code), staged_access(fft, staging.interleave, count)};
}

/// Calls `visit(exchange, layout, period)` for each trip through shared memory. `period` is the
/// run of indices after which a gap is likeliest to help.
template <class Kernel, class Visit>
void for_each_exchange(Kernel& kernel, const Visit& visit) {
  for (auto* fft : {&kernel.fft, &kernel.second_fft}) {
    for (int stage = 0; stage + 1 < fft->stages.size; ++stage) {
      visit(between_stages(*fft, stage), fft->stages[stage].exchange, fft->done_before(stage + 1));
    }
  }
  // Rader's permutation leaves nothing to choose.
  if (kernel.method == Method::rader) return;
  if (kernel.load.used) {
    visit(with_memory(kernel.fft, stage_side::input, kernel.load,
                      static_cast<int>(kernel.form.core_length())),
          kernel.load.layout, 0);
  }
  if (kernel.store.used) {
    visit(with_memory(kernel.last_fft(), stage_side::output, kernel.store,
                      static_cast<int>(kernel.form.result_count())),
          kernel.store.layout, 0);
  }
  if (kernel.uses_mirror()) {
    const tile::fft_shape& fft =
        kernel.method == Method::bluestein ? kernel.second_fft : kernel.fft;
    const encoding code = stage_encoding(fft, fft.stages.size - 1, stage_side::output);
    visit(Exchange{{code}, access_of(code), access_of(code)}, kernel.mirror, 0);
  }
}

/// Lines one after another at some pitch, or interleaved; each with a gap every `period` indices.
std::vector<shared_layout> candidate_layouts(const tile::fft_shape& fft, int period, int lanes) {
  const int length = fft.length();
  std::vector<shared_layout> layouts;
  for (const int gap_period : {0, period, lanes}) {
    if (gap_period >= length || (gap_period != 0 && length % gap_period != 0)) continue;
    const int gaps = gap_period == 0 ? 0 : length / gap_period;
    for (int skew = gaps == 0 ? 0 : 1; skew < (gaps == 0 ? 1 : lanes); ++skew) {
      for (int extra = 0; extra < (fft.lines > 1 ? lanes : 1); ++extra) {
        layouts.push_back({{length + gaps * skew + extra, 1}, gap_period, skew});
      }
      if (fft.lines > 1) layouts.push_back({{1, fft.lines}, gap_period, skew});
    }
  }
  return layouts;
}

shared_layout best_layout(const Exchange& exchange, const tile::fft_shape& fft, int period,
                          int lanes, int max_values) {
  std::vector<std::pair<int, shared_layout>> by_span;
  for (const shared_layout& layout : candidate_layouts(fft, period, lanes)) {
    const int span = span_of(layout, exchange.codes.front());
    const auto additive = [&](const encoding& code) { return is_additive(layout, code); };
    if (span <= max_values && std::all_of(exchange.codes.begin(), exchange.codes.end(), additive)) {
      by_span.emplace_back(span, layout);
    }
  }
  std::stable_sort(by_span.begin(), by_span.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });

  shared_layout best = by_span.front().second;
  double fewest = exchange.cycles(best, lanes);
  for (const auto& [span, layout] : by_span) {
    if (fewest == 1) break;
    if (const double cycles = exchange.cycles(layout, lanes); cycles < fewest) {
      fewest = cycles;
      best = layout;
    }
  }
  return best;
}

}  // namespace

void choose_shared_layouts(LineKernel& kernel, int complex_bytes, int max_values) {
  for_each_exchange(kernel, [&](const Exchange& exchange, shared_layout& layout, int period) {
    layout = best_layout(exchange, kernel.fft, period, 128 / complex_bytes, max_values);
  });
}

double worst_conflict(const PassKernel& pass) {
  double worst = 1;
  for (const LineKernel& kernel : pass.lines) {
    for_each_exchange(
        kernel, [&](const Exchange& exchange, const shared_layout& layout, int /*period*/) {
          worst = std::max(worst, exchange.cycles(layout, 128 / pass.complex_bytes()));
        });
  }
  return worst;
}

}  // namespace tilefft
