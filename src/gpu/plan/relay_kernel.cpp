#include "gpu/plan/relay_kernel.hpp"

#include <cmath>

#include <fmt/format.h>

#include "gpu/plan/kernel_choice.hpp"

namespace tilefft {
namespace {

constexpr std::size_t candidate_count = 400;
/// Where a block keeps its ticket.
constexpr int ticket_bytes = 128;

constexpr Hardware::Size nominal_size{1, 0, 12.8};

double nominal_cycles(const Demand& demand) { return cycles_relayed(demand, nominal_size, {}); }

/// Adds the best kernel of one of `count` passes that keeps to a budget, if there is any.
void add_best(RelayKernel& relay, const Pass& pass, const Ranking& candidates, std::size_t count,
              int threads, int blocks, const Hardware& hardware) {
  const Candidate* best = nullptr;
  Demand best_demand;
  double least = HUGE_VAL;
  for (const Candidate& each : candidates.best()) {
    const int bytes = each.shared_bytes + each.shared_bytes / 32;
    if (each.work.threads > threads || each.kernel.cluster > 1 ||
        bytes > hardware.shared_bytes_for(blocks))
      continue;
    Demand demand = relayed_demand_of(pass, each, threads, blocks);
    demand.memory *= leaves_little_cache(blocks, bytes, hardware) ? 1.12 : 1;
    Demand among_others = demand;
    among_others.code *= static_cast<double>(count);
    if (const double cycles = nominal_cycles(among_others); cycles < least)
      std::tie(best, best_demand, least) = std::tuple{&each, demand, cycles};
  }
  if (best == nullptr) return;
  relay.passes.emplace_back(best->kernel).resident_blocks = blocks;
  relay.demand += best_demand;
  relay.lives.push_back(best_demand.lives * best->kernel.items /
                        static_cast<double>(pass.batch.count));
}

Hardware less_ticket(Hardware hardware, int blocks) {
  hardware.shared_bytes -= blocks * ticket_bytes;
  hardware.block_shared_bytes -= blocks * ticket_bytes;
  return hardware;
}

}  // namespace

int RelayKernel::thread_count() const {
  return std::ranges::max(passes, {}, &PassKernel::thread_count).thread_count();
}

int RelayKernel::shared_bytes() const {
  return std::ranges::max(passes, {}, &PassKernel::shared_bytes).shared_bytes();
}

Ranking relay_candidates(const Pass& pass, const Hardware& hardware) {
  return search(pass, hardware, candidate_count);
}

std::vector<RelayKernel> rank_relays(Passes passes, std::span<const Ranking> candidates,
                                     const Hardware& hardware, std::size_t count) {
  std::set<std::pair<int, int>> budgets;
  for (const Ranking& ranking : candidates) {
    for (const Candidate& each : ranking.best())
      budgets.emplace(each.work.threads, each.kernel.resident_blocks);
  }
  std::vector<RelayKernel> kernels;
  for (const auto& [threads, blocks] : budgets) {
    const Hardware room = less_ticket(hardware, blocks);
    RelayKernel kernel;
    for (std::size_t i = 0; i < passes.size(); ++i)
      add_best(kernel, passes[i], candidates[i], passes.size(), threads, blocks, room);
    if (kernel.passes.size() == passes.size() && kernel.thread_count() == threads)
      kernels.push_back(std::move(kernel));
  }
  std::ranges::stable_sort(kernels, {},
                           [](const RelayKernel& kernel) { return nominal_cycles(kernel.demand); });
  kernels.resize(std::min(kernels.size(), count));
  for (RelayKernel& kernel : kernels) {
    for (PassKernel& pass : kernel.passes)
      lay_out(pass, less_ticket(hardware, pass.resident_blocks));
    auto& last = kernel.passes.back().lines;
    kernel.passes[0].lines[0].form.source.streams = last[last.size - 1].form.sink.streams = true;
  }
  return kernels;
}

std::vector<RelayKernel> rank_relays(Passes passes, const Hardware& hardware, std::size_t count) {
  std::vector<Ranking> candidates;
  for (const Pass& pass : passes) candidates.push_back(relay_candidates(pass, hardware));
  return rank_relays(passes, candidates, hardware, count);
}

RelayOrder order_of(Passes passes, const RelayKernel& kernel) {
  const std::size_t count = passes.size();
  const RelayPart& first = passes[0].relay;
  RelayOrder order{};
  order.slices = static_cast<unsigned>(divided_up(passes[0].batch.count, first.slice_items));
  order.ring = static_cast<unsigned>(first.ring);
  for (std::size_t i = 0; i < count; ++i) {
    const RelayPart& part = passes[i].relay;
    const auto blocks = static_cast<unsigned>(divided_up(part.slice_items, kernel.passes[i].items));
    order.passes[i] = {blocks, static_cast<unsigned>(std::ceil(part.lag * blocks)),
                       part.slice_items, part.slot_bytes[0], part.slot_bytes[1]};
    order.period += blocks;
  }
  // A pass's tickets stray from even steps by less than one block for each pass. If that could put
  // one before a ticket that it waits for, each pass lags by one whole period, which is always
  // safe.
  const auto stray = [&](std::size_t i) { return (count + 1.0) / order.passes[i].blocks; };
  bool is_safe = true;
  for (std::size_t i = 0; i < count; ++i) {
    const double next = i + 1 < count               ? passes[i + 1].relay.lag
                        : order.ring < order.slices ? order.ring
                                                    : HUGE_VAL;
    is_safe = is_safe && next - passes[i].relay.lag >= 1 + stray(i) + stray((i + 1) % count);
  }
  for (unsigned i = 0; i < count && !is_safe; ++i) order.passes[i].lag = i * order.passes[i].blocks;
  return order;
}

long_index ticket_count(const RelayOrder& order, int pass_count) {
  const RelayOrder::Pass& last = order.passes[pass_count - 1];
  return (order.slices + divided_up(last.lag, last.blocks)) * order.period;
}

std::string describe(const RelayKernel& kernel, std::size_t pass) {
  return fmt::format("{}; {} of {} in a relay through L2", describe(kernel.passes[pass]), pass + 1,
                     kernel.passes.size());
}

}  // namespace tilefft
