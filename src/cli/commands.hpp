// What each subcommand does, once its arguments are parsed.
#pragma once

#include <string>

#include "cli/device_choice.hpp"

namespace tilefft::cli {

/// `options.kind` and `options.direction` are set.
void run_fft(const std::string& input_path, const std::string& output_path, const Options& options,
             DeviceChoice device);

void run_precompile(const View& input, const Options& options, int architecture);

void run_info(DeviceChoice device);

/// The folder above this program's.
void print_prefix();

}  // namespace tilefft::cli
