// The jobs of the GPU's throughput suites.
#include <fmt/format.h>

#include "gpu/suites.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

Case middle_axis(DType type, const Dims& shape) {
  return {to_string(shape), testing::packed_job(type, shape, {.axes = {1}})};
}

Case rows_of(DType type, std::int64_t length) {
  return {std::to_string(length), plain_job(type, {length})};
}

/// A batch of squares or cubes of side `length`, transformed at `size`, with 1 GiB of spectra.
Job cubes(DType type, int rank, std::int64_t length, std::int64_t size) {
  Options options{.kind = is_complex(type) ? Kind::c2c : Kind::r2c};
  Dims shape{2 * row_bytes / size_of(type)};
  for (int axis = 1; axis <= rank; ++axis) {
    options.axes.push_back(axis);
    if (size != length) options.size.push_back(size);
    shape.push_back(length);
    shape[0] /= size;
  }
  return testing::packed_job(type, shape, options);
}

std::string power(std::int64_t length, int rank) {
  return rank == 1 ? std::to_string(length) : fmt::format("{}^{}", length, rank);
}

/// The padded transform, and its adjoint: the inverse of that spectrum, cropped back.
void add_pad_and_crop(std::vector<Case>& cases, DType type, int rank, std::int64_t small) {
  const Job pad = cubes(type, rank, small, 2 * small);
  cases.push_back({fmt::format("pad {} to {}", power(small, rank), power(2 * small, rank)), pad});
  Job crop{pad.output, pad.input, pad.options};
  crop.options.kind = is_complex(type) ? Kind::c2c : Kind::c2r;
  crop.options.direction = Direction::inverse;
  crop.options.norm = Norm::forward;
  crop.options.crop.assign(rank, {0, small});
  cases.push_back({fmt::format("{}crop {} to {}", is_complex(type) ? "" : "real ",
                               power(2 * small, rank), power(small, rank)),
                   crop});
}

/// The full convolution with one kernel as long as each signal.
Case convolution(DType type, int rank, std::int64_t length) {
  const Job pad = cubes(type, rank, length, 2 * length);
  Options options = pad.options;
  Dims spectrum = pad.output.shape;
  spectrum[0] = 1;
  options.filter = View(nullptr, pad.output.dtype, spectrum);
  options.crop.assign(rank, {0, 2 * length - 1});
  return {power(length, rank), testing::packed_job(type, pad.input.shape, options)};
}

/// What `welch` runs on 1 GiB of samples, without its weights. The window is left to be filled in.
Case averaged(DType type, std::int64_t segment, std::int64_t hop, Detrend trend = Detrend::none) {
  const DType real = real_type_of(type);
  Options options{.axes = {1},
                  .load = {steps::multiply({nullptr, real, {segment}})},
                  .store = {steps::squared_magnitude()},
                  .kind = is_complex(type) ? Kind::c2c : Kind::r2c,
                  .reduce = {0},
                  .reduction = Reduction::mean};
  if (trend != Detrend::none) options.load.insert(options.load.begin(), steps::detrend(trend));
  Job job = testing::packed_job(
      type, {(2 * row_bytes / size_of(type) - segment) / hop + 1, segment}, options);
  job.input.strides[0] = hop;
  job.output.dtype = real;
  return {fmt::format("{}, hop {}{}", segment, hop, trend == Detrend::none ? "" : ", detrended"),
          job};
}

}  // namespace

std::map<std::string, std::vector<Case>> throughput_cases(std::uint64_t seed) {
  std::map<std::string, std::vector<Case>> suites{{"sweep", sweep_cases(seed)},
                                                  {"large", large_cases()}};
  for (const DType type : {DType::complex64, DType::complex128}) {
    for (const Dims& shape :
         {Dims{512, 512, 512}, Dims{65536, 256, 8}, Dims{1024, 1000, 128}, Dims{4096, 64, 500},
          Dims{1400000, 7, 7}, Dims{62500, 360, 3}, Dims{2100, 128, 257}, Dims{700, 1001, 96},
          Dims{128, 2048, 256}, Dims{16, 4096, 1024}}) {
      suites["middle"].push_back(middle_axis(type, shape));
    }
  }
  for (const DType type : {DType::complex64, DType::complex128, DType::float32, DType::float64}) {
    for (int length = 8; length <= 8192; length *= 2)
      suites["rows"].push_back(rows_of(type, length));
    for (const int length : {12, 100, 243, 400, 1000, 1001, 3000, 6000}) {
      suites["smooth"].push_back(rows_of(type, length));
    }
  }
  for (const DType type : {DType::complex64, DType::float32}) {
    for (const int side : {32, 48, 64, 100, 128, 256})
      add_pad_and_crop(suites["windows3d"], type, 3, side);
    for (int side = 32; side <= 1024; side *= 2)
      add_pad_and_crop(suites["windows2d"], type, 2, side);
    for (int length = 64; length <= 4096; length *= 2)
      suites["convolve1d"].push_back(convolution(type, 1, length));
    for (int side = 32; side <= 512; side *= 2)
      suites["convolve2d"].push_back(convolution(type, 2, side));
    for (const auto& [side, rank] :
         {std::pair{32, 3}, {64, 3}, {128, 3}, {64, 2}, {128, 2}, {100, 2}, {256, 2}}) {
      suites["bricks"].push_back({power(side, rank), cubes(type, rank, side, side)});
    }
  }
  for (const auto& [side, rank] : {std::pair{512, 2}, {1024, 2}, {64, 3}, {128, 3}, {512, 3}})
    suites["relays"].push_back({power(side, rank), cubes(DType::complex64, rank, side, side)});
  for (const int exponent : {17, 18, 19, 20, 22, 24}) {
    suites["relays"].push_back(
        {power(2, exponent), cubes(DType::complex64, 1, 1 << exponent, 1 << exponent)});
  }
  for (const int segment : {64, 128, 256, 400, 512, 1000, 1024, 2048, 4096, 8192, 16384}) {
    for (const int hop : {segment, segment / 2})
      suites["welch"].push_back(averaged(DType::float32, segment, hop));
  }
  for (const int segment : {200, 256, 1024, 3000, 4096}) {
    suites["averages"].push_back(averaged(DType::float32, segment, segment / 2, Detrend::constant));
    for (const DType type : {DType::float64, DType::complex64})
      suites["averages"].push_back(averaged(type, segment, segment / 2));
  }
  return suites;
}

}  // namespace tilefft::bench
