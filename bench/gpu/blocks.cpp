// The block FFT in a user's kernel, beside cuFFTDx: alone, and as a convolution.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gpu/block_kernels.hpp"
#include "gpu/suites.hpp"
#include "gpu/timing.hpp"

namespace tilefft::bench {

nlohmann::json blocks_suite(const Settings& settings) {
  nlohmann::json rows = nlohmann::json::array();
  if (settings.precompile != 0) return rows;
  std::map<std::tuple<bool, bool, int>, std::vector<BlockKernel>> by_row;
  for (const BlockKernel& kernel : block_kernels())
    by_row[{kernel.convolves, kernel.is_double, kernel.length}].push_back(kernel);

  for (const auto& [key, kernels] : by_row) {
    const auto [convolves, is_double, length] = key;
    const DType type = is_double ? DType::complex128 : DType::complex64;
    const std::int64_t groups = row_bytes / (length * size_of(type) * block_line_multiple) + 1;
    const std::int64_t lines = groups * block_line_multiple;
    Options options{.axes = {1}};
    if (convolves) options.filter = View(nullptr, type, {1, length});
    Case row{fmt::format("{} {}", convolves ? "convolution" : "FFT", length),
             testing::packed_job(type, {lines, length}, options)};
    if (!settings.selects(row)) continue;
    const GpuOperands operands(row.job);
    std::vector<Contender> contenders;
    for (const BlockKernel& kernel : kernels) {
      contenders.push_back({kernel.library, kernel.method, 0, [&] {
                              kernel.run(row.job.input.data, row.job.output.data,
                                         operands.filter.data(), lines);
                            }});
    }
    rows.push_back(measure_row(row, gpu_bench(), contenders));
  }
  return rows;
}

}  // namespace tilefft::bench
