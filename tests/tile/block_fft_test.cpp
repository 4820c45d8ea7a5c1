#include <numbers>

#include "support/check.hpp"
#include "tile/distributions.hpp"

namespace tilefft::testing {
namespace {

TEST(Roots, AreCorrectToTheLastBitAndExactOnTheAxes) {
  for (const long long n : {1LL, 3LL, 8LL, 1000LL, 8191LL, (1LL << 40) + 15}) {
    for (long long k = 0; k < n; k += n / 500 + 1) {
      const auto root = tile::root_of_unity<double>(k, n);
      const Exact exact = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / n);
      ASSERT_LE(std::abs(root.re - exact.real()), 0x1.04p-54L) << k << " of " << n;
      ASSERT_LE(std::abs(root.im - exact.imag()), 0x1.04p-54L) << k << " of " << n;
    }
  }
  constexpr auto quarter = tile::root_of_unity<float>(25, 100);
  static_assert(quarter.re == 0 && quarter.im == -1);
}

template <int Radix>
void check_butterfly() {
  SCOPED_TRACE(Radix);
  using Pair = double __attribute__((vector_size(16)));
  const Values line = random_values(View(nullptr, DType::complex128, {Radix}), Radix);
  tile::complex<Pair> points[Radix];
  for (int i = 0; i < Radix; ++i) {
    const std::complex<double> value(line[i]);
    points[i] = {Pair{0, value.real()}, Pair{0, value.imag()}};
  }
  tile::butterfly<double>(points);
  Values actual;
  for (const auto& point : points) actual.emplace_back(point.re[1], point.im[1]);
  expect_values(actual, naive_dft(line, Direction::forward), 1e-15);
}

TEST(Butterfly, EveryRadixIsTheDftInEachSimdLane) {
  tile::static_for<32>([](auto i) { check_butterfly<decltype(i)::value + 1>(); });
}

template <class Fft>
void check_block_fft(Direction direction, FiberOrder order = FiberOrder::rising) {
  SCOPED_TRACE(Fft::length);
  using Value = typename Fft::value_type;
  using Real = decltype(Value::re);
  const Values input =
      random_values(View(nullptr, DType::complex128, {Fft::lines, Fft::length}), 1);
  std::vector<Value> twiddles(Fft::twiddle_count);
  Fft::fill_twiddles(twiddles.data());
  std::vector<Value> shared(Fft::shared_size);
  Values actual(input.size());

  run_block(
      Fft::thread_count + 3,
      [&](const HostBlock& block) {
        const auto values =
            tile::generate_tile<Value, typename Fft::input_distribution>(block, [&](auto x) {
              // What lies past the line's end must not matter.
              if (x[1] >= Fft::length) return Value{NAN, NAN};
              const Exact value = input[x[0] * Fft::length + x[1]];
              return Value{static_cast<Real>(value.real()), static_cast<Real>(value.imag())};
            });
        visit_tile(block,
                   direction == Direction::forward
                       ? Fft::forward(block, values, shared.data(), twiddles.data())
                       : Fft::inverse(block, values, shared.data(), twiddles.data()),
                   [&](auto x, Value value) {
                     if (x[1] < Fft::length) {
                       actual[x[0] * Fft::length + x[1]] = {value.re, value.im};
                     } else {
                       EXPECT_TRUE(value.re == 0 && value.im == 0) << x[1];
                     }
                   });
      },
      order);

  Values expected;
  for (auto line = input.begin(); line != input.end(); line += Fft::length) {
    for (const Exact& value : dft({line, line + Fft::length}, direction)) expected.push_back(value);
  }
  expect_values(actual, expected, 4 * std::numeric_limits<Real>::epsilon());
}

TEST(BlockFft, TransformsEveryLineInBothDirections) {
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    check_block_fft<tile::block_fft<float, 1>>(direction);
    check_block_fft<tile::block_fft<float, 16, 5>>(direction);
    check_block_fft<tile::block_fft<double, 34, 2>>(direction);
    check_block_fft<tile::block_fft<float, 1000, 2>>(direction);
    check_block_fft<tile::block_fft<double, 1001>>(direction);
    check_block_fft<tile::block_fft<double, 512, 4, 8, tile::thread_order::across_lines>>(
        direction);
  }
}

/// In both directions, and with either thread first.
template <class... Ffts>
void check_each_way() {
  (check_block_fft<Ffts>(Direction::forward, FiberOrder::rising), ...);
  (check_block_fft<Ffts>(Direction::inverse, FiberOrder::falling), ...);
}

constexpr auto across = tile::thread_order::across_lines;

TEST(Rader, IsTheDftOfAPrimeLength) {
  check_each_way<tile::rader_fft<float, 2>, tile::rader_fft<double, 17, 3>,
                 tile::rader_fft<float, 1009, 2>, tile::rader_fft<double, 97, 4, 8, across>>();
}

TEST(Rader, TheGeneratorIsTheLeastThatReachesEveryIndex) {
  const auto generates = [](unsigned base, unsigned prime) {
    unsigned count = 1;
    for (unsigned power = base; power != 1; power = power * base % prime) ++count;
    return count == prime - 1;
  };
  for (unsigned prime = 3; prime < 65536; prime += prime < 2000 ? 1 : 97) {
    if (!tile::is_prime(prime)) continue;
    unsigned least = 2;
    while (!generates(least, prime)) ++least;
    ASSERT_EQ(tile::generator_of(prime), least) << prime;
  }
}

TEST(Bluestein, IsTheDftOfAnyLength) {
  check_each_way<tile::bluestein_fft<float, 1>, tile::bluestein_fft<double, 8, 3>,
                 tile::bluestein_fft<float, 214, 2>, tile::bluestein_fft<double, 33, 4, 8, across>,
                 tile::basic_bluestein_fft<tile::block_fft<double, 105>, 53>>();
}

}  // namespace
}  // namespace tilefft::testing
