// What the terminal shows, in 80 columns.
#include <cmath>

#include "cli/spectrum/write/levels.hpp"
#include "cli/spectrum/write/outputs.hpp"

namespace tilefft::cli {
namespace {

constexpr int columns = 66;
constexpr int rows = 10;
constexpr int margin = 8;

std::string summary(const Spectrum& spectrum, const Levels& levels) {
  const Signal& signal = spectrum.signal;
  std::string text =
      fmt::format("{}: {}\n{} of {}", spectrum.name, signal.format,
                  counted(spectrum.channels(), signal.complex ? "complex channel" : "channel"),
                  counted(spectrum.samples, "sample"));
  if (const auto rate = signal.rate) {
    text += fmt::format(" at {}, {:.6g} s", FrequencyUnit::suited_to(*rate).with_name(*rate, 9),
                        static_cast<double>(spectrum.samples) / *rate);
  } else {
    text += " at an unknown rate; --rate gives it";
  }
  if (const auto centre = signal.centre) {
    text += ", centred on " + FrequencyUnit::suited_to(*centre).with_name(*centre, 12);
  }
  return fmt::format("{}\n{}, on {}\n", text, levels.method,
                     spectrum.device == cpu() ? "cpu" : "cuda:0");
}

/// In eighths of a row. A column without a bin takes the nearest one's.
std::vector<int> column_heights(const Spectrum& spectrum, const Levels& levels) {
  const std::vector<Slice> slices = levels.slices(0, spectrum.channels(), columns);
  std::vector<int> heights;
  std::size_t nearest = 0;
  for (int column = 0; column < columns; ++column) {
    const auto distance = [&](std::size_t i) {
      return std::abs(std::min(static_cast<int>(slices[i].x * columns), columns - 1) - column);
    };
    if (nearest + 1 < slices.size() && distance(nearest + 1) < distance(nearest)) ++nearest;
    heights.push_back(
        static_cast<int>(std::lround(8 * rows * levels.level_axis.fraction(slices[nearest].most))));
  }
  return heights;
}

std::string small_plot(const Spectrum& spectrum, const Levels& levels) {
  static constexpr const char* blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text = fmt::format("{} ({}){}\n", levels.quantity, levels.level_unit,
                                 spectrum.channels() > 1 ? ", the most of any channel" : "");
  const std::vector<int> heights = column_heights(spectrum, levels);
  const Axis& axis = levels.level_axis;
  for (int row = rows - 1; row >= 0; --row) {
    const double level = axis.low + (axis.high - axis.low) * (row + 0.5) / rows;
    text += row % 3 == 0 ? fmt::format("{:>{}} ┤", std::lround(level), margin - 2)
                         : fmt::format("{:{}}│", "", margin - 1);
    for (const int height : heights) text += blocks[std::clamp(height - 8 * row, 0, 8)];
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }

  std::vector<const char*> rule(columns, "─");
  std::string numbers;
  for (const double tick : levels.frequency_axis.ticks(8)) {
    const int column = std::clamp(static_cast<int>(levels.frequency_axis.fraction(tick) * columns),
                                  0, columns - 1);
    const std::string number = fmt::format("{:.6g}", tick / levels.unit.hertz);
    const std::size_t start = margin + column - number.size() / 2;
    if (start <= numbers.size()) continue;
    rule[column] = "┬";
    numbers.append(start - numbers.size(), ' ') += number;
  }
  text += fmt::format("{:{}}└", "", margin - 1);
  for (const char* piece : rule) text += piece;
  return fmt::format("{}\n{}\n{:>{}}\n", text, numbers, levels.frequency_label,
                     margin + (columns + levels.frequency_label.size()) / 2);
}

std::string peak_list(const Spectrum& spectrum, const Levels& levels, std::int64_t channel) {
  const Signal& signal = spectrum.signal;
  const std::vector<Peak> peaks = levels.peaks(channel);
  std::string text =
      fmt::format("\nStrongest peaks of {}{}\n", shortened(signal.channels[channel], 50),
                  peaks.empty() ? ": none" : "");
  for (const Peak& peak : peaks) {
    text += fmt::format("{:>13.7g} {} {:>9.2f} {} {:>12.4e}", peak.frequency,
                        signal.rate ? "Hz" : "cycles/sample", peak.decibels, levels.level_unit,
                        peak.value);
    if (signal.centre && signal.rate) {
      text +=
          "   at " +
          FrequencyUnit::suited_to(*signal.centre).with_name(*signal.centre + peak.frequency, 9);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string report(const Spectrum& spectrum) {
  const Levels levels(spectrum);
  std::string text = summary(spectrum, levels) + '\n';
  if (!levels.nothing_to_draw.empty()) return text + levels.nothing_to_draw + ".\n";
  text += small_plot(spectrum, levels);
  if (spectrum.request.peaks == 0) return text;
  const std::int64_t named = std::min(spectrum.channels(), Levels::most_named);
  for (std::int64_t channel = 0; channel < named; ++channel)
    text += peak_list(spectrum, levels, channel);
  if (named < spectrum.channels()) {
    text += fmt::format("\n--csv has these and {}.\n",
                        counted(spectrum.channels() - named, "more channel"));
  }
  return text;
}

}  // namespace tilefft::cli
