#include "gpu/cuda/peers.hpp"

#include <bit>

#include <fmt/format.h>

#include "gpu/cuda/gpu.hpp"

namespace tilefft::cuda_backend {
namespace {

template <class T, class Release>
std::shared_ptr<T> held(int device, T* resource, Release release) {
  return {resource,
          [&gpu = Gpu::get(device), release](T* own) { clean_up(gpu, [&] { release(own); }); }};
}

Event held_event(int device, CUevent event) { return held(device, event, driver().cuEventDestroy); }

}  // namespace

IpcHandle export_memory(int device, void* address) {
  const Gpu::Setup setup(Gpu::get(device));
  CUipcMemHandle handle;
  check(driver().cuIpcGetMemHandle(&handle, device_pointer(address)), "share memory with a peer");
  return std::bit_cast<IpcHandle>(handle);
}

std::shared_ptr<char> import_memory(int device, const IpcHandle& handle) {
  const Gpu::Setup setup(Gpu::get(device));
  CUdeviceptr pointer = 0;
  check(driver().cuIpcOpenMemHandle(&pointer, std::bit_cast<CUipcMemHandle>(handle),
                                    CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
        "map a peer's memory");
  return held(device, std::bit_cast<char*>(pointer),
              [](char* mapped) { driver().cuIpcCloseMemHandle(device_pointer(mapped)); });
}

std::shared_ptr<char> allocate_pinned(int device, std::size_t bytes) {
  const Gpu::Setup setup(Gpu::get(device));
  void* data = nullptr;
  check(driver().cuMemHostAlloc(&data, bytes, CU_MEMHOSTALLOC_DEVICEMAP),
        fmt::format("pin {} bytes of host memory", bytes));
  return held(device, static_cast<char*>(data), driver().cuMemFreeHost);
}

Event make_event(int device, bool is_exported) {
  const Gpu::Setup setup(Gpu::get(device));
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event,
                               CU_EVENT_DISABLE_TIMING | (is_exported ? CU_EVENT_INTERPROCESS : 0)),
        "create an event");
  return held_event(device, event);
}

IpcHandle export_event(int device, const Event& event) {
  const Gpu::Setup setup(Gpu::get(device));
  CUipcEventHandle handle;
  check(driver().cuIpcGetEventHandle(&handle, event.get()), "share an event with a peer");
  return std::bit_cast<IpcHandle>(handle);
}

Event import_event(int device, const IpcHandle& handle) {
  const Gpu::Setup setup(Gpu::get(device));
  CUevent event = nullptr;
  check(driver().cuIpcOpenEventHandle(&event, std::bit_cast<CUipcEventHandle>(handle)),
        "open a peer's event");
  return held_event(device, event);
}

void record(int device, const Event& event, Stream stream) {
  const Gpu::Current current(Gpu::get(device));
  check(driver().cuEventRecord(event.get(), stream), "record an event");
}

void wait_for(int device, const Event& event, Stream stream) {
  const Gpu::Current current(Gpu::get(device));
  check(driver().cuStreamWaitEvent(stream, event.get(), 0), "wait for an event");
}

bool is_idle(int device, Stream stream) {
  const Gpu::Current current(Gpu::get(device));
  const CUresult result = driver().cuStreamQuery(stream);
  if (result != CUDA_ERROR_NOT_READY) check(result, "finish the work on a stream");
  return result == CUDA_SUCCESS;
}

void finish_all_streams(int device) noexcept try {
  clean_up<Gpu::Current>(Gpu::get(device), [] { driver().cuCtxSynchronize(); });
} catch (const Error&) {
  // At exit the driver may have gone first.
}

void copy_planes(int device, const Pitched& from, const Pitched& to, std::size_t run,
                 std::size_t rows, std::size_t planes, Stream stream) {
  const Gpu::Current current(Gpu::get(device));
  if (rows * planes == 1)
    return check(
        driver().cuMemcpyAsync(device_pointer(to.data), device_pointer(from.data), run, stream),
        "copy");
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = device_pointer(from.data);
  copy.srcPitch = from.row_stride;
  copy.srcHeight = planes > 1 ? from.plane_stride / from.row_stride : rows;
  copy.dstDevice = device_pointer(to.data);
  copy.dstPitch = to.row_stride;
  copy.dstHeight = planes > 1 ? to.plane_stride / to.row_stride : rows;
  copy.WidthInBytes = run;
  copy.Height = rows;
  copy.Depth = planes;
  check(driver().cuMemcpy3DAsync(&copy, stream), "copy a box");
}

}  // namespace tilefft::cuda_backend
