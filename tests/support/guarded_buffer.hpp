// Memory for one or two views, with a known pattern in every byte around and between their
// elements. The pattern reads as NaN, so a stray read shows in the result.
#pragma once

#include "support/reference.hpp"

namespace tilefft::testing {

class GuardedBuffer {
 public:
  /// Holds `layouts`, which share their first element. With no `margin` the allocation ends where
  /// they do, so that a memory checker sees any access past them.
  GuardedBuffer(const std::vector<View>& layouts, Device device, std::int64_t margin = 64,
                bool misaligned = false);

  /// `layout`, placed on this buffer.
  View view(View layout) const;

  /// Also makes this the state that the checks below compare with.
  void write(const View& layout, const Values& values);
  Values read(const View& layout) const;

  /// Whether every byte outside the elements of `layouts` is as it was.
  bool unchanged_outside(const std::vector<View>& layouts) const;

 private:
  std::vector<unsigned char> download() const;

  std::int64_t origin_ = 0;
  std::vector<unsigned char> before_;
  Memory memory_;
};

/// The offset in bytes of each element, in C order.
std::vector<std::int64_t> element_offsets(const View& layout);

}  // namespace tilefft::testing
