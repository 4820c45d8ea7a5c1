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
  enum class Stop { block_barrier, cluster_barrier, end };

  FiberScheduler(int blocks, int threads, const std::function<void(const HostBlock&)>& body,
                 FiberOrder order)
      : body_(body), fibers_(blocks * threads), blocks_(blocks), threads_(threads), order_(order) {
    static thread_local std::vector<std::unique_ptr<char[]>> stacks;
    while (stacks.size() < fibers_.size()) stacks.emplace_back(new char[stack_bytes]);
    for (std::size_t i = 0; i < fibers_.size(); ++i) {
      Context& fiber = fibers_[i];
      getcontext(&fiber.registers);
      fiber.stack = fiber.registers.uc_stack.ss_sp = stacks[i].get();
      fiber.size = fiber.registers.uc_stack.ss_size = stack_bytes;
      makecontext(&fiber.registers, start, 0);
    }
  }

  int run() {
    active = this;
    while (in_turn(blocks_, [&](int block) { return run_to_cluster_barrier(block); }) != Stop::end)
      ++barriers_;
    return barriers_;
  }

  void stop(Stop why) {
    why_ = why;
    switch_to(fibers_[current_], main_, why == Stop::end);
  }

 private:
  /// Where all of `count` stop when each is advanced.
  template <class Advance>
  Stop in_turn(int count, const Advance& advance) {
    const auto nth = [&](int i) {
      return advance(order_ == FiberOrder::rising ? i : count - 1 - i);
    };
    const Stop first = nth(0);
    for (int i = 1; i < count; ++i) {
      if (nth(i) != first) throw std::logic_error("the threads do not reach the same barriers");
    }
    return first;
  }

  Stop run_to_cluster_barrier(int block) {
    for (;; ++barriers_) {
      const Stop reached = in_turn(threads_, [&](int thread) {
        current_ = block * threads_ + thread;
        switch_to(main_, fibers_[current_]);
        return why_;
      });
      if (reached != Stop::block_barrier) return reached;
    }
  }

  static void start() {
    FiberScheduler& self = *active;
    arrive(nullptr, &self.main_);
    self.body_(HostBlock(self, self.current_ / self.threads_, self.current_ % self.threads_));
    self.stop(Stop::end);
  }

  static inline thread_local FiberScheduler* active = nullptr;
  const std::function<void(const HostBlock&)>& body_;
  std::vector<Context> fibers_;
  int blocks_;
  int threads_;
  FiberOrder order_;
  Context main_;
  int current_ = 0;
  int barriers_ = 0;
  Stop why_ = Stop::end;
};

void HostBlock::sync() const { scheduler_->stop(FiberScheduler::Stop::block_barrier); }

void HostBlock::cluster_sync() const { scheduler_->stop(FiberScheduler::Stop::cluster_barrier); }

int run_block(int threads, const std::function<void(const HostBlock&)>& body, FiberOrder order,
              int blocks) {
  return FiberScheduler(blocks, threads, body, order).run();
}

}  // namespace tilefft::testing
