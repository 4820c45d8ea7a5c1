// The GPU kernel built for the host, and found by its template argument.
#pragma once

#include <map>
#include <string>

#include "cuda/kernels/lines.hpp"
#include "support/host_block.hpp"

namespace tilefft::testing {

using HostKernel = void (*)(const HostBlock&, long_index group, const LineArguments&, void* shared);

inline std::map<std::string, HostKernel>& host_kernels() {
  static std::map<std::string, HostKernel> kernels;
  return kernels;
}

template <class Spec>
bool register_host_kernel(const char* literal) {
  const HostKernel kernel = [](const HostBlock& block, long_index group,
                               const LineArguments& arguments, void* shared) {
    kernels::LineGroup<Spec, HostBlock>(block, group, arguments, shared).transform();
  };
  return host_kernels().emplace(literal, kernel).second;
}

}  // namespace tilefft::testing
