#include "gpu/plan/grid.hpp"

#include <bit>
#include <cstring>

namespace tilefft {

LaunchGrid grid_of(const Pass& pass, const PassKernel& kernel, int multiprocessors) {
  const int halo = kernel.lines[0].form.halo();
  if (!kernel.sums())
    return {divided_up(std::max<long_index>(pass.batch.count - halo, halo > 0 ? 1 : 0),
                       kernel.items - halo) *
            kernel.cluster};
  const LineKernel& line = kernel.lines[0];
  const long_index items = pass.batch.count;
  const long_index resident = long_index{multiprocessors} * kernel.resident_blocks * kernel.items;
  const long_index turns = divided_up(pass.terms.count, pass.sum().twins ? 2 : 1);
  LaunchGrid grid;
  grid.parts = std::clamp<long_index>(resident / items, 1, turns);
  // Items that fill over a third of the GPU would leave much of it idle; smaller parts even it out.
  if (grid.parts < 3 && items < 2 * resident)
    grid.parts =
        std::clamp<long_index>(std::min(4 * resident / items, turns / 8), grid.parts, turns);
  grid.blocks = divided_up(items * grid.parts, kernel.items);
  grid.partial_bytes = grid.blocks * kernel.items * line.fft.length() * kernel.complex_bytes() /
                       (pass.sum().term.chain.ends_real ? 2 : 1);

  // A warp should read at least a 32-byte sector of each accumulator.
  const unsigned most = total_threads / std::max(8 / line.interleaved_sums(), 1);
  const auto wanted = static_cast<unsigned>(divided_up(grid.parts, 4));
  grid.adders = static_cast<int>(std::bit_floor(std::min(wanted, most)));
  const int together = kernel.totalled_items();
  grid.total_blocks = divided_up(divided_up(items, together) * together * kernel.totalled_runs(),
                                 total_threads / grid.adders);
  return grid;
}

RelayLaunch::RelayLaunch(const Problem& problem, const Launch& launch, const RelayKernel& kernel,
                         const std::function<const void*(std::size_t)>& table_of)
    : order(order_of(launch.passes(), kernel)) {
  order.counters = reinterpret_cast<unsigned*>(launch.counters);
  order.backwards = launch.backwards;
  const auto append = [&](const auto* part) {
    const std::size_t at = arguments.size();
    arguments.resize(at + divided_up(sizeof(*part), relay_alignment) * relay_alignment);
    std::memcpy(&arguments[at], part, sizeof(*part));
  };
  append(&order);
  for (std::size_t i = 0; i < kernel.passes.size(); ++i) {
    with_real(problem.compute, [&]<class Real>() {
      with_arguments<Real>(problem, i == 0 ? launch : launch.followers[i - 1], kernel.passes[i], {},
                           table_of(i), append);
    });
  }
}

}  // namespace tilefft
