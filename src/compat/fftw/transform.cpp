#include "compat/fftw/transform.hpp"

#include <fmt/format.h>

namespace tilefft::compat::fftw {
namespace {

/// Cuts the axes into runs that one group can take, from the last axis to the first.
std::vector<std::pair<std::size_t, std::size_t>> runs_of(const Request& request) {
  const auto joins = [&](std::size_t axis, std::size_t other) {
    return request.type != Type::r2r ||
           (request.kinds[axis] == request.kinds[other] && request.kinds[axis] >= redft00);
  };
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  std::size_t end = request.axes.size();
  do {
    std::size_t first = end > 0 ? end - 1 : 0;
    while (first > 0 && end - first < axes_per_group && joins(first - 1, first)) --first;
    runs.emplace_back(first, end);
    end = first;
  } while (end > 0);
  return runs;
}

/// The axes from `first` to `end`, with the others as batch.
Request part_of(const Request& whole, std::size_t first, std::size_t end) {
  Request part = whole;
  part.axes.assign(whole.axes.begin() + first, whole.axes.begin() + end);
  part.batch.insert(part.batch.end(), whole.axes.begin(), whole.axes.begin() + first);
  part.batch.insert(part.batch.end(), whole.axes.begin() + end, whole.axes.end());
  if (!whole.kinds.empty()) part.kinds.assign(end - first, whole.kinds[first]);
  return part;
}

/// The same axes, in place on one side. For a real transform that is the complex side.
Request within_side(Request request, bool is_input) {
  if (request.halves()) {
    request.axes.back().length = request.axes.back().length / 2 + 1;
    request.inverse = request.type == Type::c2r;
    request.type = Type::c2c;
  }
  for (Axes* list : {&request.axes, &request.batch}) {
    for (Axis& axis : *list) axis.in = axis.out = is_input ? axis.in : axis.out;
  }
  return request;
}

}  // namespace

Transform::Transform(Request request, Parts input, Parts output)
    : request_(std::move(request)),
      input_(span_of(true)),
      output_(span_of(false)),
      planned_(placement_of(input, output)) {
  if (request_.type == Type::c2r && request_.axes.size() > axes_per_group &&
      (request_.flags & preserve_input) != 0) {
    throw InvalidArgument(
        fmt::format("flags: a C2R transform of {} axes cannot keep its input. Drop "
                    "FFTW_PRESERVE_INPUT, or use at most {} axes.",
                    request_.axes.size(), axes_per_group));
  }
  const std::vector<Step>& steps = steps_for(planned_);
  if (steps.size() == 1) direct_ = steps[0].group.direct_plan();
}

Transform::Span Transform::span_of(bool is_input) const {
  const bool is_complex = is_input ? request_.has_complex_input() : request_.has_complex_output();
  Span span{0, request_.real_bytes * (is_complex && !request_.split ? 2 : 1)};
  const auto add = [&](std::int64_t length, const Axis& axis) {
    const std::int64_t reach = (length - 1) * (is_input ? axis.in : axis.out) * request_.real_bytes;
    (reach < 0 ? span.lowest : span.end) += reach;
  };
  for (std::size_t i = 0; i < request_.axes.size(); ++i)
    add(request_.length_of(i, is_input), request_.axes[i]);
  for (const Axis& axis : request_.batch) add(axis.length, axis);
  return span;
}

const std::vector<Transform::Step>& Transform::steps_for(Placement placement) const {
  const auto slot = static_cast<std::size_t>(placement);
  std::call_once(made_[slot], [&] {
    if (request_.is_empty()) return;
    // The real axis of C2R goes last, so its other groups work in the input.
    const bool in_input = request_.type == Type::c2r;
    const Request rest = within_side(request_, in_input);
    std::vector<Step> steps;
    for (const auto& [first, end] : runs_of(request_)) {
      if (steps.empty()) {
        steps.push_back({{part_of(request_, first, end), placement}, true, false});
      } else {
        steps.insert(in_input ? steps.begin() : steps.end(),
                     {{part_of(rest, first, end), Placement::same}, in_input, in_input});
      }
    }
    steps_[slot] = std::move(steps);
  });
  return steps_[slot];
}

void Transform::run_groups(Placement placement, Parts input, Parts output) const {
  if (request_.is_empty()) return;
  if (input.re == nullptr || input.im == nullptr || output.re == nullptr || output.im == nullptr)
    throw InvalidArgument("arrays: one of them is NULL. Point it at the data.");
  for (const Step& step : steps_for(placement))
    step.group.run(step.reads_input ? input : output, step.writes_input ? input : output);
}

}  // namespace tilefft::compat::fftw
