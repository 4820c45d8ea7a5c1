#include "explain/explain.hpp"

#include <fmt/format.h>

namespace tilefft {
namespace {

std::string describe(const Layout& layout) {
  return tilefft::describe(layout.dtype, layout.shape, layout.strides);
}

}  // namespace

std::string explain_plan(const Executor& executor, Device device) {
  const Problem& problem = executor.problem();
  const Schedule& schedule = executor.schedule();
  std::string text = fmt::format(
      "{} {} on {}{}\ninput:  {}\noutput: {}\n", name_of(problem.direction),
      problem.has_filter() ? fmt::format("{}, filter and inverse", name_of(problem.kind))
                           : name_of(problem.kind),
      to_string(device), problem.in_place ? ", in place" : "", describe(problem.input),
      describe(problem.output));
  if (schedule.sweeps.empty()) return text + "no passes: the batch is empty\n";

  const std::vector<Pass>& passes = schedule.sweeps[0].passes;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const Pass& pass = passes[i];
    text += fmt::format("pass {}: {} bytes, from the {} to the {}\n", i + 1, pass.bytes_moved(),
                        name_of(pass.source), name_of(pass.sink));
    for (const PassLeg& leg : pass.legs) {
      text +=
          fmt::format("  axis {}: {} lines of {} points, {} in and {} out{}\n",
                      pass.slots[leg.slot].axis, pass.batch.count * leg.item_lines(),
                      leg.form.length, leg.form.source.window.count(), leg.form.sink.window.count(),
                      leg.form.filtered ? ", with the filter and the inverse" : "");
    }
    text += fmt::format("  {}\n", executor.describe(i));
  }
  long_index chunks = 0;
  for (const Sweep& sweep : schedule.sweeps) chunks += sweep.chunks.count;
  if (chunks > 1) text += fmt::format("the batch runs in {} chunks of at most that size\n", chunks);
  return text + fmt::format("bytes moved: {}\nscratch bytes: {}\n", schedule.bytes_moved(),
                            executor.scratch_bytes());
}

}  // namespace tilefft
