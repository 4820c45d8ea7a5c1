#include "cpu/suites.hpp"

#include <unistd.h>

#include <cstdlib>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cpu/cases.hpp"
#include "cpu/pipelines.hpp"

namespace tilefft::bench::on_cpu {
namespace {

nlohmann::json describe_processor() {
  nlohmann::json machine{{"device", processor_name()},
                         {"id", machine_id()},
                         {"memory_bytes", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)}};
  for (const Peer* peer : {&fftw_peer, &ducc_peer, &mkl_peer, &scipy_peer})
    machine[peer->name] = peer->version();
  return machine;
}

/// With no scratch given, as most users call it.
std::vector<Contender> public_call(const Job& job) {
  const Plan plan(job.input, job.output, job.options);
  return {{"tilefft", "Plan", plan.scratch_bytes(),
           [plan, input = job.input, output = job.output] { plan(input, output); }}};
}

std::vector<Contender> on_all_threads_and_one(const Job& job) {
  Job alone = job;
  alone.options.workers = 1;
  std::vector contenders{public_call(job)[0], public_call(alone)[0]};
  contenders[1].library = "one thread";
  return contenders;
}

std::vector<Contender> public_welch(const Job& job) {
  const SpectrumPlan plan(
      job.input, job.output,
      WelchOptions{.nperseg = job.options.size[0], .workers = job.options.workers});
  return {{"tilefft", "SpectrumPlan", plan.plan().scratch_bytes(),
           [plan, input = job.input, output = job.output] { plan(input, output); }}};
}

Suite contest_suite(const Contest& contest,
                    const std::function<std::vector<Case>(std::uint64_t seed)>& cases,
                    const std::string& group) {
  const auto listed_by = [&](auto list) {
    return [=](const Settings& settings) { return list(contest, cases(settings.seed), settings); };
  };
  return {.tasks = listed_by(timing_tasks),
          .machine = describe_processor,
          .group = group,
          .preparations = listed_by(wisdom_tasks)};
}

}  // namespace

}  // namespace tilefft::bench::on_cpu

namespace tilefft::bench {

std::map<std::string, Suite> cpu_suites() {
  using namespace on_cpu;
  const Contest transforms{public_call, {&fftw_peer, &ducc_peer, &mkl_peer}, transform_contenders};
  const Contest welch{public_welch, {&fftw_peer, &mkl_peer, &scipy_peer}, welch_contenders};
  std::map<std::string, Suite> suites;
  for (const Threads threads : {Threads::one, Threads::all}) {
    const std::string group = threads == Threads::one ? "cpu" : "threads";
    const auto fixed = [=](auto cases) { return [=](std::uint64_t) { return cases(threads); }; };
    suites[group + "_lines"] =
        contest_suite(transforms, std::bind_front(line_cases, threads), group);
    suites[group + "_grids"] = contest_suite(transforms, fixed(grid_cases), group);
    suites[group + "_windows"] = contest_suite(transforms, fixed(window_cases), group);
    suites[group + "_welch"] = contest_suite(welch, fixed(welch_cases), group);
  }
  suites["cpu_trig"] = contest_suite({public_call, {&fftw_peer, &ducc_peer}, transform_contenders},
                                     trig_cases, "cpu");
  suites["cpu_planning"] = {.tasks = planning_tasks, .machine = describe_processor, .group = "cpu"};
  suites["threads_scaling"] = contest_suite(
      {on_all_threads_and_one}, [](std::uint64_t) { return scaling_cases(); }, "threads");
  return suites;
}

}  // namespace tilefft::bench
