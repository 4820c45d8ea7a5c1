// `tilefft explain`: draws a layout given as a shape and strides, or as plan-many arguments.
#include <unistd.h>

#include <cstdlib>

#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/explain/json.hpp"
#include "cli/explain/plan_many_words.hpp"
#include "cli/npy.hpp"
#include "support/output_file.hpp"

namespace tilefft::cli {
namespace {

struct ExplainArguments {
  InputArguments input;
  Dims output_strides;
  JobArguments job;
  bool in_place = false;
  std::vector<std::string> plan_many;
  int architecture = 0;
  std::string svg;
  bool json = false;
  bool diagram_only = false;
};

/// The strides that put the rows of a real transform's other side where those of `view` are.
Dims in_place_strides(const View& view, std::int64_t halved) {
  Dims strides = view.strides;
  for (int axis = 0; axis < strides.size(); ++axis) {
    if (axis == halved) continue;
    // Absurd strides are refused later, and must not overflow first.
    const std::int64_t stride = std::clamp<std::int64_t>(strides[axis], -(1LL << 60), 1LL << 60);
    strides[axis] = is_complex(view.dtype) ? 2 * stride : stride / 2;
  }
  return strides;
}

void check_rows_are_padded(const View& reals, std::int64_t halved, std::int64_t bins) {
  for (int axis = 0; axis < std::min(reals.shape.size(), reals.strides.size()); ++axis) {
    const std::int64_t stride = reals.strides[axis];
    if (axis == halved || reals.shape[axis] < 2 ||
        (stride % 2 == 0 && std::abs(stride / 2) >= bins))
      continue;
    throw InvalidArgument(fmt::format(
        "--strides: {} on axis {} does not work in place, where real rows are padded to hold their "
        "spectra. Use an even stride of at least {}, or leave --strides out.",
        stride, axis, 2 * bins));
  }
}

Explanation explain_shape(const ExplainArguments& arguments, Device device) {
  const Options options = arguments.job.resolved();
  View input = arguments.input.layout(options, device);
  View output(nullptr, with_precision_of(input.dtype, options.kind != Kind::c2r),
              output_shape(input.shape, options), arguments.output_strides, device);
  if (!arguments.in_place) return explain(input, output, options, arguments.architecture);

  // The side whose strides are not given follows the other, or a packed spectrum.
  const int rank = input.shape.size();
  const std::int64_t halved = options.axes.empty() ? rank - 1 : (options.axes.back() + rank) % rank;
  if (output.strides.size() != rank) {
    throw InvalidArgument(fmt::format("--out-strides: it has {} for {} axes. Give one for each.",
                                      output.strides.size(), rank));
  }
  const bool output_leads = !arguments.output_strides.empty() || options.kind == Kind::r2c;
  const auto follow = [&](const View& leader) {
    return options.kind == Kind::c2c ? leader.strides : in_place_strides(leader, halved);
  };
  if (arguments.input.strides.empty() && output_leads) {
    input.strides = follow(output);
  } else if (arguments.output_strides.empty()) {
    if (options.kind == Kind::r2c) check_rows_are_padded(input, halved, output.shape[halved]);
    output.strides = follow(input);
  }
  // Only the equality of the two pointers matters.
  std::complex<double> anchor;
  input.data = output.data = &anchor;
  return explain(input, output, options, arguments.architecture);
}

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
}

void run_explain(const ExplainArguments& arguments, DeviceChoice choice) {
  if (arguments.input.shape.empty() && arguments.plan_many.empty()) {
    throw InvalidArgument(
        "explain: no layout was given. Use --shape 2,3,4 --axes 1, or --plan-many n=1024 "
        "howmany=32.");
  }
  if (arguments.architecture != 0 && choice == DeviceChoice::cpu) {
    throw InvalidArgument(fmt::format("--arch: {} is a GPU, but --device is cpu. Drop one of them.",
                                      arguments.architecture));
  }
  if (arguments.json && is_standard_output(arguments.svg))
    throw InvalidArgument("--svg: standard output already takes --json. Name a file.");
  const auto explain_on = [&](Device device) {
    if (arguments.plan_many.empty()) return explain_shape(arguments, device);
    PlanMany many = read_plan_many(arguments.plan_many);
    many.in_place = many.in_place || arguments.in_place;
    return explain(many, device, arguments.architecture);
  };
  const Explanation explanation =
      arguments.architecture != 0 ? explain_on(cuda()) : on_chosen_device(choice, explain_on);
  const ExplanationStyle style{wants_colour(), arguments.diagram_only};
  if (!arguments.svg.empty()) write_file(arguments.svg, {explanation.svg(style)});
  if (is_standard_output(arguments.svg)) return;
  fmt::print("{}", arguments.json ? to_json(explanation) : explanation.text(style));
}

}  // namespace

void add_explain_command(CLI::App& app, DeviceChoice& device) {
  const auto arguments = std::make_shared<ExplainArguments>();
  CLI::App& command = *app.add_subcommand(
      "explain", "Draw a layout, and show its passes and its cuFFT and FFTW calls");
  arguments->input.declare(command);
  add_dims(command, "--out-strides", arguments->output_strides, "12,4,1", "The output's strides");
  arguments->job.declare(command);
  add_dims(command, "--reduce", arguments->job.options.reduce, "0", "Batch axes to sum over");
  const std::vector<CLI::Option*> layout_flags = command.get_options();
  command
      .add_option("--plan-many", arguments->plan_many,
                  "Instead of all the above, cuFFT's or FFTW's arguments to draw and check: n, "
                  "howmany, inembed, istride, idist, onembed, ostride, odist, type; and "
                  "ilength, olength, inplace, data, library, to check more")
      ->type_name("n=1024");

  command.add_flag("--in-place", arguments->in_place, "The output replaces the input");
  add_device(command, device);
  command
      .add_option("--arch", arguments->architecture, "Plan for this GPU, without it: 90 for sm_90")
      ->transform(in_decimal());
  command.add_option("--svg", arguments->svg, "Also write it as a picture")->type_name("OUT.svg");
  command.add_flag("--json", arguments->json, "Print JSON instead of text");
  command.add_flag("--diagram-only", arguments->diagram_only, "Leave out the passes and the calls");
  command.callback([arguments, layout_flags, &device] {
    for (const CLI::Option* flag : layout_flags) {
      if (arguments->plan_many.empty() || flag->count() == 0) continue;
      throw InvalidArgument(fmt::format(
          "{}: --plan-many already gives the layout. Drop one of the two.", flag->get_name()));
    }
    run_explain(*arguments, device);
  });
}

}  // namespace tilefft::cli
