#include "row.hpp"

#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

constexpr int fewest_rounds = 3;
constexpr int most_rounds = 11;

/// The job cut down to its first few batch items.
Job sample_of(Job job, std::int64_t sample_points) {
  const Dims& axes = job.options.axes;
  std::int64_t points = 1;
  for (int i = 0; i < axes.size(); ++i) {
    points *= job.options.size.empty() ? job.input.shape[axes[i]] : job.options.size[i];
  }
  for (int axis = job.input.shape.size() - 1; axis >= 0; --axis) {
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) continue;
    const std::int64_t kept =
        std::clamp<std::int64_t>(sample_points / points, 1, job.input.shape[axis]);
    job.input.shape[axis] = job.output.shape[axis] = kept;
    points *= kept;
  }
  const bool has_steps =
      !job.options.load.empty() || !job.options.store.empty() || !job.options.reduce.empty();
  if (points > sample_points || has_steps) job.input.shape = job.output.shape = {0};
  return job;
}

/// The median time of each, from rounds in which they take turns.
std::vector<double> time_in_turns(const std::vector<Contender>& contenders, const Bench& bench,
                                  const Turn& turn) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < most_rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const double spent = std::accumulate(times[i].begin(), times[i].end(), 0.0);
      if (round >= fewest_rounds && spent >= bench.enough_milliseconds) continue;
      turn.enter(contenders[i].library);
      times[i].push_back(bench.milliseconds(contenders[i].run));
    }
  }
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

}  // namespace

std::size_t packed_bytes(const View& view) { return checked_layout(view, "view").end; }

double tolerance_of(DType type) { return real_type_of(type) == DType::float32 ? 1e-5 : 1e-13; }

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

Operands::Operands(Job& job, Device device)
    : input(packed_bytes(job.input), device), output(packed_bytes(job.output), device) {
  job.input.data = input.data();
  job.output.data = output.data();
  job.input.device = job.output.device = device;
}

Contender tilefft_contender(const Job& job) {
  const Plan plan(job.input, job.output, job.options);
  const auto scratch = std::make_shared<Memory>(plan.scratch_bytes(), job.input.device);
  std::string method;
  for (const PassSummary& pass : plan.explanation().passes) method += pass.method + '\n';
  return {"tilefft", method, plan.scratch_bytes(), [=] {
            plan(job.input, job.output, nullptr, {scratch->data(), scratch->bytes()});
          }};
}

nlohmann::json measure_row(const Case& row, const Bench& bench,
                           const std::vector<Contender>& contenders, const Turn& turn) {
  const Job& job = row.job;
  const std::size_t bytes = packed_bytes(job.input) + packed_bytes(job.output);
  const std::size_t half = bytes < 512 ? bytes / 2 : bytes / 2 / 256 * 256;
  // Holds tilefft's result, to compare the others with, and then receives the copy.
  const Memory spare(std::max(half, packed_bytes(job.output)), job.input.device);
  View ours = job.output;
  ours.data = spare.data();

  turn.enter("tilefft");
  const Job sample = sample_of(job, bench.sample_points);
  const bool sampled = sample.input.shape[0] > 0;
  testing::OtherValues others;
  if (job.options.filter) others.filter = bench.read(*job.options.filter);
  const auto expected =
      sampled ? testing::reference(sample, bench.read(sample.input), others) : testing::Expected{};
  const double tolerance = tolerance_of(ours.dtype);

  nlohmann::json results = nlohmann::json::array();
  std::string distances;
  int agreeing = 0;
  for (const Contender& contender : contenders) {
    turn.enter(contender.library);
    bench.poison(job.output);
    if (contender.prepare) contender.prepare();
    contender.run();
    View result = contender.result.data == nullptr ? job.output : contender.result;
    if (results.empty()) bench.copy(ours.data, result.data, packed_bytes(ours));
    const double distance = bench.distance(result, ours);
    const bool agrees = distance <= tolerance;
    distances += fmt::format(", {} {:.1e}", contender.library, distance);
    agreeing += agrees ? 1 : 0;
    results.push_back({{"library", contender.library},
                       {"method", contender.method},
                       {"scratch_bytes", contender.scratch_bytes},
                       {"agrees", agrees}});
    result.shape = sample.output.shape;
    if (sampled && agrees)
      results.back()["error"] = testing::relative_error(bench.read(result), expected.values);
  }
  turn.enter("tilefft");
  const double error = results[0].value("error", 0.0);
  if (agreeing < std::min<int>(2, static_cast<int>(contenders.size())) || error > tolerance) {
    throw Error(fmt::format("{}: tilefft's output is wrong. Distances from it: the reference {}{}",
                            row.name, sampled ? fmt::format("{:.1e}", error) : "unknown",
                            distances));
  }

  const View& larger = packed_bytes(job.input) >= half ? job.input : job.output;
  std::vector<Contender> timed = contenders;
  timed.push_back({"copy", "half the bytes of input and output", 0,
                   [&] { bench.copy(spare.data(), larger.data, half); }});
  results.push_back({{"library", timed.back().library}, {"method", timed.back().method}});
  turn.wait();
  const std::vector<double> times = time_in_turns(timed, bench, turn);
  std::string line = fmt::format("{:<35}{:<11}", row.name, name_of(job.input.dtype));
  for (std::size_t i = 0; i < timed.size(); ++i) {
    results[i]["ms"] = times[i];
    line += fmt::format(" {} {:.4g}{}", timed[i].library, times[i],
                        results[i].value("agrees", true) ? "" : " (wrong)");
  }
  fmt::print("{}\n", line);
  return {{"name", row.name},
          {"dtype", name_of(job.input.dtype)},
          {"bytes", bytes},
          {"results", results}};
}

}  // namespace tilefft::bench
