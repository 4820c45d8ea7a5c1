#include "distributed/box_copy.hpp"

#include "api/devices.hpp"
#include "support/strided_copy.hpp"

namespace tilefft::distributed {
namespace {

/// How many of the fastest loops a GPU takes in one call: as its rows, and then as its planes.
std::size_t loops_in_one_call(const strided::Axes& loops) {
  constexpr std::int64_t largest_pitch = (std::int64_t{1} << 31) - 1;
  if (loops.empty() || std::max(loops[0].in, loops[0].out) > largest_pitch) return 0;
  const bool nests =
      loops.size() > 1 && loops[1].in % loops[0].in == 0 && loops[1].out % loops[0].out == 0;
  return nests ? 2 : 1;
}

void copy_by_engines(const View& from, const View& to, Stream stream) {
  strided::Axes loops = strided::merged(strided::axes_in_bytes(from, to));
  std::int64_t run = size_of(from.dtype);
  if (!loops.empty() && loops[0].in == run && loops[0].out == run) {
    run *= loops[0].length;
    loops.erase(loops.begin());
  }
  const std::size_t inner = loops_in_one_call(loops);
  const strided::Axis rows = inner > 0 ? loops[0] : strided::Axis{};
  const strided::Axis planes = inner > 1 ? loops[1] : strided::Axis{};
  const auto pitched = [](const View& view, std::int64_t at, std::size_t row, std::size_t plane) {
    return Pitched{static_cast<char*>(view.data) + at, row, plane};
  };
  strided::for_each_offset(
      std::span(loops).subspan(inner), 0, 0, [&](std::int64_t in, std::int64_t out) {
        backend_of(to.device).peers()->copy_planes(pitched(from, in, rows.in, planes.in),
                                                   pitched(to, out, rows.out, planes.out), run,
                                                   rows.length, planes.length, stream);
      });
}

}  // namespace

void copy_box(const View& from, const View& to, Stream stream) {
  if (std::ranges::count(from.shape, 0) > 0) return;
  to.device == cpu() ? strided::copy(from, to) : copy_by_engines(from, to, stream);
}

}  // namespace tilefft::distributed
