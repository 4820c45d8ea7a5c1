// The jobs of the suites that only transform: a drawn sweep of lengths, and applications' shapes.
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/suites.hpp"
#include "problem/layout.hpp"
#include "support/random.hpp"

namespace tilefft::bench {
namespace {

constexpr int longest_exponent = 26;
/// Each family and type has one length in each of this many equal parts of the logarithmic range.
constexpr int strata = 13;

constexpr Family families[] = {
    powers_of_two, smooth_lengths, primes, {"arbitrary", [](std::int64_t) { return true; }}};

/// The family's first length from a log-uniform point on.
std::int64_t draw_length(testing::Random& random, const Family& family, int stratum) {
  if (family.has == is_power_of_two) return std::int64_t{1} << (2 * stratum + random.between(1, 2));
  const double share = (stratum + (random.real() + 1) / 2) / strata;
  std::int64_t length = std::llround(std::exp2(1 + (longest_exponent - 1) * share));
  while (!family.has(length)) ++length;
  return length;
}

Case named_by_shape(DType type, const Dims& lengths, std::int64_t batch) {
  return {fmt::format("{}", fmt::join(lengths.begin(), lengths.end(), "x")),
          plain_job(type, lengths, batch)};
}

}  // namespace

Job plain_job(DType type, const Dims& lengths, std::int64_t batch) {
  const std::int64_t item_bytes = checked_product(lengths, "lengths") * size_of(type);
  Dims shape{batch > 0 ? batch : (row_bytes + item_bytes - 1) / item_bytes};
  Options options{.kind = is_complex(type) ? Kind::c2c : Kind::r2c};
  for (const std::int64_t length : lengths) {
    options.axes.push_back(shape.size());
    shape.push_back(length);
  }
  return testing::packed_job(type, shape, options);
}

std::vector<Case> sweep_cases(std::uint64_t seed) {
  testing::Random random(seed);
  std::set<std::pair<std::int64_t, DType>> drawn;
  std::vector<Case> cases;
  // Neighbours take about as long to compile, so few workers wait for one.
  for (const Family& family : families) {
    for (int stratum = 0; stratum < strata; ++stratum) {
      for (const DType type :
           {DType::complex64, DType::complex128, DType::float32, DType::float64}) {
        std::int64_t length = 0;
        do {
          length = draw_length(random, family, stratum);
        } while (length > 1 << longest_exponent || !drawn.emplace(length, type).second);
        cases.push_back({fmt::format("{} {}", family.name, length), plain_job(type, {length})});
      }
    }
  }
  return cases;
}

std::vector<Case> large_cases() {
  std::vector<Case> cases;
  for (const DType type : {DType::complex64, DType::complex128}) {
    for (const Dims& lengths :
         {Dims{256, 256}, Dims{640, 368}, Dims{1080, 1920}, Dims{4096, 4096}, Dims{25, 32, 32},
          Dims{64, 64, 64}, Dims{256, 256, 256}, Dims{512, 512, 512}, Dims{1024, 1024, 1024}}) {
      cases.push_back(named_by_shape(type, lengths, 0));
    }
    cases.push_back(named_by_shape(real_type_of(type), {85, 85}, 0));
    for (const int side : {56, 96, 100, 108, 144, 192, 640, 912})
      cases.push_back(named_by_shape(real_type_of(type), {side, side, side}, 0));
  }
  return cases;
}

std::vector<Case> small_cases() {
  std::vector<Case> cases;
  for (const DType type : {DType::complex64, DType::complex128}) {
    cases.push_back({"one line of 1024", plain_job(type, {1024}, 1)});
    cases.push_back({"32 lines of 1024", plain_job(type, {1024}, 32)});
    cases.push_back(named_by_shape(type, {64, 64, 64}, 1));
    cases.push_back({"one plane of 1024^2", plain_job(type, {1024, 1024}, 1)});
    cases.push_back({"one line of 2^20", plain_job(type, {1 << 20}, 1)});
  }
  return cases;
}

}  // namespace tilefft::bench
