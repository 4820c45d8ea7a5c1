// The kernel for one pass: each block loads a few whole lines, transforms them and stores them.
// It reaches its threads only through `Block`, so the same text runs on the host in the tests.
#pragma once

#include "planner/line_access.hpp"
#include "planner/line_kernel.hpp"
#include "tilefft/tile/block_fft.hpp"

namespace tilefft::kernels {

template <bool IsDouble>
struct Precision {
  using Real = float;
};
template <>
struct Precision<true> {
  using Real = double;
};

/// The block's lines, `Count` values each, as one run that its threads take in turns.
template <int Lines, int Count, int Threads, int Interleave>
struct FlatRun {
  static constexpr int turns = (Lines * Count + Threads - 1) / Threads;
  using Distribution = tile::tile_distribution<tile::encoding{.h_lengths = {{turns, Threads}},
                                                              .p_majors = {{1}},
                                                              .p_minors = {{1}},
                                                              .y_majors = {1},
                                                              .y_minors = {0}}>;

  TILEFFT_INLINE static constexpr bool contains(int i) {
    return turns * Threads == Lines * Count || i < Lines * Count;
  }

  /// The (line, index) of value `i`, or of the last value if there is none.
  TILEFFT_INLINE static constexpr tile::multi_index<2> place(int i) {
    return staged_place(contains(i) ? i : Lines * Count - 1, Count, Interleave);
  }
};

/// `Spec::kernel` is the `LineKernel`.
template <class Spec, tile::thread_block Block>
class LineGroup {
  using Real = typename Precision<Spec::kernel.is_double>::Real;
  using Complex = tile::complex<Real>;
  using Fft = tile::basic_block_fft<Real, Spec::kernel.fft>;

  static constexpr int lines = Fft::lines;
  static constexpr int fold_roots_at = tile::twiddle_count(Spec::kernel.fft);
  static constexpr int offsets_at = Spec::kernel.shared_values();
  static constexpr bool shares_offsets = Spec::kernel.shares_offsets();

 public:
  TILEFFT_INLINE LineGroup(const Block& block, long_index group, const LineArguments& arguments,
                           void* shared)
      : block_(block),
        arguments_(arguments),
        shared_(static_cast<Complex*>(shared)),
        table_(static_cast<const Complex*>(arguments.table)),
        first_line_(group * lines),
        last_line_(lines > 1 && arguments.batch.count - first_line_ < lines
                       ? static_cast<int>(arguments.batch.count - first_line_) - 1
                       : lines - 1) {}

  TILEFFT_INLINE void transform() const {
    constexpr LineForm form = Spec::kernel.form;
    if constexpr (shares_offsets) {
      if (block_.thread() < lines) shared_offsets()[block_.thread()] = locate(block_.thread());
    }
    const auto input = load(form);
    const auto output = Fft::forward(block_, input, shared_, table_);
    store(form, output);
  }

 private:
  /// Lines past the end of the batch repeat the last, so that loads need no test.
  TILEFFT_INLINE Offsets locate(int line) const {
    return arguments_.batch.offsets_of(first_line_ + (line < last_line_ ? line : last_line_));
  }

  /// The line that this thread holds in `Distribution`.
  template <class Distribution>
  TILEFFT_INLINE int own_line() const {
    return Distribution::calculate_index(block_.thread())[0];
  }

  TILEFFT_INLINE Offsets* shared_offsets() const {
    return reinterpret_cast<Offsets*>(shared_ + offsets_at);
  }

  TILEFFT_INLINE LineReader<Real> reader(const LineForm& form, long_index offset) const {
    return {form, arguments_.source + offset, arguments_.stride.source, arguments_.factors,
            table_ + fold_roots_at};
  }

  TILEFFT_INLINE LineWriter<Real> writer(const LineForm& form, long_index offset) const {
    return {form, arguments_.sink + offset, arguments_.stride.sink, arguments_.factors};
  }

  TILEFFT_INLINE typename Fft::input_tile load(const LineForm& form) const {
    using Distribution = typename Fft::input_distribution;
    if constexpr (Spec::kernel.load.used) {
      using Run = FlatRun<lines, Fft::length, Fft::thread_count, Spec::kernel.load.interleave>;
      constexpr tile::shared_layout layout = Spec::kernel.load.layout;
      block_.sync();
      const auto run =
          tile::generate_tile<Complex, typename Run::Distribution>(block_, [&](auto i) {
            const auto x = Run::place(i[0]);
            return reader(form, shared_offsets()[x[0]].source)(x[1]);
          });
      tile::visit_tile(block_, run, [&](auto i, const Complex& value) {
        if (Run::contains(i[0])) shared_[layout.offset(Run::place(i[0]))] = value;
      });
      block_.sync();
      return tile::load_shared<Distribution, layout>(block_, shared_);
    } else {
      const auto line = reader(form, locate(own_line<Distribution>()).source);
      return tile::generate_tile<Complex, Distribution>(block_, [&](auto x) { return line(x[1]); });
    }
  }

  TILEFFT_INLINE void store(const LineForm& form, const typename Fft::output_tile& results) const {
    if constexpr (Spec::kernel.store.used) {
      using Run = FlatRun<lines, static_cast<int>(Spec::kernel.form.result_count()),
                          Fft::thread_count, Spec::kernel.store.interleave>;
      constexpr tile::shared_layout layout = Spec::kernel.store.layout;
      const long_index only_line = shares_offsets ? 0 : locate(0).sink;
      block_.sync();
      tile::store_shared<layout>(block_, shared_, results);
      block_.sync();
      const auto run =
          tile::generate_tile<Complex, typename Run::Distribution>(block_, [&](auto i) {
            const auto x = Run::place(i[0]);
            return line_result(form, table_ + fold_roots_at, x[1], [&](int k) {
              return shared_[layout.offset(tile::multi_index<2>{x[0], k})];
            });
          });
      tile::visit_tile(block_, run, [&](auto i, const Complex& value) {
        const auto x = Run::place(i[0]);
        const auto line = writer(form, shares_offsets ? shared_offsets()[x[0]].sink : only_line);
        if (Run::contains(i[0]) && x[0] <= last_line_) line.write(x[1], value);
      });
    } else if constexpr (Spec::kernel.form.kind == LineKind::real_to_half) {
      store_folded(form, results);
    } else {
      const int index = own_line<typename Fft::output_distribution>();
      if (index > last_line_) return;
      const auto line = writer(form, locate(index).sink);
      tile::visit_tile(block_, results,
                       [&](auto x, const Complex& value) { line.write(x[1], value); });
    }
  }

  /// The thread that holds Z[k], in the lower half, writes bins k and M - k. So only the upper
  /// half changes threads.
  TILEFFT_INLINE void store_folded(const LineForm& form,
                                   const typename Fft::output_tile& results) const {
    constexpr tile::shared_layout layout = Spec::kernel.store.layout;
    constexpr int half = Fft::length;
    block_.sync();
    tile::visit_tile(block_, results, [&](auto x, const Complex& value) {
      if (2 * x[1] >= half) shared_[layout.offset(x)] = value;
    });
    block_.sync();
    const int index = own_line<typename Fft::output_distribution>();
    if (index > last_line_) return;
    const auto line = writer(form, locate(index).sink);
    tile::visit_tile(block_, results, [&](auto x, const Complex& value) {
      const int k = x[1];
      if (2 * k == half) line.write(k, scaled(conj(value), Real{2}));
      if (2 * k >= half) return;
      const Complex mirror =
          k == 0 ? value : shared_[layout.offset(tile::multi_index<2>{x[0], half - k})];
      const Folded<Real> bins = fold(value, mirror, tile::load_table(table_ + fold_roots_at + k));
      line.write(k, bins.value);
      line.write(half - k, bins.mirror);
    });
  }

  const Block& block_;
  const LineArguments& arguments_;
  Complex* shared_;
  const Complex* table_;
  long_index first_line_;
  int last_line_;
};

}  // namespace tilefft::kernels
