// Lays a pass out for a kernel whose length is a run-time value, and makes its table.
#pragma once

#include <optional>
#include <string>

#include "gpu/kernels/any_length_arguments.hpp"
#include "gpu/plan/hardware.hpp"
#include "runtime/arguments.hpp"

namespace tilefft {

/// For a pass of one leg. If that sums, its lines are single points.
struct AnyLengthKernel {
  Scalar compute;
  /// The pass's, but that the shape has its twiddles.
  LineForm form;
  AnyLengthShape shape;
  /// The class of forms that it is compiled for, or none for the kernel that takes them all.
  std::optional<LineForm> form_class;
  long_index blocks;
  int shared_bytes;
};

/// Whether a block can hold a line. A `strided` one needs room for a few neighbours.
bool fits_any_length(const LineForm& form, bool strided, int value_bytes, const Hardware& hardware);

AnyLengthKernel any_length_kernel(const Pass& pass, bool takes_any_form, const Hardware& hardware);

std::string describe(const AnyLengthKernel& kernel);

template <class Real>
std::vector<tile::complex<Real>> any_length_table(const AnyLengthKernel& kernel);

/// Calls `use(address)` with the kernel's arguments.
template <class Real, class Use>
void with_arguments(const Problem& problem, const Launch& launch, const AnyLengthKernel& kernel,
                    const void* table, const Use& use) {
  const auto finish = [&](auto arguments) {
    arguments.table = static_cast<const tile::complex<Real>*>(table);
    use(&arguments);
  };
  if (kernel.form.sum.used)
    return finish(sum_arguments<Real>(problem, launch, 1, kernel.shape.line_threads()));
  finish(
      AnyLengthArguments<Real>{wide_arguments<Real>(problem, launch), kernel.form, kernel.shape});
}

}  // namespace tilefft
