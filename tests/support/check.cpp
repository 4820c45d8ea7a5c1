#include "support/check.hpp"

#include <list>
#include <optional>

#include "problem/layout.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

struct Outcome {
  /// As memory held them: rounded, and aliased where strides overlap.
  Values input;
  OtherValues others;
  Values output;
};

Outcome run_guarded(const Job& job, Device device, const Values& values,
                    const Transform& transform) {
  const std::int64_t margin = job.seed % 2 == 0 ? 64 : 0;
  const std::vector<View> both{job.input, job.output};
  GuardedBuffer source(job.in_place ? both : std::vector{job.input}, device, margin,
                       job.misaligned);
  std::optional<GuardedBuffer> separate;
  if (!job.in_place) separate.emplace(std::vector{job.output}, device, margin, job.misaligned);
  GuardedBuffer& sink = separate ? *separate : source;

  Outcome outcome;
  Job placed = job;
  Options& options = placed.options;
  std::list<GuardedBuffer> arrays;
  const auto provide = [&](View& array) {
    GuardedBuffer& buffer = arrays.emplace_back(std::vector{array}, device, margin);
    buffer.write(array, random_values(array, job.seed + static_cast<int>(arrays.size())));
    array = buffer.view(array);
    return buffer.read(array);
  };
  for (auto [chain, factors] : {std::pair{&options.load, &outcome.others.load},
                                std::pair{&options.store, &outcome.others.store}}) {
    for (Step& step : *chain) {
      factors->push_back(step.type == Step::Type::multiply ? provide(step.array) : Values{});
      if (step.type == Step::Type::add_to_output)
        sink.write(job.output, random_values(job.output, -1));
    }
  }
  if (options.filter) outcome.others.filter = provide(*options.filter);
  if (placed.second) outcome.others.second = provide(*placed.second);
  source.write(job.input, values);
  outcome.input = source.read(job.input);
  outcome.others.earlier_output = sink.read(job.output);

  placed.input = source.view(job.input);
  placed.output = sink.view(job.output);
  transform.run(placed);

  if (job.in_place) {
    EXPECT_TRUE(sink.unchanged_outside(both)) << "memory outside the array was written";
  } else {
    EXPECT_TRUE(source.unchanged_outside({})) << "the input was written";
    EXPECT_TRUE(sink.unchanged_outside({job.output})) << "memory outside the output was written";
  }
  for (const GuardedBuffer& array : arrays) EXPECT_TRUE(array.unchanged_outside({}));
  outcome.output = sink.read(job.output);
  return outcome;
}

/// The promised L2 bound, as the store steps carry it, and a looser one for each element. A narrow
/// output's own rounding is added to both.
void expect_fused_result(const Job& job, const Values& actual, const Expected& expected) {
  const bool squares = std::count(job.options.store.begin(), job.options.store.end(),
                                  steps::squared_magnitude()) > 0;
  const long double size = expected.norm + 1;
  const Scalar scalar = scalar_of(job.output.dtype);
  const long double rounding =
      scalar == Scalar::float16 ? 0x1p-11L : (scalar == Scalar::bfloat16 ? 0x1p-8L : 0);
  long double excess = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const long double value = std::abs(expected.values[i]);
    if (scalar == Scalar::float16 && value > 65000) continue;
    // Below its least normal number, a half's steps are even.
    const long double own = rounding * std::max(value, scalar == Scalar::float16 ? 0x1p-13L : 0);
    excess += std::pow(std::max(std::abs(actual[i] - expected.values[i]) - own, 0.0L), 2);
    ASSERT_LE(
        std::abs(actual[i] - expected.values[i]),
        4 * expected.bound * size * (squares ? 1 + 2 * std::sqrt(value) : 1) + rounding * value)
        << "element " << i << " is " << actual[i] << ", not " << expected.values[i];
  }
  EXPECT_LE(std::sqrt(excess), expected.bound * expected.stored_norm);
}

/// The error of each term follows the largest result, to the power that the job raises it to, less
/// one.
void expect_summed_result(const Job& job, const Values& actual, const Expected& expected) {
  const Options& options = job.options;
  const auto squares =
      std::count(options.store.begin(), options.store.end(), steps::squared_magnitude());
  long double terms = 1;
  for (const std::int64_t axis : options.reduce) terms *= job.input.shape[axis];
  const long double largest = 1 + expected.largest;
  const long double tolerance = 16 * expected.bound *
                                std::pow(largest, (1 + squares) * (job.second ? 2 : 1)) *
                                (options.reduction == Reduction::sum ? terms : 1);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_LE(std::abs(actual[i] - expected.values[i]), tolerance)
        << "element " << i << " is " << actual[i] << ", not " << expected.values[i];
  }
}

}  // namespace

Transform::Transform()
    : run([](const Job& job) {
        if (!job.second) return run_plan(job.input, job.output, job.options);
        Plan(job.input, *job.second, job.output, job.options)(job.input, *job.second, job.output);
      }) {}

void run_plan(const View& input, const View& output, const Options& options) {
  Plan(input, output, options)(input, output);
}

Values random_values(const View& layout, int seed) {
  Random random(seed);
  const Scalar scalar = scalar_of(layout.dtype);
  const long double range = scalar == Scalar::int8 || scalar == Scalar::int16 ? 20 : 1;
  Values values(element_offsets(layout).size());
  for (Exact& value : values) value = Exact{random.real(), random.real()} * range;
  return values;
}

Values run_job(const Job& job, Device device, const Values& input, const Transform& transform) {
  return run_guarded(job, device, input, transform).output;
}

void expect_correct(const Job& job, Device device, const Transform& transform) {
  SCOPED_TRACE(to_string(job));
  Values samples = random_values(job.input, job.seed);
  for (Exact& sample : samples) sample += Exact(job.level, job.level);
  const auto [input, others, actual] = run_guarded(job, device, samples, transform);
  const Expected expected = reference(job, input, others);
  ASSERT_EQ(actual.size(), expected.values.size());
  if (job.second || !job.options.reduce.empty()) return expect_summed_result(job, actual, expected);
  if (job.options.filter || job.options.load.size() + job.options.store.size() > 0 ||
      bytes_of(scalar_of(job.output.dtype)) == 2) {
    return expect_fused_result(job, actual, expected);
  }

  long double squares = 0;
  long double largest_error = 0;
  long double largest_value = expected.norm / std::sqrt(expected.whole_size + 1.0L);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const long double error = std::abs(actual[i] - expected.values[i]);
    squares += error * error;
    largest_error = std::max(largest_error, error);
    largest_value = std::max(largest_value, std::abs(expected.values[i]));
  }
  EXPECT_LE(std::sqrt(squares), expected.bound * expected.norm);
  // A crop can hide a peak whose rounding error it keeps, so the peak's bound applies there.
  const bool whole = job.options.crop.empty();
  EXPECT_LE(largest_error, expected.bound * (whole ? 3 * largest_value : expected.norm));
}

void expect_values(const Values& actual, const Values& expected, long double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  long double largest = 0;
  for (const Exact& value : expected) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 0; i < actual.size(); ++i) {
    ASSERT_LE(std::abs(actual[i] - expected[i]), tolerance * largest)
        << "element " << i << " is " << actual[i] << ", not " << expected[i];
  }
}

void OnGpu::SetUp() {
  if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
}

void EveryBackEnd::SetUp() {
  if (device() != cpu() && gpu_count() == 0) GTEST_SKIP() << "no GPU";
}

}  // namespace tilefft::testing
