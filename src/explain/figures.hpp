// The figures of one side of a job.
#pragma once

#include "explain/diagram.hpp"
#include "explain/side.hpp"

namespace tilefft::explaining {

/// "B", or "#511" where the letters would run out.
std::string transform_name(const Problem& problem, std::int64_t transform);

/// Its memory, and then a strip for each axis that is padded, shifted or cropped.
std::vector<Figure> figures_of(const Side& side);

}  // namespace tilefft::explaining
