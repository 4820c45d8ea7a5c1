// The GPU kernel built for the host, and found by its template argument.
#pragma once

#include <map>
#include <string>

#include "gpu/kernels/any_length.hpp"
#include "gpu/kernels/relay.hpp"
#include "gpu/kernels/sums.hpp"
#include "runtime/host_callback.hpp"
#include "support/host_block.hpp"

namespace tilefft::testing {

struct HostCluster : HostBlock {
  /// The shared memory of each block.
  std::vector<std::vector<char>>& shared;
  /// A place for each thread.
  std::vector<double>& shuffled;

  template <class Real>
  Real shuffle_xor(Real value, int mask) const {
    sync();
    shuffled[thread()] = value;
    sync();
    return static_cast<Real>(shuffled.at(thread() ^ mask));
  }

  /// Always of the whole block, since fibers must all reach the same barriers.
  bool any(bool is_true, bool /*in_warp*/) const {
    sync();
    if (thread() == 0) shuffled[0] = 0;
    sync();
    if (is_true) shuffled[0] = 1;
    sync();
    return shuffled[0] != 0;
  }

  static void prefetch(const void* /*address*/) {}

  template <class Value>
  Value load_peer(const Value* address, unsigned peer) const {
    const std::ptrdiff_t offset = reinterpret_cast<const char*>(address) - shared[rank()].data();
    return *reinterpret_cast<const Value*>(shared.at(peer).data() + offset);
  }
};

struct HostCallbacks {
  HostCallback load;
  HostCallback store;
};

/// Which block of its launch it is.
struct HostRole {
  unsigned index = 0;
  /// It adds up partial sums.
  bool totals = false;
  /// In a relay, these stand for the index.
  const RelayOrder* order = nullptr;
  RelayTask task{};
};

using HostKernel = void (*)(const HostCluster&, const HostRole&, const void* arguments,
                            const HostCallbacks&);

inline std::map<std::string, HostKernel>& host_kernels() {
  static std::map<std::string, HostKernel> kernels;
  return kernels;
}

template <class Spec>
bool register_host_kernel(const char* literal) {
  const HostKernel kernel = [](const HostCluster& block, const HostRole& role,
                               const void* arguments, const HostCallbacks& callbacks) {
    const kernels::BlockContext<Spec, HostCluster, HostCallbacks> context{
        block, role.index, *static_cast<const kernels::ArgumentsOf<Spec>*>(arguments), callbacks,
        block.shared[block.rank()].data()};
    if constexpr (Spec::kernel.sums()) {
      role.totals ? kernels::total_sums(context) : kernels::sum_lines(context);
    } else if (role.order != nullptr) {
      kernels::run_task<Spec>(block, *role.order, role.order->passes[role.task.pass], role.task,
                              context.arguments, callbacks, context.shared);
    } else {
      kernels::run_pass(context);
    }
  };
  return host_kernels().emplace(literal, kernel).second;
}

template <class Real, class Spec>
bool register_host_class(const char* name) {
  const HostKernel kernel = [](const HostCluster& block, const HostRole& role,
                               const void* arguments, const HostCallbacks& callbacks) {
    kernels::AnyLengthLines(
        block, role.index, *static_cast<const AnyLengthArguments<Real>*>(arguments),
        kernels::KnownClass<Spec, HostCallbacks>{callbacks}, block.shared[0].data())
        .run();
  };
  return host_kernels().emplace(name, kernel).second;
}

}  // namespace tilefft::testing
