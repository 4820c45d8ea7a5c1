// The GPU kernel built for the host, and found by its template argument.
#pragma once

#include <map>
#include <string>

#include "cpu/line_runner.hpp"
#include "cuda/kernels/pass.hpp"
#include "support/host_block.hpp"

namespace tilefft::testing {

struct HostCluster : HostBlock {
  /// The shared memory of each block.
  std::vector<std::vector<char>>& shared;

  template <class Value>
  Value load_peer(const Value* address, unsigned peer) const {
    const std::ptrdiff_t offset = reinterpret_cast<const char*>(address) - shared[rank()].data();
    return *reinterpret_cast<const Value*>(shared.at(peer).data() + offset);
  }
};

struct HostCallbacks {
  cpu_backend::HostCallback load;
  cpu_backend::HostCallback store;
};

using HostKernel = void (*)(const HostCluster&, unsigned index, const void* arguments,
                            const HostCallbacks&);

inline std::map<std::string, HostKernel>& host_kernels() {
  static std::map<std::string, HostKernel> kernels;
  return kernels;
}

template <class Spec>
bool register_host_kernel(const char* literal) {
  const HostKernel kernel = [](const HostCluster& block, unsigned index, const void* arguments,
                               const HostCallbacks& callbacks) {
    kernels::run_pass(kernels::BlockContext<Spec, HostCluster, HostCallbacks>{
        block, index, *static_cast<const kernels::ArgumentsOf<Spec>*>(arguments), callbacks,
        block.shared[block.rank()].data()});
  };
  return host_kernels().emplace(literal, kernel).second;
}

}  // namespace tilefft::testing
