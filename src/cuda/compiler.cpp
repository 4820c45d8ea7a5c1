#include "cuda/compiler.hpp"

#include <nvrtc.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <sstream>

#include <fmt/format.h>

#include "cuda/driver.hpp"
#include "cuda/embedded_headers.hpp"
#include "planner/kernel_literal.hpp"

#define TILEFFT_NVRTC_FUNCTIONS(X) \
  X(nvrtcCompileProgram)           \
  X(nvrtcCreateProgram)            \
  X(nvrtcDestroyProgram)           \
  X(nvrtcGetCUBIN)                 \
  X(nvrtcGetCUBINSize)             \
  X(nvrtcGetErrorString)           \
  X(nvrtcGetProgramLog)            \
  X(nvrtcGetProgramLogSize)        \
  X(nvrtcVersion)

namespace tilefft::cuda_backend {
namespace {

namespace fs = std::filesystem;

/// Earlier versions reject the kernels' template arguments.
constexpr int oldest_major = 12;
constexpr int oldest_minor = 4;

struct Nvrtc {
  TILEFFT_NVRTC_FUNCTIONS(TILEFFT_DECLARE_SYMBOL)
  int major = 0;
  int minor = 0;
};

/// Newest first, but no newer than the driver, which could not load the result.
std::vector<fs::path> library_paths() {
  if (const char* chosen = std::getenv("TILEFFT_NVRTC")) return {chosen};
  int version = CUDA_VERSION;
  if (driver_is_running()) driver().cuDriverGetVersion(&version);
  std::vector<fs::path> paths;
  for (int major = version / 1000; major >= oldest_major; --major) {
    for (const fs::path folder : {"", TILEFFT_TOOLKIT_LIBRARIES, "/usr/local/cuda/lib64"}) {
      paths.push_back(folder / fmt::format("libnvrtc.so.{}", major));
    }
  }
  return paths;
}

Nvrtc load_nvrtc() {
  const std::vector<fs::path> paths = library_paths();
  for (const fs::path& path : paths) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) continue;
    Nvrtc functions;
    TILEFFT_NVRTC_FUNCTIONS(TILEFFT_BIND_SYMBOL)
    functions.nvrtcVersion(&functions.major, &functions.minor);
    if (std::pair{functions.major, functions.minor} < std::pair{oldest_major, oldest_minor})
      continue;
    // NVRTC opens this by name alone, and not every package tells the loader where it is.
    const auto builtins =
        fmt::format("libnvrtc-builtins.so.{}.{}", functions.major, functions.minor);
    dlopen((path.parent_path() / builtins).c_str(), RTLD_NOW | RTLD_LOCAL);
    return functions;
  }
  throw DeviceError(
      fmt::format("NVRTC {}.{} or later, which compiles the GPU kernels, was not found as {}. "
                  "Install the CUDA toolkit, or "
                  "set TILEFFT_NVRTC to the library's path.",
                  oldest_major, oldest_minor,
                  paths.empty() ? "a version for this driver" : paths.front().string()));
}

const Nvrtc& nvrtc() {
  static const Nvrtc functions = load_nvrtc();
  return functions;
}

void check(nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return;
  throw DeviceError(fmt::format("NVRTC failed: {}.", nvrtc().nvrtcGetErrorString(result)));
}

/// The chains of template instantiations are ours, and would bury the user's error.
std::string without_backtraces(const std::string& log) {
  std::istringstream lines(log.c_str());
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    if (line.find("instantiation of") == std::string::npos &&
        line.find("detected during") == std::string::npos) {
      kept += line + '\n';
    }
  }
  return kept;
}

CompileRequest request_for(std::string_view header, const std::string& definition,
                           int architecture) {
  return {
      {"-std=c++20", "-default-device", "-device-int128", fmt::format("-arch=sm_{}", architecture),
       fmt::format("--pre-include=cuda/kernels/{}", header), "-DTILEFFT_" + definition},
      {},
      {}};
}

}  // namespace

CompileRequest any_length_request(bool is_double, int architecture) {
  return request_for("any_length.cuh", is_double ? "REAL=double" : "REAL=float", architecture);
}

CompileRequest make_request(const Problem& problem, const PassKernel& kernel, int architecture) {
  CompileRequest request = request_for("entry.cuh", "KERNEL=" + to_literal(kernel), architecture);
  if (kernel.sums()) request.options.emplace_back("-DTILEFFT_SUMS");
  if (kernel.lines[0].form.fits_trend) request.options.emplace_back("-DTILEFFT_TRENDS");
  if (kernel.lines[0].form.source.chain.rank > 0) {
    request.options.emplace_back("-DTILEFFT_LOAD_CALLBACK");
    request.load_callback = problem.load.callback->cuda;
  }
  if (kernel.lines[kernel.lines.size - 1].form.first_store_chain().rank > 0) {
    request.options.emplace_back("-DTILEFFT_STORE_CALLBACK");
    request.store_callback = problem.store.callback->cuda;
  }
  return request;
}

std::string compile(const CompileRequest& request) {
  // As headers of their own, so that a message has the user's line numbers.
  std::vector<const char*> names{"load_callback", "store_callback"};
  std::vector<const char*> texts{request.load_callback.c_str(), request.store_callback.c_str()};
  for (const EmbeddedHeader& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtc().nvrtcCreateProgram(&program, "", "tilefft.cu", static_cast<int>(names.size()),
                                   texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, nvrtc().nvrtcDestroyProgram);

  std::vector<const char*> options;
  options.reserve(request.options.size());
  for (const std::string& option : request.options) options.push_back(option.c_str());
  const nvrtcResult result =
      nvrtc().nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::size_t size = 0;
  if (result != NVRTC_SUCCESS) {
    check(nvrtc().nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    check(nvrtc().nvrtcGetProgramLog(program, log.data()));
    if (!request.load_callback.empty() || !request.store_callback.empty()) {
      throw InvalidArgument(
          fmt::format("callback: its source does not compile. It must define `V callback(V value, "
                      "const long long* "
                      "index, void* user)`, where V is float2 or double2, or float or double for "
                      "real values.\n{}",
                      without_backtraces(log)));
    }
    throw DeviceError(fmt::format("{} could not compile a kernel ({}):\n{}", describe_compiler(),
                                  nvrtc().nvrtcGetErrorString(result), log.c_str()));
  }
  check(nvrtc().nvrtcGetCUBINSize(program, &size));
  std::string cubin(size, '\0');
  check(nvrtc().nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

std::string describe_compiler() {
  try {
    return fmt::format("NVRTC {}.{}", nvrtc().major, nvrtc().minor);
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace tilefft::cuda_backend
