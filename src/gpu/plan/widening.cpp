#include "gpu/plan/widening.hpp"

namespace tilefft {
namespace {

/// The elements of a side, were it neither padded nor cropped.
long_index all_of(const LineForm& form, const LineSide& side) {
  if (side.map.is_used()) return side.map.all();
  const bool is_half = side.packing == Packing::folded || side.packing == Packing::mirrored;
  return is_half ? form.length / 2 + 1 : form.length;
}

/// A brick transforms the lines that it gains, so its list is finer. A mapping prunes nothing.
long_index extent_for(const Pass& pass, const LineSide& side, long_index end, long_index all) {
  for (const int eighths : {1, 2, 3, 4, 6}) {
    const long_index extent = (all * eighths + 7) / 8;
    const bool is_listed = pass.legs.size() > 1 || eighths == 2 || eighths == 4;
    if (is_listed && !side.map.is_used() && extent >= end) return extent;
  }
  return all;
}

void widen_side(Pass& pass, bool is_source) {
  const int count = static_cast<int>(pass.legs.size());
  const auto leg_at = [&](int i) -> PassLeg& { return pass.legs[is_source ? i : count - 1 - i]; };
  const auto side_of = [&](int i) -> LineSide& {
    return is_source ? leg_at(i).form.source : leg_at(i).form.sink;
  };
  Chain& chain = side_of(0).chain;
  if (chain.rank + chain.trend_terms + chain.bounds.count + side_of(0).map.trend_terms > 0) return;
  IndexFields& index = is_source ? pass.load_index : pass.store_index;
  const int index_operand = is_source ? Operand::load_index : Operand::store_index;

  std::array<bool, max_pass_axes> is_seen{};
  for (int i = 0; i < count; ++i) {
    const int slot = leg_at(i).slot;
    LineSide& side = side_of(i);
    const Arc arc = side.map.is_used() ? side.map.arc : side.arc;
    const long_index all = all_of(leg_at(i).form, side);
    const long_index length = side.map.is_used() ? side.map.circle : leg_at(i).form.length;
    if (std::exchange(is_seen[slot], true) || is_round(arc, length)) continue;

    const long_index extent = extent_for(pass, side, arc.index_end(), all);
    (side.map.is_used() ? side.map.arc : side.arc) = {{0, extent, 0}, {}};
    for (int outer = 0; outer < i + (is_source ? 1 : 0); ++outer)
      leg_at(outer).lengths[slot] = extent;
    Offsets& stride = pass.slots[slot].stride;
    for (int operand = 0; operand < Operand::start; ++operand) {
      const bool lies_there = operand != Operand::filter && operand != index_operand &&
                              (is_on_source(operand) || operand == Operand::second) == is_source;
      if (lies_there) pass.batch.origin.at[operand] -= arc.head.first * stride[operand];
    }
    if (i == 0) chain.bounds.along = chain.bounds.count;
    if (i == 0 && side.real) side.paired = false;
    chain.bounds.operand = index_operand;
    stride.at[index_operand] =
        index.bound(chain.bounds.count++, extent, arc.head.first, arc.count());
  }
}

}  // namespace

bool is_round(const Arc& arc, long_index length) {
  const auto is_eighths = [&](long_index index) { return 8 * index % length == 0; };
  return arc.wrapped.count > 0 || arc.count() == 0 ||
         (is_eighths(arc.head.first) &&
          (is_eighths(arc.index_end()) || is_eighths(arc.index_end() - 1) ||
           arc.index_end() == length / 2 + 1));
}

Pass widened(Pass pass) {
  if (pass.legs[0].form.fits_trend) return pass;
  widen_side(pass, true);
  if (!pass.sum().used) widen_side(pass, false);
  return pass;
}

}  // namespace tilefft
