// oneMKL, through DFTI. A descriptor has one batch axis, so a second one is a loop of calls.
#include <cstdlib>
#include <memory>
#include <vector>

#include <fmt/format.h>

#include "cpu/loaded_library.hpp"
#include "cpu/peers.hpp"
#include "cpu/team.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench::on_cpu {
namespace {

/// The values in mkl_dfti.h, so that the benchmark builds without oneMKL.
namespace dfti {
constexpr int number_of_transforms = 7;
constexpr int conjugate_even_storage = 10;
constexpr int placement = 11;
constexpr int input_strides = 12;
constexpr int output_strides = 13;
constexpr int input_distance = 14;
constexpr int output_distance = 15;
constexpr int thread_limit = 27;
constexpr int complex_domain = 32;
constexpr int real_domain = 33;
constexpr int complex_complex = 39;
constexpr int in_place = 43;
constexpr int not_in_place = 44;
}  // namespace dfti

/// Null if it is not installed.
void* mkl() {
  static void* const library = [] {
    // Its threads spin through a run of calls, but not for 200 ms into the next contender's.
    setenv("KMP_BLOCKTIME", "1", 1);
    // By default it leaves out the second thread of each core, which the others use.
    setenv("MKL_DYNAMIC", "false", 0);
    setenv("MKL_NUM_THREADS", std::to_string(allowed_cpus()).c_str(), 1);
    void* const newest = dlopen("libmkl_rt.so.3", RTLD_NOW);
    return newest != nullptr ? newest : dlopen("libmkl_rt.so.2", RTLD_NOW);
  }();
  return library;
}

std::string mkl_version() {
  if (mkl() == nullptr) return not_installed;
  struct Version {
    int major, minor, update, patch;
    const char *status, *build, *processor, *platform;
  } version{};
  function_in<void(Version*)>(mkl(), "MKL_Get_Version")(&version);
  return fmt::format("{}.{}", version.major, version.update);
}

void check_dfti(long status) {
  if (status != 0) throw Error(function_in<char*(long)>(mkl(), "DftiErrorMessage")(status));
}

/// An OpenMP parallel region, in the runtime that oneMKL uses.
void share_with_openmp(int threads, std::int64_t count, const Share& share) {
  if (threads == 1) return share(0, 0, count);
  static void* const openmp = dlopen("libiomp5.so", RTLD_NOW);
  static const auto parallel =
      function_in<void(void (*)(void*), void*, unsigned, unsigned)>(openmp, "GOMP_parallel");
  static const auto thread_number = function_in<int()>(openmp, "omp_get_thread_num");
  auto part = [&] {
    const int thread = thread_number();
    share(thread, count * thread / threads, count * (thread + 1) / threads);
  };
  parallel([](void* call) { (*static_cast<decltype(part)*>(call))(); }, &part, threads, 0);
}

struct BatchAxis {
  long length = 1;
  long input_stride = 0;
  long output_stride = 0;
};

/// The outer and the inner one, once neighbours are merged.
std::pair<BatchAxis, BatchAxis> batch_axes(const Transform& transform) {
  const auto& [input, output, axes, threads, type, is_sine] = transform;
  BatchAxis outer;
  BatchAxis inner;
  for (int axis = 0; axis < input.shape.size(); ++axis) {
    if (std::ranges::count(axes, axis) > 0 || input.shape[axis] == 1) continue;
    BatchAxis next{input.shape[axis], input.strides[axis], output.strides[axis]};
    if (inner.input_stride == next.length * next.input_stride &&
        inner.output_stride == next.length * next.output_stride) {
      next.length *= inner.length;
    } else {
      if (outer.length > 1) throw Error("has no plan for three batch axes");
      outer = inner;
    }
    inner = next;
  }
  return {outer, inner};
}

std::shared_ptr<void> make_descriptor(const Transform& transform, BatchAxis batch, int threads) {
  const View& input = transform.input;
  std::vector<long> lengths;
  // The first entry is an offset.
  std::vector<long> input_strides{0};
  std::vector<long> output_strides{0};
  for (const std::int64_t axis : transform.axes) {
    lengths.push_back(input.shape[axis]);
    input_strides.push_back(input.strides[axis]);
    output_strides.push_back(transform.output.strides[axis]);
  }
  void* handle = nullptr;
  const int domain = is_complex(input.dtype) ? dfti::complex_domain : dfti::real_domain;
  const std::string create = real_type_of(input.dtype) == DType::float32 ? "DftiCreateDescriptor_s"
                                                                         : "DftiCreateDescriptor_d";
  check_dfti(
      lengths.size() == 1
          ? function_in<long(void**, int, long)>(mkl(), create + "_1d")(&handle, domain, lengths[0])
          : function_in<long(void**, int, long, long*)>(mkl(), create + "_md")(
                &handle, domain, lengths.size(), lengths.data()));
  std::shared_ptr<void> descriptor(
      handle, [free = function_in<long(void**)>(mkl(), "DftiFreeDescriptor")](void* owned) {
        free(&owned);
      });
  const auto set = [&](int parameter, auto value) {
    check_dfti(function_in<long(void*, int, ...)>(mkl(), "DftiSetValue")(handle, parameter, value));
  };
  if (domain == dfti::real_domain) set(dfti::conjugate_even_storage, dfti::complex_complex);
  set(dfti::placement, input.data == transform.output.data ? dfti::in_place : dfti::not_in_place);
  set(dfti::input_strides, input_strides.data());
  set(dfti::output_strides, output_strides.data());
  set(dfti::number_of_transforms, batch.length);
  set(dfti::input_distance, batch.input_stride);
  set(dfti::output_distance, batch.output_stride);
  set(dfti::thread_limit, long{threads});
  check_dfti(function_in<long(void*)>(mkl(), "DftiCommitDescriptor")(handle));
  return descriptor;
}

Call plan_with_mkl(const Transform& transform) {
  const auto [outer, inner] = batch_axes(transform);
  const int looping_threads = outer.length >= transform.threads ? transform.threads : 1;
  const auto descriptor = make_descriptor(transform, inner, transform.threads / looping_threads);
  const auto compute = function_in<long(void*, void*, ...)>(mkl(), "DftiComputeForward");
  char* const input = static_cast<char*>(transform.input.data);
  char* const output = static_cast<char*>(transform.output.data);
  // A call that fails leaves the output wrong, which the row's check finds.
  if (outer.length == 1) return [=] { compute(descriptor.get(), input, output); };
  const long input_step = outer.input_stride * size_of(transform.input.dtype);
  const long output_step = outer.output_stride * size_of(transform.output.dtype);
  const Share calls = [=](int, std::int64_t first, std::int64_t stop) {
    for (std::int64_t i = first; i < stop; ++i)
      compute(descriptor.get(), input + i * input_step, output + i * output_step);
  };
  return [=, count = outer.length] { share_with_openmp(looping_threads, count, calls); };
}

}  // namespace

const Peer mkl_peer{"oneMKL", mkl_version, plan_with_mkl, share_with_openmp};

}  // namespace tilefft::bench::on_cpu
