#include <bit>

#include <fmt/format.h>

#include "gpu/cuda/gpu.hpp"

namespace tilefft::cuda_backend {
namespace {

class CudaPeers final : public Peers {
 public:
  explicit CudaPeers(const Gpu& gpu) : gpu_(gpu) {}

 private:
  template <class T, class Release>
  std::shared_ptr<T> held(T* resource, Release release) const {
    return {resource, [&gpu = gpu_, release](T* own) { clean_up(gpu, [&] { release(own); }); }};
  }

  IpcHandle export_memory(void* address) const override {
    const Gpu::Setup setup(gpu_);
    CUipcMemHandle handle;
    check(driver().cuIpcGetMemHandle(&handle, device_pointer(address)), "share memory with a peer");
    return std::bit_cast<IpcHandle>(handle);
  }

  std::shared_ptr<char> import_memory(const IpcHandle& handle) const override {
    const Gpu::Setup setup(gpu_);
    CUdeviceptr pointer = 0;
    check(driver().cuIpcOpenMemHandle(&pointer, std::bit_cast<CUipcMemHandle>(handle),
                                      CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
          "map a peer's memory");
    return held(std::bit_cast<char*>(pointer),
                [](char* mapped) { driver().cuIpcCloseMemHandle(device_pointer(mapped)); });
  }

  std::shared_ptr<char> allocate_pinned(std::size_t bytes) const override {
    const Gpu::Setup setup(gpu_);
    void* data = nullptr;
    check(driver().cuMemHostAlloc(&data, bytes, CU_MEMHOSTALLOC_DEVICEMAP),
          fmt::format("pin {} bytes of host memory", bytes));
    return held(static_cast<char*>(data), driver().cuMemFreeHost);
  }

  Event make_event(bool is_exported) const override {
    const Gpu::Setup setup(gpu_);
    CUevent event = nullptr;
    check(driver().cuEventCreate(
              &event, CU_EVENT_DISABLE_TIMING | (is_exported ? CU_EVENT_INTERPROCESS : 0)),
          "create an event");
    return held(event, driver().cuEventDestroy);
  }

  IpcHandle export_event(const Event& event) const override {
    const Gpu::Setup setup(gpu_);
    CUipcEventHandle handle;
    check(driver().cuIpcGetEventHandle(&handle, static_cast<CUevent>(event.get())),
          "share an event with a peer");
    return std::bit_cast<IpcHandle>(handle);
  }

  Event import_event(const IpcHandle& handle) const override {
    const Gpu::Setup setup(gpu_);
    CUevent event = nullptr;
    check(driver().cuIpcOpenEventHandle(&event, std::bit_cast<CUipcEventHandle>(handle)),
          "open a peer's event");
    return held(event, driver().cuEventDestroy);
  }

  void record(const Event& event, Stream stream) const override {
    const Gpu::Current current(gpu_);
    check(driver().cuEventRecord(static_cast<CUevent>(event.get()), stream), "record an event");
  }

  void wait_for(const Event& event, Stream stream) const override {
    const Gpu::Current current(gpu_);
    check(driver().cuStreamWaitEvent(stream, static_cast<CUevent>(event.get()), 0),
          "wait for an event");
  }

  bool is_idle(Stream stream) const override {
    const Gpu::Current current(gpu_);
    const CUresult result = driver().cuStreamQuery(stream);
    if (result != CUDA_ERROR_NOT_READY) check(result, "finish the work on a stream");
    return result == CUDA_SUCCESS;
  }

  void finish_all_streams() const override {
    const Gpu::Current current(gpu_);
    driver().cuCtxSynchronize();
  }

  void copy_planes(const Pitched& from, const Pitched& to, std::size_t run, std::size_t rows,
                   std::size_t planes, Stream stream) const override {
    const Gpu::Current current(gpu_);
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

  const Gpu& gpu_;
};

}  // namespace

std::unique_ptr<Peers> make_peers(const Gpu& gpu) { return std::make_unique<CudaPeers>(gpu); }

}  // namespace tilefft::cuda_backend
