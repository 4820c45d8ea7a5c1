#include "signal/host_statistics.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "problem/layout.hpp"
#include "support/interrupt.hpp"

namespace tilefft {
namespace {

double median_of(std::vector<double>& values) {
  if (std::any_of(values.begin(), values.end(), [](double value) { return std::isnan(value); }))
    return NAN;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

}  // namespace

void take_medians(const View& spectra, const View& medians) {
  const std::int64_t count = spectra.shape.back();
  const std::int64_t parts = is_complex(spectra.dtype) ? 2 : 1;
  double bias = 1;
  for (std::int64_t even = 2; even < count; even += 2)
    bias -= 1 / (static_cast<double>(even) * static_cast<double>(even + 1));
  const auto* rows = static_cast<const double*>(spectra.data);
  std::vector<double> values(count);
  const std::int64_t results = parts * checked_product(medians.shape, "output");
  for (std::int64_t i = 0; i < results; ++i) {
    for (std::int64_t j = 0; j < count; ++j)
      values[j] = rows[(i / parts * count + j) * parts + i % parts];
    count_work(count);
    static_cast<double*>(medians.data)[i] = median_of(values) / bias;
  }
}

void unwrap(const View& angles, int axis) {
  constexpr double cycle = 2 * std::numbers::pi;
  auto* values = static_cast<double*>(angles.data);
  const std::int64_t stride = angles.strides[axis];
  const std::int64_t count = checked_product(angles.shape, "output");
  for (std::int64_t i = 0; i < count; ++i) {
    count_work(1);
    if (i / stride % angles.shape[axis] == 0) continue;
    const double cycles = (values[i] - values[i - stride]) / cycle;
    values[i] -= cycle * std::copysign(std::ceil(std::abs(cycles) - 0.5), cycles);
  }
}

}  // namespace tilefft
