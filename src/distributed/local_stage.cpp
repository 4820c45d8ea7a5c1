#include "distributed/local_stage.hpp"

#include "problem/axes.hpp"
#include "problem/layout.hpp"

namespace tilefft::distributed {
namespace {

/// Steps alone run as a transform of one more axis, of length 1.
View as_transformed(View view, const LocalStage& stage) {
  if (!stage.options.axes.empty()) return view;
  view.shape.push_back(1);
  view.strides.push_back(1);
  return view;
}

tilefft::Options piece_options(const LocalStage& stage, const Box& results) {
  tilefft::Options options = stage.options;
  for (std::vector<Step>* side : {&options.load, &options.store}) {
    for (Step& step : *side) {
      if (step.type == Step::Type::multiply) step.array = stage.part_of(step.array, results);
    }
  }
  if (options.filter) options.filter = stage.part_of(*options.filter, results);
  if (!options.axes.empty()) return options;
  options.axes = {-1};
  options.kind = is_complex(stage.source.dtype) ? Kind::c2c : Kind::r2c;
  if (options.kind == Kind::r2c) options.store.insert(options.store.begin(), steps::real_part());
  return options;
}

}  // namespace

Arrays arrays_of(const tilefft::Options& options) {
  Arrays arrays{.filter = options.filter};
  for (const auto& [steps, views] :
       {std::pair{&options.load, &arrays.load}, {&options.store, &arrays.store}}) {
    for (const Step& step : *steps) {
      if (step.type == Step::Type::multiply) views->push_back(step.array);
    }
  }
  return arrays;
}

bool LocalStage::only_copies() const {
  return options.axes.empty() && options.load.empty() && options.store.empty();
}

bool LocalStage::is_batch(int axis) const { return !is_listed(options.axes, axis); }

View LocalStage::source_of(const Box& results, void* data) const {
  Box box = results;
  for (const std::int64_t axis : options.axes) box.upper[axis] = before.upper[axis];
  return cut(placed(source, data), before, box);
}

View LocalStage::part_of(View array, const Box& results) const {
  const int missing = before.lower.size() - array.shape.size();
  Box whole = whole_box(array.shape);
  Box part = whole;
  for (int axis = 0; axis < array.shape.size(); ++axis) {
    if (array.shape[axis] == 1 || !is_batch(axis + missing)) continue;
    part.lower[axis] = results.lower[axis + missing] - before.lower[axis + missing];
    part.upper[axis] = results.upper[axis + missing] - before.lower[axis + missing];
  }
  return as_transformed(cut(array, whole, part), *this);
}

auto StagePlans::find(const View& from, const View& to, int variant) const -> const Entry* {
  const View source = without_data(from);
  const View sink = without_data(to);
  for (const Entry& entry : entries_) {
    if (entry.variant == variant && entry.from == source && entry.to == sink) return &entry;
  }
  return nullptr;
}

void StagePlans::add(const LocalStage& stage, const Box& results, const View& sink,
                     const std::optional<Step>& last_step, int variant) {
  const View from = as_transformed(stage.source_of(results, nullptr), stage);
  const View to = as_transformed(without_data(sink), stage);
  if (find(from, to, variant) != nullptr) return;
  tilefft::Options options = piece_options(stage, results);
  if (last_step) options.store.push_back(*last_step);
  entries_.push_back({from, to, variant, tilefft::Plan(from, to, options)});
  scratch_bytes_ = std::max(scratch_bytes_, entries_.back().plan.scratch_bytes());
}

void StagePlans::run(const LocalStage& stage, const Box& results, void* source, const View& sink,
                     const Arrays& arrays, Stream stream, Scratch scratch, int variant) const {
  const View from = as_transformed(stage.source_of(results, source), stage);
  const View to = as_transformed(sink, stage);
  const tilefft::Plan& plan = find(from, to, variant)->plan;
  Arrays own = arrays_of(stage.options);
  if (own.load.empty() && own.store.empty() && !own.filter) return plan(from, to, stream, scratch);
  for (const auto side : {&Arrays::load, &Arrays::store}) {
    for (std::size_t i = 0; i < (own.*side).size(); ++i)
      (own.*side)[i] = stage.part_of((arrays.*side)[i], results);
  }
  if (own.filter) own.filter = stage.part_of(*arrays.filter, results);
  plan.with(own)(from, to, stream, scratch);
}

}  // namespace tilefft::distributed
