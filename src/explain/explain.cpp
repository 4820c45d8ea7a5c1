#include "explain/explain.hpp"

#include <functional>

#include <fmt/format.h>

#include "explain/calls.hpp"
#include "explain/diagram.hpp"
#include "gpu/plan/effort.hpp"

namespace tilefft {
namespace {

/// Up to this length, a CPU plan's tables take a few megabytes and milliseconds.
constexpr std::int64_t longest_planned_line = 1 << 16;

/// `method(i)` says how pass i is run.
void add_passes(Explanation& explanation, const Schedule& schedule,
                const std::function<std::string(std::size_t)>& method) {
  if (schedule.loops.empty()) return;
  std::vector<PassSummary> passes;
  for (const Pass& pass : schedule.loops[0].passes) {
    PassSummary summary{name_of(pass.source), name_of(pass.sink),   pass.bytes_moved(), {},
                        pass.terms.count,     method(passes.size())};
    for (const PassLeg& leg : pass.legs) {
      if (pass.slots[leg.slot].axis == no_axis) continue;
      const std::int64_t items = pass.batch.count * pass.terms.count * (pass.sum().crossed ? 2 : 1);
      summary.axes.push_back({pass.slots[leg.slot].axis, items * leg.item_lines(), leg.form.length,
                              leg.form.source.arc.count(), leg.form.sink.arc.count(),
                              leg.form.filtered});
    }
    passes.push_back(std::move(summary));
  }
  explanation.passes = std::move(passes);
  explanation.chunks = schedule.chunk_count();
  explanation.bytes_moved = schedule.bytes_moved();
  explanation.scratch_bytes = schedule.scratch_bytes;
}

Explanation explain_for_gpu(const Problem& problem, int architecture, bool paired) {
  const Hardware hardware = hardware_of(architecture);
  Explanation explanation = explain_layout(problem, cuda(), architecture);
  explanation.scratch_is_exact = !problem.sums();
  try {
    const Schedule schedule = gpu_schedule(problem, hardware);
    const auto kernels = choose_kernels(problem, schedule, hardware, paired);
    add_passes(explanation, schedule, [&](std::size_t i) { return describe(kernels, i); });
  } catch (const Unsupported& error) {
    explanation.refusal = error.what();
  }
  return explanation;
}

Explanation explain_long_lines(const Problem& problem) {
  Explanation explanation = explain_layout(problem, cpu());
  const Schedule schedule = make_schedule(problem, linewise_model());
  add_passes(explanation, schedule, [](std::size_t) { return "radices are chosen by the plan"; });
  if (schedule.loops.empty()) return explanation;
  // The CPU works between two buffers, each of a line at least.
  std::int64_t line_bytes = 0;
  for (const Pass& pass : schedule.loops[0].passes) {
    line_bytes =
        std::max<std::int64_t>(line_bytes, pass.legs[0].form.core_length() * pass.complex_bytes());
  }
  explanation.scratch_bytes += 2 * line_bytes;
  explanation.scratch_is_exact = false;
  return explanation;
}

}  // namespace

Explanation explain_layout(const Problem& problem, Device device, int architecture) {
  if (architecture != 0 && device == cpu()) device = cuda();
  const auto view_of = [&](const Layout& layout) {
    return View(nullptr, layout.dtype, layout.shape, layout.strides, device);
  };
  Explanation explanation;
  explanation.input = view_of(problem.input);
  explanation.output = view_of(problem.output);
  if (problem.second) explanation.second = view_of(*problem.second);
  explanation.reduce = problem.reduced;
  explanation.kind = problem.kind;
  explanation.direction = problem.direction;
  for (const TransformAxis& axis : problem.axes) {
    explanation.axes.push_back(axis.axis);
    explanation.size.push_back(axis.length);
  }
  explanation.transforms = explaining::transform_count(problem);
  explanation.in_place = problem.in_place;
  explanation.device = architecture != 0 ? fmt::format("sm_{}", architecture) : to_string(device);
  explanation.tilefft_call = explaining::tilefft_call(problem, device);
  explanation.cufft = explaining::cufft_call(problem);
  explanation.fftw = explaining::fftw_call(problem);
  explanation.diagram = std::make_shared<const Explanation::Diagram>(problem);
  return explanation;
}

Explanation explain_plan(const Executor& executor, Device device) {
  Explanation explanation = explain_layout(executor.problem(), device);
  add_passes(explanation, executor.schedule(), [&](std::size_t i) { return executor.describe(i); });
  explanation.scratch_bytes = executor.scratch_bytes();
  return explanation;
}

std::optional<Explanation> explain_unplanned(const View& input, const View& output,
                                             const Options& options, int architecture) {
  const Problem problem = make_problem(input, output, options);
  if (architecture != 0) {
    return explain_for_gpu(problem, architecture,
                           is_paired(problem, RunArrays({input, nullptr, output})));
  }
  const auto is_long = [](const TransformAxis& axis) { return axis.length > longest_planned_line; };
  if (input.device == cpu() && std::any_of(problem.axes.begin(), problem.axes.end(), is_long)) {
    return explain_long_lines(problem);
  }
  return std::nullopt;
}

}  // namespace tilefft
