// The jobs whose GPU kernels are also built for the host. list_host_kernels.cpp asks the planner
// which kernels they need, so the host runs exactly what an H100 would.
#pragma once

#include <vector>

#include "gpu/plan/effort.hpp"
#include "gpu/plan/kernel_literal.hpp"
#include "runtime/launch.hpp"
#include "support/job.hpp"

namespace tilefft::testing {

inline constexpr int small_chip_seed = 1001;
inline constexpr int tiny_chip_seed = 1003;

inline constexpr int tiny_cache_seed = 1005;

/// Small jobs that run as relays where L2 is tiny: planes, those of a cube, a real crop and a
/// convolution through rings, four-step lines, a chirp, and planes whose batch is fastest.
inline std::vector<Job> relayed_jobs() {
  const View filter(nullptr, DType::complex64, {});
  std::vector jobs{
      packed_job(DType::complex64, {7, 40, 36}, {.axes = {1, 2}}),
      packed_job(DType::complex64, {30, 40, 36}, {.axes = {0, 1, 2}}),
      packed_job(DType::complex64, {23, 48, 33},
                 {.axes = {1, 2}, .size = {48, 64}, .crop = {{0, 30}, {2, 50}}, .kind = Kind::c2r}),
      packed_job(DType::complex64, {21, 20, 18},
                 {.axes = {1, 2}, .size = {40, 36}, .crop = {{0, 39}, {0, 35}}, .filter = filter}),
      packed_job(DType::float32, {17, 4096}, {.axes = {1}, .kind = Kind::r2c}),
      packed_job(DType::complex128, {19, 563}, {.axes = {1}}),
      packed_job(DType::complex64, {12, 10, 192},
                 {.axes = {0, 1}, .store = {steps::callback(index_callback())}})};
  jobs[1].in_place = true;
  for (Job& job : jobs) job.seed = tiny_cache_seed;
  return jobs;
}

inline std::vector<Job> host_jobs() {
  std::vector<Job> jobs;
  for (int seed = 0; seed < 14; ++seed) jobs.push_back(random_job(seed));
  for (int seed = 0; seed < 12; ++seed) jobs.push_back(random_job(seed, {.windows = true}));
  for (int seed = 0; seed < 18; ++seed)
    jobs.push_back(random_job(seed, {.windows = seed % 3 == 0, .fused = true}));
  // Tuned shapes: the middle axis, short and long rows, and stages with spare threads.
  jobs.push_back(packed_job(DType::complex64, {2, 512, 70}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex128, {2, 1000, 9}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex64, {300, 8}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex64, {2, 8192}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex64, {3, 1001}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::float32, {300, 16}, {.axes = {1}, .kind = Kind::r2c}));
  jobs.push_back(packed_job(DType::float64, {3, 2048}, {.axes = {1}, .kind = Kind::r2c}));
  jobs.push_back(packed_job(DType::complex64, {5, 513}, {.axes = {1}, .kind = Kind::c2r}));
  for (int seed = 0; seed < 14; ++seed)
    jobs.push_back(
        random_job(seed, {.windows = seed % 3 == 0, .fused = seed % 2 == 0, .summed = true}));
  // Twins that settle more than once, that are separated, and lines that many warps detrend.
  const auto summed = [](const Dims& shape, Detrend trend, const Step& store) {
    return packed_job(DType::float32, shape,
                      {.axes = {1},
                       .load = {steps::detrend(trend)},
                       .store = {store},
                       .kind = Kind::r2c,
                       .reduce = {0}});
  };
  jobs.push_back(summed({5, 1024}, Detrend::constant, steps::squared_magnitude()));
  jobs.push_back(summed({7, 100, 2}, Detrend::linear, steps::magnitude()));
  jobs.push_back(summed({3, 2187}, Detrend::linear, steps::squared_magnitude()));
  // Lines that the last of four steps sums: in power, and with a second input.
  jobs.push_back(summed({3, 32768}, Detrend::none, steps::squared_magnitude()));
  jobs.push_back(packed_job(DType::complex64, {2, 16384}, {.axes = {1}, .reduce = {0}}));
  jobs.back().second = jobs.back().input;
  jobs.push_back(summed({40001, 4}, Detrend::none, steps::squared_magnitude()));
  jobs.push_back(
      packed_job(DType::float64, {3, 600},
                 {.axes = {1}, .load = {steps::detrend(Detrend::linear)}, .kind = Kind::r2c}));
  // Chirps within a block, with each packing, and cosines and sines.
  const View filter(nullptr, DType::complex64, {});
  jobs.push_back(packed_job(DType::complex64, {40, 37}, {.axes = {1}, .load = {steps::detrend()}}));
  jobs.push_back(packed_job(DType::float32, {3, 2 * 107}, {.axes = {1}, .kind = Kind::r2c}));
  jobs.push_back(packed_job(DType::float64, {83, 5}, {.axes = {0}, .kind = Kind::r2c}));
  jobs.push_back(packed_job(DType::complex64, {3, 84}, {.axes = {1}, .kind = Kind::c2r}));
  jobs.push_back(
      packed_job(DType::float32, {3, 2 * 53}, {.axes = {1}, .filter = filter, .kind = Kind::r2c}));
  // Rader's method: in one stage and in several, strided, real, folded and padded.
  jobs.push_back(packed_job(DType::complex64, {70, 37}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex128, {3, 600}, {.axes = {1}, .size = {631}}));
  jobs.push_back(packed_job(DType::float32, {3, 2 * 257}, {.axes = {1}, .kind = Kind::r2c}));
  jobs.push_back(
      packed_job(DType::complex64, {37, 9}, {.axes = {0}, .size = {73}, .kind = Kind::c2r}));
  // The same after one radix, after two, and where a real line leaves out half its short ones.
  jobs.push_back(packed_job(DType::complex64, {9, 10 * 37}, {.axes = {1}}));
  jobs.push_back(packed_job(DType::complex64, {35 * 41, 3}, {.axes = {0}}));
  jobs.push_back(packed_job(DType::float32, {5, 45 * 37}, {.axes = {1}, .kind = Kind::r2c}));
  jobs.push_back(packed_job(DType::float32, {5, 6 * 41}, {.axes = {1}, .kind = Kind::c2c}));
  // The same for a prime that has a butterfly too.
  jobs.push_back(packed_job(DType::float64, {9, 10 * 31}, {.axes = {1}, .kind = Kind::r2c}));
  for (int type = 1; type <= 4; ++type)
    jobs.push_back(
        packed_job(DType::float32, {9, 20 + type},
                   {.axes = {1}, .kind = type == 3 ? Kind::dst : Kind::dct, .type = type}));
  // Split lines: in a cluster, real, backwards, detrended, with a chirp in a part, and as a chirp.
  for (Job job :
       {packed_job(DType::complex64, {2, 1280}, {.axes = {1}}),
        packed_job(DType::float32, {2, 6000},
                   {.axes = {1}, .load = {steps::detrend(Detrend::linear)}, .kind = Kind::r2c}),
        packed_job(DType::complex64, {2, 2049}, {.axes = {1}, .kind = Kind::c2r}),
        packed_job(DType::complex64, {1, 64 * 41}, {.axes = {1}}),
        packed_job(DType::complex64, {1, 37 * 41}, {.axes = {1}}),
        packed_job(DType::complex64, {1, 37 * 41 + 1}, {.axes = {1}, .kind = Kind::c2r}),
        packed_job(DType::complex64, {2, 1031}, {.axes = {1}})}) {
    job.seed = tiny_chip_seed;
    jobs.push_back(job);
  }
  // A four-step convolution, whose middle pass takes the filter's order.
  jobs.push_back(packed_job(
      DType::float32, {1, 30000},
      {.axes = {1}, .size = {131072}, .crop = {{0, 30000}}, .filter = filter, .kind = Kind::r2c}));
  // Bricks that take several turns, and clusters with uneven slabs.
  for (Job job :
       {packed_job(DType::complex64, {2, 30, 24}, {.axes = {1, 2}, .size = {60, 48}}),
        packed_job(DType::complex64, {2, 70, 90}, {.axes = {1, 2}}),
        packed_job(DType::float32, {2, 98, 100}, {.axes = {1, 2}, .kind = Kind::r2c}),
        packed_job(DType::complex128, {2, 32, 25}, {.axes = {1, 2}, .kind = Kind::c2r}),
        packed_job(DType::complex64, {2, 64, 64}, {.axes = {1, 2}, .crop = {{0, 32}, {-16, 16}}}),
        packed_job(DType::complex64, {2, 18, 20, 21}, {.axes = {1, 2, 3}}),
        packed_job(DType::float32, {2, 20, 20},
                   {.axes = {1, 2}, .size = {40, 40}, .filter = filter, .kind = Kind::r2c})}) {
    job.seed = small_chip_seed;
    jobs.push_back(job);
  }
  // Kernels for any length, on lines that are split: complex, real, cropped, backwards, with a
  // chirp in a part, as a chirp, filtered, as a DCT, and detrended.
  for (Job job :
       {packed_job(DType::complex64, {2, 1980}, {.axes = {1}}),
        packed_job(DType::complex64, {1, 32 * 41}, {.axes = {1}}),
        packed_job(DType::float64, {2, 1575}, {.axes = {1}, .crop = {{3, 500}}, .kind = Kind::r2c}),
        packed_job(DType::complex64, {1201, 2}, {.axes = {0}, .kind = Kind::c2r}),
        packed_job(DType::float32, {2, 1031}, {.axes = {1}, .kind = Kind::r2c}),
        packed_job(DType::float32, {2, 1500},
                   {.axes = {1}, .size = {2400}, .filter = filter, .kind = Kind::r2c}),
        packed_job(DType::float32, {1, 2100}, {.axes = {1}, .kind = Kind::dct}),
        packed_job(DType::float32, {2, 3000},
                   {.axes = {1}, .load = {steps::detrend(Detrend::linear)}, .kind = Kind::r2c})}) {
    job.seed = tiny_chip_seed;
    job.options.effort = Effort::quick;
    jobs.push_back(job);
  }
  // Trends that are fitted in pieces: of padded lines, and of lines that lie side by side.
  for (Job job :
       {packed_job(DType::float32, {2, 26001},
                   {.axes = {1},
                   .size = {36000},
                   .offset = {20000},
                   .load = {steps::detrend(Detrend::linear)},
                   .kind = Kind::r2c}),
        packed_job(DType::complex128, {25000, 3}, {.axes = {0}, .load = {steps::detrend()}})}) {
    job.seed = small_chip_seed;
    job.options.effort = Effort::quick;
    jobs.push_back(job);
  }
  // A callback gets such a kernel for a whole line too.
  jobs.push_back(packed_job(DType::float32, {5, 74},
                            {.axes = {1},
                             .load = {steps::detrend(), steps::callback(index_callback())},
                             .filter = filter,
                             .kind = Kind::r2c,
                             .effort = Effort::quick}));
  // Pads and crops whose extents are bounds: of a line, of a plane, and before a sum.
  const View weights(nullptr, DType::float32, {77});
  for (Job job :
       {packed_job(DType::float32, {5, 77},
                   {.axes = {1},
                   .size = {256},
                   .offset = {9},
                   .crop = {{5, 44}},
                   .load = {steps::multiply(weights)},
                   .store = {steps::add_to_output()},
                   .kind = Kind::r2c}),
        packed_job(DType::complex64, {3, 11, 21},
                   {.axes = {1, 2}, .size = {32, 32}, .crop = {{1, 7}, {0, 27}}}),
        packed_job(
            DType::complex64, {3, 11, 7},
            {.axes = {1, 2}, .size = {32, 32}, .crop = {{0, 32}, {3, 14}}, .kind = Kind::c2r}),
        packed_job(DType::float32, {5, 77},
                   {.axes = {1},
                   .size = {256},
                   .store = {steps::squared_magnitude()},
                   .kind = Kind::r2c,
                   .reduce = {0}})}) {
    job.options.effort = Effort::shared;
    jobs.push_back(job);
  }
  // The same kernels again, where a trend takes both its rounds.
  for (Job job : std::vector(jobs)) {
    job.level = 30000;
    if (!job.options.load.empty() && job.options.load[0].trend != Detrend::none &&
        bytes_of(scalar_of(job.input.dtype)) >= 4)
      jobs.push_back(job);
  }
  return jobs;
}

/// Convolutions in blocks. The filter is any array, which the reference has no meaning for.
inline std::vector<Job> host_jobs_in_blocks() {
  const auto job_of = [](DType type, const Dims& shape, Options options, const Dims& spectrum) {
    options.filter = View(nullptr, DType::complex64, spectrum);
    options.kind = is_complex(type) ? Kind::c2c : Kind::r2c;
    return packed_job(type, shape, options);
  };
  const auto weights = [](std::int64_t count) {
    return steps::multiply(View(nullptr, DType::float32, {count}));
  };
  return {job_of(DType::float32, {2, 300}, {.axes = {1}, .size = {64}, .taps = {17}}, {33}),
          job_of(DType::float32, {2, 301},
                 {.axes = {1},
                  .size = {64},
                  .crop = {{19, 220}},
                  .load = {weights(301)},
                  .store = {weights(201)},
                  .taps = {17}},
                 {33}),
          job_of(DType::float32, {50, 70}, {.axes = {0, 1}, .size = {16, 32}, .taps = {5, 9}},
                 {16, 17}),
          job_of(DType::complex64, {9, 20, 1},
                 {.axes = {0, 1, 2}, .size = {8, 8, 4}, .taps = {3, 5, 2}}, {8, 8, 4})};
}

/// An H100 or, so that small jobs need clusters, one with a fraction of its shared memory.
inline Hardware hardware_for(const Job& job) {
  Hardware hardware = hardware_of(90);
  if (job.seed == small_chip_seed) hardware.block_shared_bytes = hardware.shared_bytes /= 8;
  if (job.seed == tiny_chip_seed) hardware.block_shared_bytes = hardware.shared_bytes /= 24;
  if (job.seed == tiny_cache_seed) {
    hardware.block_shared_bytes = hardware.shared_bytes /= 24;
    hardware.max_cluster = 1;
    hardware.size = {2, 110 << 10, 1};
  }
  return hardware;
}

inline Problem problem_of(const Job& job) {
  return make_problem(job.input, job.output, job.options, job.second ? &*job.second : nullptr);
}

inline RunArrays arrays_of(const Job& job, const Problem& problem, char* scratch) {
  return RunArrays({job.input, job.second ? &*job.second : nullptr, job.output},
                   {problem, job.options}, scratch);
}

inline std::vector<KernelChoice> host_kernels_for(const Job& job, const Schedule& schedule) {
  return choose_kernels(problem_of(job), schedule, hardware_for(job), !job.misaligned);
}

/// The template arguments of a class of forms.
inline std::string class_name(const AnyLengthKernel& kernel) {
  return (kernel.compute == Scalar::float64 ? "double " : "float ") +
         to_literal(*kernel.form_class);
}

}  // namespace tilefft::testing
