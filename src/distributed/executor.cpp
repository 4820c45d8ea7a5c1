#include "distributed/executor.hpp"

#include <fmt/format.h>

#include "api/devices.hpp"
#include "distributed/box_copy.hpp"
#include "problem/axes.hpp"
#include "problem/fusion.hpp"
#include "problem/layout.hpp"

namespace tilefft::distributed {

Executor::Executor(std::shared_ptr<Group::State> group, Job job)
    : group_(std::move(group)),
      job_(std::move(job)),
      name_(fmt::format("a run of plan {}", ++group_->plans_made)) {
  group_->ranks.together([&] {
    route_ = choose_route(job_);
    placement_ = placement_on(job_, route_, group_->ranks.rank());
    check_broadcasts();
  });
  group_->fence(job_.device);
  const bool is_mapped = group_->heap.is_mapped(job_.device);
  collects_ = ends_with_exchange(job_, route_) && is_mapped && job_.device == cpu();
  pads_workspaces_ = is_mapped && job_.device == cpu() && group_->ranks.node_count() == 1;
  std::array<std::size_t, 2> bytes{};
  for (std::size_t index = 1; has_workspace(index); ++index) {
    std::size_t& most = bytes[(index - 1) % 2];
    for (int rank = 0; rank < group_->ranks.size(); ++rank)
      most = std::max(most, span_bytes(workspace_layout(index, rank)));
  }
  for (int i = 0; i < 2 && bytes[i] > 0; ++i)
    workspaces_[i] = group_->heap.workspace(i, bytes[i], job_.device);
  group_->ranks.together([&] { plan_stages(is_mapped); });
}

Executor::~Executor() { finish_all_streams(job_.device); }

bool Executor::is_in_workspace(std::size_t index) const {
  return index > 0 && index < route_.size() - (ends_with_exchange(job_, route_) ? 1 : 0);
}

bool Executor::has_workspace(std::size_t index) const {
  return is_in_workspace(index) || (collects_ && index + 1 == route_.size());
}

View Executor::layout_of(std::size_t index, int rank) const {
  if (is_in_workspace(index)) return workspace_layout(index, rank);
  return (index == 0 ? job_.input : job_.output).view_of(rank, job_.device);
}

View Executor::workspace_layout(std::size_t index, int rank) const {
  const Stage& stage = route_[index];
  View layout(nullptr, stage.from, stage.before[rank].shape(), {}, job_.device);
  if (!pads_workspaces_) return layout;
  // A stride that is rich in twos puts a whole line in a few sets of the cache.
  const std::int64_t element = size_of(stage.from);
  const Dims axes = options_of(job_, route_, index).axes;
  for (int axis = layout.shape.size() - 2; axis >= 0; --axis) {
    std::int64_t& stride = layout.strides[axis];
    stride = layout.strides[axis + 1] * layout.shape[axis + 1];
    if (is_listed(axes, axis) && stride * element >= 4096 && stride * element % 512 == 0)
      stride += 64 / element;
  }
  return layout;
}

LocalStage Executor::local_stage(std::size_t index) const {
  const int me = group_->ranks.rank();
  return {options_of(job_, route_, index), layout_of(index, me), route_[index].before[me],
          route_[index].to};
}

/// The stages cut the arrays into pieces, which could hide a wrong shape.
void Executor::check_broadcasts() const {
  const ArrayContext context{scalar_of(job_.input.dtype), job_.device};
  const auto check = [&](const View& array, const char* name, const Local& local) {
    if (!is_empty(local.box)) broadcast_array(array, name, local.view.shape, context);
  };
  const Arrays arrays = arrays_of(job_.transform);
  for (const View& array : arrays.load) check(array, "load: multiply", placement_.input);
  for (const View& array : arrays.store) check(array, "store: multiply", placement_.output);
  if (arrays.filter) check(*arrays.filter, "filter", *placement_.spectrum);
}

void Executor::check_arrays(const Arrays& arrays) const {
  const auto check = [](std::span<const View> given, std::span<const View> planned,
                        const char* name) {
    if (std::ranges::equal(given, planned, {}, without_data, without_data)) return;
    throw InvalidArgument(
        fmt::format("{}: its arrays differ in number, type, shape, strides or device from those "
                    "that the plan was "
                    "made with. Pass arrays like those, or make another plan.",
                    name));
  };
  const auto one = [](const std::optional<View>& view) {
    return view ? std::span(&*view, 1) : std::span<const View>();
  };
  const Arrays planned = arrays_of(job_.transform);
  check(arrays.load, planned.load, "load");
  check(arrays.store, planned.store, "store");
  check(one(arrays.filter), one(planned.filter), "filter");
}

void Executor::plan_stages(bool is_mapped) {
  const int me = group_->ranks.rank();
  const std::size_t last = route_.size() - 1;
  for (std::size_t index = 0; index < last; ++index) {
    const auto layout = [&](int rank) {
      return rank != me && has_workspace(index + 1) ? workspace_layout(index + 1, rank)
                                                    : layout_of(index + 1, rank);
    };
    const Destination destination{route_[index + 1].before, layout, is_mapped};
    exchanges_.emplace_back(group_->ranks, job_, route_[index], local_stage(index), destination);
    scratch_bytes_ = std::max(scratch_bytes_, exchanges_.back().scratch_bytes());
  }
  if (!is_empty(job_.output.boxes[me]) && !local_stage(last).only_copies()) {
    last_stage_ = local_stage(last);
    last_stage_->options.in_place = last == 0;
    last_plan_.add(*last_stage_, job_.output.boxes[me], placement_.output.view);
    scratch_bytes_ = std::max(scratch_bytes_, last_plan_.scratch_bytes());
  }
  scratch_ = allocate_private(scratch_bytes_, job_.device);
}

std::size_t Executor::workspace_bytes() const {
  std::size_t bytes = scratch_bytes_;
  for (const auto& block : workspaces_) bytes += block ? block->bytes : 0;
  for (const Exchange& exchange : exchanges_) bytes += exchange.slots_bytes();
  return bytes;
}

std::shared_ptr<Block> Executor::check_storage(Storage storage, const View& layout,
                                               const char* name, Facts& facts) const {
  std::shared_ptr<Block> block;
  if (job_.device != cpu()) {
    block = group_->heap.find(storage.data);
    if (!block || block->device != job_.device) {
      throw NotSymmetric(
          fmt::format("{}: it is not in this group's symmetric memory on the GPU. Get it from "
                      "allocate_operand.",
                      name));
    }
    const std::size_t offset = static_cast<char*>(storage.data) - block->own.get();
    facts.push_back({place_in_heap,
                     fmt::format("the {} at byte {} of allocation {}", name, offset, block->id)});
    storage.bytes = std::min(storage.bytes, block->bytes - offset);
  } else {
    check_host_pointer(storage.data, name);
  }
  if (storage.data == nullptr) storage.bytes = 0;
  if (job_.is_move()) {
    if (storage.bytes >= span_bytes(layout)) return block;
    throw BufferTooSmall(
        fmt::format("{}: its buffer has {} bytes, and needs {}. Make it as large as its box.", name,
                    storage.bytes, span_bytes(layout)));
  }
  placement_.check_room(storage.bytes);
  const std::size_t alignment =
      block ? std::max(size_of(job_.input.dtype), size_of(job_.output.dtype))
            : size_of(real_type_of(layout.dtype));
  const bool is_used = !is_empty(placement_.input.box) || !is_empty(placement_.output.box);
  if (is_used && reinterpret_cast<std::uintptr_t>(storage.data) % alignment != 0)
    throw InvalidArgument(
        fmt::format("{}: its address is not a multiple of {}. Align it.", name, alignment));
  return block;
}

std::vector<char*> Executor::bases_of(const Block* block, void* own) const {
  std::vector<char*> bases(group_->ranks.size());
  for (std::size_t rank = 0; block != nullptr && rank < block->peers.size(); ++rank) {
    if (block->peers[rank])
      bases[rank] = block->peers[rank].get() + (static_cast<char*>(own) - block->own.get());
  }
  return bases;
}

void Executor::collect(void* output) const {
  const Ranks& ranks = group_->ranks;
  const std::size_t last = route_.size() - 1;
  const Box& own = route_[last].before[ranks.rank()];
  const View from = placed(workspace_layout(last, ranks.rank()), workspace_of(last).own.get());
  const View to = placed(placement_.output.view, output);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const Box box = intersection(route_[last - 1].after[rank], own);
    if (ranks.is_neighbour(rank) && !is_empty(box))
      copy_box(cut(from, own, box), cut(to, own, box), nullptr);
  }
}

void Executor::run_last_stage(void* source, void* output, const Arrays& arrays,
                              Stream stream) const {
  if (collects_ && !is_empty(placement_.output.box)) return collect(output);
  if (ends_with_exchange(job_, route_) || is_empty(placement_.output.box)) return;
  const int me = group_->ranks.rank();
  const View to = placed(placement_.output.view, output);
  if (!last_stage_) return copy_box(placed(layout_of(route_.size() - 1, me), source), to, stream);
  last_plan_.run(*last_stage_, job_.output.boxes[me], source, to, arrays, stream,
                 {scratch_.get(), scratch_bytes_});
}

View Executor::run(Storage input, Storage output, const Arrays& arrays, Stream stream) {
  Fence& fence = group_->fence(job_.device);
  Outcome outcome;
  Facts facts{{"call", name_}};
  std::shared_ptr<Block> output_block;
  outcome.attempt([&] {
    output_block =
        check_storage(output, placement_.output.view, job_.is_move() ? "output" : "operand", facts);
    if (job_.is_move()) {
      check_storage(input, placement_.input.view, "input", facts);
      const auto* from = static_cast<char*>(input.data);
      const auto* to = static_cast<char*>(output.data);
      if (std::max(from, to) < std::min(from + span_bytes(placement_.input.view),
                                        to + span_bytes(placement_.output.view)))
        throw InvalidArgument(
            "output: it overlaps the input, and a move is out of place. Give it a buffer of its "
            "own.");
    }
    check_arrays(arrays);
    fence.enter(stream);
  });
  fence.cross(stream, outcome, facts);

  void* source = input.data;
  for (std::size_t index = 0; index < exchanges_.size(); ++index) {
    const Block* block = has_workspace(index + 1) ? &workspace_of(index + 1) : output_block.get();
    void* const own = is_in_workspace(index + 1) ? block->own.get() : output.data;
    std::vector<char*> bases = bases_of(block, has_workspace(index + 1) ? block->own.get() : own);
    bases[group_->ranks.rank()] = static_cast<char*>(own);
    exchanges_[index].run(source, bases, arrays, stream, {scratch_.get(), scratch_bytes_}, outcome,
                          traffic_);
    fence.cross(stream, outcome);
    source = own;
  }
  outcome.attempt([&] {
    run_last_stage(source, output.data, arrays, stream);
    fence.leave(stream);
  });
  group_->ranks.agree(outcome);
  return placed(placement_.output.view, output.data);
}

}  // namespace tilefft::distributed
