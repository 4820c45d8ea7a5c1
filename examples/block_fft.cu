// Calls the block FFT inside a kernel of one's own: a low-pass filter that reads each row once and
// writes it once. The spectrum never leaves the chip.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include <tilefft/tile.hpp>

namespace tile = tilefft::tile;

constexpr int length = 1000;
constexpr int cutoff = 50;
using Fft = tile::block_fft<float, length, /*Lines=*/2>;
using Value = Fft::value_type;

__global__ void low_pass(Value* rows, int row_count, const Value* twiddles) {
  __shared__ Value shared[Fft::shared_size];
  const tile::cuda_block<Fft::thread_count> block;
  const tile::tensor_view<Value, 2> view{rows, {row_count, length}, {length, 1}};
  const auto window = [&](auto distribution) {
    // The last block's window hangs over the end of the view, where it loads zeros and stores
    // nothing.
    return tile::make_tile_window(view, tile::sequence<Fft::lines, length>{},
                                  {blockIdx.x * Fft::lines, 0}, distribution);
  };

  const auto samples = tile::load_tile(block, window(Fft::input_distribution{}));
  auto spectrum = Fft::forward(block, samples, shared, twiddles);
  tile::sweep_tile(spectrum, [&](auto indices) {
    const int bin =
        tile::get_x_indices_from_distributed_indices(block, Fft::output_distribution{}, indices)[1];
    const bool kept = bin <= cutoff || bin >= length - cutoff;
    spectrum(indices) = tile::scaled(spectrum[indices], kept ? 1.0F / length : 0.0F);
  });
  static_assert(tile::redistribute_shared_size<Fft::output_distribution, Fft::input_distribution> <=
                Fft::shared_size);
  const auto kept = tile::redistribute<Fft::input_distribution>(block, spectrum, shared);
  tile::store_tile(block, window(Fft::output_distribution{}),
                   Fft::inverse(block, kept, shared, twiddles));
}

float tone(int cycles, int i) {
  return static_cast<float>(std::cos(2 * std::numbers::pi * cycles * i / length));
}

int main() {
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    std::printf("no GPU\n");
    return 1;
  }
  constexpr int row_count = 5;
  std::vector<Value> rows(row_count * length);
  for (int i = 0; i < row_count * length; ++i) rows[i] = {tone(7, i) + tone(300, i), 0};
  std::vector<Value> twiddles(Fft::twiddle_count);
  Fft::fill_twiddles(twiddles.data());

  const auto upload = [](const std::vector<Value>& values) {
    Value* copy = nullptr;
    cudaMalloc(&copy, values.size() * sizeof(Value));
    cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice);
    return copy;
  };
  Value* device_rows = upload(rows);
  Value* device_twiddles = upload(twiddles);
  low_pass<<<(row_count + Fft::lines - 1) / Fft::lines, Fft::thread_count>>>(device_rows, row_count,
                                                                             device_twiddles);
  cudaMemcpy(rows.data(), device_rows, rows.size() * sizeof(Value), cudaMemcpyDeviceToHost);
  cudaFree(device_rows);
  cudaFree(device_twiddles);
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    std::printf("CUDA: %s\n", cudaGetErrorString(status));
    return 1;
  }

  float worst = 0;
  for (int i = 0; i < row_count * length; ++i) {
    worst = std::fmax(worst, std::hypot(rows[i].re - tone(7, i), rows[i].im));
  }
  std::printf("largest difference from the low tone: %.1e\n", worst);
  return worst < 1e-5F ? 0 : 1;
}
