// What a job does with memory, as data and as pictures.
#pragma once

#include <string>

namespace tilefft {

struct Explanation {
  std::string passes;

  std::string text() const { return passes; }
};

}  // namespace tilefft
