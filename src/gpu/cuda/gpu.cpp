#include "gpu/cuda/gpu.hpp"

#include <array>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "gpu/platform.hpp"
#include "support/host.hpp"
#include "support/recent.hpp"

namespace tilefft::cuda_backend {
namespace {

constexpr int oldest_architecture = 75;

/// The pool keeps this much between runs, which covers the default limit on scratch.
constexpr cuuint64_t pool_keeps_bytes = cuuint64_t{576} << 20;

CUdevice device_at(int index) {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "count the GPUs");
  if (index < 0 || index >= count) {
    throw DeviceError(fmt::format(
        "device: there is no cuda:{}. This machine has cuda:0 to cuda:{}.", index, count - 1));
  }
  CUdevice device = 0;
  check(driver().cuDeviceGet(&device, index), "find the GPU");
  return device;
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device), "read the GPU's limits");
  return value;
}

Hardware::Size query_size(CUdevice device) {
  const int multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  // Memory moves twice in each of its cycles.
  const double bandwidth = 2.0 * attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                           attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return {multiprocessors, attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          bandwidth / multiprocessors / attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE)};
}

Hardware query_hardware(CUdevice device) {
  return {10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
          attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
          attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
          attribute(device, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
          query_size(device)};
}

/// Nothing, if it is destroyed.
std::optional<unsigned long long> id_of(CUcontext context) {
  unsigned long long id = 0;
  const CUresult result = driver().cuCtxGetId(context, &id);
  if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_CONTEXT_IS_DESTROYED) return {};
  check(result, "identify a context");
  return id;
}

struct Allocation {
  unsigned type = 0;  // 0 for memory that CUDA does not know
  unsigned managed = 0;
  int device = 0;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
};

Allocation allocation_at(const void* address) {
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  Allocation found;
  std::array<void*, which.size()> values{&found.type, &found.managed, &found.device, &found.start,
                                         &found.bytes};
  check(driver().cuPointerGetAttributes(which.size(), which.data(), values.data(),
                                        device_pointer(address)),
        "look up a pointer");
  return found;
}

void* to_address(CUdeviceptr pointer) {
  return reinterpret_cast<void*>(pointer);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

GpuInfo describe_gpu(int index) {
  const CUdevice device = device_at(index);
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size(), device), "read the GPU's name");
  GpuInfo info{name.data(), query_hardware(device).architecture};
  check(driver().cuDeviceTotalMem(&info.memory_bytes, device), "read the GPU's memory size");
  return info;
}

const Gpu& Gpu::get(int index) {
  static std::mutex mutex;
  // Never destroyed: at exit the driver may have gone first.
  static auto& opened = *new std::map<int, std::vector<std::unique_ptr<Gpu>>>;
  const std::lock_guard lock(mutex);
  auto& lives = opened[index];
  if (lives.empty() || lives.back()->was_reset()) lives.emplace_back(new Gpu(index));
  return *lives.back();
}

bool Gpu::was_reset() const { return id_of(context_) != context_id_; }

Gpu::Gpu(int index)
    : index_(index), hardware_(query_hardware(device_at(index))), peers_(make_peers(*this)) {
  if (hardware_.architecture < oldest_architecture) {
    throw Unsupported(fmt::format("device: cuda:{} is sm_{}, and tilefft needs sm_{}. Use the CPU.",
                                  index, hardware_.architecture, oldest_architecture));
  }
  check(driver().cuDevicePrimaryCtxRetain(&context_, device_at(index)), "open the GPU");
  check(driver().cuCtxGetId(context_, &context_id_), "identify a context");
  const Setup setup(*this);
  check(driver().cuStreamCreate(&uploads_, CU_STREAM_NON_BLOCKING), "create a stream");
}

Gpu::Current::Current(const Gpu& gpu) {
  // compute-sanitizer would count a question to no context as an error.
  CUcontext current = nullptr;
  driver().cuCtxGetCurrent(&current);
  if (current != nullptr && id_of(current) == gpu.context_id_) return;
  if (gpu.was_reset()) {
    throw DeviceError(
        fmt::format("plan: cuda:{} has been reset since it was made. Make it again.", gpu.index_));
  }
  check(driver().cuCtxPushCurrent(gpu.context_), "select the GPU");
  pushed_ = true;
}

Gpu::Current::~Current() {
  CUcontext popped = nullptr;
  if (pushed_) driver().cuCtxPopCurrent(&popped);
}

Gpu::Setup::Setup(const Gpu& gpu) : current_(gpu) {
  driver().cuThreadExchangeStreamCaptureMode(&mode_);
}

Gpu::Setup::~Setup() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }

void Gpu::check_reachable(const char* address, std::int64_t lowest, std::int64_t end,
                          std::string_view name, bool captured) const {
  if (lowest == end) return;
  // The driver knows neither the host's ordinary memory, which some GPUs can read, nor what a
  // capture has allocated, which is only an address until the graph runs.
  const auto reaches_unknown = [&](CUdeviceptr byte) {
    if (!is_readable(to_address(byte))) return captured;
    return attribute(device_at(index_), CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
  };
  const Allocation found = allocation_at(address);
  if (found.type == 0 && (address == nullptr || !reaches_unknown(device_pointer(address)))) {
    throw InvalidArgument(fmt::format(
        "{}: {} is a host pointer, or freed memory, but the device is cuda:{}. Copy the data to "
        "the GPU, or use the CPU.",
        name, fmt::ptr(address), index_));
  }
  if (found.type == CU_MEMORYTYPE_DEVICE && found.managed == 0 && found.device != index_) {
    throw InvalidArgument(
        fmt::format("{}: {} is on cuda:{}, but the device is cuda:{}. Use one GPU.", name,
                    fmt::ptr(address), found.device, index_));
  }
  // A pool may serve one array from several mappings, so an end outside this one gets a look too.
  for (const std::int64_t offset : {lowest, end - 1}) {
    const CUdeviceptr byte = device_pointer(address) + offset;
    if (found.type == 0
            ? !reaches_unknown(byte)
            : byte - found.start >= found.bytes && allocation_at(to_address(byte)).type == 0) {
      throw InvalidArgument(fmt::format(
          "{}: it reaches byte {} from {}, outside its allocation{}. Check the shape and "
          "the strides.",
          name, offset, fmt::ptr(address),
          found.type == 0 ? "" : fmt::format(" of {} bytes", found.bytes)));
    }
  }
}

CUmemoryPool Gpu::pool() const {
  std::call_once(pool_made_, [&] {
    if (attribute(device_at(index_), CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0) return;
    const Setup setup(*this);
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = index_;
    CUmemoryPool made = nullptr;
    if (driver().cuMemPoolCreate(&made, &properties) != CUDA_SUCCESS) return;
    cuuint64_t keep = pool_keeps_bytes;
    check(driver().cuMemPoolSetAttribute(made, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep),
          "configure the pool");
    pool_ = made;
  });
  return pool_;
}

void Gpu::free_unused() const {
  empty_caches();
  const Setup setup(*this);
  if (pool() != nullptr) driver().cuMemPoolTrimTo(pool_, 0);
}

void* Gpu::allocate(std::size_t bytes, std::optional<Stream> stream) const {
  if (bytes == 0) return nullptr;
  const Current current(*this);
  CUdeviceptr pointer = 0;
  const CUresult result = with_room([&] {
    if (stream && pool() != nullptr)
      return driver().cuMemAllocFromPoolAsync(&pointer, bytes, pool_, *stream);
    const Setup setup(*this);
    return driver().cuMemAlloc(&pointer, bytes);
  });
  if (result != CUDA_SUCCESS) {
    check(result, fmt::format("allocate {} bytes{} on cuda:{}", bytes, stream ? " of scratch" : "",
                              index_));
  }
  return to_address(pointer);
}

void Gpu::release(void* address, std::optional<Stream> stream) const noexcept {
  if (stream && pool_ != nullptr) {
    return clean_up<Current>(*this,
                             [&] { driver().cuMemFreeAsync(device_pointer(address), *stream); });
  }
  clean_up(*this, [&] {
    if (stream && is_capturing(*stream))
      return;  // The graph may run at any time, so it keeps this.
    if (stream) driver().cuStreamSynchronize(*stream);
    driver().cuMemFree(device_pointer(address));
  });
}

void Gpu::copy(void* to, const void* from, std::size_t bytes, Stream stream) const {
  const Current current(*this);
  check(driver().cuMemcpyAsync(device_pointer(to), device_pointer(from), bytes, stream), "copy");
  check(driver().cuStreamSynchronize(stream), "finish a copy, or the work before it");
}

void Gpu::upload(void* to, const void* from, std::size_t bytes) const {
  const Setup setup(*this);
  copy(to, from, bytes, uploads_);
}

void Gpu::synchronize(Stream stream) const {
  const Current current(*this);
  check(driver().cuStreamSynchronize(stream), "finish the work on a stream");
}

void Gpu::check_reachable(const void* address, const Layout& layout, const char* name,
                          Stream stream) const {
  const Current current(*this);
  check_reachable(static_cast<const char*>(address), layout.lowest, layout.end, name,
                  is_capturing(stream));
}

bool Gpu::is_recording(Stream stream) const {
  const Current current(*this);
  return is_capturing(stream);
}

bool Gpu::is_capturing(CUstream stream) {
  if (stream == nullptr) return false;  // The default stream cannot be captured.
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  check(driver().cuStreamIsCapturing(stream, &capture), "use the stream");
  return capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

int gpu_count() {
  int count = 0;
  if (driver_failure().empty()) check(driver().cuDeviceGetCount(&count), "count the GPUs");
  return count;
}

int current_gpu() {
  CUdevice current = 0;
  if (driver().cuCtxGetDevice(&current) != CUDA_SUCCESS) current = device_at(0);
  int index = 0;
  while (device_at(index) != current) ++index;
  return index;
}

const Backend& open_gpu(int index) { return Gpu::get(index); }

bool is_gpu_memory(const void* address) {
  if (!driver_is_running()) return false;
  const Allocation found = allocation_at(address);
  return found.type == CU_MEMORYTYPE_DEVICE && found.managed == 0;
}

}  // namespace tilefft::cuda_backend
