#include <gtest/gtest.h>

#include "gpu/cuda/compiler.hpp"

namespace tilefft::testing {
namespace {

TEST(TileLayer, EachFftCompilesInAUsersKernelUnderNvrtc) {
  cuda_backend::CompileRequest request;
  request.options = {"-std=c++20", "-default-device", "-device-int128", "-arch=sm_90",
                     "--pre-include=load_callback"};
  request.load_callback = R"(
    #include "tilefft/tile/bluestein.hpp"
    #include "tilefft/tile/rader.hpp"
    #include "tilefft/tile/window.hpp"
    using namespace tilefft::tile;

    template <class Fft>
    void transform(complex<float>* rows, const complex<float>* twiddles) {
      __shared__ complex<float> shared[Fft::shared_size];
      const cuda_block<Fft::thread_count> block;
      const tensor_view<complex<float>, 2> view{rows, {Fft::lines, Fft::length}, {Fft::length, 1}};
      const auto window = [&](auto layout) {
        return make_tile_window(view, layout.get_lengths(), {0, 0}, layout);
      };
      const auto samples = load_tile(block, window(typename Fft::input_distribution{}));
      store_tile(block, window(typename Fft::output_distribution{}),
                 Fft::inverse(block, samples, shared, twiddles));
    }

    extern "C" __global__ void users_kernel(complex<float>* rows, const complex<float>* twiddles) {
      transform<block_fft<float, 60, 2>>(rows, twiddles);
      transform<rader_fft<float, 61, 2>>(rows, twiddles);
      transform<bluestein_fft<float, 59, 2>>(rows, twiddles);
    })";
  EXPECT_NE(cuda_backend::compile(request).find("users_kernel"), std::string::npos);
}

}  // namespace
}  // namespace tilefft::testing
