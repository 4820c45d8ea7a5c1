// A problem in FFTW's terms. Its basic, advanced and guru interfaces all come down to this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/strided_copy.hpp"
#include "tilefft/options.hpp"

namespace tilefft::compat::fftw {

/// Strides count reals, on the complex side too.
using strided::Axes;
using strided::Axis;

enum class Type { c2c, r2c, c2r, r2r };

/// FFTW's values.
enum RealKind : int { r2hc, hc2r, dht, redft00, rodft00 = 7, real_kind_count = 11 };
enum Flag : unsigned {
  exhaustive = 8,
  preserve_input = 16,
  patient = 32,
  estimate = 64,
  wisdom_only = 1U << 21
};
inline constexpr int forward_sign = -1;

/// The real and the imaginary parts. A real side has the same pointer twice.
struct Parts {
  char* re = nullptr;
  char* im = nullptr;

  Parts plus(std::int64_t bytes) const { return {re + bytes, im + bytes}; }
};

struct Request {
  Type type = Type::c2c;
  int real_bytes = 8;
  bool inverse = false;
  /// Whether the two parts of a complex side may lie anywhere.
  bool split = false;
  /// A real transform halves the last.
  Axes axes{};
  Axes batch{};
  /// One for each of `axes`, in R2R.
  std::vector<int> kinds{};
  unsigned flags = 0;
  int workers = 1;

  bool halves() const { return type == Type::r2c || type == Type::c2r; }
  /// C2C for R2R too, whose arrays have the same shapes.
  Kind fourier_kind() const {
    return !halves() ? Kind::c2c : (type == Type::r2c ? Kind::r2c : Kind::c2r);
  }
  bool has_complex_input() const { return type == Type::c2c || type == Type::c2r; }
  bool has_complex_output() const { return type == Type::c2c || type == Type::r2c; }

  /// One side of the advanced interface, in its own elements.
  struct Side {
    const int* embed = nullptr;
    int stride = 1;
    int distance = 0;
  };
  void set_many(int rank, const int* n, int howmany, Side input, Side output, bool in_place);

  /// `Dim` is `fftw_iodim` or `fftw_iodim64`.
  template <class Dim>
  void set_guru(int rank, const Dim* dims, int howmany_rank, const Dim* howmany_dims) {
    check_list(rank, dims, "rank");
    check_list(howmany_rank, howmany_dims, "howmany_rank");
    for (int i = 0; i < rank; ++i) axes.push_back(in_reals({dims[i].n, dims[i].is, dims[i].os}));
    for (int i = 0; i < howmany_rank; ++i)
      batch.push_back(in_reals({howmany_dims[i].n, howmany_dims[i].is, howmany_dims[i].os}));
  }

  void set_kinds(const int* given);

  /// Throws where FFTW gives a NULL plan. Drops the axes that change nothing.
  void check_and_simplify();

  bool is_empty() const;
  /// The stored length of a transformed axis.
  std::int64_t length_of(std::size_t axis, bool is_input) const;
  /// One line, without the flags.
  std::string describe() const;

 private:
  static void check_list(int count, const void* list, const char* name);
  Axis in_reals(Axis axis) const;
};

}  // namespace tilefft::compat::fftw
