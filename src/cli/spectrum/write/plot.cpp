// The SVG plot. Each column of pixels shows the least and the most of its bins, so no peak is lost,
// and the file is as small for a million bins as for a thousand.
#include <cmath>

#include "cli/spectrum/write/levels.hpp"
#include "cli/spectrum/write/outputs.hpp"
#include "support/svg.hpp"

namespace tilefft::cli {
namespace {

constexpr double left = 72;
constexpr double top = 68;
constexpr int width = 800;
constexpr double height = 380;
constexpr double bottom = top + height;
constexpr double legend_width = 180;
constexpr double letter_width = 7;
constexpr const char* colours[Levels::most_named] = {"#0b62a4", "#d55e00", "#00875f", "#b8479b",
                                                     "#b58900", "#3fa9e0", "#6a3d9a", "#333333"};
constexpr const char* grey = "#c4c4c4";
constexpr const char* centred = R"(text-anchor="middle")";

struct Label {
  double x;
  double y;
  double half_width;
};

class Plot {
 public:
  explicit Plot(const Spectrum& spectrum)
      : spectrum_(spectrum),
        levels_(spectrum),
        named_(std::min(spectrum.channels(), Levels::most_named)) {}

  std::string draw() {
    std::string title = shortened(spectrum_.name.substr(spectrum_.name.rfind('/') + 1), 50);
    const std::string& first = spectrum_.signal.channels[0];
    if (named_ == 1 && !is_one_of(first, {"channel 1", "column 1"}))
      title += ": " + shortened(first, 24);
    svg_.text(left, 30, title, R"(font-size="17" font-weight="bold")");
    svg_.text(left, 52, levels_.method, R"(fill="#555")");
    draw_axes();
    if (levels_.nothing_to_draw.empty()) {
      if (named_ < spectrum_.channels()) draw_trace(named_, spectrum_.channels(), grey);
      for (std::int64_t channel = named_ - 1; channel >= 0; --channel) {
        draw_trace(channel, channel + 1, colours[channel]);
      }
      draw_peaks();
    } else {
      svg_.text(left + width / 2.0, top + height / 2, levels_.nothing_to_draw,
                R"(text-anchor="middle" font-size="17")");
    }
    if (named_ > 1) draw_legend();
    return svg_.document(left + width + (named_ > 1 ? legend_width : 32), bottom + 58,
                         levels_.quantity + " of " + title);
  }

 private:
  double x_of(double frequency) const {
    return left + width * levels_.frequency_axis.fraction(frequency);
  }
  double y_of(double level) const { return bottom - height * levels_.level_axis.fraction(level); }

  void draw_axes() {
    for (const double tick : levels_.frequency_axis.ticks(12)) {
      svg_.add(R"(<path d="M{:.1f} {}v{}" stroke="#e4e4e4"/>)", x_of(tick), top, height + 5);
      svg_.text(x_of(tick), bottom + 20, fmt::format("{:.8g}", tick / levels_.unit.hertz), centred);
    }
    for (const double tick : levels_.level_axis.ticks(10)) {
      if (!levels_.nothing_to_draw.empty()) break;
      svg_.add(R"(<path d="M{} {:.1f}h{}" stroke="#e4e4e4"/>)", left - 5, y_of(tick), width + 5);
      svg_.text(left - 8, y_of(tick) + 4, fmt::format("{:.6g}", tick), R"(text-anchor="end")");
    }
    svg_.add(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#777"/>)", left, top,
             width, height);
    svg_.text(left + width / 2.0, bottom + 44, levels_.frequency_label, centred);
    svg_.text(-top - height / 2, 22, fmt::format("{} ({})", levels_.quantity, levels_.level_unit),
              R"svg(text-anchor="middle" transform="rotate(-90)")svg");
  }

  /// Out along the most and back along the least, which is a line where a column has one value.
  void draw_trace(std::int64_t first, std::int64_t last, const char* colour) {
    const std::vector<Slice> slices = levels_.slices(first, last, width);
    std::string points;
    const auto add = [&](const Slice& slice, double level) {
      points += fmt::format("{:.1f},{:.1f} ", left + width * slice.x, y_of(level));
    };
    for (const Slice& slice : slices) add(slice, slice.most);
    for (auto slice = slices.rbegin(); slice != slices.rend(); ++slice) add(*slice, slice->least);
    svg_.add(
        R"(<polygon points="{0}" fill="{1}" fill-opacity="0.45" stroke="{1}" stroke-width="1.2" stroke-linejoin="round"/>)",
        points, colour);
    if (spectrum_.bins() > 40 || last - first > 1) return;
    for (const Slice& slice : slices) {
      svg_.add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}"/>)", left + width * slice.x,
               y_of(slice.most), colour);
    }
  }

  /// The strongest of all channels, strongest first.
  void draw_peaks() {
    std::vector<std::pair<Peak, const char*>> peaks;
    for (std::int64_t channel = 0; channel < named_; ++channel) {
      for (const Peak& peak : levels_.peaks(channel)) peaks.emplace_back(peak, colours[channel]);
    }
    std::stable_sort(peaks.begin(), peaks.end(),
                     [](const auto& a, const auto& b) { return a.first.value > b.first.value; });
    peaks.resize(std::min(std::ssize(peaks), std::max(spectrum_.request.peaks, named_)));
    for (const auto& [peak, colour] : peaks) {
      const double x = x_of(peak.frequency);
      const double y = y_of(peak.decibels);
      if (!(x >= left - 1 && y >= top && y <= bottom)) continue;
      svg_.add(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="white" stroke="{}" stroke-width="1.5"/>)",
          x, y, colour);
      const std::string words = spectrum_.signal.rate ? levels_.unit.with_name(peak.frequency, 5)
                                                      : fmt::format("{:.4g}", peak.frequency);
      draw_label(x, y - 12, words, colour);
    }
  }

  /// Above the point, or else to its right or left, wherever it covers no earlier label.
  void draw_label(double point_x, double y, const std::string& words, const char* colour) {
    const double half = letter_width * static_cast<double>(words.size()) / 2 + 2;
    for (const double shift : {0.0, half - 4, 4 - half}) {
      const double x = std::clamp(point_x + shift, left + half, left + width - half);
      if (std::any_of(labels_.begin(), labels_.end(), [&](const Label& other) {
            return std::abs(other.x - x) < other.half_width + half && std::abs(other.y - y) < 15;
          })) {
        continue;
      }
      labels_.push_back({x, y, half});
      svg_.add(
          R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="14" fill="white" opacity="0.8"/>)",
          x - half + 1, y - 11, 2 * half - 2);
      svg_.text(x, y, words, fmt::format(R"({} font-size="12" fill="{}")", centred, colour));
      return;
    }
  }

  void draw_legend() {
    const auto entry = [&](std::int64_t row, const char* colour, const std::string& words) {
      const double y = top + 10 + 22 * static_cast<double>(row);
      svg_.add(R"(<path d="M{} {}h18" stroke="{}" stroke-width="3"/>)", left + width + 14, y,
               colour);
      svg_.text(left + width + 38, y + 4, words);
    };
    for (std::int64_t channel = 0; channel < named_; ++channel) {
      const std::string& name = spectrum_.signal.channels[channel];
      const bool is_nan = std::isnan(*spectrum_.at(0, channel));
      entry(channel, colours[channel],
            is_nan ? shortened(name, 12) + " (NaN)" : shortened(name, 18));
    }
    if (const std::int64_t rest = spectrum_.channels() - named_; rest > 0) {
      entry(named_, grey, counted(rest, "more channel"));
    }
  }

  const Spectrum& spectrum_;
  Levels levels_;
  std::int64_t named_;
  std::vector<Label> labels_;
  Svg svg_;
};

}  // namespace

void write_plot(const Spectrum& spectrum, OutputFile& file) { file.write(Plot(spectrum).draw()); }

}  // namespace tilefft::cli
