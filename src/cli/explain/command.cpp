#include "cli/arguments.hpp"

namespace tilefft::cli {

void add_explain_command(CLI::App& /*app*/, DeviceChoice& /*device*/) {}

}  // namespace tilefft::cli
