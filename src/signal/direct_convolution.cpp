#include "signal/direct_convolution.hpp"

#include <vector>

#include "problem/layout.hpp"

namespace tilefft {
namespace {

/// An operand, perhaps read backwards along some axes.
struct Factor {
  const char* data;
  Layout layout;
  bool is_conjugated;

  void reverse(const Dims& axes) {
    for (const std::int64_t axis : axes) {
      data += (layout.shape[axis] - 1) * layout.byte_stride(axis);
      layout.strides[axis] = -layout.strides[axis];
    }
  }
};

}  // namespace

DirectSum describe_direct_sum(const View& signal, const View& kernel, const View& output,
                              const Dims& axes, const Dims& starts, bool correlate) {
  Factor samples{static_cast<const char*>(signal.data), checked_layout(signal, "signal"), false};
  Factor taps{static_cast<const char*>(kernel.data), checked_layout(kernel, "kernel"), correlate};
  if (correlate) taps.reverse(axes);
  // The sum is the same either way round, and takes less time with the shorter one as its taps.
  double ratio = 1;
  for (const std::int64_t axis : axes) ratio *= 1.0 * kernel.shape[axis] / signal.shape[axis];
  if (ratio > 1) std::swap(samples, taps);
  taps.reverse(axes);

  std::vector<ProductAxis> all;
  for (int axis = output.shape.size() - 1; axis >= 0; --axis) {
    ProductAxis& added = all.emplace_back(ProductAxis{.results = output.shape[axis],
                                                      .samples = output.shape[axis],
                                                      .result_stride = output.strides[axis],
                                                      .sample_stride = samples.layout.strides[axis],
                                                      .batch_stride = taps.layout.strides[axis]});
    const auto listed = std::ranges::find(axes, axis);
    if (listed == axes.end()) continue;
    added.taps = taps.layout.shape[axis];
    added.samples = samples.layout.shape[axis];
    added.first = starts[listed - axes.begin()] - (added.taps - 1);
    added.tap_stride = std::exchange(added.batch_stride, 0);
  }
  // A row shares its taps. It is best long, with many taps, and with its samples side by side.
  const auto merit = [](const ProductAxis& axis) {
    return (axis.batch_stride == 0 ? 1 : 0) * std::min(axis.results + axis.taps / 8, 256LL) *
           std::min(axis.taps, 8LL) * (std::abs(axis.sample_stride) == 1 ? 4 : 1);
  };
  std::iter_swap(all.begin(), std::ranges::max_element(all, {}, merit));

  DirectSum sum{
      {}, 1, 1, samples.data, taps.data, output.data, samples.is_conjugated, taps.is_conjugated};
  for (const ProductAxis& axis : all) {
    if (sum.axes.size > 0) {
      sum.rows *= axis.results;
      sum.tap_rows *= axis.taps;
    }
    sum.axes.push_back(axis);
  }
  return sum;
}

}  // namespace tilefft
