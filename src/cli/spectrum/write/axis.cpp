#include "cli/spectrum/write/axis.hpp"

#include <cmath>

#include <fmt/format.h>

namespace tilefft::cli {

double Axis::fraction(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

std::vector<double> Axis::ticks(int most) const {
  std::vector<double> ticks;
  const double decades = logarithmic ? std::log10(high / low) : 0;
  if (decades >= 1) {
    for (auto power = static_cast<int>(std::floor(std::log10(low))); std::pow(10, power) <= high;
         ++power) {
      for (const int digit : {1, 2, 5}) {
        const double tick = digit * std::pow(10, power);
        if (tick >= low && tick <= high && (digit == 1 || 3 * decades <= most))
          ticks.push_back(tick);
      }
    }
    return ticks;
  }
  const double step = round_step((high - low) / most);
  for (auto i = std::llround(std::ceil(low / step - 1e-9)); i <= high / step + 1e-9; ++i) {
    ticks.push_back(i * step);
  }
  return ticks;
}

double round_step(double size) {
  const double power = std::pow(10, std::floor(std::log10(size)));
  for (const int digit : {1, 2, 5}) {
    if (digit * power >= size * (1 - 1e-9)) return digit * power;
  }
  return 10 * power;
}

FrequencyUnit FrequencyUnit::suited_to(double frequency) {
  if (std::abs(frequency) >= 1e9) return {1e9, "GHz"};
  if (std::abs(frequency) >= 1e6) return {1e6, "MHz"};
  if (std::abs(frequency) >= 1e4) return {1e3, "kHz"};
  return {1, "Hz"};
}

std::string FrequencyUnit::with_name(double frequency, int digits) const {
  return fmt::format("{:.{}g} {}", frequency / hertz, digits, name);
}

}  // namespace tilefft::cli
