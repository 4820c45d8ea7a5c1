#include "support/host_block.hpp"

#include <ucontext.h>

#include <memory>
#include <stdexcept>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace tilefft::testing {
namespace {

constexpr std::size_t stack_bytes = std::size_t{128} << 10;

struct Context {
  ucontext_t registers{};
  const void* stack = nullptr;
  std::size_t size = 0;
};

/// Tells AddressSanitizer that the stack has changed. The first arrival learns the main stack.
void arrive([[maybe_unused]] void* saved, [[maybe_unused]] Context* origin) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(saved, origin ? &origin->stack : nullptr,
                                  origin ? &origin->size : nullptr);
#endif
}

void switch_to(Context& from, Context& to, [[maybe_unused]] bool for_good = false) {
  void* saved = nullptr;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(for_good ? nullptr : &saved, to.stack, to.size);
#endif
  swapcontext(&from.registers, &to.registers);
  arrive(saved, nullptr);
}

}  // namespace

class FiberScheduler {
 public:
  FiberScheduler(int threads, const std::function<void(const HostBlock&)>& body)
      : body_(body), fibers_(threads) {
    static thread_local std::vector<std::unique_ptr<char[]>> stacks;
    while (stacks.size() < fibers_.size()) stacks.emplace_back(new char[stack_bytes]);
    for (int thread = 0; thread < threads; ++thread) {
      Context& fiber = fibers_[thread];
      getcontext(&fiber.registers);
      fiber.stack = fiber.registers.uc_stack.ss_sp = stacks[thread].get();
      fiber.size = fiber.registers.uc_stack.ss_size = stack_bytes;
      makecontext(&fiber.registers, start, 0);
    }
  }

  int run(FiberOrder order) {
    const auto threads = static_cast<int>(fibers_.size());
    active = this;
    for (int barriers = 0;; ++barriers) {
      for (int i = 0; i < threads; ++i) {
        current_ = order == FiberOrder::rising ? i : threads - 1 - i;
        switch_to(main_, fibers_[current_]);
      }
      if (finished_ == threads) return barriers;
      if (finished_ > 0)
        throw std::logic_error("some threads ended while others wait at a barrier");
    }
  }

  void wait(int thread) { switch_to(fibers_[thread], main_); }

 private:
  static void start() {
    FiberScheduler& self = *active;
    arrive(nullptr, &self.main_);
    const int thread = self.current_;
    self.body_(HostBlock(self, thread));
    ++self.finished_;
    switch_to(self.fibers_[thread], self.main_, true);
  }

  static inline thread_local FiberScheduler* active = nullptr;
  const std::function<void(const HostBlock&)>& body_;
  std::vector<Context> fibers_;
  Context main_;
  int current_ = 0;
  int finished_ = 0;
};

void HostBlock::sync() const { scheduler_->wait(thread_); }

int run_block(int threads, const std::function<void(const HostBlock&)>& body, FiberOrder order) {
  return FiberScheduler(threads, body).run(order);
}

}  // namespace tilefft::testing
