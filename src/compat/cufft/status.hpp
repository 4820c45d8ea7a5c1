// cuFFT's status codes, and the boundary that converts exceptions to them.
#pragma once

#include <string>

#include "tilefft/error.hpp"

namespace tilefft::compat::cufft {

enum Status : int {
  success = 0,
  invalid_plan = 1,
  alloc_failed = 2,
  invalid_type = 3,
  invalid_value = 4,
  internal_error = 5,
  exec_failed = 6,
  invalid_size = 8,
  no_workspace = 13,
  not_supported = 16
};

struct Failure : Error {
  Failure(Status code, const std::string& message) : Error(message), status(code) {}
  Status status;
};

/// Keeps the message of the exception being handled. `trouble` is the status for a failure in CUDA.
Status record_failure(const char* function, Status trouble) noexcept;

template <class Body>
Status guarded(const char* function, const Body& body, Status trouble = internal_error) noexcept {
  try {
    body();
    return success;
  } catch (...) {
    return record_failure(function, trouble);
  }
}

template <class T>
T* non_null(T* pointer, const char* name) {
  if (pointer == nullptr)
    throw Failure(invalid_value, std::string(name) + ": it is NULL. Pass a valid pointer.");
  return pointer;
}

}  // namespace tilefft::compat::cufft
