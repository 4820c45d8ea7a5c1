// What the tests run on several hosts: `on_hosts JOB [RUNS]`. Rank 0 prints one line of JSON.
#include <cstdio>
#include <string>

#include "tilefft/distributed.hpp"
#include "tilefft/tilefft.hpp"

namespace {

namespace dist = tilefft::distributed;
using tilefft::Dims;
using Value = std::complex<double>;

struct Job {
  Dims shape;
  dist::Distribution distribution = dist::Slab::X;
  dist::Options options{};
};

/// Two rows of ranks. Rank 0 has nothing of `inner`, and no two others have the same length of it.
dist::Box uneven_box(const dist::Group& group, const Dims& shape, int outer, int inner) {
  const int columns = group.size() / 2;
  dist::Box box = dist::Slab{outer}.box(group.rank() % 2, 2, shape);
  const auto edge = [&](int i) { return shape[inner] * i * (i - 1) / (columns * (columns - 1)); };
  box.lower[inner] = edge(group.rank() / 2);
  box.upper[inner] = edge(group.rank() / 2 + 1);
  return box;
}

Job job_named(const std::string& name, const dist::Group& group) {
  if (name == "boxes") {
    const Dims shape{45, 38, 51};
    return {shape, dist::BoxPair{uneven_box(group, shape, 0, 2), uneven_box(group, shape, 2, 1)}};
  }
  if (name == "padded")
    return {{48, 48, 48}, dist::Slab::X, {.size = {96, 96, 96}, .reshape = false}};
  return {{96, 96, 96}, dist::Slab::X, {.reshape = name == "there and back"}};
}

/// Calls `visit(element, index)` with the element's index in the whole array.
template <class Visit>
void for_each(const dist::Local& local, void* data, const Visit& visit) {
  auto* element = static_cast<Value*>(data);
  const auto& [lower, upper] = local.box;
  for (auto x = lower[0]; x < upper[0]; ++x) {
    for (auto y = lower[1]; y < upper[1]; ++y) {
      for (auto z = lower[2]; z < upper[2]; ++z)
        visit(*element++, (x * local.global_shape[1] + y) * local.global_shape[2] + z);
    }
  }
}

void run(const std::string& name, int runs) {
  const dist::Group group = dist::mpi_group(MPI_COMM_WORLD);
  const Job job = job_named(name, group);
  const auto* boxes = std::get_if<dist::BoxPair>(&job.distribution);
  const dist::Box own =
      boxes != nullptr ? boxes->input : dist::Slab::X.box(group.rank(), group.size(), job.shape);
  const auto operand =
      dist::allocate_operand<Value>(group, own.shape(), job.distribution, job.options);
  const dist::Plan plan(group, operand.view(), job.distribution, job.options);
  const dist::Placement& placement = plan.placement();

  const Dims& result = placement.output.global_shape;
  std::vector<Value> whole(job.shape[0] * job.shape[1] * job.shape[2]);
  std::vector<Value> expected(result[0] * result[1] * result[2]);
  for (std::size_t i = 0; i < whole.size(); ++i)
    whole[i] = std::polar(1.0, static_cast<double>(i * i % 1009));
  tilefft::fft({whole.data(), job.shape}, {expected.data(), result}, {.size = job.options.size});

  double least_seconds = HUGE_VAL;
  for (int i = 0; i < runs; ++i) {
    for_each(placement.input, operand.data(), [&](Value& value, auto at) { value = whole[at]; });
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    plan(operand);
    least_seconds = std::min(least_seconds, MPI_Wtime() - start);
    if (i == 0 && group.rank() == 0) std::fputs("running\n", stderr);
  }
  std::array sums{0.0, 0.0, static_cast<double>(plan.traffic().direct_bytes),
                  static_cast<double>(plan.traffic().message_bytes)};
  for_each(placement.output, operand.data(), [&](Value value, auto at) {
    sums[0] += std::norm(value - expected[at]);
    sums[1] += std::norm(expected[at]);
  });
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (group.rank() != 0) return;
  std::printf("{\"error\": %g, \"direct_bytes\": %.0f, \"message_bytes\": %.0f, \"ms\": %g}\n",
              std::sqrt(sums[0] / sums[1]), sums[2], sums[3], 1000 * least_seconds);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  run(argv[1], argc > 2 ? std::stoi(argv[2]) : 1);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
