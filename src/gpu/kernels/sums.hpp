// The two kernels of a pass that sums. No line's spectrum reaches memory.
//
// In `sum_lines`, each of a block's lines is an accumulator: it transforms every so many of one
// item's terms and adds them up in registers. `total_sums` then adds the partial sums of each item
// in a fixed order, and writes the sink. line/arguments.hpp says how accumulators are numbered.
#pragma once

#include "gpu/kernels/detrend.hpp"
#include "gpu/kernels/line_site.hpp"
#include "gpu/kernels/twiddle.hpp"
#include "line/sums.hpp"
#include "tilefft/tile/block_fft.hpp"
#include "tilefft/tile/window.hpp"

namespace tilefft::kernels {

/// Where the accumulators keep their sums.
template <class Spec>
struct PartialSums {
  using Real = RealOf<Spec>;
  static constexpr bool real = Spec::kernel.lines[0].form.sum.term.chain.ends_real;
  static constexpr int length = Spec::kernel.lines[0].fft.length();
  static constexpr int interleave = Spec::kernel.lines[0].interleaved_sums();
  using Stored = typename Choice<real, Real, tile::complex<Real>>::type;

  Stored* first;

  TILEFFT_INLINE PartialSums(const SumArguments<Real>& arguments, long_index accumulator)
      : first(static_cast<Stored*>(arguments.partial) +
              accumulator / interleave * interleave * length + accumulator % interleave) {}

  TILEFFT_INLINE tile::complex<Real> get(int k) const {
    return read_as<Real, Real>(reinterpret_cast<char*>(first + k * interleave), {!real, true});
  }
  TILEFFT_INLINE void set(int k, const tile::complex<Real>& sum) const {
    write_as<Real>(reinterpret_cast<char*>(first + k * interleave), {!real, true}, sum);
  }
};

template <class Spec, class Block, class Callbacks>
class Accumulators {
  using Site = LineSite<Spec, 0, Block, Callbacks>;
  using Real = RealOf<Spec>;
  using Complex = tile::complex<Real>;
  using Fft = tile::basic_block_fft<Real, Site::kernel.fft>;
  using Lines = typename Fft::input_tile;
  using Spectra = typename Fft::output_tile;

  static constexpr int length = Fft::length;
  static constexpr bool twins = Site::kernel.form.sum.twins;
  static constexpr bool crossed = Site::kernel.form.sum.crossed;
  static constexpr bool separates = Site::kernel.uses_mirror();
  static constexpr int lines_per_turn = twins ? 2 : 1;

  struct Accumulator {
    bool exists;
    long_index number;
    long_index first_term;
    Offsets item;
  };

  /// Fetches one term, or two real ones as the parts of one line.
  template <class Reader>
  struct TermWindow {
    using distribution = typename Fft::input_distribution;

    const Reader& line;
    const Reader& twin;
    bool has_twin;

    TILEFFT_INLINE Complex load(tile::multi_index<2> x) const {
      Complex value = line.fetch(x[1]);
      if constexpr (twins) value.im = has_twin ? twin.fetch(x[1]).re : 0;
      return value;
    }
  };

  /// The sums in memory, which start as zero. Twins that are separated keep half a spectrum.
  struct TotalsWindow {
    using distribution = typename Fft::output_distribution;

    PartialSums<Spec> partial;
    bool is_first;

    TILEFFT_INLINE static bool is_kept(int k) { return !separates || 2 * k <= length; }
    TILEFFT_INLINE Complex load(tile::multi_index<2> x) const {
      return is_first || !is_kept(x[1]) ? Complex{} : partial.get(x[1]);
    }
    TILEFFT_INLINE void store(tile::multi_index<2> x, const Complex& total) const {
      if (is_kept(x[1])) partial.set(x[1], total);
    }
  };

 public:
  TILEFFT_INLINE Accumulators(const BlockContext<Spec, Block, Callbacks>& context,
                              const LineForm& form)
      : context_(context),
        site_(context, 0),
        form_(form),
        reading_(own_accumulator<typename Fft::input_distribution>()),
        adding_(own_accumulator<typename Fft::output_distribution>()) {}

  TILEFFT_INLINE void run() const {
    const long_index step = arguments().parts * lines_per_turn;
    const long_index count = arguments().terms.count;
    Spectra sums{};
    Lines next{};
    if constexpr (Site::kernel.loads_ahead) next = fetch<Operand::source>(0);
    long_index turn = 0;
    do {
      const bool is_first = turn == 0;
      TILEFFT_NO_UNROLL
      for (int i = 0; i < terms_between_settling && turn < count; ++i, turn += step) {
        const Lines fetched = Site::kernel.loads_ahead ? next : fetch<Operand::source>(turn);
        if constexpr (Site::kernel.prefetches) prefetch(turn + step);
        const Lines lines = finish(turn, fetched);
        if constexpr (Site::kernel.loads_ahead) next = fetch<Operand::source>(turn + step);
        const Spectra first = transform(lines);
        if constexpr (crossed) {
          add(sums, turn, first, transform(finish(turn, fetch<Operand::second>(turn))));
        } else {
          add(sums, turn, first, first);
        }
      }
      settle_into_memory(sums, is_first);
    } while (turn < count);
  }

 private:
  TILEFFT_INLINE const SumArguments<Real>& arguments() const { return context_.arguments; }

  /// Accumulators that do not exist repeat the last, so that loads need no test.
  template <class Distribution>
  TILEFFT_INLINE Accumulator own_accumulator() const {
    const long_index count = arguments().batch.count * arguments().parts;
    const long_index own = long_index{context_.index} * Fft::lines +
                           Distribution::calculate_index(context_.block.thread())[0];
    const long_index number = own < count ? own : count - 1;
    const long_index near = arguments().side_by_side;
    const long_index item = number / near / arguments().parts * near + number % near;
    return {own < count, number, number / near % arguments().parts * lines_per_turn,
            site_.bounded(arguments().batch.offsets_of(item))};
  }

  /// A turn is known by the first term that any accumulator takes in it.
  TILEFFT_INLINE bool has_term(const Accumulator& accumulator, long_index turn) const {
    return turn + accumulator.first_term < arguments().terms.count;
  }

  /// So do terms that do not exist.
  TILEFFT_INLINE Offsets locate(const Accumulator& accumulator, long_index turn) const {
    const Batch& terms = arguments().terms;
    const long_index term =
        has_term(accumulator, turn) ? turn + accumulator.first_term : terms.count - 1;
    if constexpr (Site::kernel.form.sum.scattered) {
      return accumulator.item.plus(1, terms.offsets_of(term));
    } else {
      return accumulator.item.plus(term, terms.axes[0].stride);
    }
  }

  template <int Source = Operand::source>
  TILEFFT_INLINE auto reader(long_index turn) const {
    return site_.template reader<Source>(form_, locate(reading_, turn), nullptr);
  }

  template <int Source>
  TILEFFT_INLINE Lines fetch(long_index turn) const {
    const auto line = reader<Source>(turn);
    const auto twin = reader<Source>(turn + 1);
    const bool has_twin = has_term(reading_, turn + 1);
    return tile::load_tile(context_.block, TermWindow<decltype(line)>{line, twin, has_twin});
  }

  TILEFFT_INLINE void prefetch(long_index turn) const {
    constexpr int threads = Site::kernel.fft.threads_per_line(0);
    constexpr int bytes = static_cast<int>(Site::kernel.form.source.arc.extent()) *
                          Site::kernel.form.source.element_bytes();
    const int own = 128 * Fft::input_distribution::calculate_index(context_.block.thread())[1];
    TILEFFT_UNROLL
    for (int line = 0; line < lines_per_turn; ++line) {
      const Offsets place = locate(reading_, turn + line);
      TILEFFT_UNROLL
      for (int at = 0; at < bytes; at += 128 * threads) {
        if (own + at >= bytes) continue;
        Block::prefetch(arguments().bases[Operand::source] + place[Operand::source] + own + at);
        if (crossed)
          Block::prefetch(arguments().bases[Operand::second] + place[Operand::second] + own + at);
      }
    }
  }

  TILEFFT_INLINE Lines finish(long_index turn, const Lines& fetched) const {
    Lines lines = finish_loads<Site>(context_.block, reader(turn), fetched, site_.shared());
    if constexpr (constexpr LineSide side = Site::kernel.form.source; side.is_twiddled()) {
      constexpr long_index roots_at =
          Site::kernel.fold_roots_at() + Site::kernel.form.side_roots_at(true);
      twiddle_tile<side.roots, Site::kernel.fft.stages[0].radix>(
          context_.block, lines, reading_.item[Operand::start], site_.table() + roots_at);
    }
    return lines;
  }

  TILEFFT_FOLD_FIRST Complex add_term(const Offsets& line, Complex sum, int k, Complex first,
                                      Complex second = {}) const {
    constexpr LineForm form = Site::kernel.form;
    return make_term<KnownSide<form.sum.term>>(form, arguments(), line, context_.callbacks.store)
        .add(sum, k, first, second);
  }

  TILEFFT_INLINE Spectra transform(const Lines& lines) const {
    return Fft::forward(context_.block, lines, site_.shared(), site_.table());
  }

  TILEFFT_INLINE void add(Spectra& sums, long_index turn, const Spectra& first,
                          const Spectra& second) const {
    using Distribution = typename Fft::output_distribution;
    constexpr tile::shared_layout layout = Site::kernel.mirror;
    const Block& block = context_.block;
    if constexpr (separates) {
      block.sync();
      tile::visit_tile(block, first, [&](auto x, const Complex& value) {
        if (2 * x[1] >= length || x[1] == 0) site_.shared()[layout.offset(x)] = value;
      });
      block.sync();
    }
    if (block.thread() >= Distribution::thread_count || !adding_.exists) return;
    if (!has_term(adding_, turn)) return;
    const Offsets line = locate(adding_, turn);
    const auto origin = Distribution::calculate_index(block.thread());
    TILEFFT_UNROLL
    for (int d = 0; d < Distribution::register_count; ++d) {
      const int k = tile::coordinates_of_register<Distribution>(origin, d)[1];
      Complex& sum = sums.thread_buf_[d];
      const Complex& value = first.thread_buf_[d];
      if constexpr (!separates) {
        sum = add_term(line, sum, k, value, second.thread_buf_[d]);
      } else if (2 * k <= length) {
        const Complex mirror = conj(
            site_
                .shared()[layout.offset(tile::multi_index<2>{origin[0], k == 0 ? 0 : length - k})]);
        sum = add_term(line, sum, k, value + mirror);
        if (has_term(adding_, turn + 1))
          sum = add_term(line, sum, k, times_minus_i(value - mirror));
      }
    }
  }

  TILEFFT_INLINE void settle_into_memory(Spectra& sums, bool is_first) const {
    if (!adding_.exists) return;
    const TotalsWindow kept{{arguments(), adding_.number}, is_first};
    Spectra totals = tile::load_tile(context_.block, kept);
    TILEFFT_UNROLL
    for (int d = 0; d < Spectra::kThreadElementSpaceSize; ++d)
      settle(totals.thread_buf_[d], sums.thread_buf_[d], arguments().shrink);
    tile::store_tile(context_.block, kept, totals);
  }

  const BlockContext<Spec, Block, Callbacks>& context_;
  Site site_;
  const LineForm& form_;
  /// The thread's accumulator in the first stage, and in the last.
  Accumulator reading_;
  Accumulator adding_;
};

template <class Spec, class Block, class Callbacks>
TILEFFT_INLINE void sum_lines(const BlockContext<Spec, Block, Callbacks>& context) {
  constexpr LineForm form = Spec::kernel.lines[0].form;
  Accumulators<Spec, Block, Callbacks>(context, form).run();
}

/// A block has `total_threads` threads, and as many values of shared memory.
template <class Spec, class Block, class Callbacks>
TILEFFT_INLINE void total_sums(const BlockContext<Spec, Block, Callbacks>& context) {
  using Real = RealOf<Spec>;
  using Complex = tile::complex<Real>;
  constexpr LineForm form = Spec::kernel.lines[0].form;
  constexpr long_index count = form.sink.arc.count();
  const SumArguments<Real>& arguments = context.arguments;
  const int thread = context.block.thread();
  const int columns = total_threads / arguments.adders;
  const long_index element = long_index{context.index} * columns + thread % columns;
  constexpr int together = Spec::kernel.totalled_items();
  constexpr int bins = Spec::kernel.totalled_bins();
  constexpr long_index runs = Spec::kernel.totalled_runs();
  const long_index item = element / together / runs * together + element % together;
  const long_index first_nth = element / together % runs * bins;
  const auto exists = [&](int i) { return item < arguments.batch.count && first_nth + i < count; };
  const auto index_of = [&](int i) {
    constexpr Run head = Spec::kernel.lines[0].form.sink.arc.head;
    return static_cast<int>(first_nth + i +
                            (first_nth + i < head.count ? head.first : -head.count));
  };

  const long_index near = arguments.side_by_side;
  const long_index first_accumulator = item / near * near * arguments.parts + item % near;
  const auto part_of = [&](long_index part, int i) {
    if (!exists(i) || part >= arguments.parts) return Complex{};
    const PartialSums<Spec> partial(arguments, first_accumulator + part * near);
    const int k = index_of(i);
    if (!form.sum.twins || !form.sum.quadratic) return partial.get(k);
    return partial.get(k) + conj(partial.get(k == 0 ? 0 : static_cast<int>(form.length) - k));
  };
  RunningSum<Real> own[bins];
  const int step = arguments.adders;
  for (long_index part = thread / columns; part < arguments.parts; part += 4 * step) {
    TILEFFT_UNROLL
    for (int i = 0; i < bins; ++i) {
      own[i].add((part_of(part, i) + part_of(part + step, i)) +
                 (part_of(part + 2 * step, i) + part_of(part + 3 * step, i)));
    }
  }

  auto* shared = static_cast<Complex*>(context.shared);
  const LineSite<Spec, 0, Block, Callbacks> site(context, 0);
  const auto line = site.writer(form, arguments.batch.offsets_of(exists(0) ? item : 0));
  TILEFFT_UNROLL
  for (int i = 0; i < bins; ++i) {
    Complex sum = own[i].total;
    if (i > 0 && step > 1) context.block.sync();
    for (int half = total_threads / 2; half >= columns; half /= 2) {
      if (thread >= half && thread < 2 * half) shared[thread] = sum;
      context.block.sync();
      if (thread < half) sum = sum + shared[thread + half];
    }
    if (thread < columns && exists(i) && carry_over(arguments, item * count + first_nth + i, sum))
      line.write(index_of(i), line.prepare(index_of(i), sum));
  }
}

}  // namespace tilefft::kernels
