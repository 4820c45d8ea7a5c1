#include "gpu/cuda/chirp_table.hpp"

#include <fmt/format.h>

#include "gpu/kernels/chirp_table.hpp"

namespace tilefft::cuda_backend {
namespace {

/// Up to this length the host takes a few milliseconds. A job that compiles its own kernels leaves
/// it time for more.
long_index longest_on_host(const Problem& problem) {
  return kernels_for(problem) == Kernels::own ? 1 << 20 : 1 << 16;
}

}  // namespace

/// It works in double, and its callbacks make its input and place its output.
std::optional<Problem> chirp_job(const Problem& problem, const Chirp& chirp) {
  if (chirp.padded <= longest_on_host(problem)) return std::nullopt;
  const auto step = [&](const char* name) {
    const auto source = fmt::format("constexpr auto& callback = tilefft::kernels::{};", name);
    return steps::callback({.cuda = source, .addresses_itself = true});
  };
  const View line(nullptr, DType::complex128, {chirp.padded}, {}, cuda());
  return make_problem(line, line,
                      {.norm = Norm::forward,
                       .load = {step("load_chirp_filter")},
                       .store = {step("store_chirp_spectrum")},
                       .effort = Effort::quick});
}

Table make_chirp_table(const Gpu& gpu, const Problem& problem, const Pass& pass) try {
  const Gpu::Setup setup(gpu);
  const Chirp& chirp = pass.chirp;
  const Dims& factors = pass.chirp_factors;
  const std::optional<Problem> job = chirp_job(problem, chirp);
  if (!job) {
    return with_real(pass.compute, [&]<class Real>() {
      return upload_table(gpu, scrambled_chirp_spectrum<Real>(chirp, factors));
    });
  }
  Table table = allocate_table(gpu, chirp.padded * pass.complex_bytes());
  const kernels::ChirpTableArguments given{
      chirp.length,
      chirp.inputs,
      chirp.results,
      chirp.padded,
      {factors[0], factors[1], factors.size() > 2 ? factors[2] : 1},
      pass.compute == Scalar::float64,
      table.get()};
  const Table parameters = allocate_table(gpu, sizeof(given));
  gpu.upload(parameters.get(), &given, sizeof(given));
  const auto executor = gpu.make_executor(*job, true);
  const Table scratch = allocate_table(gpu, executor->scratch_bytes());
  RunArrays arrays;
  arrays[Buffer::scratch] = static_cast<char*>(scratch.get());
  arrays.steps.load.user = arrays.steps.store.user = parameters.get();
  executor->run(arrays, gpu.uploads());
  check(driver().cuStreamSynchronize(gpu.uploads()), "compute a chirp");
  return table;
} catch (const OutOfMemory& error) {
  throw OutOfMemory(
      fmt::format("axis {}: the table of a line of {} points does not fit. {} Free some memory, or "
                  "pad to a length with small factors.",
                  pass.slots[0].axis, pass.chirp.length, error.what()));
}

}  // namespace tilefft::cuda_backend
