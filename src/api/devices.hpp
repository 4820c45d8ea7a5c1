// The one place that knows which kinds of device there are.
#pragma once

#include "runtime/backend.hpp"

namespace tilefft {

const Backend& backend_of(Device device);

/// Throws if `address` is GPU memory: the device is optional in a view, so that slip is easy, and
/// the CPU would crash on it.
void check_host_pointer(const void* address, const char* name);

}  // namespace tilefft
