#include "planner/blocks.hpp"

#include <utility>

#include "planner/pass.hpp"

namespace tilefft {
namespace {

/// Neighbouring blocks of one axis that have the same arcs.
struct BlockRun {
  std::int64_t first;
  std::int64_t count;
  Run input;
  Run output;
};

std::int64_t hop_of(const TransformAxis& axis) { return axis.length - (axis.taps - 1); }

/// The index in the input of a block's element 0.
std::int64_t start_of(const TransformAxis& axis, std::int64_t block) {
  return axis.output.head.first - (axis.taps - 1) + block * hop_of(axis);
}

std::vector<BlockRun> runs_of(const TransformAxis& axis, bool takes_bounds) {
  const std::int64_t hop = hop_of(axis);
  const std::int64_t samples = axis.input.count();
  const std::int64_t results = axis.output.count();
  const std::int64_t blocks = (results + hop - 1) / hop;
  if (takes_bounds) return {{0, blocks, {0, axis.length}, {axis.taps - 1, hop}}};
  std::vector<BlockRun> runs;
  for (std::int64_t block = 0; block < blocks; block += runs.back().count) {
    const std::int64_t start = start_of(axis, block);
    const std::int64_t first = std::max<std::int64_t>(-start, 0);
    const std::int64_t count = std::min(samples - start, axis.length) - first;
    const std::int64_t left = results - block * hop;
    const std::int64_t whole =
        count < axis.length ? 0 : std::min((samples - start - axis.length) / hop + 1, left / hop);
    runs.push_back({block,
                    std::max<std::int64_t>(whole, 1),
                    {first, count},
                    {axis.taps - 1, std::min(left, hop)}});
  }
  std::ranges::stable_sort(runs, std::greater{}, &BlockRun::count);
  return runs;
}

/// It keeps the layout's measures in bytes, which a schedule does not read.
void add_block_axis(Layout& layout, int axis, std::int64_t length, std::int64_t blocks,
                    std::int64_t hop) {
  layout.shape[axis] = length;
  layout.shape.push_back(blocks);
  layout.strides.push_back(blocks > 1 ? hop * layout.strides[axis] : 0);
}

/// Gives a side's index a field for the axis, in which it counts elements from the first block.
void bound_axis(Piece& piece, bool is_load, const TransformAxis& axis, const BlockRun& run) {
  Problem& problem = piece.problem;
  SideSteps& side = is_load ? problem.load : problem.store;
  Bounds& bounds = side.chain.bounds;
  bounds.operand = is_load ? Operand::load_index : Operand::store_index;
  const std::int64_t start = is_load ? start_of(axis, 0) : 0;
  const std::int64_t count = is_load ? axis.input.count() : axis.output.count();
  // An odd start shows in the bounds, which then allow no pairs.
  const std::int64_t odd = start > 0 ? start % 2 : 0;
  const std::int64_t stride =
      side.index.bound(bounds.count, (run.count + 1) * axis.length, start > 0 ? odd : -start,
                       count - std::max<std::int64_t>(start, 0));
  piece.origin.at[bounds.operand] += odd * stride;
  if (side.index.bits[++bounds.count] > 62)
    throw Unsupported("taps: the blocks' indices need more than 62 bits. Use a smaller input.");
  side.bounded_axes.push_back(axis.axis);
  OperandArray& index = problem.operands[bounds.operand];
  index.name = "taps";
  while (index.strides.size() < problem.input.shape.size()) index.strides.push_back(0);
  index.strides[axis.axis] = stride;
}

Piece with_blocks(Piece piece, std::size_t which, const BlockRun& run, bool takes_bounds) {
  Problem& problem = piece.problem;
  const TransformAxis axis = problem.axes[which];
  const std::int64_t hop = hop_of(axis);
  const std::int64_t read = start_of(axis, run.first) + run.input.first;
  const std::int64_t written = run.first * hop;
  for (const bool is_load : {true, false}) {
    if (takes_bounds) bound_axis(piece, is_load, axis, run);
  }
  piece.origin.at[Operand::source] += read * problem.input.byte_stride(axis.axis);
  piece.origin.at[Operand::sink] += written * problem.output.byte_stride(axis.axis);
  for (int operand = Operand::filter; operand < Operand::count; ++operand) {
    OperandArray& array = problem.operands[operand];
    if (array.name == nullptr) continue;
    const std::int64_t stride = operand == Operand::filter ? 0 : array.strides[axis.axis];
    array.strides.push_back(hop * stride);
    if (array.layout.elements > 0)
      piece.origin.at[operand] += (is_on_source(operand) ? read : written) * stride;
  }
  add_block_axis(problem.input, axis.axis, run.input.count, run.count, hop);
  add_block_axis(problem.output, axis.axis, run.output.count, run.count, hop);
  problem.result_shape = problem.output.shape;
  problem.axes[which] = {axis.axis, axis.length, {run.input, {}}, {run.output, {}}};
  return piece;
}

}  // namespace

std::vector<Piece> pieces_of(const Problem& problem, bool takes_bounds) {
  std::vector<Piece> pieces{{problem, {}}};
  pieces[0].problem.in_place = false;
  for (std::size_t which = 0; which < problem.axes.size(); ++which) {
    const std::vector<BlockRun> runs = runs_of(problem.axes[which], takes_bounds);
    for (const Piece& piece : std::exchange(pieces, {})) {
      for (const BlockRun& run : runs)
        pieces.push_back(with_blocks(piece, which, run, takes_bounds));
    }
  }
  return pieces;
}

}  // namespace tilefft
