// The JSON of `tilefft explain --json`. Scripts rely on its keys, which docs/explain.md lists.
#pragma once

#include "tilefft/explanation.hpp"

namespace tilefft::cli {

std::string to_json(const Explanation& explanation);

}  // namespace tilefft::cli
