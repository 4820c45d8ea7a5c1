// Writes the instantiations that host_jobs() needs, dealt among the files that it is given.
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "cuda/host_jobs.hpp"
#include "gpu/plan/gpu_model.hpp"
#include "gpu/plan/kernel_literal.hpp"

int main(int argc, char** argv) {
  using namespace tilefft;
  std::set<std::string> literals;
  for (const testing::Job& job : testing::host_jobs()) {
    Problem problem = testing::problem_of(job);
    problem.in_place = job.in_place;
    const Hardware hardware = testing::hardware_for(job);
    for (const ChunkLoop& loop : make_schedule(problem, GpuModel(hardware)).loops) {
      for (const Pass& pass : loop.passes) {
        literals.insert(to_literal(testing::host_kernel_for(job, pass)));
      }
    }
  }

  std::vector<std::string> parts(argc - 1);
  std::size_t index = 0;
  for (const std::string& literal : literals) {
    parts[index % parts.size()] += fmt::format(
        "struct Spec{0} {{ static constexpr PassKernel kernel = {1}; }};\n"
        "const bool registered{0} = register_host_kernel<Spec{0}>(\"{1}\");\n",
        index, literal);
    ++index;
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::ofstream(argv[i + 1])
        << "#include \"cuda/host_kernel.hpp\"\nnamespace tilefft::testing {\n"
        << parts[i] << "}\n";
  }
}
