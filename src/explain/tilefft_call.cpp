// Spells a problem in tilefft's own API, with only the options that differ from their defaults.
#include <cmath>

#include "explain/calls.hpp"
#include "explain/words.hpp"

namespace tilefft::explaining {
namespace {

/// An arc that wraps starts below 0.
std::int64_t start_of(const Arc& arc, std::int64_t length) {
  return arc.head.first - (arc.wrapped.count > 0 ? length : 0);
}

std::string declare_view(const char* name, const char* pointer, const Layout& layout,
                         Device device) {
  const bool has_pointer_type = layout.dtype <= DType::complex128;
  return fmt::format(
      "tilefft::View {}{{{}, {}{}, {}{}}};\n", name, pointer,
      has_pointer_type ? "" : fmt::format("tilefft::DType::{}, ", name_of(layout.dtype)),
      braced(layout.shape), braced(layout.strides),
      device == cpu() ? "" : fmt::format(", tilefft::cuda({})", device.index));
}

std::string spell(const ElementStep& step, const SideSteps& side) {
  switch (step.operation) {
    case Operation::scale: {
      const std::complex<double> factor = side.factors[step.operand];
      return step.real ? fmt::format("scale({})", factor.real())
                       : fmt::format("scale({{{}, {}}})", factor.real(), factor.imag());
    }
    case Operation::conjugate:
      return "conjugate()";
    case Operation::multiply:
      return "multiply(array)";
    case Operation::magnitude:
      return "magnitude()";
    case Operation::squared_magnitude:
      return "squared_magnitude()";
    case Operation::real_part:
      return "real_part()";
    case Operation::angle:
      return "angle()";
    case Operation::sign:
      return "sign()";
    case Operation::add_to_output:
      return "add_to_output()";
    default:
      return "callback(body)";
  }
}

std::string spell(const SideSteps& side) {
  std::vector<std::string> steps;
  if (side.chain.trend_terms > 0) {
    steps.push_back(fmt::format("tilefft::steps::detrend({})",
                                side.chain.trend_terms > 1 ? "tilefft::Detrend::linear" : ""));
  }
  for (const ElementStep& step : side.chain.steps)
    steps.push_back("tilefft::steps::" + spell(step, side));
  return braced(steps);
}

/// The one-call function that does the job, or null if it takes a `Plan`.
const char* function_for(const Problem& problem) {
  if (problem.second) return nullptr;
  const bool forward = problem.direction == Direction::forward;
  if (problem.kind == Kind::dct) return forward ? "dct" : "idct";
  if (problem.kind == Kind::dst) return forward ? "dst" : "idst";
  if (problem.kind == Kind::c2c) return forward ? "fft" : "ifft";
  if (problem.kind == Kind::r2c) return forward ? "rfft" : nullptr;
  return forward ? nullptr : "irfft";
}

}  // namespace

Options options_of(const Problem& problem) {
  Options options{.norm = problem.norm, .direction = problem.direction, .kind = problem.kind};
  const Side input{problem, true};
  const Side output{problem, false};
  bool sized = false;
  bool shifted = false;
  bool cropped = false;
  for (const TransformAxis& axis : problem.axes) {
    options.axes.push_back(axis.axis);
    options.size.push_back(axis.length);
    options.offset.push_back(start_of(axis.input, axis.length));
    const std::int64_t start =
        axis.taps > 0 ? axis.output.head.first : start_of(axis.output, axis.length);
    if (axis.taps > 0) options.taps.push_back(axis.taps);
    options.crop.push_back({start, start + axis.output.count()});
    options.fft_order = options.fft_order || axis.input.head.at > 0 || axis.output.head.at > 0;
    sized = sized || axis.taps > 0 || input.length(axis) != problem.input.shape[axis.axis];
    shifted = shifted || axis.input.head.first != 0;
    cropped = cropped || !output.is_whole(axis);
  }
  // A cropped output does not tell C2R its length.
  if (!sized && !(cropped && problem.kind == Kind::c2r)) options.size = {};
  if (!shifted) options.offset = {};
  if (!cropped) options.crop.clear();
  options.reduce = problem.reduced;
  options.reduction = problem.reduction;
  options.scratch_limit = problem.scratch_limit;
  return options;
}

std::string tilefft_call(const Problem& problem, Device device) {
  const Options options = options_of(problem);
  std::vector<std::string> fields;
  const auto add = [&](bool wanted, const char* name, const std::string& value) {
    if (wanted) fields.push_back(fmt::format(".{} = {}", name, value));
  };
  std::vector<std::string> crops;
  crops.reserve(options.crop.size());
  for (const Crop& crop : options.crop) crops.push_back(braced(Dims{crop.start, crop.stop}));
  const char* function = function_for(problem);

  add(true, "axes", braced(options.axes));
  add(!options.size.empty(), "size", braced(options.size));
  add(!options.offset.empty(), "offset", braced(options.offset));
  add(!crops.empty(), "crop", braced(crops));
  add(options.fft_order, "fft_order", "true");
  add(options.norm != Norm::backward, "norm",
      options.norm == Norm::ortho ? "tilefft::Norm::ortho" : "tilefft::Norm::forward");
  add(problem.load.chain.steps.size + problem.load.chain.trend_terms > 0, "load",
      spell(problem.load));
  add(problem.store.chain.steps.size > 0, "store", spell(problem.store));
  add(problem.has_filter(), "filter", "filter");
  add(function == nullptr, "direction",
      std::string("tilefft::Direction::") + name_of(problem.direction));
  add(function == nullptr, "kind",
      std::string("tilefft::Kind::") +
          std::array{"c2c", "r2c", "c2r", "dct", "dst"}.at(static_cast<std::size_t>(problem.kind)));
  add(options.scratch_limit != Options{}.scratch_limit, "scratch_limit",
      std::to_string(options.scratch_limit));
  add(!options.reduce.empty(), "reduce", braced(options.reduce));
  add(options.reduction == Reduction::mean, "reduction", "tilefft::Reduction::mean");

  const Trig& trig = problem.trig;
  add(problem.is_trig(), "type",
      std::to_string(problem.direction == Direction::inverse ? trig.inverse_type() : trig.type));
  add(problem.is_trig() && trig.orthogonal != (options.norm == Norm::ortho), "orthogonalize",
      trig.orthogonal ? "true" : "false");
  add(problem.has_blocks(), "taps", braced(options.taps));

  std::string views = declare_view("in", "input", problem.input, device);
  if (problem.second) views += declare_view("other", "second", *problem.second, device);
  views += declare_view("out", "output", problem.output, device);
  const char* names = problem.second ? "in, other, out" : "in, out";
  const std::string start = fmt::format("tilefft::{}({}, {{", function ? function : "Plan", names);
  const bool is_long = start.size() + braced(fields).size() + 4 > 80;
  return fmt::format("{}{}{}}}){};\n", views, start,
                     fmt::join(fields, is_long ? ",\n" + std::string(start.size(), ' ') : ", "),
                     function ? "" : fmt::format("({})", names));
}

}  // namespace tilefft::explaining
