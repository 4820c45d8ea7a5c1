// One block's work on a few whole lines of one axis: load, transform, store.
// `Site` says where the lines are (see pass.hpp). The block is reached only through `Block`, so the
// same text runs on the host in the tests.
#pragma once

#include "cuda/kernels/detrend.hpp"
#include "cuda/kernels/twiddle.hpp"
#include "planner/line_access.hpp"
#include "planner/line_kernel.hpp"
#include "tilefft/tile/block_fft.hpp"

namespace tilefft::kernels {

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

template <class Site, tile::thread_block Block>
class LineGroup {
  using Real = typename Site::Real;
  using Place = typename Site::Place;
  using Complex = tile::complex<Real>;
  using Fft = tile::basic_block_fft<Real, Site::kernel.fft>;
  using LastFft = tile::basic_block_fft<Real, Site::kernel.last_fft()>;
  using Results = typename LastFft::output_tile;

  static constexpr int lines = Fft::lines;
  /// The core's. With a chirp, the tiles are longer.
  static constexpr int length = static_cast<int>(Site::kernel.form.core_length());
  static constexpr bool chirped = Site::kernel.is_chirped();
  static constexpr int chirp_table_at = Site::kernel.chirp_table_at();
  static constexpr int shared_at = Site::kernel.shared_at;
  static constexpr int offsets_at = Site::kernel.shared_values();
  static constexpr int table_at = Site::kernel.table_at;
  static constexpr int second_table_at = Site::kernel.second_table_at();
  static constexpr int fold_roots_at = Site::kernel.fold_roots_at();
  static constexpr bool shares_offsets = Site::kernel.shares_offsets();

  TILEFFT_INLINE auto own_reader() const {
    return site_.reader(form_, site_.locate(own_line<typename Fft::input_distribution>()),
                        fold_roots());
  }

 public:
  TILEFFT_INLINE LineGroup(const Block& block, const Site& site, const LineForm& form)
      : block_(block), site_(site), form_(form), shared_(site.shared() + shared_at) {}

  /// Issues the loads of `transform(fetched)`, for a side that is not staged.
  TILEFFT_INLINE typename Fft::input_tile fetch() const {
    const auto line = own_reader();
    return tile::generate_tile<Complex, typename Fft::input_distribution>(
        block_, [&](auto x) { return exists(x[1]) ? line.fetch(x[1]) : Complex{}; });
  }

  TILEFFT_INLINE void transform(typename Fft::input_tile fetched) const {
    transform_loaded(finish_loads<Site>(block_, own_reader(), fetched, shared_));
  }

  TILEFFT_INLINE void transform() const {
    if constexpr (shares_offsets) {
      if (block_.thread() < lines) shared_places()[block_.thread()] = site_.locate(block_.thread());
    }
    if constexpr (Site::kernel.form.source.chain.trend_terms > 0) {
      transform(fetch());
    } else {
      transform_loaded(load());
    }
  }

 private:
  TILEFFT_INLINE static constexpr bool exists(int k) { return !chirped || k < length; }

  TILEFFT_INLINE void transform_loaded(typename Fft::input_tile input) const {
    site_.after_loads();
    twiddle<true>(input);
    Results results;
    if constexpr (!Site::kernel.form.filtered) {
      results = core(input);
    } else if constexpr (chirped) {
      results = core(tile::redistribute<typename Fft::input_distribution>(
          block_, filter(core(input)), shared_));
    } else {
      results = second_fft(filter(core(input)));
    }
    twiddle<false>(results);
    store(results);
  }

  TILEFFT_INLINE auto core(typename Fft::input_tile input) const {
    if constexpr (!chirped) {
      return Fft::forward(block_, input, shared_, site_.table() + table_at);
    } else {
      constexpr int inputs = static_cast<int>(Site::kernel.form.core_inputs());
      constexpr int needed = static_cast<int>(Site::kernel.form.core_results());
      const Complex* filter = site_.table() + chirp_table_at;
      const Complex* chirp = filter + Fft::length;
      tile::update_tile(block_, input, [&](auto x, Complex& value) {
        value = x[1] < inputs ? value * tile::load_table(chirp + x[1]) : Complex{};
      });
      auto spectrum = Fft::forward(block_, input, shared_, site_.table() + table_at);
      tile::update_tile(block_, spectrum, [&](auto x, Complex& value) {
        value = conj(value * tile::load_table(filter + x[1]));
      });
      Results results = second_fft(spectrum);
      tile::update_tile(block_, results, [&](auto x, Complex& value) {
        value = x[1] < needed ? conj(value) * tile::load_table(chirp + x[1]) : Complex{};
      });
      return results;
    }
  }

  TILEFFT_INLINE Results second_fft(const typename Fft::output_tile& product) const {
    typename LastFft::input_tile input;
    tile::shuffle_tile(input, product);
    return LastFft::forward(block_, input, shared_, site_.table() + second_table_at);
  }

  template <bool IsSource, class Tile>
  TILEFFT_INLINE void twiddle([[maybe_unused]] Tile& tile) const {
    constexpr LineSide side = IsSource ? Site::kernel.form.source : Site::kernel.form.sink;
    if constexpr (side.is_twiddled()) {
      constexpr int radix =
          IsSource ? Site::kernel.fft.stages[0].radix
                   : Site::kernel.last_fft().stages[Site::kernel.fft.stages.size - 1].radix;
      constexpr long_index roots_at = Site::kernel.form.side_roots_at(IsSource);
      const long_index start =
          site_.locate(own_line<typename Tile::StaticTileDistribution>())[Lane::start];
      twiddle_tile<side.roots, radix>(block_, tile, start, fold_roots() + roots_at);
    }
  }

  TILEFFT_INLINE const Complex* fold_roots() const { return site_.table() + fold_roots_at; }
  TILEFFT_INLINE Place* shared_places() const {
    return reinterpret_cast<Place*>(shared_ + offsets_at);
  }

  /// The line that this thread holds in `Distribution`.
  template <class Distribution>
  TILEFFT_INLINE int own_line() const {
    return Distribution::calculate_index(block_.thread())[0];
  }

  TILEFFT_INLINE typename Fft::input_tile load() const {
    using Distribution = typename Fft::input_distribution;
    if constexpr (Site::kernel.load.used) {
      using Run = FlatRun<lines, length, Fft::thread_count, Site::kernel.load.interleave>;
      constexpr tile::shared_layout layout = Site::kernel.load.layout;
      block_.sync();
      const auto run =
          tile::generate_tile<Complex, typename Run::Distribution>(block_, [&](auto i) {
            const auto x = Run::place(i[0]);
            return site_.reader(form_, shared_places()[x[0]], fold_roots())(x[1]);
          });
      tile::visit_tile(block_, run, [&](auto i, const Complex& value) {
        if (Run::contains(i[0])) shared_[layout.offset(Run::place(i[0]))] = value;
      });
      block_.sync();
      return tile::load_shared<Distribution, layout>(block_, shared_);
    } else {
      const auto line = own_reader();
      return tile::generate_tile<Complex, Distribution>(
          block_, [&](auto x) { return exists(x[1]) ? line(x[1]) : Complex{}; });
    }
  }

  /// Result M - k of the line, once the results are in shared memory.
  TILEFFT_INLINE Complex mirror_of(tile::multi_index<2> x, const Complex& value) const {
    constexpr tile::shared_layout layout = Site::kernel.mirror;
    return x[1] == 0 ? value : shared_[layout.offset(tile::multi_index<2>{x[0], length - x[1]})];
  }

  template <class Tile>
  TILEFFT_INLINE Tile filter(Tile spectrum) const {
    constexpr bool halves = Site::kernel.form.halves();
    if constexpr (halves) {
      constexpr tile::shared_layout layout = Site::kernel.mirror;
      block_.sync();
      tile::store_shared<layout>(block_, shared_, spectrum);
      block_.sync();
    }
    const auto line = site_.filter(
        form_, site_.locate(own_line<typename Tile::StaticTileDistribution>()), fold_roots());
    tile::update_tile(block_, spectrum, [&](auto x, Complex& value) {
      if (exists(x[1])) value = line(x[1], value, halves ? mirror_of(x, value) : value);
    });
    return spectrum;
  }

  TILEFFT_INLINE void store(Results results) const {
    if constexpr (Site::kernel.store.used) {
      store_staged(results);
    } else if constexpr (Site::kernel.form.sink.packing == Packing::folded) {
      store_folded(results);
    } else {
      const int index = own_line<typename LastFft::output_distribution>();
      const auto line = site_.writer(form_, site_.locate(index));
      site_.before_stores();
      if (!site_.has_line(index)) return;
      tile::update_tile(block_, results, [&](auto x, Complex& value) {
        if (exists(x[1])) value = line.prepare(x[1], value);
      });
      tile::visit_tile(block_, results, [&](auto x, const Complex& value) {
        if (exists(x[1])) line.write(x[1], value);
      });
    }
  }

  TILEFFT_INLINE void store_staged(const Results& results) const {
    using Run = FlatRun<lines, static_cast<int>(Site::kernel.form.result_count()),
                        Fft::thread_count, Site::kernel.store.interleave>;
    constexpr tile::shared_layout layout = Site::kernel.store.layout;
    const Place only_line = shares_offsets ? Place{} : site_.locate(0);
    const auto writer = [&](int line) {
      return site_.writer(form_, shares_offsets ? shared_places()[line] : only_line);
    };
    const auto is_result = [&](int i) {
      return Run::contains(i) && site_.has_line(Run::place(i)[0]);
    };
    block_.sync();
    tile::store_shared<layout>(block_, shared_, results);
    block_.sync();
    const auto run = tile::generate_tile<Complex, typename Run::Distribution>(block_, [&](auto i) {
      const auto x = Run::place(i[0]);
      const Complex result = line_result(form_, fold_roots(), x[1], [&](int k) {
        return shared_[layout.offset(tile::multi_index<2>{x[0], k})];
      });
      // Only a callback minds being run for a value that does not exist.
      return form_.sink.chain.rank == 0 || is_result(i[0]) ? writer(x[0]).prepare(x[1], result)
                                                           : result;
    });
    tile::visit_tile(block_, run, [&](auto i, const Complex& value) {
      const auto x = Run::place(i[0]);
      const auto line = writer(x[0]);
      if (is_result(i[0])) line.write(x[1], value);
    });
  }

  /// The thread that holds Z[k], in the lower half, writes bins k and M - k. So only the upper
  /// half changes threads.
  TILEFFT_INLINE void store_folded(const Results& results) const {
    using Distribution = typename LastFft::output_distribution;
    constexpr tile::shared_layout layout = Site::kernel.mirror;
    block_.sync();
    tile::visit_tile(block_, results, [&](auto x, const Complex& value) {
      if (2 * x[1] >= length) shared_[layout.offset(x)] = value;
    });
    block_.sync();
    const int index = own_line<Distribution>();
    const auto line = site_.writer(form_, site_.locate(index));
    tile::static_distributed_tensor<Folded<Real>, Distribution> bins{};
    TILEFFT_UNROLL
    for (int d = 0; d < Distribution::register_count; ++d)
      bins.thread_buf_[d].value = results.thread_buf_[d];
    if (site_.has_line(index)) {
      tile::update_tile(block_, bins, [&](auto x, Folded<Real>& pair) {
        const int k = x[1];
        if (2 * k == length) pair.value = line.prepare(k, scaled(conj(pair.value), Real{2}));
        if (2 * k >= length) return;
        pair = fold(pair.value, mirror_of(x, pair.value), tile::load_table(fold_roots() + k));
        pair = {line.prepare(k, pair.value), line.prepare(length - k, pair.mirror)};
      });
    }
    site_.before_stores();
    if (!site_.has_line(index)) return;
    tile::visit_tile(block_, bins, [&](auto x, const Folded<Real>& pair) {
      if (2 * x[1] <= length) line.write(x[1], pair.value);
      if (2 * x[1] < length) line.write(length - x[1], pair.mirror);
    });
  }

  const Block& block_;
  const Site& site_;
  const LineForm& form_;
  Complex* shared_;
};

}  // namespace tilefft::kernels
