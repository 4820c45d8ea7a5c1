// A case as a task: everyone plans on the same arrays, which are then filled, checked and timed.
#include <fstream>
#include <regex>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cpu/suites.hpp"
#include "cpu/team.hpp"
#include "cpu/timing.hpp"

namespace tilefft::bench::on_cpu {
namespace {

/// A file for each row, so that processes which plan together share none.
std::filesystem::path wisdom_file(const Case& row) {
  const std::string name = fmt::format("{} {} on {}", row.name, name_of(row.job.input.dtype),
                                       thread_count(row.job.options.workers));
  return program_folder() / "fftw-wisdom" / machine_id() / fftw_peer.version() /
         std::regex_replace(name, std::regex("\\W"), "-");
}

/// An empty one says that FFTW did not finish.
bool has_given_up(const Case& row) {
  return std::filesystem::exists(wisdom_file(row)) && std::filesystem::is_empty(wisdom_file(row));
}

/// With room for every library's tables and scratch at a prime length.
std::size_t estimated_bytes(const Job& job) {
  return 10 * (packed_bytes(job.input) + packed_bytes(job.output));
}

/// What a call to ducc0 costs before it transforms anything: the same call, on one element.
double ducc_overhead_milliseconds(const Job& job) {
  Transform empty{job.input, job.output, {job.options.axes.back()}};
  if (!is_complex(job.output.dtype)) empty.type = 2;
  std::ranges::fill(empty.input.shape, 1);
  std::ranges::fill(empty.output.shape, 1);
  const Call call = ducc_peer.plan(empty);
  const Bench bench = cpu_bench(1);
  return median({bench.milliseconds(call), bench.milliseconds(call), bench.milliseconds(call)});
}

nlohmann::json time_case(const Contest& contest, Case row, const Settings& settings, Turn& turn) {
  keep_freed_memory();
  turn.enter("tilefft");
  const Operands operands(row.job, cpu());
  std::vector<Contender> contenders = contest.ours(row.job);
  for (const Peer* peer : contest.peers) {
    if (!settings.enters(peer->name) || turn.absent.contains(peer->name)) continue;
    turn.enter(peer->name);
    if (peer->version() == not_installed) {
      turn.absent[peer->name] = "is not installed";
      continue;
    }
    if (peer == &fftw_peer && has_given_up(row)) {
      turn.absent[peer->name] = "took too long to plan";
      continue;
    }
    if (peer == &fftw_peer) load_wisdom(row.job.input.dtype, wisdom_file(row));
    std::ranges::move(contest.theirs(*peer, row.job), std::back_inserter(contenders));
  }
  const int threads = thread_count(row.job.options.workers);
  fill_with_noise(row.job.input, threads);
  nlohmann::json measured = measure_row(row, cpu_bench(threads), contenders, turn);
  measured["threads"] = threads;
  for (nlohmann::json& result : measured["results"]) {
    if (result["library"] == ducc_peer.name)
      result["host_us"] = 1000 * ducc_overhead_milliseconds(row.job);
  }
  return measured;
}

nlohmann::json make_wisdom(const Contest& contest, Case row, Turn& turn) {
  if (turn.absent.contains(fftw_peer.name)) {
    std::filesystem::create_directories(wisdom_file(row).parent_path());
    const std::ofstream empty(wisdom_file(row));
    return nlohmann::json::array();
  }
  turn.enter(fftw_peer.name);
  const DType type = row.job.input.dtype;
  const Operands operands(row.job, cpu());
  load_wisdom(type, wisdom_file(row));
  contest.theirs(fftw_peer, row.job);
  save_wisdom(type, wisdom_file(row));
  fmt::print("{:<35}{:<11} is planned by FFTW\n", row.name, name_of(type));
  return nlohmann::json::array();
}

}  // namespace

std::vector<Task> timing_tasks(const Contest& contest, const std::vector<Case>& cases,
                               const Settings& settings) {
  std::vector<Task> tasks;
  for (const Case& row : cases) {
    if (settings.precompile != 0 || !settings.selects(row)) continue;
    tasks.push_back({row.name, name_of(row.job.input.dtype), estimated_bytes(row.job),
                     [=](Turn& turn) { return time_case(contest, row, settings, turn); }});
  }
  return tasks;
}

std::vector<Task> wisdom_tasks(const Contest& contest, const std::vector<Case>& cases,
                               const Settings& settings) {
  std::vector<Task> tasks;
  if (std::ranges::count(contest.peers, &fftw_peer) == 0 || !settings.enters(fftw_peer.name))
    return tasks;
  for (const Case& row : cases) {
    if (!settings.selects(row) || std::filesystem::exists(wisdom_file(row))) continue;
    // A plan for all threads is only well measured with the machine to itself.
    const std::size_t bytes = row.job.options.workers == 1 ? estimated_bytes(row.job) : Task::alone;
    tasks.push_back({row.name, name_of(row.job.input.dtype), bytes,
                     [=](Turn& turn) { return make_wisdom(contest, row, turn); }});
  }
  return tasks;
}

}  // namespace tilefft::bench::on_cpu
