#include "support/check.hpp"

#include <optional>

#include "support/random.hpp"

namespace tilefft::testing {
namespace {

/// Returns the input as memory held it, rounded and aliased, and then the output.
std::pair<Values, Values> run_guarded(const Job& job, Device device, const Values& values,
                                      const Transform& transform) {
  const std::int64_t margin = job.seed % 2 == 0 ? 64 : 0;
  const std::vector<View> both{job.input, job.output};
  GuardedBuffer source(job.in_place ? both : std::vector{job.input}, device, margin,
                       job.misaligned);
  std::optional<GuardedBuffer> separate;
  if (!job.in_place) separate.emplace(std::vector{job.output}, device, margin, job.misaligned);
  const GuardedBuffer& sink = separate ? *separate : source;
  source.write(job.input, values);
  Values input = source.read(job.input);

  transform(source.view(job.input), sink.view(job.output), job.options);

  if (job.in_place) {
    EXPECT_TRUE(sink.unchanged_outside(both)) << "memory outside the array was written";
  } else {
    EXPECT_TRUE(source.unchanged_outside({})) << "the input was written";
    EXPECT_TRUE(sink.unchanged_outside({job.output})) << "memory outside the output was written";
  }
  return {input, sink.read(job.output)};
}

}  // namespace

void run_plan(const View& input, const View& output, const Options& options) {
  Plan(input, output, options)(input, output);
}

Values random_values(const View& layout, int seed) {
  Random random(seed);
  Values values(element_offsets(layout).size());
  for (Exact& value : values) value = Exact{random.real(), random.real()};
  return values;
}

Values run_job(const Job& job, Device device, const Values& input, const Transform& transform) {
  return run_guarded(job, device, input, transform).second;
}

void expect_correct(const Job& job, Device device, const Transform& transform) {
  SCOPED_TRACE(to_string(job));
  const auto [input, actual] =
      run_guarded(job, device, random_values(job.input, job.seed), transform);
  const Expected expected = reference(job, input);
  ASSERT_EQ(actual.size(), expected.values.size());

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
