// The GPU suites of a machine with no GPU.
#include "../suites.hpp"

namespace tilefft::bench {

std::map<std::string, Suite> gpu_suites() { return {}; }

}  // namespace tilefft::bench
