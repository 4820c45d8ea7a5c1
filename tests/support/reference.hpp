// What a job should give, in long double and the plain way: pad, transform, slice.
// It shares no code with the library.
#pragma once

#include <complex>
#include <vector>

#include "support/job.hpp"

namespace tilefft::testing {

using Exact = std::complex<long double>;
/// An array's elements in C order.
using Values = std::vector<Exact>;

/// The defining sum, in O(N^2).
Values naive_dft(const Values& line, Direction direction);

/// The same sum, split at each prime factor.
Values dft(const Values& line, Direction direction);

struct Expected {
  Values values;
  /// The L2 norm of the whole result, before any crop or store step. Rounding error follows it,
  /// however quiet the kept part is.
  long double norm = 0;
  /// The number of values in that whole result.
  std::size_t whole_size = 0;
  /// The relative L2 error that the library promises.
  long double bound = 0;
  /// The largest of that whole result.
  long double largest = 0;
  /// `norm` after the store steps, each of which scales an error by up to its steepest slope.
  long double stored_norm = 0;
};

/// The values of what a job reads besides its input.
struct OtherValues {
  /// For each step, empty unless it multiplies.
  std::vector<Values> load;
  std::vector<Values> store;
  Values filter;
  Values earlier_output;
  Values second;
};

Expected reference(const Job& job, const Values& input, const OtherValues& others = {});

/// In the L2 norm.
double relative_error(const Values& actual, const Values& expected);

/// The index of an element, counting in C order.
Dims index_of(std::int64_t element, Dims shape);

}  // namespace tilefft::testing
