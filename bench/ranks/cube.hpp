// The forward transform of a cube, from slabs on its first axis to slabs on its second.
#pragma once

#include <functional>

#include "support/reference.hpp"
#include "tilefft/distributed.hpp"

namespace tilefft::bench::on_ranks {

/// One rank's part of the cube or of its spectrum, in any layout.
struct Part {
  View view;
  Dims lower;
};

/// Its values are a(x) b(y) c(z), so any rank can check any bin from three short transforms.
class Cube {
 public:
  /// If it is `filtered`, the result is the cube again, with each bin times `gain` of each index.
  Cube(DType type, std::int64_t side, bool filtered = false);

  /// A product of three costs what a Poisson solve does, and leaves a result that can be checked.
  double gain(std::int64_t bin) const;

  DType type() const { return type_; }
  std::int64_t side() const { return side_; }
  std::int64_t bins() const { return is_complex(type_) || filtered_ ? side_ : side_ / 2 + 1; }

  void fill(const Part& input) const;
  /// Collective. Relative L2, over all ranks.
  double error_of(const Part& output) const;

 private:
  using Factors = std::array<std::vector<std::complex<double>>, 3>;

  template <class Visit>
  static void for_each_product(const Factors& factors, const Part& part, const Visit& visit);

  DType type_;
  std::int64_t side_;
  bool filtered_;
  Factors signal_;
  Factors spectrum_;
};

/// One library's way to do it. `run` is collective, and may destroy the input.
struct Way {
  std::string library;
  std::string method;
  Part input;
  Part output;
  std::function<void()> run;
  std::size_t scratch_bytes = 0;
};

/// A filter in one call, and as a transform, a product and the inverse. The cube is real, in
/// double.
std::vector<Way> solving_ways(const Cube& cube, const distributed::Group& group);

/// Measured plans with transposed output, in place and out of place.
std::vector<Way> fftw_ways(const Cube& cube);
std::string fftw_mpi_version();

}  // namespace tilefft::bench::on_ranks
