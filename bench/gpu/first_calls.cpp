// What a program waits for when it meets many lengths once each, in a new process with an empty
// kernel cache. CUDA's context and the arrays exist beforehand.
#include <deque>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gpu/empty_cache.hpp"
#include "gpu/peers.hpp"
#include "gpu/suites.hpp"
#include "gpu/timing.hpp"
#include "support/random.hpp"

namespace tilefft::bench {
namespace {

/// A library stops after this long, and the row says how far it came.
constexpr double our_limit_seconds = 30;
constexpr double peer_limit_seconds = 3;

struct Series {
  std::string name;
  DType type;
  std::vector<std::int64_t> lengths;
  std::int64_t lines;
};

std::vector<std::int64_t> drawn_lengths(std::uint64_t seed) {
  testing::Random random(seed);
  std::set<std::int64_t> seen;
  std::vector<std::int64_t> lengths;
  while (lengths.size() < 200) {
    const std::int64_t length = random.between(2, 4096);
    if (seen.insert(length).second) lengths.push_back(length);
  }
  return lengths;
}

/// The rings of latitude of the octahedral grid O640. Any first few are a fair sample of them.
std::vector<std::int64_t> ring_lengths() {
  std::vector<std::int64_t> lengths(640);
  for (int i = 0; i < 640; ++i) lengths[i] = 20 + 4 * (i * 397 % 640);
  return lengths;
}

nlohmann::json time_each(const std::string& library, const std::vector<Job>& jobs,
                         double limit_seconds, Turn& turn,
                         const std::function<void(const Job&)>& call) {
  double total = 0;
  double slowest = 0;
  std::size_t count = 0;
  for (; count < jobs.size() && total < 1000 * limit_seconds; ++count) {
    turn.enter(library);
    const double milliseconds = host_milliseconds([&] {
      call(jobs[count]);
      synchronize();
    });
    total += milliseconds;
    slowest = std::max(slowest, milliseconds);
  }
  return {{"library", library}, {"lengths", count}, {"ms", total}, {"slowest_ms", slowest}};
}

/// Every line must have been written, and the last must match the reference.
void check_result(const Job& job, const Bench& bench) {
  Job last = job;
  for (View* view : {&last.input, &last.output}) {
    view->data = static_cast<char*>(view->data) +
                 (view->shape[0] - 1) * view->strides[0] * size_of(view->dtype);
    view->shape[0] = 1;
  }
  const double error = testing::relative_error(
      bench.read(last.output), testing::reference(last, bench.read(last.input)).values);
  if (error <= tolerance_of(job.output.dtype) && bench.distance(job.output, job.output) == 0)
    return;
  throw Error(fmt::format("the output is wrong at length {}", job.input.shape[1]));
}

nlohmann::json measure_series(const Series& series, const Settings& settings, Turn& turn) {
  const Bench bench = gpu_bench();
  std::vector<Job> jobs;
  std::deque<GpuOperands> operands;
  for (const std::int64_t length : series.lengths) {
    operands.emplace_back(jobs.emplace_back(plain_job(series.type, {length}, series.lines)));
    jobs.back().options.effort = Effort::automatic;
    bench.poison(jobs.back().output);
  }
  synchronize();

  const EmptyCache cache;
  nlohmann::json results = nlohmann::json::array();
  results.push_back(time_each("tilefft", jobs, our_limit_seconds, turn, [](const Job& job) {
    (is_complex(job.input.dtype) ? fft : rfft)(job.input, job.output, job.options, nullptr);
  }));
  for (std::size_t i = 0; i < results[0]["lengths"].get<std::size_t>(); ++i)
    check_result(jobs[i], bench);
  if (settings.enters("cuFFT") && !turn.absent.contains("cuFFT")) {
    // Kept, so that destroying them is not timed.
    std::vector<Contender> plans;
    results.push_back(time_each("cuFFT", jobs, peer_limit_seconds, turn, [&](const Job& job) {
      plans.emplace_back(cufft_contenders(job)[0]).run();
    }));
  }
  fmt::print("{:<35}{:<11} {}\n", series.name, name_of(series.type), results.dump());
  return {{"name", series.name},
          {"dtype", name_of(series.type)},
          {"lengths", jobs.size()},
          {"results", results}};
}

}  // namespace

std::vector<Task> first_calls_tasks(const Settings& settings) {
  if (settings.precompile != 0) return {};
  std::vector<Series> all;
  for (const DType type : {DType::complex64, DType::complex128, DType::float32})
    all.push_back({"200 lengths up to 4096, one line", type, drawn_lengths(settings.seed), 1});
  all.push_back({"640 weather rings, 64 lines", DType::float32, ring_lengths(), 64});
  std::vector<Task> tasks;
  for (const Series& series : all) {
    if (!settings.selects({series.name, plain_job(series.type, {2}, 1)})) continue;
    tasks.push_back({series.name, name_of(series.type), Task::alone,
                     std::bind_front(measure_series, series, settings)});
  }
  return tasks;
}

}  // namespace tilefft::bench
