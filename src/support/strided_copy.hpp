// Walks two arrays of one shape and any strides on the host, in the order that suits the cache:
// in runs along the output's fastest axis, as long as both layouts allow, and in squares where the
// copy transposes. What a run does is the caller's, so it can convert values or split them.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "tilefft/view.hpp"

namespace tilefft::strided {

/// The caller chooses the strides' unit, and offsets come back in it.
struct Axis {
  std::int64_t length = 1;
  std::int64_t in = 0;
  std::int64_t out = 0;
};
using Axes = std::vector<Axis>;

inline Axes axes_in_bytes(const View& from, const View& to) {
  const std::int64_t in = size_of(from.dtype);
  const std::int64_t out = size_of(to.dtype);
  Axes axes(from.shape.size());
  for (int i = 0; i < from.shape.size(); ++i)
    axes[i] = {from.shape[i], from.strides[i] * in, to.strides[i] * out};
  return axes;
}

/// Joins the axes that are one longer axis on both sides, and sorts them by output stride.
inline Axes merged(Axes axes) {
  std::erase_if(axes, [](const Axis& axis) { return axis.length == 1; });
  std::ranges::sort(axes, {}, [](const Axis& axis) { return std::abs(axis.out); });
  for (std::size_t i = axes.size(); i-- > 1;) {
    Axis& inner = axes[i - 1];
    if (axes[i].in != inner.in * inner.length || axes[i].out != inner.out * inner.length) continue;
    inner.length *= axes[i].length;
    axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return axes;
}

/// Calls `visit(in, out)` with the offsets of every index of `axes`. The first is the fastest.
template <class Visit>
void for_each_offset(std::span<const Axis> axes, std::int64_t in, std::int64_t out,
                     const Visit& visit) {
  if (axes.empty()) return visit(in, out);
  const Axis& slowest = axes.back();
  for (std::int64_t i = 0; i < slowest.length; ++i)
    for_each_offset(axes.first(axes.size() - 1), in + i * slowest.in, out + i * slowest.out, visit);
}

class Runs {
 public:
  explicit Runs(Axes axes) : axes_(merged(std::move(axes))) {
    if (axes_.size() < 2) axes_.resize(2);
    std::iter_swap(axes_.begin() + 1,
                   std::ranges::min_element(axes_.begin() + 1, axes_.end(), {},
                                            [](const Axis& axis) { return std::abs(axis.in); }));
  }

  /// The axis that the runs lie along.
  const Axis& along() const { return axes_[0]; }

  /// Calls `copy_run(in, out, count)` for runs that cover every element.
  template <class CopyRun>
  void for_each(const CopyRun& copy_run) const {
    constexpr std::int64_t square = 16;
    const Axis run = axes_[0];
    const Axis across = axes_[1];
    const bool transposes = across.length > 1 && std::abs(across.in) < std::abs(run.in);
    for_each_offset(std::span(axes_).subspan(2), 0, 0, [&](std::int64_t in, std::int64_t out) {
      const auto copy_rows = [=](std::int64_t top, std::int64_t rows, std::int64_t left,
                                 std::int64_t count) {
        std::int64_t from = in + top * across.in + left * run.in;
        std::int64_t to = out + top * across.out + left * run.out;
        for (; rows > 0; --rows, from += across.in, to += across.out) copy_run(from, to, count);
      };
      if (!transposes) return copy_rows(0, across.length, 0, run.length);
      for (std::int64_t top = 0; top < across.length; top += square) {
        for (std::int64_t left = 0; left < run.length; left += square)
          copy_rows(top, std::min(square, across.length - top), left,
                    std::min(square, run.length - left));
      }
    });
  }

 private:
  /// The fastest of the output, the fastest of the input among the rest, and then the others.
  Axes axes_;
};

/// Bit for bit, between views of one type that do not overlap.
inline void copy(const View& from, const View& to) {
  const Runs runs(axes_in_bytes(from, to));
  const Axis step = runs.along();
  const std::int64_t size = size_of(from.dtype);
  const auto* const source = static_cast<const char*>(from.data);
  auto* const sink = static_cast<char*>(to.data);
  if (step.in == size && step.out == size) {
    return runs.for_each([=](std::int64_t in, std::int64_t out, std::int64_t count) {
      std::memcpy(sink + out, source + in, count * size);
    });
  }
  runs.for_each([=](std::int64_t in, std::int64_t out, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i)
      std::memcpy(sink + out + i * step.out, source + in + i * step.in, size);
  });
}

}  // namespace tilefft::strided
