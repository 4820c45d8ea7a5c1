// Spells a kernel's template argument as a braced C++ value, for NVRTC and for the host build of
// the kernels in the tests.
#pragma once

#include <string>

#include "gpu/plan/relay_kernel.hpp"

namespace tilefft {

std::string to_literal(const PassKernel& kernel);
std::string to_literal(const RelayKernel& kernel);
std::string to_literal(const LineForm& form);

}  // namespace tilefft
