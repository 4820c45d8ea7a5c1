// Chooses which of a great many rows or columns to show. Landmarks are offered in order of
// importance, and each is taken if it still fits, counting one slot for each stretch left out.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

namespace tilefft::explaining {

class Selection {
 public:
  /// Stands for a stretch that is left out.
  static constexpr std::int64_t elided = -1;

  /// Starts with all of them if they fit, and otherwise with the first and the last.
  Selection(std::int64_t count, std::int64_t room) : count_(count), room_(room) {
    for (std::int64_t i = 0; count <= room && i < count; ++i) chosen_.insert(i);
    chosen_.insert({0, count - 1});
  }

  void offer(std::int64_t i) {
    if (i < 0 || i >= count_ || !chosen_.insert(i).second) return;
    if (std::ssize(slots()) > room_) chosen_.erase(i);
  }

  std::vector<std::int64_t> slots() const {
    std::vector<std::int64_t> slots;
    std::int64_t next = 0;
    for (const std::int64_t i : chosen_) {
      if (i > next) slots.push_back(i == next + 1 ? next : elided);
      slots.push_back(i);
      next = i + 1;
    }
    return slots;
  }

 private:
  std::int64_t count_;
  std::int64_t room_;
  std::set<std::int64_t> chosen_;
};

}  // namespace tilefft::explaining
