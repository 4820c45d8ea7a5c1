// The manual's blocks of code, on arrays of ones. The CPU stands in for a GPU.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numbers>
#include <numeric>

#include <tilefft/tilefft.h>
#include <tilefft/tilefft.hpp>

#include "support/check.hpp"

#define cuda(index) cpu()

extern "C" tilefft_status run_c_block(float* rows, float* bins);

namespace {

using Complex = std::complex<float>;
using tilefft::Dims;
using tilefft::View;

class Pages : public ::testing::Test {
  std::vector<std::shared_ptr<void>> arrays_;

 protected:
  template <class T>
  T* ones(std::int64_t count) {
    const auto values = std::make_shared<std::vector<T>>(count, T{1});
    arrays_.push_back(values);
    return values->data();
  }

  template <class T>
  View array(const Dims& shape) {
    return {ones<T>(std::reduce(shape.begin(), shape.end(), 1, std::multiplies())), shape};
  }

  /// A level of 5, and a unit tone with a period of 16. It starts at `start`, so that where the
  /// segments lie matters.
  template <class T>
  T* late_tone(std::int64_t count, std::int64_t start, int channels = 1, double gain = 1) {
    T* const values = ones<T>(count * channels);
    for (std::int64_t i = 0; i < count * channels; ++i) {
      const std::int64_t time = i / channels;
      const double tone = time < start ? 0 : std::cos(std::numbers::pi * time / 8);
      values[i] = static_cast<T>(gain * (5 + tone));
    }
    return values;
  }

  /// Of a complex array, the real part.
  static float first(const View& view) { return *static_cast<float*>(view.data); }

  const View in = array<Complex>({2, 3, 4});
  const View out = array<Complex>({2, 3, 4});
  tilefft::Stream stream = nullptr;
};

TEST_F(Pages, Readme) {
  auto* const ptr = ones<Complex>(24);
  const View small = array<Complex>({1, 64, 64, 64});
  const View large = array<Complex>({1, 128, 128, 128});
#include "README_1.inc"
  EXPECT_EQ(first(out), 3);
  EXPECT_EQ(first(large), 64 * 64 * 64);
}

TEST_F(Pages, Views) {
  auto* const ptr = ones<float>(24);
  void* const raw = ones<std::int16_t>(8 * 1024);
#include "transforms_1.inc"
  EXPECT_EQ(a.strides, b.strides);
  EXPECT_EQ(c.strides, (Dims{1024, 1}));
}

TEST_F(Pages, Containers) {
#include "transforms_2.inc"
  EXPECT_EQ(bins[0].real(), 1024);
  EXPECT_EQ(hertz.back(), 24000);
  EXPECT_EQ(rows.strides, (Dims{256, 1}));
}

TEST_F(Pages, Cosines) {
#include "transforms_3.inc"
  EXPECT_FLOAT_EQ(first(out), std::sqrt(12.0F));
}

TEST_F(Pages, PlansAndTheirExplanations) {
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(::testing::TempDir());
#include "transforms_4.inc"
  EXPECT_FLOAT_EQ(first(out), 1);
#include "explain_1.inc"
  EXPECT_TRUE(std::filesystem::remove("job.svg"));
  std::filesystem::current_path(before);
}

TEST_F(Pages, OtherArrays) {
  const View frames = array<float>({3, 8});
  const View bins = array<Complex>({3, 5});
  const View window = array<float>({8});
  const View other_window{late_tone<float>(8, 8), {8}};
#include "transforms_5.inc"
  EXPECT_EQ(first(bins), 40);
}

TEST_F(Pages, InPlace) {
  auto* const reals = ones<float>(32);
  auto* const bins = reinterpret_cast<Complex*>(reals);
#include "transforms_6.inc"
  EXPECT_EQ(reals[0], 24);
}

TEST_F(Pages, LowModes) {
  const View images = array<float>({2, 84, 84});
  const View modes = array<Complex>({2, 24, 12});
#include "fusion_1.inc"
  EXPECT_NEAR(first(images), 1, 1e-5);
}

TEST_F(Pages, Steps) {
  const View frames = array<float>({3, 8});
  const View window = array<float>({8});
  const View power = array<float>({3, 5});
#include "fusion_2.inc"
  EXPECT_EQ(first(power), 64);
}

namespace steps = tilefft::steps;

TEST_F(Pages, Sums) {
  const std::int64_t segments = 3;
  auto* const samples = late_tone<float>(2048, 1024);
  auto* const power = ones<float>(513);
  const View window = array<float>({1024});
  std::fill_n(static_cast<float*>(window.data) + 512, 512, 3);
#include "fusion_3.inc"
  EXPECT_NEAR(power[0], 0, 1e-3);
  // The tone is in none of the first segment, in the second half of the next, and all of the last.
  EXPECT_NEAR(power[64], (0 + 768 * 768 + 1024 * 1024) / 3.0, 1);
}

TEST_F(Pages, Callbacks) {
  auto* const weights = ones<float>(3);
  weights[1] = 5;
#include "fusion_4.inc"
  EXPECT_EQ(first(out), 7);
}

TEST_F(Pages, Convolution) {
  const View signal = array<float>({1, 8, 6});
  const View kernel = array<float>({1, 3, 1});
  const View output = array<float>({1, 8, 6});
#include "convolution_1.inc"
  EXPECT_NEAR(first(output), 2, 1e-5);
}

TEST_F(Pages, Audio) {
  const View signal = array<float>({1600});
  auto* const bins = ones<std::complex<float>>(201 * 11);
  const View filters = array<float>({2, 201});
  const View bands = array<float>({2, 11});
#include "audio_1.inc"
  EXPECT_NEAR(first(signal), 1, 1e-5);
  // A constant under a Hann window of 400 has the bins 200 and -100.
  EXPECT_NEAR(first(bands), std::log(50000), 1e-4);
}

TEST_F(Pages, Spectra) {
  const std::int64_t frames = 4096;
  auto* const samples = late_tone<float>(frames, 2048, 2);
  auto* const density = ones<float>(2 * 513);
#include "spectra_1.inc"
  EXPECT_EQ(info.shape, (Dims{513, 2}));
  // These are scipy.signal.welch's.
  EXPECT_NEAR(density[0], 1.937624e-09, 1e-9);
  EXPECT_NEAR(density[2 * 64], 0.003303581, 1e-8);

  const View piece(late_tone<std::int16_t>(1500, 700, 2, 1000), {1500, 2});
  auto read = [left = 3](const View&) mutable { return left-- > 0; };
#include "spectra_2.inc"
  EXPECT_NEAR(density[0], 0.032058014, 1e-3);
  EXPECT_NEAR(density[2 * 64], 2391.4616, 1e-2);
}

TEST_F(Pages, C) {
  auto* const bins = ones<float>(4 * 9 * 2);
  EXPECT_EQ(run_c_block(ones<float>(24), bins), TILEFFT_SUCCESS);
  EXPECT_EQ(bins[0], 6);
}

}  // namespace

#undef cuda
