// One block's work on a few whole lines of one axis: load, transform, store.
// `Site` says where the lines are (see pass.hpp). The block is reached only through `Block`, so the
// same text runs on the host in the tests.
#pragma once

#include "gpu/kernels/detrend.hpp"
#include "gpu/kernels/flat_run.hpp"
#include "gpu/kernels/pass_kernel.hpp"
#include "gpu/kernels/twiddle.hpp"
#include "line/access.hpp"
#include "tilefft/tile/bluestein.hpp"
#include "tilefft/tile/rader.hpp"

namespace tilefft::kernels {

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
  static constexpr bool chirped = Site::kernel.method == Method::bluestein;
  static constexpr int shared_at = Site::kernel.shared_at;
  static constexpr int offsets_at = Site::kernel.shared_values();
  static constexpr int table_at = Site::kernel.table_at;
  static constexpr int fold_roots_at = Site::kernel.fold_roots_at();
  static constexpr bool shares_offsets = Site::kernel.shares_offsets();
  static constexpr bool keeps_place = Site::kernel.keeps_place();

  static constexpr bool long_turn = keeps_place && Site::kernel.form.filtered && length >= 4096;

  TILEFFT_INLINE Place input_place() const {
    return site_.locate(own_line<typename Fft::input_distribution>());
  }
  TILEFFT_INLINE auto own_reader() const {
    return site_.reader(form_, input_place(), fold_roots());
  }

 public:
  TILEFFT_INLINE LineGroup(const Block& block, const Site& site, const LineForm& form)
      : block_(block), site_(site), form_(form), shared_(site.shared() + shared_at) {}

  /// Issues the loads of `transform(fetched)`, for a side that is not staged.
  TILEFFT_INLINE typename Fft::input_tile fetch() const { return fetch(own_reader()); }

  TILEFFT_INLINE void transform(typename Fft::input_tile fetched) const {
    transform_loaded(finish_loads<Site>(block_, own_reader(), fetched, shared_));
  }

  TILEFFT_INLINE void transform() const {
    if constexpr (shares_offsets) {
      if (block_.thread() < lines) shared_places()[block_.thread()] = site_.locate(block_.thread());
    }
    if constexpr (Site::kernel.method == Method::rader) {
      sweep_in();
      constexpr int needed = static_cast<int>(Site::kernel.form.core_results());
      tile::shared_rader_fft<Fft, needed, LastFft>::forward_in_place(block_, shared_,
                                                                     site_.table() + table_at);
      sweep_out();
    } else if constexpr (Site::kernel.form.source.chain.trend_terms > 0 ||
                         (Site::kernel.form.source.map.chirped > 0 && !Site::kernel.load.used)) {
      const auto line = own_reader();
      transform_loaded(finish_loads<Site>(block_, line, fetch(line), shared_));
    } else if constexpr (long_turn) {
      const Place place = input_place();
      transform_loaded(load(&place), &place);
    } else {
      transform_loaded(load());
    }
  }

 private:
  TILEFFT_INLINE static constexpr bool exists(int k) { return !chirped || k < length; }

  template <class Reader>
  TILEFFT_INLINE typename Fft::input_tile fetch(const Reader& line) const {
    return tile::generate_tile<Complex, typename Fft::input_distribution>(
        block_, [&](auto x) { return exists(x[1]) ? line.fetch(x[1]) : Complex{}; });
  }

  TILEFFT_INLINE void transform_loaded(typename Fft::input_tile input,
                                       [[maybe_unused]] const Place* early = nullptr) const {
    site_.after_loads();
    // Given the place before the loads are issued, the compiler delays them behind the twiddles.
    // That pays only in a line so long that its twiddles miss the cache.
    const Place kept = !keeps_place ? Place{} : (long_turn ? *early : input_place());

    twiddle<true>(input, kept);
    Results results;
    if constexpr (!Site::kernel.form.filtered) {
      results = core(input);
    } else if constexpr (chirped) {
      results = core(tile::redistribute<typename Fft::input_distribution>(
          block_, filter(core(input), kept), shared_));
    } else {
      results = tile::fft_pair<Fft, LastFft>::second(block_, filter(core(input), kept), shared_,
                                                     site_.table() + table_at);
    }
    twiddle<false>(results, kept);
    store(results, kept);
  }

  TILEFFT_INLINE auto core(typename Fft::input_tile input) const {
    if constexpr (!chirped) {
      return Fft::forward(block_, input, shared_, site_.table() + table_at);
    } else {
      constexpr int inputs = static_cast<int>(Site::kernel.form.core_inputs());
      constexpr int needed = static_cast<int>(Site::kernel.form.core_results());
      return tile::basic_bluestein_fft<Fft, length, inputs, needed, LastFft>::forward(
          block_, input, shared_, site_.table() + table_at);
    }
  }

  template <bool IsSource, class Tile>
  TILEFFT_INLINE void twiddle([[maybe_unused]] Tile& tile,
                              [[maybe_unused]] const Place& kept) const {
    constexpr LineSide side = IsSource ? Site::kernel.form.source : Site::kernel.form.sink;
    if constexpr (side.is_twiddled()) {
      constexpr int radix =
          IsSource ? Site::kernel.fft.stages[0].radix
                   : Site::kernel.last_fft().stages[Site::kernel.fft.stages.size - 1].radix;
      constexpr long_index roots_at = Site::kernel.form.side_roots_at(IsSource);
      const long_index start = own_place<typename Tile::StaticTileDistribution>(kept)[Lane::start];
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

  template <class Distribution>
  TILEFFT_INLINE Place own_place(const Place& kept) const {
    if constexpr (keeps_place) return kept;
    return site_.locate(own_line<Distribution>());
  }

  /// The place of the line that value `i` of a sweep belongs to. `first` is that of line 0.
  template <class Run, int Side>
  TILEFFT_INLINE Place swept_place(int i, Place first) const {
    constexpr bool loads = Side == Lane::source;
    constexpr LineSide side = loads ? Site::kernel.form.source : Site::kernel.form.sink;
    const auto x = Run::place(i);
    if constexpr ((loads ? Site::kernel.load : Site::kernel.store).dense) {
      constexpr long_index line_bytes = side.window.count() * side.element_bytes();
      constexpr int value_bytes = side.element_bytes() * (side.packing == Packing::pairs ? 2 : 1);
      // Spelled so that the index cancels from the value's address.
      first.at[Side] += line_bytes == Run::count * value_bytes
                            ? (long_index{i} - x[1]) * value_bytes
                            : x[0] * line_bytes;
      return first;
    } else {
      return shares_offsets ? shared_places()[x[0]] : first;
    }
  }

  /// Brings the lines into shared memory, in the order of global memory.
  TILEFFT_INLINE void sweep_in() const {
    using Run = FlatRun<lines, length, Fft::thread_count, Site::kernel.load.interleave>;
    constexpr tile::shared_layout layout = Site::kernel.load.layout;
    const Place first = site_.locate(0);
    if constexpr (shares_offsets) block_.sync();
    // Values past the end repeat the last, so that loads need no test.
    const auto read = [&](int count) {
      return tile::generate_tile<Complex, typename Run::Distribution>(block_, [&](auto at) {
        const int i = at[0] < count ? at[0] : count - 1;
        return site_.reader(form_, swept_place<Run, Lane::source>(i, first),
                            fold_roots())(Run::place(i)[1]);
      });
    };
    // With a constant count, a dense sweep's addresses differ by constants.
    const auto run = Site::kernel.load.dense && site_.line_count() < lines
                         ? read(site_.line_count() * length)
                         : read(lines * length);
    tile::visit_tile(block_, run, [&](auto i, const Complex& value) {
      if (Run::contains(i[0])) shared_[Run::offset(layout, i[0])] = value;
    });
    block_.sync();
  }

  TILEFFT_INLINE typename Fft::input_tile load(
      [[maybe_unused]] const Place* early = nullptr) const {
    using Distribution = typename Fft::input_distribution;
    if constexpr (Site::kernel.load.used) {
      sweep_in();
      return tile::load_shared<Distribution, Site::kernel.load.layout>(block_, shared_);
    } else {
      const auto line = long_turn ? site_.reader(form_, *early, fold_roots()) : own_reader();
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
  TILEFFT_INLINE Tile filter(Tile spectrum, const Place& kept) const {
    constexpr bool halves = Site::kernel.form.halves();
    if constexpr (halves) {
      constexpr tile::shared_layout layout = Site::kernel.mirror;
      block_.sync();
      tile::store_shared<layout>(block_, shared_, spectrum);
      block_.sync();
    }
    const auto line =
        site_.filter(form_, own_place<typename Tile::StaticTileDistribution>(kept), fold_roots());
    tile::update_tile(block_, spectrum, [&](auto x, Complex& value) {
      if (exists(x[1])) value = line(x[1], value, halves ? mirror_of(x, value) : value);
    });
    return spectrum;
  }

  TILEFFT_INLINE void store(Results results, [[maybe_unused]] const Place& kept) const {
    if constexpr (Site::kernel.store.used) {
      block_.sync();
      tile::store_shared<Site::kernel.store.layout>(block_, shared_, results);
      sweep_out();
    } else if constexpr (Site::kernel.form.sink.packing == Packing::folded) {
      store_folded(results);
    } else {
      const int index = own_line<typename LastFft::output_distribution>();
      const auto line = site_.writer(form_, own_place<typename LastFft::output_distribution>(kept));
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

  /// Writes the results that the block has just put in shared memory.
  TILEFFT_INLINE void sweep_out() const {
    using Run = FlatRun<lines, static_cast<int>(Site::kernel.form.result_count()),
                        Fft::thread_count, Site::kernel.store.interleave>;
    constexpr tile::shared_layout layout = Site::kernel.store.layout;
    const Place first = site_.locate(0);
    const auto writer = [&](int i) {
      return site_.writer(form_, swept_place<Run, Lane::sink>(i, first));
    };
    const auto is_result = [&](int i) {
      if constexpr (Site::kernel.store.interleave == 1) return i < site_.line_count() * Run::count;
      return Run::contains(i) && site_.has_line(Run::place(i)[0]);
    };
    block_.sync();
    const auto run = tile::generate_tile<Complex, typename Run::Distribution>(block_, [&](auto i) {
      if (!Run::contains(i[0])) return Complex{};
      const auto x = Run::place(i[0]);
      const Complex result = form_.sink.packing != Packing::folded
                                 ? shared_[Run::offset(layout, i[0])]
                                 : line_result(form_, fold_roots(), x[1], [&](int k) {
                                     return shared_[layout.offset(tile::multi_index<2>{x[0], k})];
                                   });
      // Only a callback minds being run for a value that does not exist.
      return form_.sink.chain.rank == 0 || is_result(i[0]) ? writer(i[0]).prepare(x[1], result)
                                                           : result;
    });
    const auto write = [&](const auto& wanted) {
      tile::visit_tile(block_, run, [&](auto i, const Complex& value) {
        const auto line = writer(i[0]);
        if (wanted(i[0])) line.write(Run::place(i[0])[1], value);
      });
    };
    if constexpr (Site::kernel.store.dense) {
      if (site_.line_count() == lines) return write([](int i) { return Run::contains(i); });
    }
    write(is_result);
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
