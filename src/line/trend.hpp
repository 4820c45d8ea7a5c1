// Fits a level, and perhaps a slope, to the stored part of a line, for the CPU and the GPU.
// The fit is subtracted from the samples: correcting the spectrum afterwards would lose precision
// under a large offset. Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/form.hpp"
#include "tilefft/tile/complex.hpp"

namespace tilefft {

/// First the sums over a line, and then its fit.
template <class Real>
struct Trend {
  tile::complex<Real> level{};
  tile::complex<Real> slope{};
};

/// A trend that dwarfs the signal leaves more than rounding error behind, since it is itself
/// rounded. What is left is then fitted and subtracted too.
inline constexpr int trend_rounds = 2;

/// Tells from a few samples whether their trend was that large.
template <class Real>
class TrendGauge {
  using Complex = tile::complex<Real>;

 public:
  TILEFFT_INLINE TrendGauge& add(const Complex& sample, const Complex& detrended) {
    samples_ = samples_ + Complex{size_of(sample.re), size_of(sample.im)};
    detrended_ = detrended_ + Complex{size_of(detrended.re), size_of(detrended.im)};
    return *this;
  }

  /// The two parts may belong to two lines.
  TILEFFT_INLINE bool dwarfs_signal() const {
    return samples_.re > 4 * detrended_.re || samples_.im > 4 * detrended_.im;
  }

 private:
  TILEFFT_INLINE static Real size_of(Real value) {
#ifdef __CUDA_ARCH__
    return fabs(value);
#else
    return static_cast<Real>(__builtin_fabs(value));
#endif
  }

  Complex samples_{};
  Complex detrended_{};
};

/// Values are those of `LineReader::fetch`, which are 0 where nothing is stored.
template <class Real>
class LineTrend {
  using Complex = tile::complex<Real>;

 public:
  TILEFFT_INLINE constexpr explicit LineTrend(const LineSide& side)
      : LineTrend(side.arc, side.packing == Packing::pairs, side.chain.trend_terms) {}

  TILEFFT_INLINE constexpr LineTrend(const Arc& arc, bool pairs, int terms)
      : arc_(arc), pairs_(pairs), sloped_(terms > 1) {
    const Run runs[] = {arc_.head, arc_.wrapped};
    const double count = arc_.count() > 0 ? static_cast<double>(arc_.count()) : 1;
    double centre = 0;
    for (const Run& run : runs) centre += middle(run) * static_cast<double>(run.count) / count;
    double spread = 0;
    for (const Run& run : runs) {
      const auto n = static_cast<double>(run.count);
      spread += n * ((n * n - 1) / 12 + (middle(run) - centre) * (middle(run) - centre));
    }
    centre_ = static_cast<Real>(centre);
    level_weight_ = static_cast<Real>(1 / count);
    slope_weight_ = static_cast<Real>(spread > 0 ? 1 / spread : 0);
  }

  template <class Index>
  TILEFFT_INLINE void add(Trend<Real>& sums, Index k, const Complex& value) const {
    sums.level = sums.level + value;
    if (sloped_) sums.slope = sums.slope + times_distance(k, value);
  }

  TILEFFT_INLINE Trend<Real> fit(const Trend<Real>& sums) const {
    return {scaled(merged(sums.level), level_weight_), scaled(merged(sums.slope), slope_weight_)};
  }

  template <class Index>
  TILEFFT_INLINE Complex without(const Trend<Real>& trend, Index k, const Complex& value) const {
    return sloped_ ? value - trend.level - times_distance(k, trend.slope) : value - trend.level;
  }

  /// With 0 again where nothing is stored, for the next round.
  template <class Index>
  TILEFFT_INLINE Complex stored_part(Index k, const Complex& value) const {
    return {arc_.contains(pairs_ ? 2 * k : k) ? value.re : 0,
            arc_.contains(pairs_ ? 2 * k + 1 : k) ? value.im : 0};
  }

 private:
  TILEFFT_INLINE static constexpr double middle(const Run& run) {
    return static_cast<double>(2 * run.at + run.count - 1) / 2;
  }

  /// The two parts of a pair belong to one real line.
  TILEFFT_INLINE Complex merged(const Complex& sum) const {
    return pairs_ ? Complex{sum.re + sum.im, sum.re + sum.im} : sum;
  }

  /// From the centre of the line, in memory.
  template <class Index>
  TILEFFT_INLINE Complex times_distance(Index k, const Complex& value) const {
    const auto distance = [&](Index index) {
      return static_cast<Real>(static_cast<Index>(arc_.position(index))) - centre_;
    };
    return {value.re * distance(pairs_ ? 2 * k : k), value.im * distance(pairs_ ? 2 * k + 1 : k)};
  }

  Arc arc_;
  bool pairs_;
  bool sloped_;
  Real centre_ = 0;
  Real level_weight_ = 0;
  Real slope_weight_ = 0;
};

}  // namespace tilefft
