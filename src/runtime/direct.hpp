// The shortest way from a call to its kernel, for transforms that take a few nanoseconds.
#pragma once

namespace tilefft {

struct Direct {
  void (*run)(const void* arguments, const char* input, char* output) = nullptr;
  const void* arguments = nullptr;
};

}  // namespace tilefft
