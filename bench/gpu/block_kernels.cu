#include "gpu/block_kernels.hpp"

#include <cufftdx.hpp>
#include <memory>
#include <stdexcept>

#include "tilefft/tile.hpp"

namespace tilefft::bench {
namespace {

template <class Real, int Length, int Values, bool Convolves>
struct Ours {
  static constexpr int line_threads = tile::make_fft_shape(Length, 1, Values).thread_count();
  using Fft = tile::block_fft<Real, Length, (line_threads < 64 ? 64 / line_threads : 1), Values>;
  using Pair = tile::fft_pair<Fft>;
  using Value = typename Fft::value_type;
};

template <class Real, int Length, int Values, bool Convolves>
__global__ void __launch_bounds__(Ours<Real, Length, Values, Convolves>::Fft::thread_count)
    with_tiles(const tile::complex<Real>* input, tile::complex<Real>* output,
               const tile::complex<Real>* filter, const tile::complex<Real>* twiddles) {
  using Types = Ours<Real, Length, Values, Convolves>;
  using Fft = typename Types::Fft;
  using Value = typename Types::Value;
  extern __shared__ __align__(16) char bytes[];
  auto* shared = reinterpret_cast<Value*>(bytes);
  const tile::cuda_block<Fft::thread_count> block;
  const long long first = 1LL * blockIdx.x * Fft::lines * Length;
  const auto store = [&](const auto& results, auto finish) {
    tile::visit_tile(block, results, [&](auto x, const Value& value) {
      output[first + x[0] * Length + x[1]] = finish(value);
    });
  };

  const auto samples = tile::generate_tile<Value, typename Fft::input_distribution>(
      block, [&](auto x) { return input[first + x[0] * Length + x[1]]; });
  auto spectrum = Fft::forward(block, samples, shared, twiddles);
  if constexpr (Convolves) {
    tile::update_tile(block, spectrum, [&](auto x, Value& bin) {
      bin = conj(bin * tile::load_table(filter + x[1]));
    });
    store(Types::Pair::second(block, spectrum, shared, twiddles),
          [](const Value& value) { return tile::scaled(conj(value), Real{1} / Length); });
  } else {
    store(spectrum, [](const Value& value) { return value; });
  }
}

template <class Forward, class Inverse, bool Convolves>
__global__ void __launch_bounds__(Forward::max_threads_per_block)
    with_cufftdx(const typename Forward::value_type* input, typename Forward::value_type* output,
                 const typename Forward::value_type* filter, unsigned last_line) {
  using Value = typename Forward::value_type;
  constexpr unsigned length = cufftdx::size_of<Forward>::value;
  constexpr unsigned count = Forward::elements_per_thread;
  extern __shared__ __align__(16) char bytes[];
  auto* shared = reinterpret_cast<Value*>(bytes);
  const long long first =
      1LL * min(blockIdx.x * Forward::ffts_per_block + threadIdx.y, last_line) * length;
  const auto for_each_value = [](auto use) {
#pragma unroll
    for (unsigned i = 0; i < count; ++i) {
      const unsigned k = threadIdx.x + i * Forward::stride;
      if (count * Forward::stride == length || k < length) use(i, k);
    }
  };

  Value values[Forward::storage_size];
  for_each_value([&](unsigned i, unsigned k) { values[i] = input[first + k]; });
  Forward().execute(values, shared);
  if constexpr (Convolves) {
    for_each_value([&](unsigned i, unsigned k) { values[i] *= filter[k]; });
    Inverse().execute(values, shared);
    using Real = typename Value::value_type;
    for_each_value([&](unsigned i, unsigned /*k*/) { values[i] *= Real{1} / length; });
  }
  for_each_value([&](unsigned i, unsigned k) { output[first + k] = values[i]; });
}

void allow_shared(auto* kernel, int bytes) {
  if (cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) != 0)
    throw std::runtime_error("the block FFTs are built for sm_90");
}

template <class Real, int Length, int Values, bool Convolves>
BlockKernel tile_kernel() {
  using Types = Ours<Real, Length, Values, Convolves>;
  using Fft = typename Types::Fft;
  using Value = typename Types::Value;
  static_assert(block_line_multiple % Fft::lines == 0);
  const auto run = [](const void* input, void* output, const void* filter, long long lines) {
    constexpr int bytes = (Convolves ? Types::Pair::shared_size : Fft::shared_size) * sizeof(Value);
    const auto kernel = with_tiles<Real, Length, Values, Convolves>;
    static const Value* const twiddles = [&] {
      allow_shared(kernel, bytes);
      std::vector<Value> table(Types::Pair::twiddle_count + 1);
      Types::Pair::fill_twiddles(table.data());
      Value* copy = nullptr;
      cudaMalloc(&copy, table.size() * sizeof(Value));
      cudaMemcpy(copy, table.data(), table.size() * sizeof(Value), cudaMemcpyDefault);
      return copy;
    }();
    kernel<<<lines / Fft::lines, Fft::thread_count, bytes>>>(
        static_cast<const Value*>(input), static_cast<Value*>(output),
        static_cast<const Value*>(filter), twiddles);
  };
  return {"tilefft",         std::to_string(Values) + " values a thread",
          sizeof(Real) == 8, Length,
          Convolves,         run};
}

/// With 0 `Values`, cuFFTDx chooses those and the lines of a block.
template <class Real, int Length, int Values, bool Convolves>
BlockKernel cufftdx_kernel() {
  using namespace cufftdx;
  using Any =
      decltype(Block() + Size<Length>() + Type<fft_type::c2c>() + Precision<Real>() + SM<900>());
  using Chosen = decltype(Any() + Direction<fft_direction::forward>());
  constexpr unsigned values = Values > 0 ? Values : Chosen::elements_per_thread;
  constexpr unsigned line_threads = (Length + values - 1) / values;
  constexpr unsigned lines_at_once =
      Values == 0 ? Chosen::suggested_ffts_per_block : (line_threads < 64 ? 64 / line_threads : 1);
  using Shaped = decltype(Any() + ElementsPerThread<values>() + FFTsPerBlock<lines_at_once>());
  using Forward = decltype(Shaped() + Direction<fft_direction::forward>());
  using Inverse = decltype(Shaped() + Direction<fft_direction::inverse>());
  using Value = typename Forward::value_type;
  const auto run = [](const void* input, void* output, const void* filter, long long lines) {
    const auto kernel = with_cufftdx<Forward, Inverse, Convolves>;
    [[maybe_unused]] static const bool allowed =
        (allow_shared(kernel, Forward::shared_memory_size), true);
    kernel<<<(lines + lines_at_once - 1) / lines_at_once, Forward::block_dim,
             Forward::shared_memory_size>>>(static_cast<const Value*>(input),
                                            static_cast<Value*>(output),
                                            static_cast<const Value*>(filter), lines - 1);
  };
  return {"cuFFTDx",
          Values == 0 ? "its own choice" : std::to_string(Values) + " values a thread",
          sizeof(Real) == 8,
          Length,
          Convolves,
          run};
}

/// Each library gets the same counts of values for a thread, and cuFFTDx its own choice too.
template <class Real, int Length, int... Values>
void add_length(std::vector<BlockKernel>& kernels) {
  kernels.insert(
      kernels.end(),
      {tile_kernel<Real, Length, Values, false>()...,
       cufftdx_kernel<Real, Length, Values, false>()..., cufftdx_kernel<Real, Length, 0, false>(),
       tile_kernel<Real, Length, Values, true>()...,
       cufftdx_kernel<Real, Length, Values, true>()..., cufftdx_kernel<Real, Length, 0, true>()});
}

}  // namespace

std::vector<BlockKernel> block_kernels() {
  std::vector<BlockKernel> kernels;
  add_length<float, 64, 8, 16>(kernels);
  add_length<float, 256, 8, 16>(kernels);
  add_length<float, 729, 9, 27>(kernels);
  add_length<float, 1000, 10>(kernels);
  add_length<float, 1024, 16, 32>(kernels);
  add_length<float, 4096, 16, 32>(kernels);
  add_length<float, 16384, 16, 32>(kernels);
  add_length<double, 128, 8, 16>(kernels);
  add_length<double, 512, 8, 16>(kernels);
  add_length<double, 4096, 8, 16>(kernels);
  return kernels;
}

std::string cufftdx_version() {
  return std::to_string(CUFFTDX_VERSION_MAJOR) + "." + std::to_string(CUFFTDX_VERSION_MINOR);
}

}  // namespace tilefft::bench
