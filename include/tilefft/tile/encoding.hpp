// Says which thread holds which element of a tile, and in which register.
//
//   X  the tile's own dimensions
//   H  the factors of one X length, slowest first
//   R  replication factors: threads that differ only in R hold the same elements
//   P  thread coordinates, each merging some R and H factors, slowest first
//   Y  register coordinates, each exactly one H factor
//   D  the position in a thread's buffer: the Y coordinates packed row-major
//
// A pair (major, minor) names a factor: major 0 is R, major k + 1 is X_k, and minor is the
// position in that list. Every factor belongs to exactly one P or one Y.
//
// An encoding is a plain value. Kernels take it as a template argument, and the planner examines
// the same value at run time.
#pragma once

#include "tilefft/tile/containers.hpp"

namespace tilefft::tile {

inline constexpr int max_dimensions = 4;  ///< X dimensions, and P dimensions
inline constexpr int max_factors = 12;    ///< entries in any one list of an encoding

using factor_list = list<int, max_factors>;

struct encoding {
  factor_list r_lengths{};
  list<factor_list, max_dimensions> h_lengths{};
  list<factor_list, max_dimensions> p_majors{};
  list<factor_list, max_dimensions> p_minors{};
  factor_list y_majors{};
  factor_list y_minors{};
};

/// A factor as one digit of a thread's number or of D. A step in it is a step of `stride` along
/// X dimension `axis`.
struct digit {
  static constexpr int replica = -1;  ///< the `axis` of an R factor

  int length = 1;
  int axis = replica;
  int stride = 0;
};

/// A mixed-radix number system, slowest digit first.
using digit_list = list<digit, 2 * max_factors>;

enum class encoding_fault {
  none,
  bad_length,
  unpaired_lists,
  no_such_factor,
  y_on_r,
  unused_factor,
  reused_factor
};

namespace detail {

TILEFFT_INLINE constexpr const factor_list& factors_of(const encoding& code, int major) {
  return major == 0 ? code.r_lengths : code.h_lengths[major - 1];
}

TILEFFT_INLINE constexpr int product(const factor_list& factors, int from = 0) {
  int result = 1;
  for (int i = from; i < factors.size; ++i) result *= factors[i];
  return result;
}

TILEFFT_INLINE constexpr void append_digits(digit_list& digits, const encoding& code,
                                            const factor_list& majors, const factor_list& minors) {
  for (int i = 0; i < majors.size; ++i) {
    const factor_list& factors = factors_of(code, majors[i]);
    if (factors[minors[i]] == 1) continue;
    digits.push_back({factors[minors[i]], majors[i] - 1, product(factors, minors[i] + 1)});
  }
}

}  // namespace detail

TILEFFT_INLINE constexpr encoding_fault find_fault(const encoding& code) {
  if (code.p_majors.size != code.p_minors.size) return encoding_fault::unpaired_lists;
  int uses[max_dimensions + 1][max_factors] = {};
  for (int p = 0; p <= code.p_majors.size; ++p) {
    const bool is_y = p == code.p_majors.size;
    const factor_list& majors = is_y ? code.y_majors : code.p_majors[p];
    const factor_list& minors = is_y ? code.y_minors : code.p_minors[p];
    if (majors.size != minors.size) return encoding_fault::unpaired_lists;
    for (int i = 0; i < majors.size; ++i) {
      if (majors[i] < 0 || majors[i] > code.h_lengths.size || minors[i] < 0 ||
          minors[i] >= detail::factors_of(code, majors[i]).size) {
        return encoding_fault::no_such_factor;
      }
      if (is_y && majors[i] == 0) return encoding_fault::y_on_r;
      if (++uses[majors[i]][minors[i]] > 1) return encoding_fault::reused_factor;
    }
  }
  for (int major = 0; major <= code.h_lengths.size; ++major) {
    const factor_list& factors = detail::factors_of(code, major);
    for (int minor = 0; minor < factors.size; ++minor) {
      if (factors[minor] < 1) return encoding_fault::bad_length;
      if (uses[major][minor] == 0) return encoding_fault::unused_factor;
    }
  }
  return code.h_lengths.size == 0 ? encoding_fault::bad_length : encoding_fault::none;
}

/// The digits of a thread's number: all P dimensions merged, without factors of length 1.
TILEFFT_INLINE constexpr digit_list thread_digits(const encoding& code) {
  digit_list digits;
  for (int p = 0; p < code.p_majors.size; ++p) {
    detail::append_digits(digits, code, code.p_majors[p], code.p_minors[p]);
  }
  return digits;
}

/// The digits of D, without factors of length 1.
TILEFFT_INLINE constexpr digit_list register_digits(const encoding& code) {
  digit_list digits;
  detail::append_digits(digits, code, code.y_majors, code.y_minors);
  return digits;
}

/// How many numbers the digits from `from` on can spell.
TILEFFT_INLINE constexpr int count_of(const digit_list& digits, int from = 0) {
  int count = 1;
  for (int i = from; i < digits.size; ++i) count *= digits[i].length;
  return count;
}

/// What `index` contributes to the coordinate along `axis`. An element's coordinate is the
/// contribution of its thread plus that of its register.
TILEFFT_INLINE constexpr int coordinate_of(const digit_list& digits, int index, int axis) {
  int coordinate = 0;
  for (int i = digits.size - 1; i >= 0; --i) {
    if (digits[i].axis == axis) coordinate += index % digits[i].length * digits[i].stride;
    index /= digits[i].length;
  }
  return coordinate;
}

}  // namespace tilefft::tile
