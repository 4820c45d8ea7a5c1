#include "cli/arguments.hpp"

namespace tilefft::cli {

void add_spectrum_command(CLI::App& /*app*/, DeviceChoice& /*device*/) {}

}  // namespace tilefft::cli
