#include "cpu/backend.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "support/recent.hpp"

namespace tilefft::cpu_backend {
namespace {

class Cpu final : public Backend {
  std::unique_ptr<Executor> make_executor(const Problem& problem, bool /*paired*/) const override {
    return with_room([&] { return cpu_backend::make_executor(problem); });
  }

  void sum_directly(const DirectSum& sum, DType type, int workers,
                    Stream /*stream*/) const override {
    cpu_backend::sum_directly(sum, type, workers);
  }

  /// Frames that wait in its cache are on chip anyway.
  bool can_finish(const Problem& /*problem*/) const override { return false; }

  void run_routine(const Routine& routine, Scalar compute, int workers,
                   Stream /*stream*/) const override {
    cpu_backend::run_routine(routine, compute, workers);
  }

  void check_reachable(const void* /*address*/, const Layout& /*layout*/, const char* /*name*/,
                       Stream /*stream*/) const override {}

  void* allocate(std::size_t bytes, std::optional<Stream> /*stream*/) const override {
    void* address = nullptr;
    if (bytes == 0 || posix_memalign(&address, 64, bytes) == 0) return address;
    empty_caches();
    if (posix_memalign(&address, 64, bytes) == 0) return address;
    throw OutOfMemory(fmt::format("cannot allocate {} bytes on the CPU. Free some memory.", bytes));
  }

  void release(void* address, std::optional<Stream> /*stream*/) const noexcept override {
    std::free(address);
  }

  void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    upload(to, from, bytes);
  }

  void upload(void* to, const void* from, std::size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }

  void synchronize(Stream /*stream*/) const override {}
  bool is_recording(Stream /*stream*/) const override { return false; }
  const Peers* peers() const override { return nullptr; }
};

}  // namespace

const Backend& the_cpu() {
  static const Cpu& cpu = *new Cpu;
  return cpu;
}

}  // namespace tilefft::cpu_backend
