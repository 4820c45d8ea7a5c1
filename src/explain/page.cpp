#include "explain/page.hpp"

#include <sstream>

#include "explain/words.hpp"

namespace tilefft::explaining {
namespace {

/// Code and kernels are allowed longer lines than prose.
constexpr std::size_t code_width = 100;

/// Breaks at spaces, and indents all lines but the first by `hang`.
std::vector<std::string> wrapped(std::string text, std::size_t width, std::size_t hang) {
  std::vector<std::string> lines;
  while (text.size() > width) {
    const std::size_t cut = text.rfind(' ', width);
    if (cut == std::string::npos || cut <= text.find_first_not_of(' ')) break;
    lines.push_back(text.substr(0, cut));
    text.replace(0, cut + 1, hang, ' ');
  }
  lines.push_back(text);
  return lines;
}

class Page {
 public:
  Page(const Explanation& explanation, Canvas& canvas) : job_(explanation), canvas_(canvas) {}

  void diagram() {
    canvas_.line(Tone::heading, title_of(job_));
    if (!job_.diagram) return;
    prose(fmt::format("{} of {} point{}, along {}.", counted(job_.transforms, "transform"),
                      fmt::join(job_.size, " x "), job_.size == Dims{1} ? "" : "s",
                      named_axes(job_.axes)));
    side("input:  ", job_.input, job_.diagram->input);
    if (job_.second) side("second: ", *job_.second, job_.diagram->second);
    side("output: ", job_.output, job_.diagram->output);
    legend(job_.diagram->legend);
  }

  void passes() {
    canvas_.space();
    if (!job_.refusal.empty()) return prose("no passes: " + job_.refusal);
    if (job_.passes.empty()) return code("no passes: the batch is empty");
    int number = 0;
    for (const PassSummary& pass : job_.passes) {
      code(fmt::format("pass {}: {} bytes, from the {} to the {}", ++number, pass.bytes,
                       pass.source, pass.sink));
      for (const PassSummary::Axis& axis : pass.axes) {
        code(fmt::format("  axis {}: {} lines of {} points, {} in and {} out{}", axis.axis,
                         axis.lines, axis.points, axis.read, axis.written,
                         axis.filtered ? ", with the filter and the inverse" : ""));
      }
      if (pass.summed > 1)
        code(fmt::format("  sums {} lines into each that it writes", pass.summed));
      code("  " + pass.method);
    }
    if (job_.chunks > 1) {
      code(fmt::format("the batch runs in {} chunks of at most that size", job_.chunks));
    }
    code(fmt::format("bytes moved: {}", job_.bytes_moved));
    const char* more = job_.input.device == cpu()
                           ? " or more"
                           : ", and partial sums that depend on the GPU's size";
    code(fmt::format("scratch bytes: {}{}", job_.scratch_bytes, job_.scratch_is_exact ? "" : more));
  }

  void calls() {
    heading(job_.mistakes.empty() ? "tilefft:" : "tilefft, with the same mistakes:");
    code(job_.tilefft_call, 2);
    library("cuFFT:", job_.cufft);
    library("FFTW:", job_.fftw);
  }

  void findings() {
    if (!job_.plan_many) return;
    if (!job_.reminders.empty()) heading("to keep in mind:");
    for (const Finding& finding : job_.reminders) write(Tone::prose, "  - " + finding.message, 4);
    heading(job_.mistakes.empty() ? "These arguments look right."
                                  : counted(std::ssize(job_.mistakes), "mistake") + ":");
    for (const Finding& finding : job_.mistakes) write(Tone::alarm, "  - " + finding.message, 4);
  }

 private:
  void write(Tone tone, const std::string& text, std::size_t hang) {
    const std::size_t width = tone == Tone::code || tone == Tone::heading ? code_width : page_width;
    for (const std::string& line : wrapped(text, width, hang)) canvas_.line(tone, line);
  }

  void heading(const std::string& text) {
    canvas_.space();
    write(Tone::heading, text, 8);
  }

  void prose(const std::string& text, std::size_t indent = 0) {
    write(Tone::prose, std::string(indent, ' ') + text, indent);
  }

  void code(const std::string& text, std::size_t indent = 0) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      write(Tone::code, std::string(indent, ' ') + line, indent + 4);
    }
  }

  void side(const std::string& name, const View& view, const std::vector<Figure>& figures) {
    heading(name + describe(view.dtype, view.shape, view.strides));
    for (const Figure& figure : figures) {
      if (&figure != figures.data()) canvas_.space();
      prose(figure.caption);
      if (!figure.grid.rows.empty()) canvas_.grid(figure.grid);
    }
  }

  void legend(const std::vector<LegendEntry>& entries) {
    if (entries.empty()) return;
    canvas_.space();
    prose("A cell's address, in elements, is its row's number plus its column's.");
    std::size_t width = 3;
    for (const LegendEntry& entry : entries) width = std::max(width, entry.sample.label.size());
    for (const LegendEntry& entry : entries) {
      canvas_.key(entry.sample, width, wrapped(entry.meaning, page_width - width - 4, 0));
    }
  }

  void library(const std::string& name, const LibraryCall& call) {
    if (call.reason.empty() && call.code.empty()) return;
    heading(name);
    if (!call.reason.empty()) prose(call.reason, 2);
    if (!call.reason.empty() && !call.code.empty()) canvas_.space();
    code(call.code, 2);
    for (const std::string& note : call.notes) write(Tone::prose, "  Note: " + note, 8);
  }

  const Explanation& job_;
  Canvas& canvas_;
};

}  // namespace

std::string title_of(const Explanation& explanation) {
  return fmt::format("{} on {}{}", explanation.diagram ? explanation.diagram->job : "nothing",
                     explanation.device, explanation.in_place ? ", in place" : "");
}

void draw_page(const Explanation& explanation, ExplanationStyle style, Canvas& canvas) {
  Page page(explanation, canvas);
  page.diagram();
  if (style.diagram_only) return;
  page.passes();
  page.calls();
  page.findings();
}

std::size_t cell_width(const Grid& grid) {
  std::size_t width = 0;
  for (const std::string& heading : grid.columns) width = std::max(width, heading.size());
  for (const GridRow& row : grid.rows) {
    for (const std::vector<Cell>& tier : row.tiers) {
      for (const Cell& cell : tier) width = std::max(width, cell.label.size());
    }
  }
  return std::max<std::size_t>(width, 3);
}

std::size_t label_width(const Grid& grid) {
  std::size_t width = 0;
  for (const GridRow& row : grid.rows) {
    if (!row.tiers.empty()) width = std::max(width, row.label.size());
  }
  return width;
}

}  // namespace tilefft::explaining
