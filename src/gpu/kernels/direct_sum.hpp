// The kernels of a direct sum. A block takes a run of results, and brings a few taps and their
// samples into shared memory at a time. Each thread has neighbouring results, so that it uses a
// sample for many products. Where results are few, several blocks share each one's taps.
#pragma once

#include "line/direct_sum.hpp"

namespace tilefft::kernels {

inline constexpr int direct_threads = 64;
/// An odd number, so that the threads read from different banks.
inline constexpr int direct_own = 7;
inline constexpr int direct_results = direct_threads * direct_own;
/// These are summed apart before they join the total, which also keeps rounding error small.
inline constexpr int direct_taps = 18 * direct_own;
inline constexpr int direct_shared_values = direct_results + 2 * direct_taps;

struct DirectArguments {
  DirectSum sum;
  /// The blocks that share a run of results. With more than one, each leaves its sums in `partial`.
  tile::long_index parts = 1;
  void* partial = nullptr;

  TILEFFT_INLINE tile::long_index row_runs() const {
    return (sum.axes[0].results + direct_results - 1) / direct_results;
  }
  TILEFFT_INLINE tile::long_index runs() const { return sum.rows * row_runs(); }
  TILEFFT_INLINE tile::long_index tap_runs() const {
    return (sum.axes[0].taps + direct_taps - 1) / direct_taps;
  }
};

template <class Real>
TILEFFT_INLINE bool is_finite(Real value) {
  return value * 0 == 0;
}

template <class Real>
TILEFFT_INLINE bool is_finite(const tile::complex<Real>& value) {
  return is_finite(value.re) && is_finite(value.im);
}

/// Writes `totals(i)` as result i of a run.
template <class Value, class Block, class Totals>
TILEFFT_INLINE void store_run(const Block& block, const DirectArguments& arguments,
                              tile::long_index run, const Totals& totals) {
  const ProductAxis& along = arguments.sum.axes[0];
  const tile::long_index first = run % arguments.row_runs() * direct_results;
  Value* results = static_cast<Value*>(arguments.sum.results) +
                   arguments.sum.locate(run / arguments.row_runs(), 0).results;
  for (int i = block.thread(); i < direct_results && first + i < along.results; i += direct_threads)
    results[(first + i) * along.result_stride] = totals(i);
}

/// Adds the products of `count` taps to the thread's totals. Sample i of the block exists if it is
/// in [low, high), and is 0 otherwise.
template <class Value>
TILEFFT_INLINE void add_products(const Value* samples, const Value* taps, int count,
                                 bool are_finite, int own, int low, int high,
                                 Value (&totals)[direct_own]) {
  Value sums[direct_own] = {};
  int tap = 0;
  // A finite tap times a sample that does not exist adds nothing, so it needs no test.
  for (; are_finite && tap + direct_own <= count; tap += direct_own) {
    TILEFFT_UNROLL
    for (int j = 0; j < direct_own; ++j) {
      TILEFFT_UNROLL
      for (int i = 0; i < direct_own; ++i)
        sums[i] = sums[i] + samples[own + tap + i + j] * taps[tap + j];
    }
  }
  for (; tap < count; ++tap) {
    TILEFFT_UNROLL
    for (int i = 0; i < direct_own; ++i) {
      const int at = own + tap + i;
      if (at >= low && at < high) sums[i] = sums[i] + samples[at] * taps[tap];
    }
  }
  TILEFFT_UNROLL
  for (int i = 0; i < direct_own; ++i) totals[i] = totals[i] + sums[i];
}

template <class Value, class Block>
TILEFFT_INLINE void sum_directly(const Block& block, tile::long_index index,
                                 const DirectArguments& arguments, Value* shared) {
  using tile::long_index;
  const DirectSum& sum = arguments.sum;
  const ProductAxis& along = sum.axes[0];
  const long_index run = index / arguments.parts;
  const long_index row = run / arguments.row_runs();
  const long_index start = along.first + run % arguments.row_runs() * direct_results;
  const long_index tap_runs = arguments.tap_runs();
  const int own = block.thread() * direct_own;
  Value* taps = shared + direct_results + direct_taps;
  const auto within = [](long_index value, int most) {
    return static_cast<int>(value < 0 ? 0 : (value < most ? value : most));
  };

  Value totals[direct_own] = {};
  for (long_index step = index % arguments.parts; step < sum.tap_rows * tap_runs;
       step += arguments.parts) {
    const DirectSum::Row at = sum.locate(row, step / tap_runs);
    const long_index tap = step % tap_runs * direct_taps;
    const int count = within(along.taps - tap, direct_taps);
    const int reach = direct_results + count - 1;
    const int low = within(-(start + tap), reach);
    const int high = within(along.samples - (start + tap), reach);
    if (!at.has_samples || low >= high) continue;

    const Value* samples = static_cast<const Value*>(sum.samples) + at.samples;
    const Value* own_taps = static_cast<const Value*>(sum.taps) + at.taps;
    block.sync();
    TILEFFT_UNROLL
    for (int first = 0; first < direct_results + direct_taps; first += direct_threads) {
      const int i = first + block.thread();
      const Value sample =
          i >= low && i < high ? samples[(start + tap + i) * along.sample_stride] : Value{};
      if (i < reach) shared[i] = conjugate_if(sum.conjugates_samples, sample);
    }
    bool are_finite = true;
    for (int j = block.thread(); j < count; j += direct_threads) {
      taps[j] = conjugate_if(sum.conjugates_taps, own_taps[(tap + j) * along.tap_stride]);
      are_finite = are_finite && is_finite(taps[j]);
    }
    add_products(shared, taps, count, !block.any(!are_finite, false), own, low, high, totals);
  }

  // Through shared memory, so that neighbouring threads write neighbouring results.
  Value* staged = arguments.parts > 1
                      ? static_cast<Value*>(arguments.partial) + index * direct_results
                      : shared;
  block.sync();
  TILEFFT_UNROLL
  for (int i = 0; i < direct_own; ++i) staged[own + i] = totals[i];
  block.sync();
  if (arguments.parts == 1)
    store_run<Value>(block, arguments, run, [&](int i) { return shared[i]; });
}

/// Follows that, with a block for each run, if there are several parts.
template <class Value, class Block>
TILEFFT_INLINE void add_parts(const Block& block, tile::long_index run,
                              const DirectArguments& arguments) {
  const Value* partial =
      static_cast<const Value*>(arguments.partial) + run * arguments.parts * direct_results;
  store_run<Value>(block, arguments, run, [&](int i) {
    Value total{};
    for (int part = 0; part < arguments.parts; ++part)
      total = total + partial[part * direct_results + i];
    return total;
  });
}

}  // namespace tilefft::kernels
