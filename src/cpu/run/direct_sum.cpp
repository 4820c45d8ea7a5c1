// A direct sum, on a run of results and a few taps at a time, which stay in the nearest cache.
#include "cpu/backend.hpp"
#include "cpu/kernels/kernels.hpp"
#include "support/interrupt.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::cpu_backend {
namespace {

constexpr long_index run_results = 512;
/// These are summed apart before they join the total, which also keeps rounding error small.
constexpr long_index run_taps = 64;

template <class Real, class Value>
void sum_run(const DirectSum& sum, long_index row, long_index first_result) {
  const ProductAxis& along = sum.axes[0];
  const auto kernel =
      available_kernels<Real>()[0]->add_products[std::is_same_v<Value, Real> ? 0 : 1];
  const long_index count = std::min(run_results, along.results - first_result);
  const long_index start = along.first + first_result;
  Value* const results = static_cast<Value*>(sum.results) + sum.locate(row, 0).results +
                         first_result * along.result_stride;
  Value apart[run_results];
  Value* const totals = along.result_stride == 1 ? results : apart;
  std::fill_n(totals, count, Value{});
  Value taps[run_taps];
  Value gathered[run_results + run_taps];

  for (long_index tap_row = 0; tap_row < sum.tap_rows; ++tap_row) {
    const DirectSum::Row at = sum.locate(row, tap_row);
    const long_index end = at.has_samples ? std::min(along.taps, along.samples - start) : 0;
    for (long_index tap = std::max(1 - start - count, 0LL); tap < end; tap += run_taps) {
      const long_index tap_count = std::min(run_taps, end - tap);
      count_work(count * tap_count / 16 + 1);
      const Value* own_taps = static_cast<const Value*>(sum.taps) + at.taps;
      for (long_index j = 0; j < tap_count; ++j)
        taps[j] = conjugate_if(sum.conjugates_taps, own_taps[(tap + j) * along.tap_stride]);

      // Result i and tap j meet sample `origin` + i + j, which exists if i + j is in [low, high).
      const long_index origin = start + tap;
      const long_index low = std::max(-origin, 0LL);
      const long_index high = std::min(count + tap_count - 1, along.samples - origin);
      const Value* samples = static_cast<const Value*>(sum.samples) + at.samples +
                             (origin + low) * along.sample_stride;
      if (along.sample_stride != 1 || sum.conjugates_samples) {
        for (long_index i = 0; i < high - low; ++i)
          gathered[i] = conjugate_if(sum.conjugates_samples, samples[i * along.sample_stride]);
        samples = gathered;
      }
      const auto add = [&](long_index from, long_index to, long_index j, long_index tap_run) {
        if (from >= to) return;
        kernel(reinterpret_cast<const Real*>(samples + from + j - low),
               reinterpret_cast<const Real*>(taps + j), tap_run,
               reinterpret_cast<Real*>(totals + from), to - from);
      };
      // The results at either end lack some samples, and take one tap at a time.
      const long_index whole = std::min(low, count);
      const long_index whole_end = std::clamp(high - tap_count + 1, whole, count);
      add(whole, whole_end, 0, tap_count);
      for (long_index j = 0; j < tap_count && whole_end - whole < count; ++j) {
        add(std::max(low - j, 0LL), std::min(whole, high - j), j, 1);
        add(whole_end, std::min(count, high - j), j, 1);
      }
    }
  }
  for (long_index i = 0; i < count && totals == apart; ++i)
    results[i * along.result_stride] = apart[i];
}

}  // namespace

void sum_directly(const DirectSum& sum, DType type, int workers) {
  // In the order of `DType`.
  constexpr std::array runs{sum_run<float, float>, sum_run<double, double>,
                            sum_run<float, tile::complex<float>>,
                            sum_run<double, tile::complex<double>>};
  const long_index each = (sum.axes[0].results + run_results - 1) / run_results;
  share_out(usable_workers(workers), sum.rows * each, [&](int, Span span) {
    for (long_index i = span.first; i < span.end; ++i)
      runs[static_cast<std::size_t>(type)](sum, i / each, i % each * run_results);
  });
}

}  // namespace tilefft::cpu_backend
