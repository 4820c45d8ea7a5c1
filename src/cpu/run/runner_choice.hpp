// Chooses whether vectors run within a pass's lines or across them, by a model and without
// measuring.
#pragma once

#include <memory>

#include "cpu/run/pass_runner.hpp"

namespace tilefft::cpu_backend {

template <class Real>
std::unique_ptr<PassRunner> make_runner(const Pass& pass);

}  // namespace tilefft::cpu_backend
