#include "cpu/cases.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "families.hpp"
#include "problem/layout.hpp"
#include "support/random.hpp"

namespace tilefft::bench::on_cpu {
namespace {

constexpr int shortest_exponent = 3;
constexpr int longest_exponent = 24;
/// Each family has one length in each of this many equal parts of the logarithmic range.
constexpr int strata = 8;
/// No library has a use for threads on less input and output than this.
constexpr std::size_t fewest_shared_bytes = std::size_t{1} << 20;

std::vector<Case> run_on(Threads threads, std::vector<Case> cases) {
  if (threads == Threads::one) return cases;
  std::erase_if(cases, [](const Case& row) {
    return packed_bytes(row.job.input) + packed_bytes(row.job.output) < fewest_shared_bytes;
  });
  for (Case& row : cases) row.job.options.workers = -1;
  return cases;
}

Job batch_of(DType type, std::int64_t batch, const Dims& lengths, Options options = {}) {
  Dims shape{batch};
  for (const std::int64_t length : lengths) {
    options.axes.push_back(shape.size());
    shape.push_back(length);
  }
  return forward_job(type, shape, options);
}

std::string shape_name(const Dims& shape) {
  return fmt::format("{}", fmt::join(shape.begin(), shape.end(), "x"));
}

Case middle_case(DType type, const Dims& shape) {
  return {"middle " + shape_name(shape), forward_job(type, shape, {.axes = {1}})};
}

Case grid_case(DType type, std::int64_t batch, const Dims& lengths) {
  return {fmt::format("{}-D {}{}", lengths.size(), batch > 1 ? fmt::format("{} of ", batch) : "",
                      shape_name(lengths)),
          batch_of(type, batch, lengths)};
}

/// The family's last length up to a log-uniform point. Powers of two include both ends.
std::int64_t draw_length(testing::Random& random, const Family& family, int stratum) {
  const double share = (stratum + (random.real() + 1) / 2) / strata;
  const double exponent = shortest_exponent + (longest_exponent - shortest_exponent) * share;
  if (family.has == is_power_of_two) {
    if (stratum == 0) return 1 << shortest_exponent;
    if (stratum == strata - 1) return 1 << longest_exponent;
    return std::int64_t{1} << std::lround(exponent);
  }
  // The range has no prime below 11, and no other smooth length below 9.
  std::int64_t length = std::max<std::int64_t>(std::llround(std::exp2(exponent)), 11);
  while (!family.has(length)) --length;
  return length;
}

/// Eight `kinds`: the four types of DCT, and then of DST.
Case trig_case(const char* family, int kind, DType type, const Dims& shape, const Dims& axes) {
  Job job = testing::packed_job(
      type, shape, {.axes = axes, .kind = kind < 4 ? Kind::dct : Kind::dst, .type = kind % 4 + 1});
  job.options.effort = Effort::automatic;
  return {
      fmt::format("{} {}-{} {}", family, kind < 4 ? "DCT" : "DST", kind % 4 + 1, shape_name(shape)),
      job};
}

}  // namespace

Job forward_job(DType type, const Dims& shape, Options options) {
  options.kind = is_complex(type) ? Kind::c2c : Kind::r2c;
  Job job = testing::packed_job(type, shape, options);
  job.options.effort = Effort::automatic;
  return job;
}

std::vector<Case> line_cases(Threads threads, std::uint64_t seed) {
  const std::int64_t batch_points = threads == Threads::one ? 1 << 20 : 1 << 22;
  testing::Random random(seed);
  std::set<std::pair<std::int64_t, DType>> drawn;
  std::vector<Case> cases;
  for (const Family& family : {powers_of_two, smooth_lengths, primes}) {
    for (int stratum = 0; stratum < strata; ++stratum) {
      // The longest lines take most of the time, and FFTW plans for all threads one row at a time.
      // Those rows get two of the four types, which between them have both kinds and precisions.
      const bool halved =
          threads == Threads::all || (stratum == strata - 1 && family.has != is_power_of_two);
      const bool complex_float = random.one_in(2);
      for (const DType type : input_types) {
        const std::int64_t length = draw_length(random, family, stratum);
        const bool paired = type == DType::complex64 || type == DType::float64;
        if ((halved && paired != complex_float) || !drawn.emplace(length, type).second) continue;
        const std::string name = fmt::format("{} {}", family.name, length);
        cases.push_back({name + " single", batch_of(type, 1, {length})});
        if (const std::int64_t batch = batch_points / length; batch > 1)
          cases.push_back({name + " batched", batch_of(type, batch, {length})});
      }
    }
  }
  return run_on(threads, cases);
}

std::vector<Case> grid_cases(Threads threads) {
  std::vector<Case> cases;
  for (const DType type : input_types) {
    for (const Dims& shape : {Dims{8, 64, 32}, Dims{4, 360, 24}, Dims{128, 128, 128},
                              Dims{64, 1000, 50}, Dims{8192, 30, 12}, Dims{4, 4096, 256}}) {
      cases.push_back(middle_case(type, shape));
    }
    for (const auto& [batch, lengths] : {std::pair{1, Dims{64, 64}},
                                         {1, {100, 120}},
                                         {1, {640, 368}},
                                         {128, {128, 128}},
                                         {1, {1080, 1920}},
                                         {1, {2048, 2048}},
                                         {1, {16, 16, 16}},
                                         {1, {25, 32, 32}},
                                         {1, {64, 64, 64}},
                                         {24, {48, 48, 48}},
                                         {1, {128, 128, 128}},
                                         {1, {180, 180, 180}}}) {
      cases.push_back(grid_case(type, batch, lengths));
    }
  }
  return run_on(threads, cases);
}

std::vector<Case> window_cases(Threads threads) {
  std::vector<Case> cases;
  for (const DType type : input_types) {
    for (const int side : {32, 48, 64, type == DType::complex64 ? 128 : 100}) {
      const Dims large{2 * side, 2 * side, 2 * side};
      cases.push_back({fmt::format("pad {}^3 to {}^3", side, 2 * side),
                       batch_of(type, 1, {side, side, side}, {.size = large})});
      const Crop last{0, is_complex(type) ? side : side / 2 + 1};
      cases.push_back({fmt::format("crop {}^3 to {}^3", 2 * side, side),
                       batch_of(type, 1, large, {.crop = {{0, side}, {0, side}, last}})});
    }
  }
  return run_on(threads, cases);
}

std::vector<Case> trig_cases(std::uint64_t seed) {
  testing::Random random(seed);
  std::vector<Case> cases;
  for (const DType type : {DType::float32, DType::float64}) {
    for (int kind = 0; kind < 8; ++kind) {
      // Type 1 is an FFT of one point less or more, so its users choose such lengths.
      const auto length = [&](const Family& family, double from, double to) {
        auto drawn = std::llround(std::exp2(from + (to - from) * (random.real() + 1) / 2));
        while (!family.has(drawn)) ++drawn;
        return drawn + (kind == 0 ? 1 : (kind == 4 ? -1 : 0));
      };
      for (const auto& [family, from, to] : {std::tuple{powers_of_two, 2, 7},
                                             {powers_of_two, 7, 12},
                                             {smooth_lengths, 4, 9},
                                             {smooth_lengths, 9, 19},
                                             {primes, 4, 12}}) {
        const std::int64_t drawn = length(family, from, to);
        cases.push_back(trig_case("1-D", kind, type, {(1 << 18) / drawn + 1, drawn}, {1}));
      }
      const Family& family = random.one_in(2) ? powers_of_two : smooth_lengths;
      cases.push_back(
          trig_case("2-D", kind, type, {length(family, 5, 10), length(family, 5, 10)}, {0, 1}));
      cases.push_back(trig_case("3-D", kind, type,
                                {length(family, 4, 7), length(family, 4, 7), length(family, 4, 7)},
                                {0, 1, 2}));
    }
    for (const int kind : {1, 2}) {
      cases.push_back(trig_case("blocks", kind, type, {1, 8, 8}, {1, 2}));
      cases.push_back(trig_case("blocks", kind, type, {4096, 8, 8}, {1, 2}));
      cases.push_back(trig_case("blocks", kind, type, {135, 8, 240, 8}, {1, 3}));
    }
  }
  return cases;
}

std::vector<Case> welch_cases(Threads threads) {
  const std::int64_t samples = threads == Threads::one ? 1 << 20 : 1 << 22;
  std::vector<Case> cases;
  for (const DType type : {DType::float32, DType::float64}) {
    for (const int segment : {256, 1000, 1024, 4096}) {
      cases.push_back({fmt::format("Welch {}", segment),
                       {View(nullptr, type, {samples}), View(nullptr, type, {segment / 2 + 1}),
                        Options{.axes = {0}, .size = {segment}, .reduce = {0}}}});
    }
  }
  return run_on(threads, cases);
}

std::vector<Case> scaling_cases() {
  std::vector<Case> cases;
  for (const DType type : {DType::complex64, DType::float64}) {
    const std::int64_t points = (std::int64_t{256} << 20) / size_of(type);
    for (const Dims& lengths :
         {Dims{64}, Dims{1000}, Dims{1009}, Dims{16384}, Dims{256, 256}, Dims{64, 64, 64}}) {
      cases.push_back(grid_case(type, points / checked_product(lengths, "lengths"), lengths));
    }
    cases.push_back(middle_case(type, {points / 256 / 256, 256, 256}));
  }
  return run_on(Threads::all, cases);
}

}  // namespace tilefft::bench::on_cpu
