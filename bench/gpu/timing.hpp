// The harness on the GPU: times come from events on the default stream.
#pragma once

#include <string_view>

#include "row.hpp"

namespace tilefft::bench {

Bench gpu_bench();

/// Throws unless `status`, from CUDA or from a peer, is 0.
void require_success(int status, std::string_view what);

}  // namespace tilefft::bench
