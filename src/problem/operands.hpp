// Checks single arrays, and pairs of them.
#pragma once

#include "problem/problem.hpp"

namespace tilefft {

/// Whether two arrays may share a byte.
bool overlap(const Layout& first, const void* at, const Layout& second, const void* other);

void check_output_is_distinct(const Layout& output);
void check_workers(int workers);
void check_device(const View& view, std::string_view name, Device planned);

/// Checks that a view has the planned layout and device, and a pointer that can be used.
void check_view(const Layout& planned, const View& view, std::string_view name, Device device,
                bool is_touched = true);

void check_writable(const View& output);

/// Checks that the two are apart or in place, and returns whether they are in place.
bool check_placement(const Problem& problem, const void* input, const void* output);

}  // namespace tilefft
