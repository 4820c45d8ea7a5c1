// Every way we know to do a job with cuFFT or VkFFT. The job's views point at packed data.
#pragma once

#include "row.hpp"

namespace tilefft::bench {

std::vector<Contender> cufft_contenders(const Job& job);
/// For a job that transforms all axes but the first, and may pad, crop or filter.
std::vector<Contender> cufft_pipelines(const Job& job);
/// For a job that averages the power of windowed segments.
std::vector<Contender> cufft_averages(const Job& job);
std::string cufft_version();

std::vector<Contender> vkfft_contenders(const Job& job);
std::string vkfft_version();

}  // namespace tilefft::bench
