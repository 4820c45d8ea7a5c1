#include "support/interrupt.hpp"

#include <chrono>
#include <utility>

#include "tilefft/system.hpp"

namespace tilefft {
namespace {

constinit thread_local InterruptScope* innermost_scope = nullptr;

}  // namespace

InterruptScope::InterruptScope(void (*poll)())
    : poll_(poll), outer_(std::exchange(innermost_scope, this)) {}

InterruptScope::~InterruptScope() { innermost_scope = outer_; }

void poll_for_interrupt() {
  // Reading the clock takes as long as a few dozen points.
  detail::points_before_poll = 1 << 16;
  InterruptScope* scope = innermost_scope;
  if (scope == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < scope->due_) return;
  const bool has_started = scope->due_ != decltype(now){};
  scope->due_ = now + InterruptScope::period;
  if (has_started) scope->poll_();
}

}  // namespace tilefft
