// Writes the instantiations that host_jobs() needs, dealt among the files that it is given.
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "cuda/host_jobs.hpp"

int main(int argc, char** argv) {
  using namespace tilefft;
  std::set<std::string> literals;
  std::vector<testing::Job> jobs = testing::host_jobs();
  std::ranges::copy(testing::host_jobs_in_blocks(), std::back_inserter(jobs));
  std::ranges::copy(testing::relayed_jobs(), std::back_inserter(jobs));
  for (const testing::Job& job : jobs) {
    Problem problem = testing::problem_of(job);
    problem.in_place = job.in_place;
    const Hardware hardware = testing::hardware_for(job);
    for (const auto& choice : testing::host_kernels_for(job, gpu_schedule(problem, hardware))) {
      if (const auto* own = std::get_if<PassKernel>(&choice)) {
        literals.insert(to_literal(*own));
      } else if (const auto* relay = std::get_if<RelayKernel>(&choice)) {
        for (const PassKernel& pass : relay->passes) literals.insert(to_literal(pass));
      } else if (const auto* any = std::get_if<AnyLengthKernel>(&choice); any->form_class) {
        literals.insert(testing::class_name(*any));
      }
    }
  }

  std::vector<std::string> parts(argc - 1);
  std::size_t index = 0;
  for (const std::string& literal : literals) {
    const std::size_t space = literal.find(' ');
    parts[index % parts.size()] +=
        space != std::string::npos
            ? fmt::format(
                  "struct Spec{0} {{ static constexpr LineForm form = {1}; }};\n"
                  "const bool registered{0} = register_host_class<{2}, Spec{0}>(\"{3}\");\n",
                  index, literal.substr(space), literal.substr(0, space), literal)
            : fmt::format(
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
