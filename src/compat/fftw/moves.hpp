// Copies of real and imaginary parts, between a user's array and a packed buffer or another array.
#pragma once

#include "compat/fftw/request.hpp"

namespace tilefft::compat::fftw {

class Move {
 public:
  /// Only `both` writes an imaginary part. `sum` and `difference` are of a value's two parts.
  enum class What { real, both, zero, sum, difference };

  /// The offsets count reals.
  Move(What what, const Axes& axes, std::int64_t from = 0, std::int64_t to = 0)
      : what_(what), runs_(axes), from_(from), to_(to) {}

  void run(Parts from, Parts to, int real_bytes) const;

 private:
  template <class Real>
  void run_as(Parts from, Parts to) const;

  What what_;
  strided::Runs runs_;
  std::int64_t from_;
  std::int64_t to_;
};

}  // namespace tilefft::compat::fftw
