// Checks everything that can be checked before the long read, and replaces no output until all are
// complete.
#include <cmath>
#include <list>

#include "cli/spectrum/read/text_cells.hpp"
#include "cli/spectrum/write/outputs.hpp"
#include "support/output_file.hpp"

namespace tilefft::cli {
namespace {

namespace fs = std::filesystem;

struct Output {
  const char* flag;
  fs::path path;
  void (*write)(const Spectrum&, OutputFile&);
};

void check_range(const char* flag, std::optional<std::int64_t> value, std::int64_t least,
                 std::int64_t most = std::int64_t{1} << 50) {
  if (!value || (*value >= least && *value <= most)) return;
  throw InvalidArgument(fmt::format("{} is {}. Give {} or {}.", flag, *value,
                                    *value < least ? least : most,
                                    *value < least ? "more" : "less"));
}

void check_arguments(const SpectrumRequest& request) {
  if (request.input.has_value() == request.demo) {
    throw InvalidArgument(
        request.demo ? "--demo makes its own signal. Drop it, or drop the file."
                     : "spectrum needs a file, such as: tilefft spectrum recording.wav. Give - for "
                       "standard input, or try it with --demo.");
  }
  if (request.demo && request.reading != ReadOptions{})
    throw InvalidArgument(
        "--demo reads no file, so it has no use for --dtype, --columns or their kin. Drop them.");
  check_range("--segment", request.segment, 1, most_points);
  check_range("--hop", request.hop, 1);
  check_range("--nfft", request.nfft, request.segment, most_points);
  check_range("--samples", request.samples, 1);
  check_range("--peaks", request.peaks, 0);
  check_range("--channels", request.reading.channels, 1, most_channels);
  check_range("--skip-bytes", request.reading.skip_bytes, 0);
  check_range("--skip-lines", request.reading.skip_lines, 0);
  if (request.rate && !(*request.rate >= 1e-30 && *request.rate <= 1e30)) {
    throw InvalidArgument(fmt::format(
        "--rate is {}. Give the samples per second, such as 48000 or 2.4e6.", *request.rate));
  }
  if (request.of && request.scaling) {
    throw InvalidArgument(
        "--scaling is for --of density; the plain means have none. Drop one of the two.");
  }
  if (request.plot && is_one_of(lower_case(fs::path(*request.plot).extension().string()),
                                {".png", ".pdf", ".jpg", ".jpeg", ".eps"})) {
    throw InvalidArgument(
        fmt::format("--plot {}: plots are SVG. End the name in .svg.", printable(*request.plot)));
  }
}

/// "kaiser,8.6" or "kaiser:8.6".
WindowFunction parse_window(std::string text) {
  std::replace(text.begin(), text.end(), ':', ',');
  Cells cells;
  split_cells(text, ',', cells);
  WindowFunction window{std::string(cells[0])};
  for (std::size_t i = 1; i < cells.size(); ++i) {
    const auto parameter = parse_number(cells[i], {});
    if (!parameter) {
      throw InvalidArgument(fmt::format("--window: {} is not a number. Write it like kaiser,8.6.",
                                        in_quotes(cells[i])));
    }
    window.parameters.push_back(*parameter);
  }
  get_window(window, 3);  // Refuses a wrong name or parameter now.
  return window;
}

std::vector<Output> checked_outputs(const SpectrumRequest& request) {
  std::vector<Output> outputs;
  if (request.csv) outputs.push_back({"--csv", *request.csv, write_csv});
  if (request.npy) outputs.push_back({"--npy", *request.npy, write_array});
  if (request.plot) outputs.push_back({"--plot", *request.plot, write_plot});
  const auto place = [](const fs::path& path) {
    std::error_code is_unnamed;  // Such as the pipe behind /dev/fd/63.
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path), is_unnamed);
    return is_standard_output(path) ? fs::path("-") : (is_unnamed ? path : resolved);
  };
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    check_writable(outputs[i].path);
    for (std::size_t j = 0; j < i; ++j) {
      if (place(outputs[i].path) != place(outputs[j].path)) continue;
      throw InvalidArgument(fmt::format("{} and {} are both {}. Give each its own file.",
                                        outputs[j].flag, outputs[i].flag,
                                        printable(outputs[i].path.string())));
    }
  }
  return outputs;
}

void refuse_to_replace(const Source& source, const Output& output) {
  std::error_code ignored;
  if ((source.file && source.file->is_same_file_as(output.path)) ||
      fs::equivalent(source.description, output.path, ignored)) {
    throw InvalidArgument(
        fmt::format("{} {} is the input, which would be lost. Choose another output path.",
                    output.flag, printable(output.path.string())));
  }
}

void pair_channels(Signal& signal) {
  if (signal.complex || signal.channels.size() % 2 != 0) {
    throw InvalidArgument(fmt::format(
        "--iq needs pairs of real channels, but there {} {}. Drop --iq.",
        signal.channels.size() == 1 ? "is" : "are",
        counted(std::ssize(signal.channels), signal.complex ? "complex channel" : "channel")));
  }
  signal.complex = true;
  signal.set_channels(std::ssize(signal.channels) / 2);
}

}  // namespace

void run_spectrum(SpectrumRequest request, DeviceChoice device) {
  check_arguments(request);
  request.reading.has_rate = request.rate.has_value();
  request.window = parse_window(request.window_text);
  const std::vector<Output> outputs = checked_outputs(request);
  const fs::path input = request.input.value_or("demo");
  const std::unique_ptr<Source> source =
      request.demo ? open_demo()
                   : naming_errors(input, [&] { return open_source(input, request.reading); });
  for (const Output& output : outputs) refuse_to_replace(*source, output);
  if (request.iq) pair_channels(source->signal);

  const Spectrum spectrum = average_spectrum(*source, input, request, device);
  for (const std::string& warning : spectrum.signal.warnings) {
    fmt::print(stderr, "tilefft: warning: {}: {}\n", display_name(input), warning);
  }

  std::list<OutputFile> files;
  const Output* piped = nullptr;
  const auto write = [&](const Output& output) {
    output.write(spectrum, files.emplace_back(output.path));
    files.back().close();
  };
  for (const Output& output : outputs) {
    if (is_standard_output(output.path)) {
      piped = &output;
    } else {
      write(output);
    }
  }
  for (OutputFile& file : files) file.commit();
  // Last, since a reader that stops early, such as head, ends this process.
  if (piped) return write(*piped);
  fmt::print("{}", report(spectrum));
  if (!outputs.empty()) fmt::print("\n");
  for (const Output& output : outputs) fmt::print("wrote {}\n", printable(output.path.string()));
}

}  // namespace tilefft::cli
