// Every way we know to do a job with cuFFT or VkFFT. The job's views point at packed data.
#pragma once

#include "row.hpp"

namespace tilefft::bench {

std::vector<Contender> cufft_contenders(const Job& job);
std::string cufft_version();

std::vector<Contender> vkfft_contenders(const Job& job);
std::string vkfft_version();

}  // namespace tilefft::bench
