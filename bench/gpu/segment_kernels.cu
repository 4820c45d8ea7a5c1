#include "gpu/segment_kernels.hpp"

#include "tilefft/tile/complex.hpp"

namespace tilefft::bench {
namespace {

constexpr int threads = 256;

template <class Real>
struct alignas(16) Vector {
  static constexpr int size = 16 / sizeof(Real);
  Real at[size];
};

/// A warp for each segment.
__global__ void means_kernel(const float4* signal, float* means, int count, int length, int hop) {
  const int segment = (blockIdx.x * threads + threadIdx.x) / 32;
  if (segment >= count) return;
  float sum = 0;
#pragma unroll 4
  for (int i = threadIdx.x % 32; i < length; i += 32) {
    const float4 four = signal[segment * hop + i];
    sum += four.x + four.y + four.z + four.w;
  }
  for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(~0U, sum, mask);
  if (threadIdx.x % 32 == 0) means[segment] = sum / (4 * length);
}

/// Lengths count vectors. A sample has `Parts` reals.
template <class Real, int Parts>
__global__ void frame_kernel(const Vector<Real>* __restrict__ signal,
                             const Real* __restrict__ means, const Real* __restrict__ window,
                             Vector<Real>* __restrict__ packed, unsigned count, unsigned length,
                             unsigned hop) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  if (i >= count) return;
  Vector<Real> values = signal[i / length * hop + i % length];
  const Real mean = means == nullptr ? 0 : means[i / length];
#pragma unroll
  for (int j = 0; j < values.size; ++j)
    values.at[j] = (values.at[j] - mean) * window[(i % length * values.size + j) / Parts];
  packed[i] = values;
}

template <class Real, int Parts>
void frame_as(const View& segments, const void* means, const void* window, void* packed) {
  const unsigned length = segments.shape[1] * Parts / Vector<Real>::size;
  const unsigned count = segments.shape[0] * length;
  frame_kernel<Real, Parts><<<count / threads + 1, threads>>>(
      static_cast<const Vector<Real>*>(segments.data), static_cast<const Real*>(means),
      static_cast<const Real*>(window), static_cast<Vector<Real>*>(packed), count, length,
      segments.strides[0] * Parts / Vector<Real>::size);
}

__device__ float power_of(float power) { return power; }
template <class Real>
__device__ Real power_of(tile::complex<Real> bin) {
  return bin.re * bin.re + bin.im * bin.im;
}

/// The grid covers a whole number of rows, so each thread stays in one column.
template <class Value, class Real>
__global__ void mean_kernel(const Value* __restrict__ rows, Real* mean, unsigned count,
                            unsigned columns, unsigned width) {
  const unsigned first = blockIdx.x * threads + threadIdx.x;
  if (first >= width) return;
  Real sum = 0;
#pragma unroll 8
  for (unsigned i = first; i < count; i += width) sum += power_of(rows[i]);
  atomicAdd(&mean[first % columns], sum / (count / columns));
}

template <class Value, class Real>
void mean_as(const View& rows, const View& mean) {
  constexpr unsigned resident_threads = 132 * 2048;
  const unsigned columns = rows.shape[1];
  const unsigned width = resident_threads / columns * columns;
  cudaMemsetAsync(mean.data, 0, columns * sizeof(Real));
  mean_kernel<<<(width + threads - 1) / threads, threads>>>(
      static_cast<const Value*>(rows.data), static_cast<Real*>(mean.data), rows.shape[0] * columns,
      columns, width);
}

}  // namespace

void segment_means(const View& segments, void* means) {
  means_kernel<<<segments.shape[0] * 32 / threads + 1, threads>>>(
      static_cast<const float4*>(segments.data), static_cast<float*>(means), segments.shape[0],
      segments.shape[1] / 4, segments.strides[0] / 4);
}

void frame(const View& segments, const void* means, const void* window, void* packed) {
  (segments.dtype == DType::float32   ? frame_as<float, 1>
   : segments.dtype == DType::float64 ? frame_as<double, 1>
                                      : frame_as<float, 2>)(segments, means, window, packed);
}

void mean_power(const View& rows, const View& mean) {
  (rows.dtype == DType::float32     ? mean_as<float, float>
   : rows.dtype == DType::complex64 ? mean_as<tile::complex<float>, float>
                                    : mean_as<tile::complex<double>, double>)(rows, mean);
}

}  // namespace tilefft::bench
