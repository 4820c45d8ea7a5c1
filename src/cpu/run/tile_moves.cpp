#include "cpu/run/tile_moves.hpp"

#include <cstring>

namespace tilefft::cpu_backend {
namespace {

template <class Real>
struct TileMove {
  const Kernels<Real>& kernels;
  const Lines<Real>& lines;
  int operand;
  const LineSide& side;
  Rows tile;
  bool gathers = operand == Operand::source;

  void adjacent(const Run& run) const {
    const Rows memory = Rows(lines.address(operand), lines.along()[operand]).from(run.at);
    const auto weave = gathers ? kernels.weave : kernels.unweave;
    if (side.packing == Packing::pairs) {
      return weave({memory[0], 2 * memory.stride}, {memory[1], 2 * memory.stride},
                   tile.from(run.first / 2), {run.count / 2, lines.count});
    }
    const Rows own = tile.from(run.first);
    if (side.real) return weave(memory, {nullptr, 0}, own, {run.count, lines.count});
    gathers ? kernels.copy_rows(memory, own, {run.count, lines.count})
            : kernels.copy_rows(own, memory, {run.count, lines.count});
  }

  void contiguous(const Run& run, int each) const {
    const Rows memory(lines.address(operand) + run.at * side.element_bytes(),
                      lines.between()[operand]);
    const Rows own = tile.from(run.first / each);
    gathers ? kernels.transpose(memory, own, {lines.count, run.count / each})
            : kernels.transpose(own, memory, {run.count / each, lines.count});
  }

  void one_by_one(const Run& run) const {
    const std::ptrdiff_t stride = lines.along()[operand];
    for (long_index line = 0; line < lines.count && run.count > 0; ++line) {
      char* at = lines.address(operand, line) + run.at * stride;
      const auto own = [&](long_index k) { return &value_at<Real>(tile, k, line); };
      const auto each = [&](const auto& move) {
        for (long_index k = run.first; k < run.first + run.count; ++k, at += stride)
          move(k, reinterpret_cast<Real*>(at));
      };
      if (side.packing == Packing::pairs) {
        each([&](long_index k, Real* stored) {
          Real& part = k % 2 == 0 ? own(k / 2)->re : own(k / 2)->im;
          gathers ? part = *stored : * stored = part;
        });
      } else if (side.real && gathers) {
        each([&](long_index k, const Real* stored) { *own(k) = {*stored, 0}; });
      } else if (side.real) {
        each([&](long_index k, Real* stored) { *stored = own(k)->re; });
      } else if (gathers) {
        each([&](long_index k, const Real* stored) {
          std::memcpy(own(k), stored, value_bytes<Real>);
        });
      } else {
        each([&](long_index k, Real* stored) { std::memcpy(stored, own(k), value_bytes<Real>); });
      }
    }
  }
};

}  // namespace

template <class Real>
void move_tile(const Kernels<Real>& kernels, const Lines<Real>& lines, int operand,
               const LineSide& side, Rows tile) {
  const TileMove<Real> move{kernels, lines, operand, side, tile};
  const int each = side.packing == Packing::pairs ? 2 : 1;
  const bool fills = lines.fill(kernels.width);
  for (const Run& run : {side.arc.head, side.arc.wrapped}) {
    if (run.count == 0) continue;
    // Whole rows of the tile, between up to two reals that fill half a row.
    const long_index before = run.first % each;
    const long_index rows = (run.count - before) / each;
    const Run middle{run.first + before, rows * each, run.at + before};
    if (rows > 0 && fills && are_adjacent(lines, operand, side)) {
      move.adjacent(middle);
    } else if (rows >= kernels.width && fills && side.contiguous && (!side.real || each == 2)) {
      move.contiguous(middle, each);
    } else {
      move.one_by_one(middle);
    }
    move.one_by_one({run.first, before, run.at});
    const long_index done = before + middle.count;
    move.one_by_one({run.first + done, run.count - done, run.at + done});
  }
}

template void move_tile(const Kernels<float>&, const Lines<float>&, int, const LineSide&, Rows);
template void move_tile(const Kernels<double>&, const Lines<double>&, int, const LineSide&, Rows);

}  // namespace tilefft::cpu_backend
