#include "gpu/plan/hardware.hpp"

#include <array>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tilefft/error.hpp"

namespace tilefft {

Hardware hardware_of(int architecture) {
  constexpr int kib = 1024;
  constexpr int mib = kib * kib;
  static constexpr std::array<Hardware, 12> known{{
      {75, 64 * kib, 64 * kib, 1024, 16, 32, {40, 4 * mib, 5}},
      {80, 163 * kib, 164 * kib, 2048, 32, 2, {108, 40 * mib, 13.4}},
      {86, 99 * kib, 100 * kib, 1536, 16, 64, {84, 6 * mib, 4.8}},
      {87, 163 * kib, 164 * kib, 1536, 16, 32, {16, 4 * mib, 9.8}},
      {88, 99 * kib, 100 * kib, 1536, 16, 64, {84, 6 * mib, 4.8}},
      {89, 99 * kib, 100 * kib, 1536, 24, 64, {128, 72 * mib, 3.1}},
      {90, 227 * kib, 228 * kib, 2048, 32, 2, {132, 50 * mib, 12.8}},
      {100, 227 * kib, 228 * kib, 2048, 32, 2, {148, 126 * mib, 26}},
      {103, 227 * kib, 228 * kib, 2048, 32, 64, {148, 126 * mib, 26}},
      {110, 227 * kib, 228 * kib, 1536, 24, 64, {20, 32 * mib, 8.7}},
      {120, 99 * kib, 100 * kib, 1536, 24, 64, {170, 96 * mib, 4.4}},
      {121, 99 * kib, 100 * kib, 1536, 24, 64, {48, 24 * mib, 2.3}},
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
