#include "gpu/plan/hardware.hpp"

#include <array>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tilefft/error.hpp"

namespace tilefft {

Hardware hardware_of(int architecture) {
  constexpr int kib = 1024;
  static constexpr std::array<Hardware, 12> known{{
      {75, 64 * kib, 64 * kib, 1024, 16, 32},
      {80, 163 * kib, 164 * kib, 2048, 32, 2},
      {86, 99 * kib, 100 * kib, 1536, 16, 64},
      {87, 163 * kib, 164 * kib, 1536, 16, 32},
      {88, 99 * kib, 100 * kib, 1536, 16, 64},
      {89, 99 * kib, 100 * kib, 1536, 24, 64},
      {90, 227 * kib, 228 * kib, 2048, 32, 2},
      {100, 227 * kib, 228 * kib, 2048, 32, 2},
      {103, 227 * kib, 228 * kib, 2048, 32, 64},
      {110, 227 * kib, 228 * kib, 1536, 24, 64},
      {120, 99 * kib, 100 * kib, 1536, 24, 64},
      {121, 99 * kib, 100 * kib, 1536, 24, 64},
  }};
  std::vector<int> names;
  for (const Hardware& hardware : known) {
    if (hardware.architecture == architecture) return hardware;
    names.push_back(hardware.architecture);
  }
  throw InvalidArgument(
      fmt::format("architecture: the limits of sm_{} are not known without the GPU. Use one of {}.",
                  architecture, fmt::join(names, ", ")));
}

}  // namespace tilefft
