// Instantiates the kernel template with NVRTC, which is loaded on first use and needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "gpu/plan/effort.hpp"

namespace tilefft::cuda_backend {

/// Everything that a cubin depends on, besides the embedded headers.
struct CompileRequest {
  std::vector<std::string> options;
  /// The users' source, if the kernel has callbacks.
  std::string load_callback;
  std::string store_callback;
  /// The one that `options` names.
  int architecture = 0;

  bool operator==(const CompileRequest&) const = default;
};

CompileRequest make_request(const Problem& problem, const KernelChoice& choice, int architecture);

CompileRequest direct_sum_request(DType type, int architecture);
CompileRequest routines_request(Scalar compute, int architecture);

/// The cubin or, from an NVRTC that is older than the GPU, PTX for the driver to finish. If a
/// callback is there to blame, a failure is an `InvalidArgument`.
std::string compile(const CompileRequest& request);

/// "NVRTC 13.0", or why it cannot be loaded.
std::string describe_compiler();

}  // namespace tilefft::cuda_backend
