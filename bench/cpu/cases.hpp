// The jobs of the CPU's suites. All are forward: C2C of complex input, and of real input R2C, a DCT
// or a DST.
#pragma once

#include "row.hpp"

namespace tilefft::bench::on_cpu {

enum class Threads { one, all };

inline constexpr DType input_types[] = {DType::complex64, DType::complex128, DType::float32,
                                        DType::float64};

/// A job on packed arrays, with the options that a user would leave alone at their defaults.
Job forward_job(DType type, const Dims& shape, Options options);

/// Contiguous lines of drawn lengths, single and batched.
std::vector<Case> line_cases(Threads threads, std::uint64_t seed);
/// A middle axis, 2-D and 3-D.
std::vector<Case> grid_cases(Threads threads);
/// Cubes that are padded or cropped by 2.
std::vector<Case> window_cases(Threads threads);
/// Every type of DCT and DST in 1-D to 3-D, and blocks of 8 x 8, on one thread.
std::vector<Case> trig_cases(std::uint64_t seed);
/// The input is the whole signal, and `options.size` holds the length of a segment.
std::vector<Case> welch_cases(Threads threads);
/// Batches far larger than any cache, on all threads.
std::vector<Case> scaling_cases();

}  // namespace tilefft::bench::on_cpu
