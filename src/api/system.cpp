#include "tilefft/system.hpp"

#include "cuda/backend.hpp"

namespace tilefft {

SystemInfo system_info() {
  SystemInfo info = cuda_backend::system_info();
  info.version = TILEFFT_VERSION;
  return info;
}

int gpu_count() { return cuda_backend::gpu_count(); }

void precompile(const View& input, const View& output, const Options& options, int architecture) {
  const Problem problem = make_problem(input, output, options);
  cuda_backend::precompile(make_schedule(problem), architecture,
                           is_paired(problem, input.data, output.data));
}

}  // namespace tilefft
