// The harness on the GPU: times come from events on the default stream.
#pragma once

#include <string_view>

#include "row.hpp"

namespace tilefft::bench {

Bench gpu_bench();

/// Calls in a row, too few to fill the driver's queue.
inline constexpr int burst = 100;

/// The GPU's time for each call of a burst that was queued before it began.
double queued_milliseconds(const std::function<void()>& run);

double host_milliseconds(const std::function<void()>& run);

/// Waits for the GPU, and throws if any of its work has failed.
void synchronize();

/// Throws unless `status`, from CUDA or from a peer, is 0.
void require_success(int status, std::string_view what);

}  // namespace tilefft::bench
