#include "cpu/run/detrend.hpp"

#include <algorithm>

namespace tilefft::cpu_backend {

template <class Real>
Detrender<Real>::Detrender(const Arc& arc, int terms, int parts)
    : runs_{arc.head, arc.wrapped},
      run_count_(arc.wrapped.count > 0 ? 2 : 1),
      is_sloped_(terms > 1),
      parts_(parts),
      trend_(arc, false, terms) {
  for (long_index k = 0; arc.index_end() <= longest_column_trend && k < arc.index_end(); ++k) {
    if (!arc.contains(k)) continue;
    // A lone 1 at this index gives its distance as its sum, and its weight as its fit.
    Trend<double> sums;
    trend_.add(sums, k, {1, 0});
    rows_.push_back(
        {k, static_cast<Real>(sums.slope.re), static_cast<Real>(trend_.fit(sums).slope.re)});
  }
}

// All sums are of distances from the line's first value.
template <class Real>
inline auto Detrender<Real>::fit(const Stretches& stretches, long_index line) const -> Ramps {
  using Complex = tile::complex<double>;
  const auto value_of = [&](const double(&sums)[2]) {
    return parts_ == 1 ? Complex{sums[0] + sums[1], sums[0] + sums[1]} : Complex{sums[0], sums[1]};
  };
  Complex origin{};
  Trend<double> sums;
  for (int i = 0; i < run_count_; ++i) {
    const auto* reals = reinterpret_cast<const Real*>(stretches[i].from[line]);
    const Moments moments = kernels_.moments[is_sloped_](reals, runs_[i].count, parts_);
    Complex sum = value_of(moments.sum);
    if (is_sloped_) sums.slope = sums.slope + value_of(moments.weighted);
    const Complex start{reals[0], reals[parts_ - 1]};
    if (i == 0) {
      origin = start;
    } else {
      const auto count = static_cast<double>(runs_[i].count);
      sum = sum + scaled(start - origin, count);
      sums.slope = sums.slope + scaled(start - origin, count * (count - 1) / 2);
    }
    trend_.add(sums, runs_[i].first, sum);
  }
  const Trend<double> trend = trend_.fit(sums);
  const auto narrow = [](const Complex& value) {
    return Weights<Real>{static_cast<Real>(value.re), static_cast<Real>(value.im)};
  };
  Ramps ramps;
  for (int i = 0; i < run_count_; ++i) {
    ramps[i] = {narrow(origin - trend_.without(trend, runs_[i].first, {})),
                narrow(is_sloped_ ? trend.slope : Complex{})};
  }
  return ramps;
}

template <class Real>
inline bool Detrender<Real>::dwarfs_signal(const Real* head, const Ramp<Real>& ramp) const {
  const auto dwarfs = [&](long_index i) {
    const tile::complex<Real> sample{head[parts_ * i], head[parts_ * (i + 1) - 1]};
    const auto at = static_cast<Real>(i);
    return TrendGauge<Real>()
        .add(sample, {sample.re - ramp.level.re - at * ramp.slope.re,
                      sample.im - ramp.level.im - at * ramp.slope.im})
        .dwarfs_signal();
  };
  return dwarfs(0) || dwarfs(runs_[0].count >> 2) || dwarfs(runs_[0].count >> 1);
}

template <class Real>
inline void Detrender<Real>::subtract(const Stretches& stretches, long_index line,
                                      const Ramps& ramps, bool tapers) const {
  for (int i = 0; i < run_count_; ++i) {
    const auto& [from, to, taper] = stretches[i];
    kernels_.subtract[is_sloped_](reinterpret_cast<const Real*>(from[line]),
                                  reinterpret_cast<Real*>(to[line]), runs_[i].count, parts_,
                                  ramps[i],
                                  tapers ? reinterpret_cast<const Real*>(taper[line]) : nullptr);
  }
}

template <class Real>
void Detrender<Real>::run(const Stretches& stretches, long_index lines) const {
  if (runs_[0].count == 0) return;
  // Several fits come first, so that no subtraction waits for the end of its own.
  constexpr long_index ahead = 8;
  Ramps fits[ahead];
  for (long_index line = 0; line < lines; ++line) {
    for (long_index i = 0; line % ahead == 0 && i < std::min(ahead, lines - line); ++i)
      fits[i] = fit(stretches, line + i);
    const Ramps& ramps = fits[line % ahead];
    const bool is_dwarfed =
        dwarfs_signal(reinterpret_cast<const Real*>(stretches[0].from[line]), ramps[0]);
    subtract(stretches, line, ramps, !is_dwarfed);
    if (!is_dwarfed) continue;
    Stretches rest = stretches;
    for (Stretch& stretch : rest) stretch.from = stretch.to;
    subtract(rest, line, fit(rest, line), true);
  }
}

template class Detrender<float>;
template class Detrender<double>;

}  // namespace tilefft::cpu_backend
