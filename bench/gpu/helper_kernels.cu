#include "gpu/helper_kernels.hpp"

#include <cmath>

namespace tilefft::bench {
namespace {

constexpr int blocks = 2048;
constexpr int threads = 256;

bool is_double(DType type) { return type == DType::float64 || type == DType::complex128; }

/// A view as an array of reals.
template <class Real>
struct Reals {
  Real* data;
  int rank = 0;
  std::int64_t count = 1;
  std::int64_t lengths[max_rank + 1];
  std::int64_t strides[max_rank + 1];

  explicit Reals(const View& view) : data(static_cast<Real*>(view.data)) {
    const int parts = is_complex(view.dtype) ? 2 : 1;
    add(parts, 1);
    for (int axis = view.shape.size() - 1; axis >= 0; --axis) {
      add(view.shape[axis], view.strides[axis] * parts);
    }
  }

  void add(std::int64_t length, std::int64_t stride) {
    count *= length;
    if (rank > 0 && stride == lengths[rank - 1] * strides[rank - 1]) {
      lengths[rank - 1] *= length;
    } else {
      lengths[rank] = length;
      strides[rank++] = stride;
    }
  }

  __device__ Real& operator[](std::int64_t i) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis + 1 < rank; i /= lengths[axis++])
      offset += i % lengths[axis] * strides[axis];
    return data[offset + i * strides[rank - 1]];
  }
};

template <class Body>
__device__ void for_each_index(std::int64_t count, Body body) {
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads)
    body(i);
}

template <class Real>
__global__ void fill_kernel(Reals<Real> values) {
  for_each_index(values.count, [&](std::int64_t i) {
    std::uint64_t bits = i;
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 6364136223846793005ULL + 1;
    values[i] = static_cast<Real>(static_cast<double>(bits >> 11) * 0x1p-52 - 1);
  });
}

__global__ void copy_kernel(float4* to, const float4* from, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (i < count) to[i] = from[i];
}

__global__ void stall_kernel(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

__device__ double squares[2];

template <class Real>
__global__ void distance_kernel(Reals<Real> a, Reals<Real> b) {
  double error = 0;
  double norm = 0;
  for_each_index(a.count, [&](std::int64_t i) {
    const double expected = b[i];
    const double difference = a[i] - expected;
    error += difference * difference;
    norm += expected * expected;
  });
  atomicAdd(&squares[0], error);
  atomicAdd(&squares[1], norm);
}

template <class Real>
__global__ void gather_kernel(Reals<Real> from, Real* to) {
  for_each_index(from.count, [&](std::int64_t i) { to[i] = from[i]; });
}

/// Division by a number known before the launch, as a multiplication.
struct Divisor {
  unsigned value;
  std::uint64_t reciprocal;

  explicit Divisor(std::int64_t by = 1) : value(by), reciprocal(~std::uint64_t{0} / by) {}

  /// Leaves the quotient in `n`, and returns the remainder.
  __device__ unsigned take(unsigned& n) const {
    const unsigned before = n;
    n = __umul64hi(n + std::uint64_t{1}, reciprocal);
    return before - n * value;
  }
};

struct Resizing {
  /// Fastest first, in units of one access.
  Divisor to[3];
  unsigned from[3] = {1, 1, 1};
  unsigned count;
};

/// A thread moves 16 bytes, in accesses of `Unit`.
template <class Unit>
__global__ void resize_kernel(const Unit* __restrict__ from, Unit* __restrict__ to,
                              Resizing sizes) {
  constexpr int turns = 16 / sizeof(Unit);
#pragma unroll
  for (int turn = 0; turn < turns; ++turn) {
    const unsigned i = (blockIdx.x * turns + turn) * threads + threadIdx.x;
    unsigned item = i;
    const unsigned x = sizes.to[0].take(item);
    const unsigned y = sizes.to[1].take(item);
    const unsigned z = sizes.to[2].take(item);
    const bool inside =
        i < sizes.count && x < sizes.from[0] && y < sizes.from[1] && z < sizes.from[2];
    const Unit value =
        inside ? from[((item * sizes.from[2] + z) * sizes.from[1] + y) * sizes.from[0] + x]
               : Unit{};
    if (i < sizes.count) to[i] = value;
  }
}

template <class Unit>
void resize_in(const View& from, const View& to) {
  Resizing sizes;
  std::int64_t count = to.shape[0];
  for (int i = 0; i + 1 < to.shape.size(); ++i) {
    const auto length = [&](const View& view) {
      const std::int64_t elements = view.shape[view.shape.size() - 1 - i];
      return i > 0 ? elements : elements * size_of(view.dtype) / std::int64_t{sizeof(Unit)};
    };
    sizes.from[i] = length(from);
    sizes.to[i] = Divisor(length(to));
    count *= length(to);
  }
  sizes.count = count;
  resize_kernel<<<(count * sizeof(Unit) / 16 + threads) / threads, threads>>>(
      static_cast<const Unit*>(from.data), static_cast<Unit*>(to.data), sizes);
}

__global__ void multiply_kernel(float2* __restrict__ spectra, const float2* __restrict__ filter,
                                float scale, Divisor item, unsigned count) {
  float2 values[2];
#pragma unroll
  for (int turn = 0; turn < 2; ++turn) {
    unsigned i = min((blockIdx.x * 2 + turn) * threads + threadIdx.x, count - 1);
    const float2 a = spectra[i];
    const float2 b = filter[item.take(i)];
    values[turn] = {(a.x * b.x - a.y * b.y) * scale, (a.x * b.y + a.y * b.x) * scale};
  }
#pragma unroll
  for (int turn = 0; turn < 2; ++turn) {
    const unsigned i = (blockIdx.x * 2 + turn) * threads + threadIdx.x;
    if (i < count) spectra[i] = values[turn];
  }
}

/// A block turns a tile of `Rows` x `Columns`, in four sweeps.
template <class Value, int Rows, int Columns>
__global__ void transpose_kernel(const Value* from, Value* to, int rows, int columns) {
  __shared__ Value tile[Rows][Columns + 1];
  const int across = (columns + Columns - 1) / Columns;
  const int down = (rows + Rows - 1) / Rows;
  const int first_column = blockIdx.x % across * Columns;
  const int first_row = blockIdx.x / across % down * Rows;
  const std::int64_t matrix = std::int64_t{blockIdx.x / across / down} * rows * columns;
#pragma unroll
  for (int turn = 0; turn < Rows * Columns / threads; ++turn) {
    const int i = turn * threads + threadIdx.x;
    const int row = first_row + i / Columns;
    const int column = first_column + i % Columns;
    if (row < rows && column < columns)
      tile[i / Columns][i % Columns] = from[matrix + row * columns + column];
  }
  __syncthreads();
#pragma unroll
  for (int turn = 0; turn < Rows * Columns / threads; ++turn) {
    const int i = turn * threads + threadIdx.x;
    const int row = first_row + i % Rows;
    const int column = first_column + i / Rows;
    if (row < rows && column < columns) to[matrix + column * rows + row] = tile[i % Rows][i / Rows];
  }
}

template <class Value, int Rows, int Columns>
void transpose_tiles(const void* from, void* to, std::int64_t count, int rows, int columns) {
  const std::int64_t tiles =
      count * ((rows + Rows - 1) / Rows) * ((columns + Columns - 1) / Columns);
  transpose_kernel<Value, Rows, Columns>
      <<<tiles, threads>>>(static_cast<const Value*>(from), static_cast<Value*>(to), rows, columns);
}

template <class Value>
void transpose_values(const void* from, void* to, std::int64_t count, int rows, int columns) {
  (columns <= 8 ? transpose_tiles<Value, 128, 8>
   : rows <= 8  ? transpose_tiles<Value, 8, 128>
                : transpose_tiles<Value, 32, 32>)(from, to, count, rows, columns);
}

}  // namespace

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(float4);
  copy_kernel<<<(count + threads - 1) / threads, threads>>>(
      static_cast<float4*>(to), static_cast<const float4*>(from), count);
  if (const std::size_t rest = bytes % sizeof(float4); rest > 0) {
    cudaMemcpyAsync(static_cast<float4*>(to) + count, static_cast<const float4*>(from) + count,
                    rest, cudaMemcpyDefault);
  }
}

// At about 2 GHz.
void stall(int milliseconds) { stall_kernel<<<1, 1>>>(milliseconds * 2000000LL); }

void fill_random(const View& view) {
  if (is_double(view.dtype)) {
    fill_kernel<<<blocks, threads>>>(Reals<double>(view));
  } else {
    fill_kernel<<<blocks, threads>>>(Reals<float>(view));
  }
}

double device_distance(const View& a, const View& b) {
  double sums[2] = {};
  cudaMemcpyToSymbol(squares, sums, sizeof(sums));
  if (is_double(a.dtype)) {
    distance_kernel<<<blocks, threads>>>(Reals<double>(a), Reals<double>(b));
  } else {
    distance_kernel<<<blocks, threads>>>(Reals<float>(a), Reals<float>(b));
  }
  cudaMemcpyFromSymbol(sums, squares, sizeof(sums));
  return std::sqrt(sums[0] / sums[1]);
}

void gather(const View& from, void* to) {
  if (is_double(from.dtype)) {
    gather_kernel<<<blocks, threads>>>(Reals<double>(from), static_cast<double*>(to));
  } else {
    gather_kernel<<<blocks, threads>>>(Reals<float>(from), static_cast<float*>(to));
  }
}

void resize(const View& from, const View& to) {
  const std::int64_t bytes = (from.shape.back() | to.shape.back()) * size_of(to.dtype);
  (bytes % 16 == 0  ? resize_in<float4>
   : bytes % 8 == 0 ? resize_in<float2>
                    : resize_in<float>)(from, to);
}

void multiply(const View& spectra, const View& filter, float scale) {
  const std::int64_t count = spectra.shape[0] * spectra.strides[0];
  multiply_kernel<<<count / 2 / threads + 1, threads>>>(static_cast<float2*>(spectra.data),
                                                        static_cast<const float2*>(filter.data),
                                                        scale, Divisor(spectra.strides[0]), count);
}

void transpose(const void* from, void* to, DType type, std::int64_t count, std::int64_t rows,
               std::int64_t columns) {
  (is_double(type) ? transpose_values<double2> : transpose_values<float2>)(from, to, count, rows,
                                                                           columns);
}

}  // namespace tilefft::bench
