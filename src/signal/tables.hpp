// Small arrays that the host computes and a job reads.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "tilefft/memory.hpp"

namespace tilefft {

struct DeviceTable {
  /// `values` lie on the CPU. A real `type` takes their real parts.
  DeviceTable(const View& values, DType type, Device device);
  template <class Value>
  DeviceTable(const std::vector<Value>& values, DType type, Device device)
      : DeviceTable(View(values.data(), Dims{values.size()}), type, device) {}

  /// As it broadcasts along `axis` of an array of that rank.
  View along(int axis, int rank) const;

  Memory memory;
  View view;
};

/// From a small cache. `name` says all that `make` depends on. If `stream` is being recorded in a
/// graph, the table is kept for good.
std::shared_ptr<const DeviceTable> cached_table(
    const std::string& name, DType type, Device device, Stream stream,
    const std::function<std::vector<std::complex<double>>()>& make);

}  // namespace tilefft
