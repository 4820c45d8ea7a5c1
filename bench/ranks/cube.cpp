#include "ranks/cube.hpp"

#include "support/random.hpp"

namespace tilefft::bench::on_ranks {

Cube::Cube(DType type, std::int64_t side, bool filtered)
    : type_(type), side_(side), filtered_(filtered) {
  testing::Random random(side);
  for (int axis = 0; axis < 3; ++axis) {
    testing::Values line(side);
    for (testing::Exact& value : line)
      value = {random.real(), is_complex(type) ? random.real() : 0};
    testing::Values bins = testing::dft(line, Direction::forward);
    if (filtered) {
      for (std::int64_t i = 0; i < side; ++i) bins[i] *= gain(i) / static_cast<double>(side);
      bins = testing::dft(bins, Direction::inverse);
    }
    for (std::int64_t i = 0; i < side; ++i) {
      signal_[axis].emplace_back(line[i]);
      spectrum_[axis].emplace_back(bins[i]);
    }
  }
}

double Cube::gain(std::int64_t bin) const {
  return 1 / (1 + 8 * static_cast<double>(std::min(bin, side_ - bin)) / static_cast<double>(side_));
}

/// Calls `visit(element, product)`, with a pointer to floats or to doubles.
template <class Visit>
void Cube::for_each_product(const Factors& factors, const Part& part, const Visit& visit) {
  const View& view = part.view;
  const std::int64_t width = is_complex(view.dtype) ? 2 : 1;
  const auto walk = [&](auto* data) {
    for (std::int64_t x = 0; x < view.shape[0]; ++x) {
      for (std::int64_t y = 0; y < view.shape[1]; ++y) {
        const auto row = factors[0][part.lower[0] + x] * factors[1][part.lower[1] + y];
        auto* const first = data + width * (x * view.strides[0] + y * view.strides[1]);
        for (std::int64_t z = 0; z < view.shape[2]; ++z)
          visit(first + width * z, row * factors[2][part.lower[2] + z]);
      }
    }
  };
  size_of(view.dtype) == width * 8 ? walk(static_cast<double*>(view.data))
                                   : walk(static_cast<float*>(view.data));
}

void Cube::fill(const Part& input) const {
  const bool has_two_parts = is_complex(type_);
  for_each_product(signal_, input, [&](auto* element, std::complex<double> value) {
    element[0] = value.real();
    if (has_two_parts) element[1] = value.imag();
  });
}

double Cube::error_of(const Part& output) const {
  std::array<double, 3> sums{};
  for_each_product(spectrum_, output, [&](const auto* element, std::complex<double> value) {
    const bool has_two_parts = is_complex(output.view.dtype);
    sums[0] += std::norm(std::complex<double>(element[0], has_two_parts ? element[1] : 0) - value);
    sums[1] += std::norm(value);
    sums[2] += 1;
  });
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const bool is_whole = sums[2] == static_cast<double>(side_ * side_ * bins());
  return is_whole ? std::sqrt(sums[0] / sums[1]) : 1;
}

}  // namespace tilefft::bench::on_ranks
