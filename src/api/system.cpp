#include "tilefft/system.hpp"

#include "cpu/backend.hpp"
#include "gpu/cuda/backend.hpp"
#include "support/recent.hpp"

namespace tilefft {

SystemInfo system_info() {
  SystemInfo info = cuda_backend::system_info();
  info.version = TILEFFT_VERSION;
  info.instruction_set = cpu_backend::instruction_set();
  return info;
}

void clear_plan_cache() { empty_caches(); }

int gpu_count() { return cuda_backend::gpu_count(); }

Device current_gpu() { return cuda(cuda_backend::current_gpu()); }

void precompile(const View& input, const View& output, const Options& options, int architecture) {
  const auto on_gpu = [](View& view) { view.device = cuda(); };
  View source = input;
  Options job = options;
  on_gpu(source);
  if (job.filter) on_gpu(*job.filter);
  for (auto* steps : {&job.load, &job.store}) {
    for (Step& step : *steps) on_gpu(step.array);
  }
  const Problem problem = make_problem(source, output, job);
  cuda_backend::precompile(
      problem, architecture,
      is_paired(problem, {{static_cast<char*>(input.data), static_cast<char*>(output.data)}}));
}

}  // namespace tilefft
