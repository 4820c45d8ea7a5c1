// The kernel whose length is a run-time value. A block loads a few lines into shared memory,
// transforms them there, and stores them. `Knowledge` is from any_length_sides.hpp.
//
// It also fits the trends of four-step lines, a piece to a block, before their first pass.
#pragma once

#include "gpu/kernels/any_length_sides.hpp"
#include "gpu/kernels/any_length_stages.hpp"
#include "gpu/kernels/any_length_trends.hpp"
#include "gpu/kernels/any_length_twiddles.hpp"

namespace tilefft::kernels {

/// Its loops take the same course in every thread, which lets a GPU run their counting and their
/// arguments on its scalar unit. That is about a third of their work.
template <class Real, class Block, class Knowledge>
class AnyLengthLines {
  using Complex = tile::complex<Real>;
  using Line = AnyLengthLine<Real, Knowledge>;
  static constexpr int batch = Knowledge::batch;
  static constexpr int trend_batch = 8;

 public:
  /// The line that a thread takes on one side, and its first point there.
  struct Share {
    bool exists;
    int own;
    Line line;
  };

  /// Every thread of the block must make one. Lines that do not exist repeat the last one's place.
  TILEFFT_INLINE AnyLengthLines(const Block& block, unsigned index,
                                const AnyLengthArguments<Real>& arguments,
                                const Knowledge& knowledge, void* shared)
      : block_(block),
        arguments_(arguments),
        shape_(arguments.shape),
        knowledge_(knowledge),
        traits_(Line::traits_of(arguments.form, arguments.shape)),
        shared_(static_cast<Complex*>(shared)),
        places_(reinterpret_cast<Offsets*>(shared_ + shape_.offsets_at)) {
    if (traits_.fits_trend) {
      piece_ = static_cast<int>(index % shape_.trend_pieces.blocks());
      index /= shape_.trend_pieces.blocks();
    }
    const long_index first = long_index{index} << shape_.line_bits;
    const long_index left = arguments.batch.count - first;
    count_ = left < shape_.lines() ? static_cast<int>(left) : shape_.lines();
    if (const int line = block.thread(); line < shape_.lines())
      places_[line] = with_ranges(
          arguments.batch.offsets_of(first + (line < count_ ? line : count_ - 1)),
          arguments.form.source.chain.bounds, arguments.form.sink.chain.bounds, arguments);
    block.sync();
  }

  TILEFFT_INLINE void run() const {
    const Share reading = share_of(shape_.source);
    if (traits_.fits_trend) return fit_piece(reading);
    TrendRounds<Real> trends;
    if (traits_.detrends) {
      trends = fit_trends<trend_batch>(
          block_, shape_, reading.own, reading.line.trend(), arguments_.form.core_length(),
          [&](long_index k) { return reading.line.fetch(k); }, trend_sums_of(reading));
    }
    load(reading, trends);
    transform();
    store(share_of(shape_.sink));
  }

  TILEFFT_INLINE Share share_of(const ThreadOrder& order) const {
    const int thread = block_.thread();
    const int bits = order.interleave_bits;
    const int line = (thread & ((1 << bits) - 1)) + (thread >> (bits + shape_.thread_bits) << bits);
    return {line < count_,
            thread >> bits & (shape_.line_threads() - 1),
            {arguments_, knowledge_, places_[line], line}};
  }

  TILEFFT_INLINE const Offsets& place_of(const Share& share) const {
    return places_[share.line.index];
  }

  /// A point past the last repeats that one, so that no load needs a test.
  TILEFFT_INLINE void load(const Share& share, const TrendRounds<Real>& trends) const {
    const int step = shape_.line_threads();
    const int inputs = traits_.inputs;
    const auto twiddles = twiddles_of<Operand::source>(shape_.source, share);
    Complex* line = line_of(share);
    TILEFFT_NO_UNROLL
    for (int start = 0; start < inputs; start += batch * step) {
      const int first = start + share.own;
      int points[batch];
      Complex values[batch];
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        points[i] = first + i * step < inputs ? first + i * step : inputs - 1;
        values[i] = share.line.fetch(points[i]);
      }
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int k = points[i];
        if (traits_.detrends) {
          const LineTrend<Real> trend = share.line.trend();
          values[i] = trend.without(trends.second, k, trend.without(trends.first, k, values[i]));
        }
        values[i] = share.line.finish(k, values[i]);
      }
      if (shape_.chirped) multiply_by_chirp(points, values);
      twiddles.apply(first, values);
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int at = shape_.place_of(points[i]);
        if (first + i * step < inputs) line[at] = values[i];
      }
    }
    pad(share, inputs);
  }

  TILEFFT_INLINE void transform() const {
    const int rounds = (traits_.filtered ? 2 : 1) * (shape_.chirped ? 2 : 1);
    TILEFFT_NO_UNROLL
    for (int round = 0; round < rounds; ++round) {
      if (round % 2 == 1 && shape_.chirped) {
        convolve_with_chirp();
      } else if (round > 0 && traits_.filtered) {
        filter(share_of(shape_.source));
      }
      block_.sync();
      run_any_stages(block_, shape_, round % 2 == 1, shared_, arguments_.table);
    }
  }

  TILEFFT_INLINE void store(const Share& share) const {
    const int step = shape_.line_threads();
    const int count = traits_.results;
    const auto twiddles = twiddles_of<Operand::sink>(shape_.sink, share);
    TILEFFT_NO_UNROLL
    for (int start = 0; start < count; start += batch * step) {
      const int first = start + share.own;
      int points[batch];
      int others[batch];
      Complex values[batch];
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int k = first + i * step < count ? first + i * step : count - 1;
        points[i] = traits_.folds && k == traits_.length ? 0 : k;
        others[i] = k == 0 ? 0 : traits_.length - k;
      }
      gather(share, points, traits_.filtered, values);
      if (traits_.folds) {
        Complex mirrors[batch];
        gather(share, others, traits_.filtered, mirrors);
        TILEFFT_UNROLL
        for (int i = 0; i < batch; ++i) {
          const int k = first + i * step < count ? first + i * step : count - 1;
          values[i] = fold(values[i], mirrors[i], tile::load_table(arguments_.table + k)).value;
        }
      }
      twiddles.apply(first, values);
      const int end = share.exists ? count : 0;
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * step < end) values[i] = share.line.prepare(first + i * step, values[i]);
      }
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * step < end) share.line.write(first + i * step, values[i]);
      }
    }
  }

 private:
  TILEFFT_INLINE Complex* line_of(const Share& share) const {
    return shared_ + share.line.index * shape_.line_pitch;
  }
  TILEFFT_INLINE int place_of_bin(unsigned k) const {
    return tile::load_table(reinterpret_cast<const int*>(arguments_.table + shape_.places_at) + k);
  }

  template <int Side>
  TILEFFT_INLINE auto twiddles_of(const ThreadOrder& order, const Share& share) const {
    return FourStepTwiddles<Real, batch, Knowledge::template is_twiddled<Side>>(
        order.reciprocal, share.line.place[Operand::start], shape_.line_threads());
  }

  TILEFFT_INLINE void multiply_by_chirp(const int (&points)[batch],
                                        Complex (&values)[batch]) const {
    const Complex* chirp = arguments_.table + shape_.chirp_at;
    TILEFFT_UNROLL
    for (int i = 0; i < batch; ++i)
      values[i] = values[i] * tile::load_table(chirp + static_cast<unsigned>(points[i]));
  }

  /// Bins of a core, from what its stages left.
  TILEFFT_INLINE void gather(const Share& share, const int (&bins)[batch], bool are_in_order,
                             Complex (&values)[batch]) const {
    TILEFFT_UNROLL
    for (int i = 0; i < batch; ++i)
      values[i] = line_of(share)[are_in_order ? shape_.place_of(bins[i]) : place_of_bin(bins[i])];
    if (!shape_.chirped) return;
    TILEFFT_UNROLL
    for (Complex& value : values) value = conj(value);
    multiply_by_chirp(bins, values);
  }

  TILEFFT_INLINE void pad(const Share& share, int from) const {
    TILEFFT_NO_UNROLL
    for (int k = from + share.own; k < shape_.padded; k += shape_.line_threads())
      line_of(share)[shape_.place_of(k)] = {};
  }

  TILEFFT_INLINE Trend<Real>* trend_sums_of(const Share& share) const {
    return reinterpret_cast<Trend<Real>*>(shared_) + share.line.index;
  }

  /// One pass of `TrendPieces`.
  TILEFFT_INLINE void fit_piece(const Share& share) const {
    const TrendPieces& pieces = shape_.trend_pieces;
    const LineTrend<Real> trend = share.line.trend();
    const int step = shape_.line_threads();
    const bool writes = share.own == 0 && share.exists;
    auto* scratch = reinterpret_cast<Trend<Real>*>(arguments_.bases[Operand::sink] +
                                                   share.line.place[Operand::sink]);
    Trend<Real> fit;
    if (pieces.round > 0) {
      Trend<Real> total;
      for (int i = share.own; i < pieces.count; i += step)
        total = sum_of(total, scratch[pieces.sums_at(pieces.round - 1) + i]);
      fit = line_fit(block_, shape_, share.own, trend, total, trend_sums_of(share));
      if (writes && piece_ == 0) scratch[pieces.round - 1] = fit;
    }
    if (!pieces.reads_line()) return;
    // The pieces take turns at whole batches.
    const Trend<Real> own = own_sums<trend_batch>(
        trend, fit, piece_ * trend_batch * step + share.own, arguments_.form.core_length(), step,
        pieces.count, [&](long_index k) { return share.line.fetch(k); });
    const Trend<Real> total = line_sums(block_, shape_, share.own, own, trend_sums_of(share));
    if (writes) scratch[pieces.sums_at(pieces.round) + piece_] = total;
  }

  /// The spectrum lies as a line does, gaps and all.
  TILEFFT_INLINE void convolve_with_chirp() const {
    Complex* line = shared_ + (block_.thread() & (shape_.lines() - 1)) * shape_.line_pitch;
    const Complex* spectrum = arguments_.table + shape_.chirp_spectrum_at;
    const int end = shape_.place_of(shape_.padded - 1) + 1;
    for (int i = block_.thread() >> shape_.line_bits; i < end; i += shape_.line_threads())
      line[i] = conj(line[i] * tile::load_table(spectrum + i));
  }

  /// A thread takes bins k and M - k together, if they mix.
  TILEFFT_INLINE void filter(const Share& share) const {
    const int length = traits_.length;
    const int count = traits_.halves ? length / 2 + 1 : length;
    const int step = shape_.line_threads();
    TILEFFT_NO_UNROLL
    for (int start = 0; start < count; start += batch * step) {
      const int first = start + share.own;
      if (first >= count) continue;
      int bins[batch];
      int others[batch];
      Complex values[batch];
      Complex mirrors[batch] = {};
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        bins[i] = first + i * step < count ? first + i * step : first;
        others[i] = bins[i] == 0 ? 0 : length - bins[i];
      }
      gather(share, bins, false, values);
      if (traits_.halves) gather(share, others, false, mirrors);
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const Complex value = values[i];
        values[i] = share.line.filtered(bins[i], value, mirrors[i]);
        if (traits_.halves) mirrors[i] = share.line.filtered(others[i], mirrors[i], value);
      }
      if (traits_.halves) scatter(share, others, mirrors);
      scatter(share, bins, values);
    }
    pad(share, length);
  }

  /// The second core's input goes where the first one's results were.
  TILEFFT_INLINE void scatter(const Share& share, const int (&points)[batch],
                              Complex (&values)[batch]) const {
    if (shape_.chirped) multiply_by_chirp(points, values);
    TILEFFT_UNROLL
    for (int i = 0; i < batch; ++i) line_of(share)[place_of_bin(points[i])] = values[i];
  }

  const Block& block_;
  const AnyLengthArguments<Real>& arguments_;
  const AnyLengthShape& shape_;
  const Knowledge& knowledge_;
  LineTraits traits_;
  Complex* shared_;
  Offsets* places_;
  /// Of the block's lines.
  int count_;
  /// Which of their `TrendPieces` it has.
  int piece_ = 0;
};

}  // namespace tilefft::kernels
