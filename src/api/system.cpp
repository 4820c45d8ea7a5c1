#include "tilefft/system.hpp"

#include <fmt/format.h>

#include "api/devices.hpp"
#include "cpu/backend.hpp"
#include "gpu/platform.hpp"
#include "support/host.hpp"
#include "support/recent.hpp"

namespace tilefft {

const Backend& backend_of(Device device) {
  return device.type == Device::Type::cpu ? cpu_backend::the_cpu()
                                          : cuda_backend::open_gpu(device.index);
}

void check_host_pointer(const void* address, const char* name) {
  // Only a pointer that the CPU cannot read is worth a search for the driver.
  if (address == nullptr || is_readable(address) || !cuda_backend::is_gpu_memory(address)) return;
  throw InvalidArgument(fmt::format(
      "{}: {} is GPU memory, but the view's device is the CPU. Give the view tilefft::cuda(index).",
      name, address));
}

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
  Problem problem = make_problem(source, output, job);
  const bool paired = is_paired(problem, RunArrays({input, nullptr, output}));
  cuda_backend::precompile(problem, architecture, paired);
  if (problem.effort != Effort::automatic) return;
  problem.effort = Effort::shared;
  cuda_backend::precompile(problem, architecture, paired);
}

}  // namespace tilefft
