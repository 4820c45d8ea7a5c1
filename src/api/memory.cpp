#include "tilefft/memory.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "gpu/cuda/backend.hpp"
#include "support/recent.hpp"

namespace tilefft {
namespace {

void* allocate_on_cpu(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* address = nullptr;
  if (posix_memalign(&address, 64, bytes) == 0) return address;
  empty_caches();
  if (posix_memalign(&address, 64, bytes) != 0) {
    throw OutOfMemory(fmt::format("cannot allocate {} bytes on the CPU. Free some memory.", bytes));
  }
  return address;
}

void copy(Device device, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (device.type == Device::Type::cuda) {
    cuda_backend::copy(device.index, to, from, bytes, nullptr);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

Memory::Memory(std::size_t bytes, Device device)
    : Memory(bytes, Release{device, {}, cuda_backend::gpu_of(device)}) {}

Memory::Memory(std::size_t bytes, Device device, Stream stream)
    : Memory(bytes, Release{device, stream, cuda_backend::gpu_of(device)}) {}

Memory::Memory(std::size_t bytes, const Release& release) : data_(nullptr, release), bytes_(bytes) {
  if (release.gpu == nullptr) {
    data_.reset(allocate_on_cpu(bytes));
  } else if (release.stream) {
    data_.reset(cuda_backend::borrow(*release.gpu, bytes, *release.stream));
  } else {
    data_.reset(cuda_backend::allocate(*release.gpu, bytes));
  }
}

void Memory::copy_from_host(const void* source) { copy(device(), data(), source, bytes()); }

void Memory::copy_to_host(void* destination) const { copy(device(), destination, data(), bytes()); }

void synchronize(Device device, Stream stream) {
  if (device.type == Device::Type::cuda) cuda_backend::synchronize(device.index, stream);
}

void Memory::Release::operator()(void* address) const noexcept {
  if (gpu == nullptr) {
    std::free(address);
  } else if (stream) {
    cuda_backend::give_back(*gpu, address, *stream);
  } else {
    cuda_backend::release(*gpu, address);
  }
}

}  // namespace tilefft
