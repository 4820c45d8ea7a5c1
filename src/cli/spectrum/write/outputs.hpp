// The forms that a finished spectrum takes.
#pragma once

#include "cli/spectrum/average.hpp"
#include "support/output_file.hpp"

namespace tilefft::cli {

/// Both hold frequency and then the channels, in SciPy's order of bins and with every bit.
void write_csv(const Spectrum& spectrum, OutputFile& file);
void write_array(const Spectrum& spectrum, OutputFile& file);

void write_plot(const Spectrum& spectrum, OutputFile& file);

/// For the terminal: what was read, a small plot, and the peaks.
std::string report(const Spectrum& spectrum);

}  // namespace tilefft::cli
