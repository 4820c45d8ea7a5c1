// One task of a relay: the kernel of its pass, on part of a slice.
#pragma once

#include "gpu/kernels/pass.hpp"
#include "gpu/kernels/relay_order.hpp"

namespace tilefft::kernels {

/// `Relay::kernels` is an array with the `PassKernel` of each pass.
template <class Relay>
inline constexpr int relay_passes = sizeof(Relay::kernels) / sizeof(PassKernel);

template <class Relay, int Pass>
struct RelaySpec {
  static constexpr PassKernel kernel = Relay::kernels[Pass];
};

/// Those of each pass from `Pass` on.
template <class Relay, int Pass = 0, bool IsLast = Pass + 1 == relay_passes<Relay>>
struct PassArguments {
  alignas(relay_alignment) ArgumentsOf<RelaySpec<Relay, Pass>> own;
};
template <class Relay, int Pass>
struct PassArguments<Relay, Pass, false> {
  alignas(relay_alignment) ArgumentsOf<RelaySpec<Relay, Pass>> own;
  PassArguments<Relay, Pass + 1> rest;
};

template <class Relay>
struct RelayArguments {
  RelayOrder order;
  PassArguments<Relay> passes;
};

/// Calls `use(spec, arguments)` for one pass.
template <class Relay, int Pass, bool IsLast, class Use>
TILEFFT_INLINE void with_pass(int pass, const PassArguments<Relay, Pass, IsLast>& arguments,
                              const Use& use) {
  if constexpr (!IsLast) {
    if (pass != Pass) return with_pass(pass, arguments.rest, use);
  }
  use(tile::number<Pass>{}, arguments.own);
}

template <class Spec, class Block, class Callbacks>
TILEFFT_INLINE void run_task(const Block& block, const RelayOrder& order,
                             const RelayOrder::Pass& own, const RelayTask& task,
                             const ArgumentsOf<Spec>& arguments, const Callbacks& callbacks,
                             void* shared) {
  const long_index slice = order.backwards ? order.slices - 1 - task.slice : task.slice;
  const long_index shift = task.slice % order.ring - slice;
  const long_index first = slice * own.slice_items;
  const long_index left = arguments.batch.count - first;
  const long_index count = left < own.slice_items ? left : own.slice_items;
  constexpr int items = Spec::kernel.items;
  if (long_index{task.block} * items >= count) return;
  run_pass(BlockContext<Spec, Block, Callbacks>{
      block,
      task.block,
      arguments,
      callbacks,
      shared,
      {first, first + count, shift * own.source_slot_bytes, shift * own.sink_slot_bytes}});
}

}  // namespace tilefft::kernels
