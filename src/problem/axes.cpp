#include "problem/axes.hpp"

#include <fmt/format.h>

#include "line/bounds.hpp"
#include "problem/layout.hpp"

namespace tilefft {
namespace {

void check_count(std::string_view name, std::size_t count, const Dims& axes) {
  if (count == 0 || count == static_cast<std::size_t>(axes.size())) return;
  throw InvalidArgument(
      fmt::format("{}: {} entries for the axes {}. Give {}, one for each axis, or none.", name,
                  count, to_string(axes), axes.size()));
}

/// The real length that a half spectrum of `bins` stands for.
std::int64_t implied_real_length(int axis, std::int64_t bins, std::optional<std::int64_t> output) {
  if (!output) return std::max<std::int64_t>(2 * (bins - 1), 1);
  if (*output / 2 + 1 != bins || *output == 0) {
    throw InvalidArgument(fmt::format(
        "output: axis {} has length {}, but {} input values are the half spectrum of {}{} points. "
        "Give it that length, or set size to pad or truncate.",
        axis, *output, bins, bins > 1 ? fmt::format("{} or ", 2 * bins - 2) : "", 2 * bins - 1));
  }
  return *output;
}

Arc half_spectrum_input(const TransformAxis& axis, std::int64_t offset, std::int64_t stored) {
  const std::int64_t bins = axis.length / 2 + 1;
  if (offset < 0 || offset >= bins) {
    throw InvalidArgument(fmt::format(
        "offset: {} is outside the half spectrum on axis {}, which does not wrap. Use 0 to {}.",
        offset, axis.axis, bins - 1));
  }
  return {{offset, std::min(stored, bins - offset), 0}, {}};
}

/// How far the steps move each element up the axis.
std::int64_t shift_of(const std::vector<Step>& steps, const Options& options, std::int64_t length) {
  std::int64_t shift = 0;
  for (const Step& step : steps) {
    if (step.type != Step::Type::fftshift && step.type != Step::Type::ifftshift) continue;
    if (options.fft_order) {
      throw InvalidArgument("fft_order: it undoes a shift step's order. Use one or the other.");
    }
    shift = (shift + (step.type == Step::Type::fftshift ? length : -length) / 2) % length;
  }
  return shift;
}

Arc cropped_output(const TransformAxis& axis, Crop crop, bool halved, const Options& options) {
  const std::int64_t length = halved ? axis.length / 2 + 1 : axis.length;
  const std::int64_t lowest = halved ? 0 : -length;
  if (crop.start < lowest || crop.start >= length || crop.stop <= crop.start ||
      crop.stop > (halved ? length : crop.start + length)) {
    throw InvalidArgument(fmt::format(
        "crop: {}:{} is not a range of the {} results on axis {}. {}", crop.start, crop.stop,
        length, axis.axis,
        halved ? fmt::format("A halved axis does not wrap: use 0 <= start < stop <= {}.", length)
               : fmt::format("Start from {} to {}, and stop 1 to {} later.", lowest, length - 1,
                             length)));
  }
  const std::int64_t shift = halved ? 0 : shift_of(options.store, options, length);
  return arc_on_circle(crop.start - shift, crop.stop - crop.start, length, options.fft_order);
}

void check_blocks(const Options& options, int rank) {
  if (!options.filter || options.size.empty()) {
    throw InvalidArgument(
        fmt::format("taps: {} describe a filter, at the size of a block. Set filter and size too.",
                    to_string(options.taps)));
  }
  if (can_take_blocks(options, rank)) return;
  throw InvalidArgument(fmt::format(
      "taps: {} need up to 3 axes, a spare axis of the {} for each, and no offset, reduce, shift, "
      "detrend or callback. Use one transform, with no taps.",
      to_string(options.taps), max_rank));
}

void cut_into_blocks(TransformAxis& axis, std::int64_t stored, std::int64_t taps,
                     const Crop* crop) {
  if (taps < 1 || taps > axis.length / 2 + 1 || stored == 0) {
    throw InvalidArgument(
        fmt::format("taps: {} on axis {} do not go with {} values in blocks of {}. Use 1 to {}, on "
                    "an axis that "
                    "is not empty.",
                    taps, axis.axis, stored, axis.length, axis.length / 2 + 1));
  }
  if (axis.length > longest_bounded_line)
    throw InvalidArgument(
        fmt::format("size: a block of {} is too long. Use at most 2^30.", axis.length));
  const Crop all{0, stored + taps - 1};
  const Crop kept = crop == nullptr ? all : *crop;
  if (kept.start < 0 || kept.stop <= kept.start || kept.stop > all.stop) {
    throw InvalidArgument(fmt::format(
        "crop: {}:{} is not a range of the results on axis {}. Use 0 <= start < stop <= {}.",
        kept.start, kept.stop, axis.axis, all.stop));
  }
  axis.input = {{0, stored, 0}, {}};
  axis.output = {{kept.start, kept.stop - kept.start, 0}, {}};
  axis.taps = taps;
}

/// Counted from 0 up.
Dims checked_axes(std::string_view name, const Dims& listed, int rank) {
  Dims axes;
  for (const std::int64_t given : listed) {
    if (given < -rank || given >= rank) {
      throw InvalidArgument(
          fmt::format("{}: {} is out of range for an array of rank {}. Use {} to {}.", name, given,
                      rank, -rank, rank - 1));
    }
    const std::int64_t axis = given < 0 ? given + rank : given;
    if (is_listed(axes, axis)) {
      throw InvalidArgument(fmt::format("{}: {} repeats axis {}. List each axis once.", name,
                                        to_string(listed), axis));
    }
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace

Dims listed_axes(int rank, const Options& options) {
  if (rank == 0) {
    throw InvalidArgument("input: shape () has no axis to transform. Give it at least one.");
  }
  if (!options.axes.empty()) return checked_axes("axes", options.axes, rank);
  Dims axes;
  const Dims reduced = checked_axes("reduce", options.reduce, rank);
  for (int axis = rank - 1; axis >= 0; --axis) {
    const bool enough = !options.size.empty() && axes.size() == options.size.size();
    if (!enough && !is_listed(reduced, axis)) axes.push_back(axis);
  }
  if (axes.empty()) {
    throw InvalidArgument(
        fmt::format("reduce: {} leaves no axis to transform. List only batch axes.",
                    to_string(options.reduce)));
  }
  std::reverse(axes.begin(), axes.end());
  return axes;
}

bool can_take_blocks(const Options& options, int rank) {
  const auto needs_whole_lines = [](const Step& step) {
    using Type = Step::Type;
    return step.type == Type::fftshift || step.type == Type::ifftshift ||
           step.type == Type::callback ||
           (step.type == Type::detrend && step.trend != Detrend::none);
  };
  const int axes = listed_axes(rank, options).size();
  return axes <= max_bounds && rank + axes <= max_rank && options.offset.empty() &&
         options.reduce.empty() && std::ranges::none_of(options.load, needs_whole_lines) &&
         std::ranges::none_of(options.store, needs_whole_lines);
}

Dims reduced_axes(const Dims& input_shape, const Options& options) {
  const Dims reduced = checked_axes("reduce", options.reduce, input_shape.size());
  for (const std::int64_t axis : reduced) {
    if (is_listed(listed_axes(input_shape.size(), options), axis)) {
      throw InvalidArgument(fmt::format(
          "reduce: axis {} is transformed. List only batch axes, or take it out of axes.", axis));
    }
    if (input_shape[axis] == 0) {
      throw InvalidArgument(fmt::format(
          "reduce: axis {} of shape {} is empty, so there is nothing to sum. Give it some lines.",
          axis, to_string(input_shape)));
    }
  }
  return reduced;
}

Dims reduced_shape(Dims shape, const Dims& reduced) {
  for (const std::int64_t axis : reduced) shape[axis] = 1;
  return shape;
}

std::vector<TransformAxis> resolve_axes(const Dims& input_shape, const Dims* output_shape,
                                        const Options& options, Kind kind) {
  const Dims listed = listed_axes(input_shape.size(), options);
  check_count("size", options.size.size(), listed);
  check_count("offset", options.offset.size(), listed);
  check_count("crop", options.crop.size(), listed);
  check_count("taps", options.taps.size(), listed);
  if (!options.taps.empty()) check_blocks(options, input_shape.size());

  std::vector<TransformAxis> axes;
  Dims logical_shape = input_shape;
  for (int i = 0; i < listed.size(); ++i) {
    const bool last = i + 1 == listed.size();
    const bool halved_input = last && kind == Kind::c2r;
    const bool halved_output = last && kind == Kind::r2c && !options.filter;
    const std::int64_t stored = input_shape[listed[i]];
    const std::int64_t size = options.size.empty() ? -1 : options.size[i];
    if (size == -1 && stored == 0) {
      throw InvalidArgument(fmt::format(
          "input: axis {} of shape {} is empty, so it has no transform. Only batch axes may be "
          "empty, unless size pads them.",
          listed[i], to_string(input_shape)));
    }
    if (size != -1 && (size < 1 || size > size_limit)) {
      throw InvalidArgument(fmt::format(
          "size: {} on axis {} is not a length. Use 1 to 2^56, or -1 for the input's length.", size,
          listed[i]));
    }

    TransformAxis axis{static_cast<int>(listed[i]), size == -1 ? stored : size, {}, {}};
    if (halved_input && size == -1) {
      const bool known = output_shape != nullptr && options.crop.empty();
      axis.length = implied_real_length(
          axis.axis, stored, known ? std::optional{(*output_shape)[axis.axis]} : std::nullopt);
    }
    logical_shape[axis.axis] = std::max(axis.length, stored);
    if (!options.taps.empty()) {
      cut_into_blocks(axis, stored, options.taps[i],
                      options.crop.empty() ? nullptr : &options.crop[i]);
      axes.push_back(axis);
      continue;
    }
    const std::int64_t offset = options.offset.empty() ? 0 : options.offset[i];
    const std::int64_t shift = shift_of(options.load, options, axis.length);
    axis.input = halved_input ? half_spectrum_input(axis, offset, stored)
                              : arc_on_circle(offset % axis.length + shift, stored, axis.length,
                                              options.fft_order);
    const Crop everything{0, halved_output ? axis.length / 2 + 1 : axis.length};
    axis.output = cropped_output(axis, options.crop.empty() ? everything : options.crop[i],
                                 halved_output, options);
    axes.push_back(axis);
  }
  checked_product(logical_shape, options.size.empty() ? "input" : "size");
  return axes;
}

Dims result_shape(Dims input_shape, const std::vector<TransformAxis>& axes) {
  for (const TransformAxis& axis : axes) input_shape[axis.axis] = axis.output.count();
  return input_shape;
}

}  // namespace tilefft
