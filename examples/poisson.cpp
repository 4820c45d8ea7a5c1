// Solves ∇²u = f on a periodic cube that is spread over the ranks:  mpirun -n 4 example_poisson
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include <tilefft/distributed.hpp>

namespace dist = tilefft::distributed;

namespace {

constexpr int n = 48;

/// Calls `visit(element, x, y, z)` with the global indices of each of this rank's elements.
template <class T>
void for_each_element(const tilefft::View& view, const dist::Box& box, const auto& visit) {
  for (int i = 0; i < view.shape[0]; ++i) {
    for (int j = 0; j < view.shape[1]; ++j) {
      for (int k = 0; k < view.shape[2]; ++k)
        visit(dist::element_at<T>(view, i, j, k), box.lower[0] + i, box.lower[1] + j, k);
    }
  }
}

double exact(double x, double y, double z) {
  constexpr double step = 2 * std::numbers::pi / n;
  return std::sin(step * x) * std::cos(2 * step * y) * std::sin(3 * step * z);
}

double solve(const dist::Group& group) {
  const dist::Box planes = dist::Slab::X.box(group.rank(), group.size(), {n, n, n});
  const auto f = dist::allocate_operand<double>(group, planes.shape(), dist::Slab::X);
  for_each_element<double>(f.view(), planes, [](double& value, int x, int y, int z) {
    value = -(1 + 2 * 2 + 3 * 3) * exact(x, y, z);
  });

  // Each rank makes -1 / k² for the part of the spectrum that it will hold.
  const dist::Local modes =
      *dist::placement_of(group, f.view(), dist::Slab::X, {.filter = tilefft::View{}}).spectrum;
  std::vector<double> values(modes.box.count());
  const tilefft::View green(values.data(), modes.box.shape());
  for_each_element<double>(green, modes.box, [](double& value, int x, int y, int z) {
    const auto square = [](int index) { return std::pow(std::min(index, n - index), 2); };
    value = x + y + z == 0 ? 0 : -1 / (square(x) + square(y) + square(z));
  });
  const dist::Plan solver(group, f.view(), dist::Slab::X, {.filter = green});

  double error = 0;
  for_each_element<double>(solver(f), planes, [&](double value, int x, int y, int z) {
    error = std::max(error, std::abs(value - exact(x, y, z)));
  });
  return error;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const dist::Group group = dist::mpi_group(MPI_COMM_WORLD);
  double error = solve(group);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (group.rank() == 0) std::printf("largest error on %d ranks: %.1e\n", group.size(), error);
  MPI_Finalize();
  return error < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
