// The kernel whose length is a run-time value. A block loads a few lines into shared memory,
// transforms them there, and stores them. `Knowledge` is from any_length_sides.hpp.
//
// It also fits the trends of four-step lines, a line to a block, before their first pass.
#pragma once

#include "gpu/kernels/any_length_sides.hpp"
#include "gpu/kernels/any_length_stages.hpp"
#include "gpu/kernels/any_length_trends.hpp"

namespace tilefft::kernels {

template <class Real, class Block, class Knowledge>
class AnyLengthLines {
  using Complex = tile::complex<Real>;
  using Line = AnyLengthLine<Real, Knowledge>;
  static constexpr int batch = Knowledge::batch;

 public:
  /// The line that a thread takes on one side, and its first point there.
  struct Share {
    bool exists;
    int own;
    Line line;
  };

  TILEFFT_INLINE AnyLengthLines(const Block& block, unsigned index,
                                const AnyLengthArguments<Real>& arguments,
                                const Knowledge& knowledge, void* shared)
      : block_(block),
        index_(index),
        arguments_(arguments),
        shape_(arguments.shape),
        knowledge_(knowledge),
        traits_(Line::traits_of(arguments.form)),
        shared_(static_cast<Complex*>(shared)) {}

  TILEFFT_INLINE void run() const {
    const Share reading = share_of(shape_.source);
    TrendRounds<Real> trends;
    if (traits_.detrends) {
      trends = fit_trends<8>(
          block_, shape_, reading.own, reading.line.trend(), arguments_.form.core_length(),
          [&](long_index k) { return reading.line.fetch(k); },
          reinterpret_cast<Trend<Real>*>(shared_) + reading.line.index);
    }
    if (traits_.fits_trend) return store_trends(reading, trends);
    load(reading, trends);
    transform();
    store(share_of(shape_.sink));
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

  /// Lines that do not exist repeat the last one's place.
  TILEFFT_INLINE Share share_of(const ThreadOrder& order) const {
    const int thread = block_.thread();
    const int bits = order.interleave_bits;
    const int line = (thread & ((1 << bits) - 1)) + (thread >> (bits + shape_.thread_bits) << bits);
    const long_index item = (long_index{index_} << shape_.line_bits) + line;
    const bool exists = item < arguments_.batch.count;
    return {exists,
            thread >> bits & (shape_.line_threads() - 1),
            {arguments_, knowledge_,
             arguments_.batch.offsets_of(exists ? item : arguments_.batch.count - 1), line}};
  }

  TILEFFT_INLINE void load(const Share& share, const TrendRounds<Real>& trends) const {
    const int step = shape_.line_threads();
    const int inputs = share.exists ? traits_.inputs : 0;
    const Twiddles twiddles(shape_.source, share.line.place[Operand::start], step);
    Complex* line = line_of(share);
    TILEFFT_NO_UNROLL
    for (int first = share.own; first < shape_.padded; first += batch * step) {
      Complex values[batch] = {};
      if (first < inputs) {
        // Points that do not exist repeat the first, so that the loads need no test.
        const auto point = [&](int i) {
          return first + i * step < inputs ? first + i * step : first;
        };
        TILEFFT_UNROLL
        for (int i = 0; i < batch; ++i) values[i] = share.line.fetch(point(i));
        TILEFFT_UNROLL
        for (int i = 0; i < batch; ++i) {
          const int k = point(i);
          if (traits_.detrends) {
            const LineTrend<Real> trend = share.line.trend();
            values[i] = trend.without(trends.second, k, trend.without(trends.first, k, values[i]));
          }
          values[i] = share.line.finish(k, values[i]);
          if (first + i * step >= inputs) values[i] = {};
        }
        if (shape_.chirped) {
          TILEFFT_UNROLL
          for (int i = 0; i < batch; ++i) values[i] = values[i] * chirp(point(i));
        }
        twiddles.apply(first, values);
      }
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * step < shape_.padded) line[shape_.place_of(first + i * step)] = values[i];
      }
    }
  }

  TILEFFT_INLINE void store(const Share& share) const {
    const int step = shape_.line_threads();
    const int count = share.exists ? traits_.results : 0;
    const Twiddles twiddles(shape_.sink, share.line.place[Operand::start], step);
    const Complex* line = line_of(share);
    const auto core = [&](int k) {
      return unchirped(k, line[traits_.filtered ? shape_.place_of(k) : place_of_bin(k)]);
    };
    TILEFFT_NO_UNROLL
    for (int first = share.own; first < count; first += batch * step) {
      Complex values[batch];
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i)
        values[i] = share.line.result(first + i * step < count ? first + i * step : first, core);
      twiddles.apply(first, values);
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * step < count) values[i] = share.line.prepare(first + i * step, values[i]);
      }
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * step < count) share.line.write(first + i * step, values[i]);
      }
    }
  }

 private:
  TILEFFT_INLINE Complex* line_of(const Share& share) const {
    return shared_ + share.line.index * shape_.line_pitch;
  }
  TILEFFT_INLINE int place_of_bin(int k) const {
    return tile::load_table(reinterpret_cast<const int*>(arguments_.table + shape_.places_at) + k);
  }
  TILEFFT_INLINE Complex chirp(int k) const {
    return tile::load_table(arguments_.table + shape_.chirp_at + shape_.padded + k);
  }
  /// Bin `k` of a core, from what its stages left.
  TILEFFT_INLINE Complex unchirped(int k, const Complex& value) const {
    return shape_.chirped ? conj(value) * chirp(k) : value;
  }

  /// The twiddles of a four-step line, for a thread's batch of evenly spaced points. They are
  /// computed, since each thread would read another part of a table.
  class Twiddles {
   public:
    TILEFFT_INLINE Twiddles(const ThreadOrder& order, long_index start, int spacing)
        : reciprocal_(order.reciprocal), start_(start) {
      if (!is_used()) return;
      TILEFFT_UNROLL
      for (int i = 1; i < batch; ++i) steps_[i] = root(i * spacing);
    }

    TILEFFT_INLINE void apply(int first, Complex (&values)[batch]) const {
      if (!is_used()) return;
      const Complex base = root(first);
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) values[i] = values[i] * (i == 0 ? base : base * steps_[i]);
    }

   private:
    TILEFFT_INLINE bool is_used() const { return batch > 1 && reciprocal_.high != 0; }
    TILEFFT_INLINE Complex root(int k) const {
      const auto power = static_cast<unsigned long long>(start_ * k);
      return root_at_phase<Real>(power * reciprocal_.high +
                                 (sizeof(Real) == 4 ? 0 : high_product(power, reciprocal_.low)));
    }

    const Fraction& reciprocal_;
    long_index start_;
    Complex steps_[batch] = {};
  };

  TILEFFT_INLINE void store_trends(const Share& share, const TrendRounds<Real>& trends) const {
    if (share.own > 0 || !share.exists) return;
    *reinterpret_cast<TrendRounds<Real>*>(arguments_.bases[Operand::sink] +
                                          share.line.place[Operand::sink]) = trends;
  }

  /// The spectrum is in the order that the stages leave.
  TILEFFT_INLINE void convolve_with_chirp() const {
    Complex* line = shared_ + (block_.thread() & (shape_.lines() - 1)) * shape_.line_pitch;
    const Complex* spectrum = arguments_.table + shape_.chirp_at;
    for (int i = block_.thread() >> shape_.line_bits; i < shape_.padded;
         i += shape_.line_threads()) {
      Complex& value = line[shape_.place_of(i)];
      value = conj(value * tile::load_table(spectrum + i));
    }
  }

  /// A thread takes bins k and M - k together, if they mix.
  TILEFFT_INLINE void filter(const Share& share) const {
    const int length = traits_.length;
    const int count = traits_.halves ? length / 2 + 1 : length;
    const int step = shape_.line_threads();
    Complex* line = line_of(share);
    const auto bin = [&](int k) { return unchirped(k, line[place_of_bin(k)]); };
    const auto put = [&](int k, const Complex& value) {
      line[place_of_bin(k)] = shape_.chirped ? value * chirp(k) : value;
    };
    TILEFFT_NO_UNROLL
    for (int first = share.own; first < count; first += batch * step) {
      Complex values[batch];
      Complex mirrors[batch];
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int k = first + i * step < count ? first + i * step : first;
        const int other = k == 0 ? 0 : length - k;
        const Complex value = bin(k);
        const Complex mirror = traits_.halves ? bin(other) : value;
        values[i] = share.line.filtered(k, value, mirror);
        if (traits_.halves) mirrors[i] = share.line.filtered(other, mirror, value);
      }
      TILEFFT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int k = first + i * step;
        if (k < count && k > 0 && traits_.halves) put(length - k, mirrors[i]);
        if (k < count) put(k, values[i]);
      }
    }
    for (int k = length + share.own; k < shape_.padded; k += step) line[shape_.place_of(k)] = {};
  }

  const Block& block_;
  unsigned index_;
  const AnyLengthArguments<Real>& arguments_;
  const AnyLengthShape& shape_;
  const Knowledge& knowledge_;
  LineTraits traits_;
  Complex* shared_;
};

}  // namespace tilefft::kernels
