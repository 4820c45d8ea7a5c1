#include "tilefft/memory.hpp"

#include "api/devices.hpp"

namespace tilefft {

Memory::Memory(std::size_t bytes, Device device)
    : Memory(bytes, Release{device, {}, &backend_of(device)}) {}

Memory::Memory(std::size_t bytes, Device device, Stream stream)
    : Memory(bytes, Release{device, stream, &backend_of(device)}) {}

Memory::Memory(std::size_t bytes, const Release& release)
    : data_(release.backend->allocate(bytes, release.stream), release), bytes_(bytes) {}

void Memory::copy_from_host(const void* source) {
  if (data_) backend_of(device()).copy(data(), source, bytes(), nullptr);
}

void Memory::copy_to_host(void* destination) const {
  if (data_) backend_of(device()).copy(destination, data(), bytes(), nullptr);
}

void synchronize(Device device, Stream stream) { backend_of(device).synchronize(stream); }

void Memory::Release::operator()(void* address) const noexcept {
  backend->release(address, stream);
}

}  // namespace tilefft
