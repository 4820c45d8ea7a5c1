#include "cpu/kernels/kernels.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "tilefft/error.hpp"

namespace tilefft::cpu_backend {
namespace {

#ifdef __x86_64__
/// Older versions of Clang do not know it by name in `__builtin_cpu_supports`.
bool has_f16c() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
}
#endif

template <class Real>
std::vector<const Kernels<Real>*> find_kernels() {
  std::vector<const Kernels<Real>*> found;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c()) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      found.push_back(&avx512_kernels<Real>());
    }
    found.push_back(&avx2_kernels<Real>());
  }
#endif
  found.push_back(&baseline_kernels<Real>());
  found.push_back(&scalar_kernels<Real>());

  const char* wanted = std::getenv("TILEFFT_SIMD");
  if (wanted == nullptr || *wanted == '\0') return found;
  std::vector<std::string_view> names;
  names.reserve(found.size());
  for (const Kernels<Real>* kernels : found) names.emplace_back(kernels->name);
  const auto named = std::find(names.begin(), names.end(), wanted);
  if (named == names.end()) {
    throw InvalidArgument(fmt::format("TILEFFT_SIMD: this processor has no '{}'. Use one of {}.",
                                      wanted, fmt::join(names, ", ")));
  }
  return {found.begin() + (named - names.begin()), found.end()};
}

}  // namespace

template <class Real>
std::span<const Kernels<Real>* const> available_kernels() {
  // Threads may race to fill it in. A guard that one held at a fork would hang the child.
  static constinit std::atomic<const std::vector<const Kernels<Real>*>*> found = nullptr;
  if (found == nullptr) {
    auto own = std::make_unique<const std::vector<const Kernels<Real>*>>(find_kernels<Real>());
    if (decltype(own.get()) none = nullptr; found.compare_exchange_strong(none, own.get()))
      return *own.release();
  }
  return *found.load();
}

template <class Real>
const Kernels<Real>& kernels_within(std::int64_t columns) {
  const auto sets = available_kernels<Real>();
  return **std::find_if(sets.begin(), sets.end() - 1,
                        [&](const Kernels<Real>* set) { return set->width <= columns; });
}

template const Kernels<float>& kernels_within(std::int64_t);
template const Kernels<double>& kernels_within(std::int64_t);
template std::span<const Kernels<float>* const> available_kernels();
template std::span<const Kernels<double>* const> available_kernels();

}  // namespace tilefft::cpu_backend
