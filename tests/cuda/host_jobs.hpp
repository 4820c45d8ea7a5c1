// The jobs whose GPU kernels are also built for the host. list_host_kernels.cpp asks the planner
// which kernels they need, so the host runs exactly what an H100 would.
#pragma once

#include <vector>

#include "planner/kernel_choice.hpp"
#include "support/job.hpp"

namespace tilefft::testing {

inline std::vector<Job> host_jobs() {
  std::vector<Job> jobs;
  for (int seed = 0; seed < 36; ++seed) jobs.push_back(random_job(seed));
  for (int seed = 0; seed < 14; ++seed) jobs.push_back(random_job(seed, {.windows = true}));
  // Tuned shapes: the middle axis, short and long rows, and stages with spare threads.
  jobs.push_back(packed_job(DType::complex64, {2, 512, 70}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex128, {2, 1000, 9}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex64, {300, 8}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex64, {2, 8192}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex64, {3, 1001}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::float32, {300, 16}, {.axes = {1}, .kind = Kind::r2c}));
  jobs.push_back(packed_job(DType::float64, {3, 2048}, {.axes = {1}, .kind = Kind::r2c}));
  jobs.push_back(packed_job(DType::complex64, {5, 513}, {.axes = {1}, .kind = Kind::c2r}));
  return jobs;
}

inline LineKernel host_kernel_for(const Pass& pass, bool paired) {
  return choose_kernel(paired ? pass : without_pairing(pass), hardware_of(90));
}

}  // namespace tilefft::testing
