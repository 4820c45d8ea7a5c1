// Instantiates the kernel template with NVRTC, which is loaded on first use and needs no GPU.
#pragma once

#include <string>
#include <vector>

namespace tilefft::cuda_backend {

/// Everything that a cubin depends on, besides the embedded headers.
struct CompileRequest {
  std::vector<std::string> options;

  bool operator==(const CompileRequest&) const = default;
};

/// `kernel` is the braced value of the kernel's template argument.
CompileRequest make_request(const std::string& kernel, int architecture);

/// The cubin.
std::string compile(const CompileRequest& request);

/// "NVRTC 13.0", or why it cannot be loaded.
std::string describe_compiler();

}  // namespace tilefft::cuda_backend
