// Checks the pointers that a problem is run on.
#pragma once

#include "problem/problem.hpp"

namespace tilefft {

/// Checks that the two are apart or in place, and returns whether they are in place.
bool check_placement(const Problem& problem, const void* input, const void* output);

/// Checks that these views can run the problem, and returns whether they are in place.
bool check_operands(const Problem& problem, const View& input, const View& output);

/// Checks that `bytes` at `scratch` are apart from every array of the job.
void check_scratch_is_apart(const Problem& problem, const View& input, const View& output,
                            const void* scratch, std::size_t bytes);

}  // namespace tilefft
