// A spectral solve: in one call, and in the three that it would otherwise take.
#include "ranks/cube.hpp"

namespace tilefft::bench::on_ranks {

namespace dist = distributed;

std::vector<Way> solving_ways(const Cube& cube, const dist::Group& group) {
  const std::int64_t n = cube.side();
  const dist::Box planes = dist::Slab::X.box(group.rank(), group.size(), {n, n, n});
  const auto grid = std::make_shared<dist::Operand<double>>(
      dist::allocate_operand<double>(group, planes.shape(), dist::Slab::X));
  const auto gains_in = [&](const dist::Box& box) {
    auto gains = std::make_shared<std::vector<double>>();
    const auto& [lower, upper] = box;
    for (auto x = lower[0]; x < upper[0]; ++x) {
      for (auto y = lower[1]; y < upper[1]; ++y) {
        for (auto z = lower[2]; z < upper[2]; ++z)
          gains->push_back(cube.gain(x) * cube.gain(y) * cube.gain(z));
      }
    }
    return gains;
  };
  const Part part{grid->view(), planes.lower};
  const auto in_three_calls = [&](const char* name, bool reshape) -> Way {
    const dist::Plan forward(group, grid->view(), dist::Slab::X, {.reshape = reshape});
    const dist::Local& modes = forward.placement().output;
    const dist::Plan inverse(
        group, modes.view, reshape ? dist::Slab::X : dist::Slab::Y,
        {.size = {n, n, n}, .norm = Norm::backward, .kind = Kind::c2r, .reshape = reshape});
    return {name, "with a plain loop for the product", part, part,
            [=, gains = gains_in(modes.box)] {
              auto* bin = static_cast<std::complex<double>*>(forward(*grid).data);
              for (const double gain : *gains) *bin++ *= gain;
              inverse(*grid);
            }};
  };

  const dist::Box modes = dist::Slab::Y.box(group.rank(), group.size(), {n, n, n / 2 + 1});
  const auto gains = gains_in(modes);
  const dist::Plan solver(group, grid->view(), dist::Slab::X,
                          {.filter = View(*gains, modes.shape())});
  return {{"tilefft", "one call", part, part, [=, kept = gains] { solver(*grid); },
           solver.workspace_bytes()},
          in_three_calls("three calls", true),
          in_three_calls("three with reshape off", false)};
}

}  // namespace tilefft::bench::on_ranks
