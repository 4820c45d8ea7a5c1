// Builds the tables of gpu/kernels/scatter.hpp, and gives that store to ordinary plans.
#include <utility>

#include <fmt/format.h>

#include "distributed/box_copy.hpp"
#include "distributed/scatter.hpp"
#include "gpu/kernels/scatter.hpp"
#include "problem/layout.hpp"
#include "tilefft/memory.hpp"

namespace tilefft::distributed {
namespace {

using tile::long_index;

class ScatterTable {
 public:
  explicit ScatterTable(const Round& round)
      : results_(round.results), rank_(results_.lower.size()), cuts_(rank_) {
    for (int axis = 0; axis < rank_; ++axis) {
      std::vector<std::int64_t>& cuts = cuts_[axis];
      for (const Target& target : round.targets) cuts.push_back(target.box.lower[axis]);
      std::ranges::sort(cuts);
      cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
      if (cuts.size() > 1) cut_axes |= 1 << axis;
    }
    add_lists();
    for (const Target& target : round.targets) fill_cells(target, 0, first_cell_);
  }

  int cut_axes = 0;
  std::vector<long_index> entries;

 private:
  /// Among the cells along that axis.
  long_index place_of(int axis, std::int64_t coordinate) const {
    return std::ranges::upper_bound(cuts_[axis], coordinate) - cuts_[axis].begin() - 1;
  }

  void add_lists() {
    const Dims shape = results_.shape();
    first_cell_ = rank_;
    long_index step = rank_;
    steps_.resize(rank_);
    for (int axis = rank_ - 1; axis >= 0; --axis) {
      steps_[axis] = std::exchange(step, step * std::ssize(cuts_[axis]));
      if (cuts_[axis].size() > 1) first_cell_ += shape[axis];
    }
    entries.resize(rank_);
    long_index start = first_cell_;
    for (int axis = 0; axis < rank_; ++axis) {
      if (cuts_[axis].size() == 1) continue;
      entries[axis] = std::ssize(entries);
      for (std::int64_t at = results_.lower[axis]; at < results_.upper[axis]; ++at)
        entries.push_back(start + place_of(axis, at) * steps_[axis]);
      start = 0;
    }
    entries.resize(first_cell_ + step);
  }

  void fill_cells(const Target& target, int axis, long_index cell) {
    if (axis < rank_) {
      for (long_index at = place_of(axis, target.box.lower[axis]);
           at <= place_of(axis, target.box.upper[axis] - 1); ++at)
        fill_cells(target, axis + 1, cell + at * steps_[axis]);
      return;
    }
    entries[cell] = reinterpret_cast<long_index>(target.view.data);
    for (axis = 0; axis < rank_; ++axis) {
      const long_index stride = target.view.strides[axis] * size_of(target.view.dtype);
      entries[cell] -= (target.box.lower[axis] - results_.lower[axis]) * stride;
      if (axis + 1 < rank_) entries[cell + 1 + axis] = stride;
    }
  }

  Box results_;
  int rank_;
  /// For each axis, where its cells start, and how far apart their entries are.
  std::vector<std::vector<std::int64_t>> cuts_;
  std::vector<long_index> steps_;
  long_index first_cell_ = 0;
};

template <class Value>
void store_on_host(int cut_axes, std::complex<double> value, Index index, const void* table) {
  std::array<long_index, max_array_axes> indices{};
  std::ranges::copy(index, indices.begin());
  Value& element = *kernels::scattered_address<Value>(static_cast<int>(index.size()), cut_axes,
                                                      indices.data(), table);
  if constexpr (std::is_floating_point_v<Value>) {
    element = static_cast<Value>(value.real());
  } else {
    element = Value(value);
  }
}

class FusedScatter final : public Scatter {
 public:
  FusedScatter(LocalStage stage, std::span<const Round> rounds) : stage_(std::move(stage)) {
    std::size_t most = 0;
    for (const Round& round : rounds) {
      if (!round.targets.empty()) most = std::max(most, ScatterTable(round).entries.size());
    }
    table_ = Memory(most * sizeof(long_index), stage_.source.device);
    for (const Round& round : rounds) {
      if (!round.targets.empty()) add_plan(round, ScatterTable(round).cut_axes);
    }
  }

  std::size_t scratch_bytes() const override { return plans_.scratch_bytes(); }

  void run(const Round& round, void* source, const RunContext& context) override {
    ScatterTable table(round);
    if (table.entries != loaded_) {
      const Dims count{table.entries.size()};
      loaded_.clear();
      copy_box({table.entries.data(), DType::float64, count},
               {table_.data(), DType::float64, count, {}, table_.device()}, context.stream);
      loaded_ = std::move(table.entries);
    }
    plans_.run(stage_, round.results, source, sink_of(round), context.arrays, context.stream,
               context.scratch, table.cut_axes);
  }

 private:
  View sink_of(const Round& round) const {
    return {nullptr, stage_.result_type, round.results.shape(), {}, stage_.source.device};
  }

  void add_plan(const Round& round, int cut_axes) {
    plans_.add(
        stage_, round.results, sink_of(round),
        scattering_store(stage_.result_type, stage_.source.shape.size(), cut_axes, table_.data()),
        cut_axes);
  }

  LocalStage stage_;
  StagePlans plans_;
  Memory table_;
  /// What it holds once the work that is queued has run.
  std::vector<long_index> loaded_;
};

}  // namespace

Step scattering_store(DType type, int rank, int cut_axes, void* table) {
  // In the order of `DType`.
  constexpr std::array names{"float", "double", "float2", "double2"};
  constexpr std::array stores{store_on_host<float>, store_on_host<double>,
                              store_on_host<std::complex<float>>,
                              store_on_host<std::complex<double>>};
  const auto index = static_cast<std::size_t>(type);
  return steps::callback(
      {.cuda =
           fmt::format("constexpr auto& callback = tilefft::kernels::store_scattered<{}, {}, {}>;",
                       names[index], rank, cut_axes),
       .cpu =
           [cut_axes, store = stores[index]](std::complex<double> value, Index at, void* user) {
             store(cut_axes, value, at, user);
             return value;
           },
       .user = table,
       .addresses_itself = true});
}

std::unique_ptr<Scatter> make_fused_scatter(const LocalStage& stage,
                                            std::span<const Round> rounds) {
  return std::make_unique<FusedScatter>(stage, rounds);
}

}  // namespace tilefft::distributed
