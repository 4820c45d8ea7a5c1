// Batches and lines large enough to fill vectors. CTest runs these again for each instruction set.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "cpu/fft/four_step_fft.hpp"
#include "cpu/plan/radices.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

/// On two threads, in scratch of the least alignment that starts as NaN and ends in a guard.
void check(Job job) {
  job.options.workers = 2;
  if (job.second) return expect_correct(job, cpu());
  expect_correct(job, cpu(), [](const View& input, const View& output, const Options& options) {
    constexpr int guard = 4096;
    const Plan plan(input, output, options);
    const Memory memory(16 + plan.scratch_bytes() + guard, cpu());
    char* scratch = static_cast<char*>(std::memset(memory.data(), -1, memory.bytes())) + 16;
    plan(input, output, nullptr, {scratch, plan.scratch_bytes()});
    const char* end = scratch + plan.scratch_bytes();
    EXPECT_EQ(std::count(end, end + guard, static_cast<char>(-1)), guard);
  });
}

/// Of any kind and precision, and half the time with windows.
Job drawn_job(Random& random, Dims shape, int axis) {
  const std::int64_t length = shape[axis];
  const Kind kind = std::array{Kind::c2c, Kind::r2c, Kind::c2r}[random.between(0, 2)];
  const bool is_double = random.between(0, 1) == 1;
  const bool real = kind == Kind::r2c || (kind == Kind::c2c && random.between(0, 3) == 0);
  Options options{.axes = {axis},
                  .size = {length},
                  .norm = Norm::ortho,
                  .direction = random.between(0, 1) == 0 ? Direction::forward : Direction::inverse,
                  .kind = kind};
  const auto count = [&](Kind halved) { return kind == halved ? length / 2 + 1 : length; };
  shape[axis] = count(Kind::c2r);
  if (random.between(0, 1) == 1) {
    // A half spectrum does not wrap.
    const auto start = [&](Kind halved, std::int64_t kept) {
      return random.between(0, count(halved) - (kind == halved ? kept : 1));
    };
    shape[axis] = random.between(1, count(Kind::c2r));
    options.offset = {start(Kind::c2r, shape[axis])};
    const std::int64_t kept = random.between(1, count(Kind::r2c));
    const std::int64_t first = start(Kind::r2c, kept);
    options.crop = {{first, first + kept}};
  }
  const DType type = real ? (is_double ? DType::float64 : DType::float32)
                          : (is_double ? DType::complex128 : DType::complex64);
  return packed_job(type, shape, options);
}

TEST(Simd, RowsAndColumnsMatchTheReference) {
  Random random(1);
  for (int length = 1; length <= 130; ++length) {
    const std::int64_t lines = random.between(2, 50);
    check(drawn_job(random, {lines, length}, 1));
    check(drawn_job(random, {2, length, lines}, 1));
    check(drawn_job(random, {lines, length, 3}, 1));
  }
}

/// They have enough lines for tiles of many planes, and for steps to take them in several pieces.
TEST(Simd, RandomJobsWithLongBatchesMatchTheReference) {
  for (int seed = 0; seed < 360; ++seed) {
    check(random_job(seed, {.any_length = true,
                            .windows = seed % 2 == 1,
                            .fused = seed % 5 > 0,
                            .summed = seed % 3 == 0,
                            .trig = seed % 7 < 2,
                            .filled_to = seed % 11 == 0 ? 30000 : 5000}));
  }
}

TEST(Simd, EveryTrigOfLinesAndColumnsMatchesTheReference) {
  Random random(7);
  for (const int length : {2, 3, 8, 12, 17, 24, 33, 64, 67, 100, 129, 225, 256, 1022}) {
    for (int kind = 0; kind < 8; ++kind) {
      const DType type = random.pick({DType::float32, DType::float64});
      const Options options{.axes = {1},
                            .norm = random.pick({Norm::backward, Norm::ortho}),
                            .kind = kind < 4 ? Kind::dct : Kind::dst,
                            .type = kind % 4 + 1};
      check(packed_job(type, {length < 200 ? 19 : 2, length}, options));
      check(packed_job(type, {length < 30 ? 9 : 1, length, random.pick({2, 3, 8, 21})}, options));
    }
  }
}

TEST(Simd, SingleLinesMatchTheReference) {
  Random random(2);
  for (const int length :
       {64, 100, 256, 289, 360, 512, 1001, 1009, 1024, 2187, 3125, 4096, 4098, 9240}) {
    for (int trial = 0; trial < 4; ++trial) check(drawn_job(random, {1, length}, 1));
  }
}

TEST(Simd, PrimeFactorsMatchTheReference) {
  Random random(4);
  for (const int length : {17 * 8, 19 * 23, 31 * 32, 59 * 9, 61 * 61, 67 * 4}) {
    check(drawn_job(random, {3, length}, 1));
    check(drawn_job(random, {length, 21}, 0));
  }
}

/// Large primes are summed, or convolved apart from the rest, or lack a first stage that is wide.
TEST(Simd, LargePrimeFactorsMatchTheReference) {
  Random random(6);
  for (const int length : {2 * 67, 9 * 71, 16 * 97, 2 * 19 * 19, 6 * 17 * 19, 17 * 17, 128 * 191}) {
    check(drawn_job(random, {1, length}, 1));
    check(packed_job(DType::complex64, {length < 2000 ? 19 : 1, length}, {.axes = {1}}));
  }
}

/// Which way a long line is cut depends on the caches, so each is tried. Some start with a radix
/// that is less than a vector's lanes.
TEST(Simd, EveryCutOfALongLineTransformsAnImpulse) {
  using namespace cpu_backend;
  const Kernels<float>& kernels = *available_kernels<float>()[0];
  for (std::int64_t rows = 8; rows <= 256; ++rows) {
    if (rough_part(rows) > 1) continue;
    const std::int64_t length = 256 * rows;
    const auto fft = make_four_step_fft<float>({length}, kernels, rows);
    std::vector<std::complex<float>> values(length);
    std::vector<char> space(fft->work_bytes(1), -1);
    values[257] = 1;
    fft->transform({values.data(), 0}, {values.data(), 0}, 1, {space.data()});
    for (std::int64_t k = 0; k < length; k += k < 2 * rows ? 1 : 61) {
      const auto [re, im] = tile::root_of_unity<float>(257 * k, length);
      ASSERT_LT(std::abs(values[k] - std::complex(re, im)), 2e-6) << rows << " rows, bin " << k;
    }
  }
}

TEST(Simd, OddRealLinesMatchTheReference) {
  for (const int length :
       {33, 97, 225, 255, 315, 729, 1155, 17 * 43, 15625, 3 * 3 * 5 * 7 * 11 * 13 * 3}) {
    const int lines = length < 2000 ? 3 : 1;
    for (const bool is_double : {false, true}) {
      const Direction direction = is_double ? Direction::forward : Direction::inverse;
      Options options{.axes = {1}, .size = {length}, .direction = direction, .kind = Kind::r2c};
      check(packed_job(is_double ? DType::float64 : DType::float32, {lines, length}, options));
      options.kind = Kind::c2r;
      check(packed_job(is_double ? DType::complex128 : DType::complex64, {lines, length / 2 + 1},
                       options));
    }
  }
}

/// Windows that end with a vector are clipped within the butterflies, and the others are copied.
TEST(Simd, WindowsAtTheStartMatchTheReference) {
  Random random(5);
  for (const int length : {8, 20, 32, 64, 96, 200, 256, 360, 1024, 4096}) {
    for (int trial = 0; trial < 12; ++trial) {
      const int axis = trial % 2;
      Job job = drawn_job(random, axis == 0 ? Dims{length, 19} : Dims{5, length}, axis);
      const auto part = [&](Kind halved) {
        const std::int64_t count = length * random.between(1, 4) / 4 - (random.one_in(4) ? 1 : 0);
        return job.options.kind == halved ? count / 2 + 1 : count;
      };
      job.input.shape[axis] = part(Kind::c2r);
      job.options.offset = {};
      job.options.crop = {{0, part(Kind::r2c)}};
      check(packed_job(job.input.dtype, job.input.shape, job.options));
    }
  }
}

/// With a window, the chirps before and after the filter have different lengths.
TEST(Simd, FilteredPrimesMatchTheReference) {
  const View filter(nullptr, DType::complex64, {307, 1});
  for (const auto& [given, kept] : {std::pair{40, 307}, {307, 40}}) {
    Options options{.axes = {0}, .size = {307}, .crop = {{0, kept}}, .filter = filter};
    check(packed_job(DType::complex64, {given, 11}, options));
  }
}

TEST(Simd, TheInverseOfAConstantIsExactlyZeroElsewhere) {
  for (const int length : {4, 5, 6, 10, 12, 15, 20, 64}) {
    std::vector<std::complex<float>> values(3 * length, {5, 7});
    const View view(values.data(), {3, length});
    ifft(view, view);
    EXPECT_EQ(std::count(values.begin(), values.end(), 0.0F), 3 * length - 1) << length;
  }
}

TEST(Simd, NothingPastAFilterIsRead) {
  const std::size_t page = sysconf(_SC_PAGE_SIZE);
  char* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  auto* filter = reinterpret_cast<std::complex<double>*>(pages + page) - 256;
  std::fill_n(filter, 256, 2);
  for (const int axis : {0, 1}) {
    std::vector<std::complex<double>> values(256, 1);
    const View view(values.data(), {16, 16});
    fft(view, view, {.axes = {axis}, .filter = View(filter, {16, 16})});
    EXPECT_NEAR(values.back().real(), 2, 1e-12);
  }
  munmap(pages, 2 * page);
}

/// Large enough to be taken plane by plane, with the next one called in.
TEST(Simd, VolumesMatchTheReference) {
  const Dims size{40, 48, 64};
  const std::vector<Crop> corner{{0, 20}, {0, 24}, {0, 32}};
  for (const DType type : {DType::complex128, DType::float32}) {
    const Kind kind = is_complex(type) ? Kind::c2c : Kind::r2c;
    check(packed_job(type, {3, 40, 48, 64}, {.axes = {1, 2, 3}, .crop = corner, .kind = kind}));
    check(packed_job(type, {2, 20, 24, 32}, {.axes = {1, 2, 3}, .size = size, .kind = kind}));
  }
  check(packed_job(DType::complex64, {9, 20, 48, 33},
                   {.axes = {2, 3},
                    .size = {48, 64},
                    .crop = {{3, 40}, {0, 32}},
                    .direction = Direction::inverse,
                    .kind = Kind::c2r}));
}

TEST(Simd, JobsThatOutgrowTheCacheMatchTheReference) {
  Random random(3);
  for (const int length : {1 << 17, 3 * 5 * 7 * 9 * 11 * 8}) check(drawn_job(random, {length}, 0));
  check(packed_job(DType::complex64, {512, 150}, {.axes = {0}}));
  check(packed_job(DType::float64, {360, 203}, {.axes = {0}, .kind = Kind::r2c}));
}

TEST(Simd, ATaperedMeanPowerMatchesTheReference) {
  for (const DType type : {DType::float32, DType::float64}) {
    const View taper(nullptr, type, {600});
    check(packed_job(type, {70, 600},
                     {.axes = {1},
                      .size = {1024},
                      .load = {steps::detrend(), steps::multiply(taper)},
                      .store = {steps::squared_magnitude()},
                      .kind = Kind::r2c,
                      .reduce = {0}}));
  }
}

}  // namespace
}  // namespace tilefft::testing
