// The table of a four-step line that is a convolution with a chirp. It is as long as the line, so a
// plan holds it, and the GPU itself computes the long ones.
#pragma once

#include <optional>

#include "gpu/cuda/module.hpp"
#include "planner/pass.hpp"

namespace tilefft::cuda_backend {

/// The filter's spectrum, in the order that the pass's factors leave a spectrum in.
/// It is complete on return, and waits for no stream of the caller's.
Table make_chirp_table(const Gpu& gpu, const Problem& problem, const Pass& pass);

/// The transform that computes that table, unless it is short enough for the host.
std::optional<Problem> chirp_job(const Problem& problem, const Chirp& chirp);

}  // namespace tilefft::cuda_backend
