// The checks that most tests share.
#pragma once

#include <functional>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/guarded_buffer.hpp"

namespace tilefft::testing {

/// An array on a device, in guarded memory.
struct Array {
  Array(DType type, const Dims& shape, Device device, const Values& values = {},
        const Dims& strides = {})
      : buffer({View(nullptr, type, shape, strides)}, device),
        view(buffer.view({nullptr, type, shape, strides})) {
    if (!values.empty()) buffer.write(view, values);
  }
  Values read() const { return buffer.read(view); }

  GuardedBuffer buffer;
  View view;
};

void run_plan(const View& input, const View& output, const Options& options);

/// How to run a job whose views have data. By default, with a new plan.
struct Transform {
  Transform();
  Transform(std::invocable<const Job&> auto body) : run(body) {}
  Transform(std::invocable<View, View, Options> auto body)
      : run([=](const Job& job) { body(job.input, job.output, job.options); }) {}

  std::function<void(const Job&)> run;
};

Values random_values(const View& layout, int seed);

/// Runs the job on guarded memory, and checks that only the output was written.
Values run_job(const Job& job, Device device, const Values& input, const Transform& transform = {});

/// Runs the job on random values and checks the L2 and the largest error against the reference.
void expect_correct(const Job& job, Device device, const Transform& transform = {});

/// Each value within `tolerance` times the largest expected one.
void expect_values(const Values& actual, const Values& expected, long double tolerance = 1e-6);

/// Matches a call that throws `Exception` with all of `parts` in its message.
template <class Exception = InvalidArgument, class... Parts>
auto refuses(Parts... parts) {
  return ::testing::ThrowsMessage<Exception>(::testing::AllOf(::testing::HasSubstr(parts)...));
}

class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override;
};

class EveryBackEnd : public ::testing::TestWithParam<Device> {
 protected:
  void SetUp() override;
  static Device device() { return GetParam(); }
};

}  // namespace tilefft::testing

namespace tilefft {
inline void PrintTo(const Device& device, std::ostream* out) {  // NOLINT: GoogleTest's name
  *out << (device == cpu() ? "cpu" : "cuda");
}
}  // namespace tilefft

#define TILEFFT_ON_EVERY_BACK_END(Suite)                                \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values(cpu(), cuda()), \
                           ::testing::PrintToStringParamName())
