// The CPU back end beside FFTW with measured plans, on one thread.
#include <fftw3.h>

#include <chrono>
#include <cmath>
#include <cstring>
#include <fstream>

#include <nlohmann/json.hpp>

#include "suites.hpp"
#include "support/guarded_buffer.hpp"
#include "support/random.hpp"

namespace tilefft::bench {
namespace {

template <class Real>
testing::Values read(const View& view) {
  testing::Values values;
  for (const std::int64_t offset : testing::element_offsets(view)) {
    values.emplace_back(
        *reinterpret_cast<std::complex<Real>*>(static_cast<char*>(view.data) + offset));
  }
  return values;
}

template <class Real>
Bench cpu_bench() {
  const auto milliseconds = [](const std::function<void()>& run) {
    const auto start = std::chrono::steady_clock::now();
    run();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  };
  const auto distance = [](const View& a, const View& b) {
    double error = 0;
    double norm = 0;
    for (std::size_t i = 0; i < packed_bytes(b) / sizeof(Real); ++i) {
      const double expected = static_cast<Real*>(b.data)[i];
      error += std::pow(static_cast<Real*>(a.data)[i] - expected, 2);
      norm += expected * expected;
    }
    return std::sqrt(error / norm);
  };
  return {milliseconds, read<Real>, distance,
          [](const View& view) { std::memset(view.data, 0xFF, packed_bytes(view)); }, std::memcpy};
}

template <class Real>
Contender fftw_contender(const Job& job) {
  std::vector<fftw_iodim64> axes;
  std::vector<fftw_iodim64> batch;
  const Dims& listed = job.options.axes;
  for (int axis = 0; axis < job.input.shape.size(); ++axis) {
    (std::count(listed.begin(), listed.end(), axis) > 0 ? axes : batch)
        .push_back({job.input.shape[axis], job.input.strides[axis], job.output.strides[axis]});
  }
  const auto contender = [&](auto make, auto execute, auto destroy) {
    const std::shared_ptr plan = std::unique_ptr<
        std::remove_pointer_t<decltype(make(0, nullptr, 0, nullptr, nullptr, nullptr, 0, 0))>,
        decltype(destroy)>(
        make(axes.size(), axes.data(), batch.size(), batch.data(),
             static_cast<Real(*)[2]>(job.input.data), static_cast<Real(*)[2]>(job.output.data),
             FFTW_FORWARD, FFTW_MEASURE),
        destroy);
    return Contender{"FFTW", "FFTW_MEASURE", 0, [=] { execute(plan.get()); }};
  };
  if constexpr (std::is_same_v<Real, float>) {
    return contender(fftwf_plan_guru64_dft, fftwf_execute, fftwf_destroy_plan);
  } else {
    return contender(fftw_plan_guru64_dft, fftw_execute, fftw_destroy_plan);
  }
}

template <class Real>
void add_rows(const Settings& settings, nlohmann::json& rows) {
  constexpr DType type = detail::dtype_of<std::complex<Real>>();
  for (Case row :
       {Case{"rows of 16", testing::packed_job(type, {131072, 16}, {.axes = {1}})},
        Case{"rows of 360", testing::packed_job(type, {5825, 360}, {.axes = {1}})},
        Case{"rows of 16384", testing::packed_job(type, {128, 16384}, {.axes = {1}})},
        Case{"one line of 2^20", testing::packed_job(type, {1, 1 << 20}, {.axes = {1}})},
        Case{"128^3", testing::packed_job(type, {1, 128, 128, 128}, {.axes = {1, 2, 3}})},
        Case{"rows of 1024", testing::packed_job(type, {2048, 1024}, {.axes = {1}})},
        Case{"rows of 1009", testing::packed_job(type, {2048, 1009}, {.axes = {1}})},
        Case{"middle of 128^3", testing::packed_job(type, {128, 128, 128}, {.axes = {1}})}}) {
    if (!settings.selects(row)) continue;
    const Operands operands(row.job, cpu());
    // FFTW's planner overwrites the arrays, so they are filled after it.
    const std::vector contenders{tilefft_contender(row.job), fftw_contender<Real>(row.job)};
    testing::Random random(1);
    std::generate_n(static_cast<Real*>(operands.input.data()),
                    operands.input.bytes() / sizeof(Real),
                    [&] { return static_cast<Real>(random.real()); });
    rows.push_back(measure_row(row, cpu_bench<Real>(), contenders));
  }
}

nlohmann::json measure_rows(const Settings& settings) {
  nlohmann::json rows = nlohmann::json::array();
  if (settings.precompile != 0) return rows;
  add_rows<float>(settings, rows);
  add_rows<double>(settings, rows);
  return rows;
}

nlohmann::json describe_machine() {
  std::ifstream file("/proc/cpuinfo");
  std::string line;
  while (std::getline(file, line)) {
    if (line.starts_with("model name")) break;
  }
  return {{"device", line.substr(line.find(':') + 1) + ", one thread"},
          {"FFTW", std::string(fftw_version)}};
}

}  // namespace

Suite cpu_suite() { return {std::bind_front(as_one_task, measure_rows), describe_machine}; }

}  // namespace tilefft::bench
