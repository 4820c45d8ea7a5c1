// What `--device` means.
#pragma once

#include <fmt/core.h>

#include "tilefft/tilefft.hpp"

namespace tilefft::cli {

enum class DeviceChoice { automatic, cpu, cuda };

/// Returns `attempt(device)`. An automatic choice tries a GPU, and if that fails for any reason but
/// a bad argument, says why and takes the CPU.
template <class Attempt>
auto on_chosen_device(DeviceChoice choice, const Attempt& attempt) {
  if (choice == DeviceChoice::cuda) return attempt(cuda());
  if (choice == DeviceChoice::automatic && gpu_count() > 0) {
    try {
      return attempt(cuda());
    } catch (const InvalidArgument&) {
      throw;
    } catch (const Error& error) {
      fmt::print(stderr, "tilefft: running on the CPU instead of the GPU. {}\n", error.what());
    }
  }
  return attempt(cpu());
}

}  // namespace tilefft::cli
