// Checks the pointers that a problem is run on.
#pragma once

#include "problem/problem.hpp"

namespace tilefft {

void check_device(const View& view, std::string_view name, Device planned);

/// Checks that a view has the planned layout and device, and a pointer that can be used.
void check_view(const Layout& planned, const View& view, std::string_view name, Device device);

void check_writable(const View& output);

/// Checks that the two are apart or in place, and returns whether they are in place.
bool check_placement(const Problem& problem, const void* input, const void* output);

/// The views of one run.
struct RunViews {
  const View& input;
  const View* second;
  const View& output;
};

/// Checks that these views can run the problem, and returns whether they are in place.
bool check_operands(const Problem& problem, const RunViews& views);

/// Checks that `bytes` at `scratch` are apart from every array of the job.
void check_scratch_is_apart(const Problem& problem, const RunViews& views, const void* scratch,
                            std::size_t bytes);

}  // namespace tilefft
