// The spectrum as numbers, a row at a time.
#include <cmath>

#include "cli/npy.hpp"
#include "cli/spectrum/write/outputs.hpp"

namespace tilefft::cli {
namespace {

std::string csv_heading(std::string_view name) {
  // A spreadsheet would run these as formulas.
  std::string cell = name.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of("\",;") == cell.npos ? cell : '"' + cell + '"';
}

}  // namespace

void write_csv(const Spectrum& spectrum, OutputFile& file) {
  std::string row = "frequency";
  for (const std::string& name : spectrum.signal.channels) {
    row += ',' + (spectrum.parts() == 1
                      ? csv_heading(name)
                      : csv_heading(name + " real") + ',' + csv_heading(name + " imaginary"));
  }
  file.write(row += '\n');
  const std::vector<double> frequencies = spectrum.info.frequencies();
  for (std::int64_t bin = 0; bin < spectrum.bins(); ++bin) {
    row = fmt::format("{}", frequencies[bin]);
    for (std::int64_t i = 0; i < spectrum.channels() * spectrum.parts(); ++i) {
      const double value = spectrum.at(bin, 0)[i];
      row += std::isnan(value) ? ",nan" : fmt::format(",{}", value);
    }
    file.write(row += '\n');
  }
}

void write_array(const Spectrum& spectrum, OutputFile& file) {
  const DType type = spectrum.parts() == 2 ? DType::complex128 : DType::float64;
  file.write(npy_preamble({nullptr, type, {spectrum.bins(), 1 + spectrum.channels()}}));
  const auto write = [&](const double* values, std::int64_t count) {
    file.write(
        {reinterpret_cast<const char*>(values), static_cast<std::size_t>(count * size_of(type))});
  };
  const std::vector<double> frequencies = spectrum.info.frequencies();
  for (std::int64_t bin = 0; bin < spectrum.bins(); ++bin) {
    const double frequency[] = {frequencies[bin], 0};
    write(frequency, 1);
    write(spectrum.at(bin, 0), spectrum.channels());
  }
}

}  // namespace tilefft::cli
