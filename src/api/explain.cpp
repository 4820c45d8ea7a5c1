#include "api/explain.hpp"

#include <fmt/format.h>

namespace tilefft {
namespace {

std::string describe(const Layout& layout) {
  return tilefft::describe(layout.dtype, layout.shape, layout.strides);
}

}  // namespace

std::string explain_plan(const Problem& problem, const Schedule& schedule, const Executor& executor,
                         Device device) {
  std::string text =
      fmt::format("{} {} on {}{}\ninput:  {}\noutput: {}\n", name_of(problem.direction),
                  name_of(problem.kind), to_string(device), problem.in_place ? ", in place" : "",
                  describe(problem.input), describe(problem.output));
  if (schedule.sweeps.empty()) return text + "no passes: the batch is empty\n";

  const std::vector<Pass>& passes = schedule.sweeps[0].passes;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const Pass& pass = passes[i];
    text += fmt::format(
        "pass {}: axis {}, {} lines of {} points, reading {} from the {} and writing {} to the {}\n"
        "        {}\n",
        i + 1, pass.axis, pass.batch.count, pass.form.length, pass.form.source.window.count(),
        name_of(pass.source), pass.form.sink.window.count(), name_of(pass.sink),
        executor.describe(i));
  }
  long_index chunks = 0;
  for (const Sweep& sweep : schedule.sweeps) chunks += sweep.chunks.count;
  if (chunks > 1) text += fmt::format("the batch runs in {} chunks of at most that size\n", chunks);
  return text + fmt::format("bytes moved: {}\nscratch bytes: {}\n", schedule.bytes_moved(),
                            executor.scratch_bytes());
}

}  // namespace tilefft
