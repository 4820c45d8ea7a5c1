// Calls in the memory of the next lines, a little with each butterfly of these. Otherwise a core
// takes turns at waiting for memory and at computing.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilefft::cpu_backend {

inline constexpr std::ptrdiff_t cache_line = 64;

class Lookahead {
 public:
  /// What is asked for at once.
  static constexpr std::ptrdiff_t piece = 4 * cache_line;

  /// Rows of `run` bytes.
  struct Region {
    const char* first = nullptr;
    std::ptrdiff_t run = 0;
    std::ptrdiff_t stride = 0;
    std::int64_t rows = 0;

    std::int64_t pieces() const { return rows * ((run + piece - 1) / piece); }
  };

  /// As one row if they leave no gaps. A cache line that a row starts within is left out: the lines
  /// before these have brought it.
  static Region region(const char* first, std::ptrdiff_t run, std::ptrdiff_t stride,
                       std::int64_t rows) {
    if (run == 0 || rows == 0) return {};
    first += cache_line - 1;
    if (stride >= 0 && stride <= run + cache_line) return {first, run + (rows - 1) * stride, 0, 1};
    return {first, run, stride, rows};
  }

  /// Spreads the two regions over that many of the vectors that stages store.
  Lookahead(const Region& first, const Region& second, std::int64_t vectors)
      : now_(first.rows > 0 ? first : second),
        then_(first.rows > 0 ? second : Region{}),
        rate_((unit * (first.pieces() + second.pieces()) + vectors - 1) / vectors) {}

  [[gnu::always_inline]] void advance(int vectors) {
    for (credit_ += vectors * rate_; credit_ > 0; credit_ -= unit) {
      const char* const next = now_.first + at_;
      __builtin_prefetch(next, 0, 2);
      __builtin_prefetch(next + cache_line, 0, 2);
      __builtin_prefetch(next + 2 * cache_line, 0, 2);
      __builtin_prefetch(next + 3 * cache_line, 0, 2);
      at_ += piece;
      if (at_ < now_.run) continue;
      at_ = 0;
      now_.first += now_.stride;
      if (--now_.rows > 0) continue;
      now_ = then_;
      then_.rows = 0;
      if (now_.rows == 0) credit_ = rate_ = 0;
    }
  }

 private:
  /// A piece, as `rate_` and `credit_` count.
  static constexpr std::int64_t unit = 1024;

  Region now_;
  Region then_;
  std::int64_t rate_;
  std::int64_t credit_ = 0;
  std::ptrdiff_t at_ = 0;
};

}  // namespace tilefft::cpu_backend
