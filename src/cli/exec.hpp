// `tilefft exec`: runs a program with the stand-ins for FFTW and cuFFT preloaded.
#pragma once

#include <string>
#include <vector>

namespace tilefft::cli {

/// Says on standard error whether the program made any plan on tilefft, and returns its exit
/// status. If a signal ended the program, that ends this process too.
int run_with_stand_ins(std::vector<std::string> command);

}  // namespace tilefft::cli
