// Times distributed transforms beside FFTW-MPI's, on a GPU, or as a solve.
#include <fstream>
#include <regex>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "api/copy.hpp"
#include "machine.hpp"
#include "ranks/cube.hpp"

namespace tilefft::bench::on_ranks {
namespace {

namespace dist = distributed;
using nlohmann::json;

constexpr int timings = 5;

struct Setting {
  std::filesystem::path output;
  std::string filter;
  bool on_gpu = false;
  bool alone = false;
  bool solves = false;
};

std::shared_ptr<dist::AnyOperand> operand_for(const Cube& cube, const dist::Group& group,
                                              Device device) {
  const Dims whole{cube.side(), cube.side(), cube.side()};
  const Dims shape = dist::Slab::X.box(group.rank(), group.size(), whole).shape();
  return std::make_shared<dist::AnyOperand>(group, View(nullptr, cube.type(), shape, {}, device),
                                            dist::Slab::X);
}

Way our_way(const char* name, const dist::Group& group,
            const std::shared_ptr<dist::AnyOperand>& operand,
            const dist::Distribution& distribution = dist::Slab::X) {
  const dist::Plan plan(group, operand->view(), distribution, {.reshape = false});
  View output = plan.placement().output.view;
  output.data = operand->view().data;
  return {name,
          "in place",
          {operand->view(), plan.placement().input.box.lower},
          {output, plan.placement().output.box.lower},
          [plan, operand] { plan(*operand); },
          plan.workspace_bytes()};
}

/// From pencils along the last axis to pencils along the first, on the squarest grid of ranks.
std::optional<Way> pencil_way(const Cube& cube, const dist::Group& group, Device device) {
  int rows = 1;
  for (int n = 2; n * n <= group.size(); ++n) rows = group.size() % n == 0 ? n : rows;
  if (rows == 1) return std::nullopt;
  const int columns = group.size() / rows;
  const auto pencil = [&](const Dims& whole, int outer) {
    dist::Box box = dist::Slab{outer}.box(group.rank() / columns, rows, whole);
    const dist::Box across = dist::Slab{outer + 1}.box(group.rank() % columns, columns, whole);
    box.lower[outer + 1] = across.lower[outer + 1];
    box.upper[outer + 1] = across.upper[outer + 1];
    return box;
  };
  const std::int64_t n = cube.side();
  const dist::BoxPair boxes{pencil({n, n, n}, 0), pencil({n, n, cube.bins()}, 1)};
  const View input(nullptr, cube.type(), boxes.input.shape(), {}, device);
  return our_way("pencils", group, std::make_shared<dist::AnyOperand>(group, input, boxes), boxes);
}

Way plain_way(const Way& ours) {
  const Plan plan(ours.input.view, ours.output.view);
  return {"a plain plan", "in place", ours.input, ours.output,
          [plan, from = ours.input.view, to = ours.output.view] { plan(from, to); }};
}

/// `apart` is the same ranks, which only send messages.
std::vector<Way> our_ways(const Cube& cube, const dist::Group& group, const dist::Group& apart,
                          bool on_gpu) {
  const Device device = on_gpu ? cuda() : cpu();
  const auto operand = operand_for(cube, group, device);
  std::vector ways{our_way("tilefft", group, operand)};
  if (!on_gpu) ways.push_back(our_way("messages", apart, operand));
  if (on_gpu && group.size() == 1) ways.push_back(plain_way(ways[0]));
  if (auto pencils = pencil_way(cube, group, device)) ways.push_back(std::move(*pencils));
  return ways;
}

/// Returns the slowest rank's milliseconds and, if asked, the error.
std::pair<double, double> run_once(const Cube& cube, const Way& way, bool checks) {
  const Device device = way.input.view.device;
  Part input = way.input;
  Part output = way.output;
  const std::size_t bytes = 2 * size_of(cube.type()) * cube.side() * cube.side() * cube.bins();
  const Memory host(device == cpu() ? 0 : bytes, cpu());
  if (device != cpu()) input.view.data = output.view.data = host.data();
  const auto move = [&](const View& from, const View& to) {
    if (device == cpu()) return;
    View source = from, sink = to;
    (from.data == host.data() ? source : sink).device = cpu();
    copy_values(source, sink, nullptr);
    synchronize(device);
  };
  // One launch on an idle GPU would time its waking. Its speed does not depend on the values.
  const int runs = device == cpu() || checks ? 1 : 20;
  if (runs == 1) {
    cube.fill(input);
    move(input.view, way.input.view);
  }
  for (int i = 1; i < runs; ++i) way.run();
  synchronize(device);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < runs; ++i) way.run();
  synchronize(device);
  double milliseconds = 1000 * (MPI_Wtime() - start) / runs;
  MPI_Allreduce(MPI_IN_PLACE, &milliseconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (!checks) return {milliseconds, 0};
  move(way.output.view, output.view);
  return {milliseconds, cube.error_of(output)};
}

json measure(const Cube& cube, const std::vector<Way>& ways) {
  const bool is_double = cube.type() == DType::float64 || cube.type() == DType::complex128;
  json results;
  for (const Way& way : ways) {
    const double error = run_once(cube, way, true).second;
    results.push_back({{"library", way.library},
                       {"method", way.method},
                       {"error", error},
                       {"agrees", error < (is_double ? 1e-14 : 5e-6)},
                       {"scratch_bytes", way.scratch_bytes}});
  }
  std::vector<std::array<double, timings>> times(ways.size());
  for (int turn = 0; turn < timings; ++turn) {
    for (std::size_t i = 0; i < ways.size(); ++i)
      times[i][turn] = run_once(cube, ways[i], false).first;
  }
  for (std::size_t i = 0; i < ways.size(); ++i) {
    std::ranges::sort(times[i]);
    results[i]["ms"] = times[i][timings / 2];
  }
  return results;
}

int run(const Setting& setting) {
  const dist::Group group = dist::mpi_group(MPI_COMM_WORLD);
  const dist::Group apart = dist::mpi_group(MPI_COMM_WORLD, {.direct = false});
  const std::string device = setting.on_gpu ? system_info().gpus.at(0).name : processor_name();
  json report{{"machine", {{"device", fmt::format("{}, ranks: {}", device, group.size())}}}};
  const bool has_fftw = !setting.on_gpu && !setting.alone && !setting.solves;
  const std::string file =
      setting.on_gpu
          ? fmt::format("ranks_gpu.{}.json", group.size())
          : fmt::format("ranks_{}.{}.json", setting.solves ? "solve" : "cpu", machine_id());
  if (has_fftw) report["machine"]["FFTW"] = fftw_mpi_version();
  int status = 0;
  for (const DType type : {DType::complex64, DType::complex128, DType::float32, DType::float64}) {
    for (const std::int64_t side : {128, 200, 256, 360, 512}) {
      const std::string name = fmt::format("{}³", side);
      if (!std::regex_search(name + ' ' + name_of(type), std::regex(setting.filter))) continue;
      if (setting.solves && type != DType::float64) continue;
      const Cube cube(type, side, setting.solves);
      std::vector ways =
          setting.solves ? solving_ways(cube, group) : our_ways(cube, group, apart, setting.on_gpu);
      const auto ours = std::ssize(ways);
      if (has_fftw) std::ranges::move(fftw_ways(cube), back_inserter(ways));
      json row{{"name", name},
               {"dtype", name_of(type)},
               {"bytes", side * side * side * size_of(type)},
               {"results", measure(cube, ways)}};
      const auto is_wrong = [](const json& result) { return result["agrees"] == false; };
      if (std::any_of(row["results"].begin(), row["results"].begin() + ours, is_wrong)) {
        row["failed"] = "the output is wrong";
        status = 1;
      }
      report["rows"].push_back(row);
      if (group.rank() != 0) continue;
      fmt::print("{} {}", name, name_of(type));
      for (const json& result : row["results"])
        fmt::print(", {} {:.4g} ms", result["library"].get<std::string>(),
                   result["ms"].get<double>());
      fmt::print("{}\n", row.contains("failed") ? ", FAILED" : "");
      std::fflush(stdout);
      if (!setting.output.empty()) std::ofstream(setting.output / file) << report << '\n';
    }
  }
  return status;
}

}  // namespace
}  // namespace tilefft::bench::on_ranks

int main(int argc, char** argv) try {
  tilefft::bench::on_ranks::Setting setting;
  CLI::App app("Times distributed transforms. Start it with mpirun.");
  app.add_option("--output", setting.output, "The folder for the results")
      ->check(CLI::ExistingDirectory);
  app.add_option("--filter", setting.filter, "Only the rows whose name and type match");
  app.add_flag("--gpu", setting.on_gpu, "On the first GPU. One rank is beside a plain plan");
  app.add_flag("--solve", setting.solves, "A filter in one call, beside three calls")
      ->excludes("--gpu");
  app.add_flag("--alone", setting.alone, "Leaves out FFTW");
  CLI11_PARSE(app, argc, argv);
  MPI_Init(&argc, &argv);
  const int status = tilefft::bench::on_ranks::run(setting);
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
