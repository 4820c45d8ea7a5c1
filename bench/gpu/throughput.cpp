// Large jobs on the GPU, beside cuFFT and VkFFT.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gpu/helper_kernels.hpp"
#include "gpu/peers.hpp"
#include "gpu/suites.hpp"
#include "gpu/timing.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench {
namespace {

/// Far past any L2 cache.
constexpr std::int64_t row_bytes = std::int64_t{512} << 20;

Case middle_axis(DType type, const Dims& shape) {
  return {to_string(shape), testing::packed_job(type, shape, {.axes = {1}})};
}

Case rows_of(DType type, std::int64_t length) {
  const std::int64_t count = (row_bytes / size_of(type) + length - 1) / length;
  return {std::to_string(length),
          testing::packed_job(type, {count, length},
                              {.axes = {1}, .kind = is_complex(type) ? Kind::c2c : Kind::r2c})};
}

}  // namespace

std::map<std::string, std::vector<Case>> throughput_cases() {
  std::map<std::string, std::vector<Case>> suites;
  for (const DType type : {DType::complex64, DType::complex128}) {
    for (const Dims& shape :
         {Dims{512, 512, 512}, Dims{65536, 256, 8}, Dims{1024, 1000, 128}, Dims{4096, 64, 500},
          Dims{1400000, 7, 7}, Dims{62500, 360, 3}, Dims{2100, 128, 257}, Dims{700, 1001, 96},
          Dims{128, 2048, 256}, Dims{16, 4096, 1024}}) {
      suites["middle"].push_back(middle_axis(type, shape));
    }
  }
  for (const DType type : {DType::complex64, DType::complex128, DType::float32, DType::float64}) {
    for (int length = 8; length <= 8192; length *= 2)
      suites["rows"].push_back(rows_of(type, length));
    for (const int length : {12, 100, 243, 400, 1000, 1001, 3000, 6000}) {
      suites["smooth"].push_back(rows_of(type, length));
    }
  }
  return suites;
}

nlohmann::json throughput_suite(const std::vector<Case>& cases, const Settings& settings) {
  nlohmann::json rows = nlohmann::json::array();
  for (Case row : cases) {
    if (!settings.selects(row)) continue;
    const Operands operands(row.job, cuda());
    fill_random(row.job.input);
    std::vector contenders{tilefft_contender(row.job)};
    for (const std::string& name : settings.peers) {
      const auto peer = name == "cuFFT" ? cufft_contenders : vkfft_contenders;
      for (const Contender& contender : peer(row.job)) contenders.push_back(contender);
    }
    rows.push_back(measure_row(row, gpu_bench(), contenders));
  }
  return rows;
}

}  // namespace tilefft::bench
