#include "cli/spectrum/write/levels.hpp"

#include <cmath>

namespace tilefft::cli {
namespace {

/// A peak stands this many decibels above the valleys on either side of it.
constexpr double prominence = 3;
/// What lies further below the strongest bin is rounding error.
constexpr double deepest = 220;

}  // namespace

Levels::Levels(const Spectrum& spectrum)
    : spectrum_(spectrum), frequencies_(spectrum.info.frequencies()) {
  const auto lowest = std::min_element(frequencies_.begin(), frequencies_.end());
  lowest_bin_ = lowest - frequencies_.begin();
  std::rotate(frequencies_.begin(), lowest, frequencies_.end());
  const double nyquist = spectrum.info.fs / 2;
  frequency_axis = {spectrum.info.one_sided ? 0 : -nyquist, nyquist};
  if (spectrum.request.log_frequency && spectrum.info.one_sided && spectrum.bins() > 2) {
    frequency_axis = {frequencies_[1], nyquist, true};
  }
  choose_level_axis();
  choose_labels();
}

double Levels::size(std::int64_t place, std::int64_t channel) const {
  const double* value = spectrum_.at((place + lowest_bin_) % spectrum_.bins(), channel);
  return spectrum_.parts() == 2 ? std::hypot(value[0], value[1]) : value[0];
}

double Levels::decibels(double size) const {
  return (spectrum_.request.of.value_or(Of::power) == Of::power ? 10 : 20) * std::log10(size);
}

void Levels::choose_level_axis() {
  std::vector<float> finite;
  bool has_zero = false;
  for (std::int64_t place = frequency_axis.logarithmic; place < spectrum_.bins(); ++place) {
    for (std::int64_t channel = 0; channel < spectrum_.channels(); ++channel) {
      const double level = decibels(size(place, channel));
      if (std::isfinite(level)) finite.push_back(static_cast<float>(level));
      has_zero |= level == -HUGE_VAL;
    }
  }
  if (finite.empty()) {
    nothing_to_draw = has_zero ? "The spectrum is zero" : "The spectrum is NaN or infinite";
    return;
  }
  // A few bins may be almost zero, such as that of a mean that was removed.
  const auto low = finite.begin() + std::ssize(finite) / 100;
  std::nth_element(finite.begin(), low, finite.end());
  const auto [least, most] = std::minmax_element(finite.begin(), finite.end());
  const double bottom = std::max({double{*least}, *low - 10.0, *most - deepest});
  const double span = std::max(*most - bottom, 6.0);
  const double step = round_step(span / 20);
  level_axis = {step * std::floor((*most - 1.02 * span) / step),
                step * std::ceil((*most + 0.08 * span) / step)};
}

void Levels::choose_labels() {
  const SpectrumRequest& request = spectrum_.request;
  const Signal& signal = spectrum_.signal;
  unit = signal.rate
             ? FrequencyUnit::suited_to(frequency_axis.logarithmic ? 1 : frequency_axis.high)
             : FrequencyUnit{1, "cycles/sample"};
  const std::string origin =
      signal.centre
          ? " from " + FrequencyUnit::suited_to(*signal.centre).with_name(*signal.centre, 12)
          : "";
  frequency_label = fmt::format("Frequency{} ({})", origin, unit.name);

  const bool is_density = !request.of && request.scaling != Scaling::spectrum;
  static constexpr const char* means[] = {"Mean |X|²", "Mean |X|", "|Mean X|"};
  quantity = request.of ? means[static_cast<int>(*request.of)]
                        : (is_density ? "Power spectral density" : "Power");
  level_unit = is_density && signal.rate ? "dB/Hz" : "dB";

  const SpectrumInfo& info = spectrum_.info;
  method = fmt::format("{} of {}", counted(info.segments, "segment"), info.segment);
  if (info.nfft > info.segment) method += fmt::format(" padded to {}", info.nfft);
  if (info.segments > 1) method += fmt::format(", hop {}", info.hop);
  const double spacing = info.fs / static_cast<double>(info.nfft);
  method +=
      fmt::format(", {} window, bins of {}", shortened(printable(request.window_text), 30),
                  (signal.rate ? FrequencyUnit::suited_to(spacing) : unit).with_name(spacing, 5));
}

std::vector<Peak> Levels::peaks(std::int64_t channel) const {
  std::vector<Peak> found;
  // Climbs to a summit, which counts once the level has fallen far enough, then to a valley.
  std::optional<Peak> summit;
  double valley = -HUGE_VAL;
  for (std::int64_t place = 0; place < spectrum_.bins(); ++place) {
    const double value = size(place, channel);
    const double level = decibels(value);
    if (level > (summit ? summit->decibels : valley + prominence)) {
      summit = Peak{frequencies_[place], level, value};
    } else if (summit && level < summit->decibels - prominence) {
      found.push_back(*summit);
      summit.reset();
      valley = level;
    }
    valley = std::min(valley, level);
  }
  if (summit) found.push_back(*summit);

  std::stable_sort(found.begin(), found.end(),
                   [](const Peak& a, const Peak& b) { return a.value > b.value; });
  found.resize(std::min(std::ssize(found), spectrum_.request.peaks));
  while (!found.empty() && found.back().decibels < found[0].decibels - deepest) found.pop_back();
  return found;
}

std::vector<Slice> Levels::slices(std::int64_t first, std::int64_t last, int columns) const {
  std::vector<Slice> slices;
  const auto column_of = [&](double x) {
    return std::min(static_cast<int>(x * columns), columns - 1);
  };
  for (std::int64_t place = frequency_axis.logarithmic; place < spectrum_.bins(); ++place) {
    const double x = std::clamp(frequency_axis.fraction(frequencies_[place]), 0.0, 1.0);
    for (std::int64_t channel = first; channel < last; ++channel) {
      const double level =
          std::clamp(decibels(size(place, channel)), level_axis.low, level_axis.high);
      if (std::isnan(level)) continue;
      if (slices.empty() || column_of(slices.back().x) != column_of(x))
        slices.push_back({x, level, level});
      slices.back().least = std::min(slices.back().least, level);
      slices.back().most = std::max(slices.back().most, level);
    }
  }
  return slices;
}

}  // namespace tilefft::cli
