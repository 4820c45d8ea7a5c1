#include "gpu/cuda/driver.hpp"

#include <fmt/format.h>

namespace tilefft::cuda_backend {
namespace {

constexpr const char* library_name = "libcuda.so.1";

std::string explain(const Driver& functions, CUresult result) {
  const char* text = nullptr;
  functions.cuGetErrorString(result, &text);
  return fmt::format("{} (error {})", text == nullptr ? "unknown" : text, static_cast<int>(result));
}

struct Loaded {
  Driver functions;
  std::string failure;

  Loaded() {
    void* library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      failure = fmt::format("the NVIDIA driver ({}) is not installed", library_name);
      return;
    }
    try {
      TILEFFT_DRIVER_FUNCTIONS(TILEFFT_BIND_SYMBOL)
      if (const CUresult result = functions.cuInit(0); result != CUDA_SUCCESS) {
        failure = "the NVIDIA driver reports: " + explain(functions, result);
      }
    } catch (const DeviceError& error) {
      failure = error.what();
    }
  }
};

const Loaded& loaded() {
  static Loaded instance;  // Not const: tests substitute the driver's answers.
  return instance;
}

}  // namespace

const std::string& driver_failure() { return loaded().failure; }

const Driver& driver() {
  const Loaded& state = loaded();
  if (!state.failure.empty()) {
    throw DeviceError(
        fmt::format("device: no GPU, because {}. Use the CPU, or check the driver with nvidia-smi.",
                    state.failure));
  }
  return state.functions;
}

bool driver_is_running() {
  void* library = dlopen(library_name, RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) return false;
  const auto count_devices =
      reinterpret_cast<decltype(&cuDeviceGetCount)>(dlsym(library, "cuDeviceGetCount"));
  int count = 0;
  const bool running = count_devices != nullptr && count_devices(&count) == CUDA_SUCCESS;
  dlclose(library);
  return running;
}

void check(CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  const std::string message =
      fmt::format("CUDA failed to {}: {}.", action, explain(driver(), result));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory(message);
  throw DeviceError(message);
}

}  // namespace tilefft::cuda_backend
