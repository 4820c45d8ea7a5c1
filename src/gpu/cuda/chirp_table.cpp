#include "gpu/cuda/chirp_table.hpp"

#include <fmt/format.h>

#include "gpu/platform.hpp"

namespace tilefft::cuda_backend {
namespace {

/// Up to this length the host is done before the GPU's kernels would be compiled.
constexpr long_index longest_on_host = 1 << 20;

/// The callbacks below read it as an array.
struct Parameters {
  Chirp chirp;
  /// The factors, with 1 for a third that is not there.
  long_index factors[3];
  long_index is_double;
  void* table;
};
static_assert(offsetof(Parameters, factors) == 4 * 8 && offsetof(Parameters, table) == 8 * 8);

constexpr const char* load_filter = R"(
  __device__ double2 callback(double2, const long long* index, void* user) {
    const long long* given = (const long long*)user;
    const long long length = given[0], inputs = given[1], results = given[2], padded = given[3];
    const auto root = [&](long long k) {
      double2 value;
      sincospi(double((unsigned __int128)k * k % (2 * length)) / length, &value.y, &value.x);
      return value;
    };
    const long long at = index[0];
    return at < results ? root(at) : padded - at < inputs ? root(padded - at) : double2{0, 0};
  })";

constexpr const char* store_scrambled = R"(
  __device__ void callback(double2 value, const long long* index, void* user) {
    const long long* given = (const long long*)user;
    long long at = 0;
    for (long long i = 4, rest = index[0]; i < 7; rest /= given[i++]) at = at * given[i] + rest % given[i];
    if (given[7]) ((double2*)given[8])[at] = value;
    else ((float2*)given[8])[at] = {float(value.x), float(value.y)};
  })";

}  // namespace

/// It works in double, and its callbacks make its input and place its output.
std::optional<Problem> chirp_job(const Chirp& chirp) {
  if (chirp.padded <= longest_on_host) return std::nullopt;
  const auto step = [&](const char* source) {
    return steps::callback({.cuda = source, .addresses_itself = true});
  };
  const View line(nullptr, DType::complex128, {chirp.padded}, {}, cuda());
  return make_problem(
      line, line,
      {.norm = Norm::forward, .load = {step(load_filter)}, .store = {step(store_scrambled)}});
}

Table make_chirp_table(const Gpu& gpu, const Pass& pass) try {
  const Gpu::Setup setup(gpu);
  const Chirp& chirp = pass.chirp;
  const Dims& factors = pass.chirp_factors;
  const Table parameters = allocate_table(gpu, sizeof(Parameters));
  const std::optional<Problem> job = chirp_job(chirp);
  if (!job) {
    return pass.is_double ? upload_table(gpu, scrambled_chirp_spectrum<double>(chirp, factors))
                          : upload_table(gpu, scrambled_chirp_spectrum<float>(chirp, factors));
  }
  Table table = allocate_table(gpu, chirp.padded * pass.complex_bytes());
  const Parameters given{chirp,
                         {factors[0], factors[1], factors.size() > 2 ? factors[2] : 1},
                         pass.is_double ? 1 : 0,
                         table.get()};
  gpu.upload(parameters.get(), &given, sizeof(given));
  const auto executor = gpu.make_executor(*job, true);
  const Table scratch = allocate_table(gpu, executor->scratch_bytes());
  RunArrays arrays;
  arrays[Buffer::scratch] = static_cast<char*>(scratch.get());
  arrays.steps.load.user = arrays.steps.store.user = parameters.get();
  executor->run(arrays, gpu.uploads());
  check(driver().cuStreamSynchronize(gpu.uploads()), "compute a chirp");
  return table;
} catch (const OutOfMemory& error) {
  throw OutOfMemory(
      fmt::format("axis {}: the table of a line of {} points does not fit. {} Free some memory, or "
                  "pad to a length with small factors.",
                  pass.slots[0].axis, pass.chirp.length, error.what()));
}

}  // namespace tilefft::cuda_backend
