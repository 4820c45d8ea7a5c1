// Plans a job for the GPU kernel whose length is a run-time value. Its passes are the CPU's.
#pragma once

#include <string>

#include "gpu/kernels/any_length_arguments.hpp"
#include "gpu/plan/hardware.hpp"
#include "line/tables/chirp.hpp"
#include "line/tables/twiddles.hpp"
#include "runtime/arguments.hpp"

namespace tilefft {

/// Whether the job's effort asks for that kernel, and the kernel can do the job: floats or doubles,
/// with any arcs but no steps, filter or sum.
bool runs_at_any_length(const Problem& problem);

AnyLengthShape any_length_shape(const Pass& pass, const Hardware& hardware);

/// Of the scratch that a pass adds to the schedule's.
std::size_t work_bytes(const Pass& pass, const AnyLengthShape& shape);

std::string describe(const AnyLengthShape& shape, const LineForm& form);

template <class Real>
std::vector<tile::complex<Real>> any_length_table(const LineForm& form,
                                                  const AnyLengthShape& shape) {
  std::vector<tile::complex<Real>> table;
  append_roots({shape.padded, shape.padded}, table);
  append_line_roots(form, table);
  const long_index length = form.core_length();
  if (shape.padded > length) append_chirp_tables({length, length, length, shape.padded}, table);
  return table;
}

template <class Real>
AnyLengthArguments<Real> any_length_arguments(const Launch& launch, const AnyLengthShape& shape,
                                              bool paired, const void* table) {
  AnyLengthArguments<Real> arguments{
      {}, launch.pass.legs[0].form, shape, reinterpret_cast<tile::complex<Real>*>(launch.spare)};
  fill_arguments(launch, arguments);
  if (!paired) arguments.form.source.paired = arguments.form.sink.paired = false;
  arguments.table = static_cast<const tile::complex<Real>*>(table);
  return arguments;
}

}  // namespace tilefft
