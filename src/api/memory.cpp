#include "tilefft/memory.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "cuda/backend.hpp"

namespace tilefft {
namespace {

void* allocate(std::size_t bytes, Device device) {
  if (device.type == Device::Type::cuda) return cuda_backend::allocate(device.index, bytes);
  if (bytes == 0) return nullptr;
  void* address = nullptr;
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
    : data_(allocate(bytes, device), Release{device, {}}), bytes_(bytes) {}

Memory::Memory(std::size_t bytes, Device device, Stream stream)
    : data_(device.type == Device::Type::cuda ? cuda_backend::borrow(device.index, bytes, stream)
                                              : allocate(bytes, device),
            Release{device, stream}),
      bytes_(bytes) {}

void Memory::copy_from_host(const void* source) { copy(device(), data(), source, bytes()); }

void Memory::copy_to_host(void* destination) const { copy(device(), destination, data(), bytes()); }

void synchronize(Device device, Stream stream) {
  if (device.type == Device::Type::cuda) cuda_backend::synchronize(device.index, stream);
}

void Memory::Release::operator()(void* address) const noexcept {
  if (device.type == Device::Type::cpu) {
    std::free(address);
  } else if (stream) {
    cuda_backend::give_back(device.index, address, *stream);
  } else {
    cuda_backend::release(device.index, address);
  }
}

}  // namespace tilefft
