#include "distributed/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "problem/layout.hpp"

namespace tilefft::distributed {
namespace {

using tilefft::to_string;

void check_axis_count(const Dims& shape, const char* name) {
  if (!shape.empty() && shape.size() <= max_array_axes) return;
  throw InvalidArgument(fmt::format("{}: {} has {} axes. A distributed array has 1 to {}.", name,
                                    to_string(shape), shape.size(), max_array_axes));
}

void check_box(const Box& box, int axes, const char* side) {
  const auto refuse = [&](const std::string& why) {
    throw InvalidArgument(fmt::format("distribution: the {} box from {} to {} {}.", side,
                                      to_string(box.lower), to_string(box.upper), why));
  };
  if (box.lower.size() != axes || box.upper.size() != axes)
    refuse(fmt::format("does not have the array's {0} axes. Give each corner {0} numbers", axes));
  for (int axis = 0; axis < axes; ++axis) {
    if (box.upper[axis] < box.lower[axis])
      refuse("ends before it starts. Give the lower corner first");
    if (box.lower[axis] < -size_limit || box.upper[axis] > size_limit)
      refuse("lies too far out. Keep it within 2^56 of 0");
  }
  checked_product(box.shape(), "distribution");
}

/// Each rank looks at its own box, and a hole then shows in the count.
void check_no_overlap(const Tiling& tiling, int rank, const char* side) {
  for (int other = rank + 1; other < std::ssize(tiling); ++other) {
    if (shared_count(tiling[rank], tiling[other]) == 0) continue;
    throw InvalidArgument(
        fmt::format("distribution: the {} boxes of ranks {} and {} overlap in {}. Give each "
                    "element to one rank.",
                    side, rank, other, to_string(intersection(tiling[rank], tiling[other]))));
  }
}

std::pair<Tiling, Tiling> gather_tilings(const Ranks& ranks, const BoxPair& boxes) {
  std::pair tilings{ranks.gather(boxes.input), ranks.gather(boxes.output)};
  ranks.together([&] {
    check_no_overlap(tilings.first, ranks.rank(), "input");
    check_no_overlap(tilings.second, ranks.rank(), "output");
  });
  return tilings;
}

Dims gather_global_shape(const Ranks& ranks, Dims shape, Slab slab) {
  const std::vector<std::int64_t> lengths = ranks.gather(shape[slab.axis]);
  shape[slab.axis] = 0;
  for (const std::int64_t length : lengths)
    shape[slab.axis] = std::min(shape[slab.axis] + length, size_limit + 1);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const std::int64_t share = slab.box(rank, ranks.size(), shape).shape()[slab.axis];
    if (share == lengths[rank]) continue;
    throw SlabMismatch(fmt::format(
        "shape: rank {} has {} of the {} on axis {}, but a slab gives it {}. Take the shape from "
        "the slab, or give boxes.",
        rank, lengths[rank], shape[slab.axis], slab.axis, share));
  }
  return shape;
}

/// With a star on the axis that is split.
std::string slab_shape_text(const Dims& shape, Slab slab) {
  std::vector<std::string> lengths;
  lengths.reserve(shape.size());
  for (int axis = 0; axis < shape.size(); ++axis)
    lengths.push_back(axis == slab.axis ? "*" : std::to_string(shape[axis]));
  return fmt::format("({})", fmt::join(lengths, ", "));
}

template <class Enum>
std::string choice_text(std::optional<Enum> value, std::initializer_list<const char*> names) {
  const auto index = static_cast<std::size_t>(value.value_or(static_cast<Enum>(names.size())));
  return index < names.size() ? names.begin()[index] : "none";
}

/// Without their arrays, of which each rank has its own part.
std::string steps_text(const std::vector<Step>& steps) {
  constexpr std::array names{
      "scale",         "conjugate", "multiply", "magnitude", "squared_magnitude",
      "add_to_output", "callback",  "fftshift", "ifftshift", "real_part",
      "angle",         "detrend",   "sign"};
  std::vector<std::string> texts;
  for (const Step& step : steps) {
    texts.emplace_back(names.at(static_cast<std::size_t>(step.type)));
    if (step.type == Step::Type::multiply)
      texts.back() += fmt::format("({})", name_of(step.array.dtype));
    if (step.type == Step::Type::scale)
      texts.back() += fmt::format("({}{:+}i)", step.factor.real(), step.factor.imag());
  }
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

Facts facts_of(const Options& options) {
  std::string crop;
  for (const Crop& kept : options.crop)
    crop += fmt::format("{}{}:{}", crop.empty() ? "" : ", ", kept.start, kept.stop);
  return {{"kind", choice_text(options.kind, {"C2C", "R2C", "C2R"})},
          {"axes", to_string(options.axes)},
          {"size", to_string(options.size)},
          {"offset", to_string(options.offset)},
          {"crop", "(" + crop + ")"},
          {"fft_order", fmt::to_string(options.fft_order)},
          {"norm", choice_text(options.norm, {"backward", "ortho", "forward"})},
          {"direction", choice_text(options.direction, {"forward", "inverse"})},
          {"reshape", fmt::to_string(options.reshape)},
          {"last_axis_parity", choice_text(options.last_axis_parity, {"even", "odd"})},
          {"round_bytes", fmt::to_string(options.round_bytes)},
          {"load", steps_text(options.load)},
          {"store", steps_text(options.store)},
          {"filter", options.filter ? "one" : "none"}};
}

/// What a rank checks alone. Returns what it must compare.
Facts check_distribution(const Dims& shape, const Distribution& distribution) {
  if (const Slab* slab = std::get_if<Slab>(&distribution)) {
    slab->box(0, 1, shape);
    return {{"distribution", fmt::format("a slab on axis {}", slab->axis)},
            {"shape", slab_shape_text(shape, *slab)}};
  }
  const auto& [input, output] = std::get<BoxPair>(distribution);
  check_box(input, shape.size(), "input");
  check_box(output, shape.size(), "output");
  if (input.shape() != shape) {
    throw InvalidArgument(
        fmt::format("shape: it is {}, but the input box {} has shape {}. Make them the same.",
                    to_string(shape), to_string(input), to_string(input.shape())));
  }
  return {{"distribution", "boxes"}};
}

Facts array_facts(const char* call, DType type, int axes, Device device) {
  return {{"call", call},
          {"dtype", name_of(type)},
          {"shape", fmt::format("{} axes", axes)},
          device_fact(device)};
}

}  // namespace

Job gather_job(const Group::State& group, const char* call, const View& input,
               const Distribution& distribution, const Options& given) {
  const Ranks& ranks = group.ranks;
  Options options;
  Facts facts;
  const auto check = [&] {
    check_axis_count(input.shape, "shape");
    checked_product(input.shape, "shape");
    group.heap.check_device(input.device);
    options = resolved_options(input.dtype, input.shape.size(), given);
    for (const Facts& more : {array_facts(call, input.dtype, input.shape.size(), input.device),
                              check_distribution(input.shape, distribution), facts_of(options)})
      facts.insert(facts.end(), more.begin(), more.end());
  };
  ranks.together(check, facts);
  // From here on, all ranks know the same and so fail alike.
  if (const Slab* slab = std::get_if<Slab>(&distribution))
    return slab_job(input.dtype, gather_global_shape(ranks, input.shape, *slab), input.device,
                    *slab, ranks.size(), options);
  const auto [inputs, outputs] = gather_tilings(ranks, std::get<BoxPair>(distribution));
  return box_job(input.dtype, inputs, outputs, input.device, options);
}

Job gather_move(const Group::State& group, DType type, const BoxPair& boxes, Device device) {
  const int axes = boxes.input.lower.size();
  Facts facts;
  const auto check = [&] {
    check_axis_count(boxes.input.lower, "distribution");
    check_box(boxes.input, axes, "input");
    check_box(boxes.output, axes, "output");
    group.heap.check_device(device);
    facts = array_facts("Redistribution", type, axes, device);
  };
  group.ranks.together(check, facts);
  const auto [inputs, outputs] = gather_tilings(group.ranks, boxes);
  return move_job(type, inputs, outputs, device);
}

}  // namespace tilefft::distributed
