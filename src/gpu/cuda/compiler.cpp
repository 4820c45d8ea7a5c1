#include "gpu/cuda/compiler.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>

#include <fmt/format.h>

#include "gpu/cuda/driver.hpp"
#include "gpu/cuda/embedded_headers.hpp"
#include "gpu/plan/kernel_literal.hpp"

#define TILEFFT_NVRTC_FUNCTIONS(X) \
  X(nvrtcCompileProgram)           \
  X(nvrtcCreateProgram)            \
  X(nvrtcDestroyProgram)           \
  X(nvrtcGetCUBIN)                 \
  X(nvrtcGetCUBINSize)             \
  X(nvrtcGetErrorString)           \
  X(nvrtcGetNumSupportedArchs)     \
  X(nvrtcGetPTX)                   \
  X(nvrtcGetPTXSize)               \
  X(nvrtcGetProgramLog)            \
  X(nvrtcGetProgramLogSize)        \
  X(nvrtcGetSupportedArchs)

namespace tilefft::cuda_backend {
namespace {

namespace fs = std::filesystem;

/// Earlier versions reject the kernels' template arguments.
constexpr int oldest_major = 12;
constexpr int oldest_minor = 4;
/// Where the search starts without a driver, whichever headers the library was built with.
constexpr int newest_known_major = 13;

struct Nvrtc {
  TILEFFT_NVRTC_FUNCTIONS(TILEFFT_DECLARE_SYMBOL)
  int major = 0;
  int minor = 0;
  /// The architecture that it is to compile for.
  int target = 0;

  std::string name() const { return fmt::format("NVRTC {}.{}", major, minor); }

  void check(nvrtcResult result) const {
    if (result == NVRTC_SUCCESS) return;
    throw DeviceError(fmt::format("NVRTC failed: {}.", nvrtcGetErrorString(result)));
  }
};

/// What a compiler must serve.
struct Needs {
  /// Any will do if it is 0.
  int architecture = 0;
  /// A driver cannot load the work of a later major version. 0 without a driver.
  int driver_major = 0;

  auto operator<=>(const Needs&) const = default;  // NOLINT(modernize-use-nullptr): no pointer
};

/// The architecture itself, or else the newest before it that starts a family: the others may be
/// renamed or dropped, as sm_101 was. 0 if NVRTC knows neither.
int target_for(const Nvrtc& nvrtc, int architecture) {
  int count = 0;
  nvrtc.check(nvrtc.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  nvrtc.check(nvrtc.nvrtcGetSupportedArchs(known.data()));
  int target = 0;
  for (const int each : known) {
    if (each == architecture || (each < architecture && each % 10 == 0))
      target = std::max(target, each);
  }
  return target;
}

/// In order of preference. The empty path stands for the loader's own search.
std::vector<fs::path> library_folders() {
  std::vector<fs::path> folders;
  if (const char* listed = std::getenv("TILEFFT_NVRTC_PATH")) {
    std::istringstream entries(listed);
    for (std::string entry; std::getline(entries, entry, ':');) folders.emplace_back(entry);
  }
  folders.insert(folders.end(), {"", TILEFFT_TOOLKIT_LIBRARIES, "/usr/local/cuda/lib64"});
  return folders;
}

/// Nothing if the file is missing, or too old or too new.
std::optional<Nvrtc> open_nvrtc(const fs::path& path, const Needs& needs, int flags = 0) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | flags);
  if (library == nullptr) return std::nullopt;
  Nvrtc functions;
  const auto nvrtc_version =
      reinterpret_cast<decltype(&nvrtcVersion)>(dlsym(library, "nvrtcVersion"));
  if (nvrtc_version != nullptr) nvrtc_version(&functions.major, &functions.minor);
  if (std::pair{functions.major, functions.minor} < std::pair{oldest_major, oldest_minor} ||
      (needs.driver_major != 0 && functions.major > needs.driver_major)) {
    dlclose(library);
    return std::nullopt;
  }
  TILEFFT_NVRTC_FUNCTIONS(TILEFFT_BIND_SYMBOL)
  functions.target = target_for(functions, needs.architecture);
  if (functions.target == 0 && needs.architecture != 0) return std::nullopt;
  // At its first compilation NVRTC opens its builtins by name alone, and not every package tells
  // the loader where they are. So they are loaded before that, from beside it.
  if (Dl_info file; dladdr(reinterpret_cast<void*>(nvrtc_version), &file) != 0) {
    const auto builtins =
        fmt::format("libnvrtc-builtins.so.{}.{}", functions.major, functions.minor);
    dlopen(fs::path(file.dli_fname).replace_filename(builtins).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  return functions;
}

Nvrtc load_nvrtc(const Needs& needs) {
  std::string wanted = fmt::format("NVRTC {}.{}", oldest_major, oldest_minor);
  wanted += needs.driver_major == 0 ? " or later" : fmt::format(" to {}.x", needs.driver_major);
  if (needs.architecture != 0)
    wanted += fmt::format(" that can compile for sm_{}", needs.architecture);
  if (const char* chosen = std::getenv("TILEFFT_NVRTC")) {
    if (const auto functions = open_nvrtc(chosen, needs)) return *functions;
    throw DeviceError(fmt::format(
        "TILEFFT_NVRTC: '{}' is not an {}. Set it to the path of such a libnvrtc.so, or unset it.",
        chosen, wanted));
  }
  const int newest = std::max(CUDA_VERSION / 1000, newest_known_major);
  for (int major = needs.driver_major == 0 ? newest : needs.driver_major; major >= oldest_major;
       --major) {
    const std::string name = fmt::format("libnvrtc.so.{}", major);
    if (const auto loaded = open_nvrtc(name, needs, RTLD_NOLOAD)) return *loaded;
    for (const fs::path& folder : library_folders()) {
      if (const auto functions = open_nvrtc(folder / name, needs)) return *functions;
    }
  }
  throw DeviceError(fmt::format(
      "NVRTC compiles the GPU kernels, and no {} was found. Install the CUDA toolkit or "
      "the Python package's `cuda` extra, or set TILEFFT_NVRTC to the library's path.",
      wanted));
}

const Nvrtc& nvrtc_for(int architecture) {
  int version = 0;
  if (driver_is_running()) driver().cuDriverGetVersion(&version);
  const Needs needs{architecture, version / 1000};
  static std::mutex mutex;
  static auto& found = *new std::map<Needs, Nvrtc>;
  const std::lock_guard lock(mutex);
  if (!found.contains(needs)) found.emplace(needs, load_nvrtc(needs));
  return found.at(needs);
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
       fmt::format("--pre-include=gpu/kernels/{}", header), "-DTILEFFT_" + definition},
      {},
      {},
      architecture};
}

void add_callbacks(CompileRequest& request, const Problem& problem, const LineForm& first,
                   const LineForm& last) {
  if (first.source.chain.rank > 0) {
    request.options.emplace_back("-DTILEFFT_LOAD_CALLBACK");
    request.load_callback = problem.load.callback.value_or("");
  }
  if (last.first_store_chain().rank > 0) {
    request.options.emplace_back("-DTILEFFT_STORE_CALLBACK");
    request.store_callback = problem.store.callback.value_or("");
  }
}

}  // namespace

CompileRequest direct_sum_request(DType type, int architecture) {
  const std::string real = scalar_of(type) == Scalar::float64 ? "double" : "float";
  return request_for("direct_sum.cuh",
                     "VALUE=" + (is_complex(type) ? "tile::complex<" + real + ">" : real),
                     architecture);
}

CompileRequest routines_request(Scalar compute, int architecture) {
  return request_for("routines.cuh", compute == Scalar::float64 ? "REAL=double" : "REAL=float",
                     architecture);
}

CompileRequest make_request(const Problem& problem, const KernelChoice& choice, int architecture) {
  if (const auto* any = std::get_if<AnyLengthKernel>(&choice)) {
    CompileRequest request =
        request_for("any_length.cuh",
                    any->compute == Scalar::float64 ? "REAL=double" : "REAL=float", architecture);
    request.options.push_back(any->form_class ? "-DTILEFFT_FORM=" + to_literal(*any->form_class)
                              : any->form.sum.used
                                  ? "-DTILEFFT_SUMS"
                                  : fmt::format("-DTILEFFT_TRIG={}", problem.is_trig()));
    add_callbacks(request, problem, any->form, any->form);
    return request;
  }
  if (const auto* relay = std::get_if<RelayKernel>(&choice)) {
    CompileRequest request =
        request_for("relay.cuh", "KERNELS=" + to_literal(*relay), architecture);
    request.options.push_back(fmt::format("-DTILEFFT_THREADS={}", relay->thread_count()));
    const auto& last = relay->passes.back().lines;
    add_callbacks(request, problem, relay->passes[0].lines[0].form, last[last.size - 1].form);
    return request;
  }
  const auto& kernel = std::get<PassKernel>(choice);
  CompileRequest request = request_for("entry.cuh", "KERNEL=" + to_literal(kernel), architecture);
  if (kernel.sums()) request.options.emplace_back("-DTILEFFT_SUMS");
  add_callbacks(request, problem, kernel.lines[0].form, kernel.lines[kernel.lines.size - 1].form);
  return request;
}

std::string compile(const CompileRequest& request) {
  const Nvrtc& nvrtc = nvrtc_for(request.architecture);
  const bool is_ptx = nvrtc.target != request.architecture;
  // As headers of their own, so that a message has the user's line numbers.
  std::vector<const char*> names{"load_callback", "store_callback"};
  std::vector<const char*> texts{request.load_callback.c_str(), request.store_callback.c_str()};
  for (const EmbeddedHeader& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  nvrtc.check(nvrtc.nvrtcCreateProgram(&program, "", "tilefft.cu", static_cast<int>(names.size()),
                                       texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, nvrtc.nvrtcDestroyProgram);

  const std::string older = fmt::format("-arch=compute_{}", nvrtc.target);
  std::vector<const char*> options;
  options.reserve(request.options.size());
  for (const std::string& option : request.options)
    options.push_back((is_ptx && option.starts_with("-arch=") ? older : option).c_str());
  const nvrtcResult result =
      nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::size_t size = 0;
  if (result != NVRTC_SUCCESS) {
    nvrtc.check(nvrtc.nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    nvrtc.check(nvrtc.nvrtcGetProgramLog(program, log.data()));
    if (result == NVRTC_ERROR_COMPILATION &&
        (!request.load_callback.empty() || !request.store_callback.empty())) {
      throw InvalidArgument(
          fmt::format("callback: its source does not compile. It must define `V callback(V value, "
                      "const long long* index, void* user)`, where V is float2 or double2, or "
                      "float or double for real values.\n{}",
                      without_backtraces(log)));
    }
    throw DeviceError(fmt::format("{} could not compile a kernel ({}):\n{}", nvrtc.name(),
                                  nvrtc.nvrtcGetErrorString(result), log.c_str()));
  }
  nvrtc.check((is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &size));
  std::string code(size, '\0');
  nvrtc.check((is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, code.data()));
  return code;
}

std::string describe_compiler() {
  try {
    return nvrtc_for(0).name();
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace tilefft::cuda_backend
