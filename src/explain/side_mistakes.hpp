// Finds what is wrong with one side of plan-many arguments.
//
// One slip upsets several numbers, so the likeliest cause is named and its symptoms are not. Many
// slips give a layout that someone could also mean: a buffer's length that fits acquits those.
#pragma once

#include "explain/plan_many.hpp"

namespace tilefft::explaining {

using Found = std::optional<Finding>;

Found mistake_of(const ManyJob& job, const ManySide& side);

/// What looks like a slip, but is too often meant to call it one.
Found doubt_about(const ManyJob& job, const ManySide& side);

/// For a complex side whose rows are twice as long as they should be.
Finding counted_in_reals(const ManySide& side);

/// The arguments for transforms that follow each other, with rows of `row` elements:
/// "onembed={4, 4} odist=16".
std::string with_rows_of(const ManySide& side, std::int64_t row);

/// Whether the side's embed or its distance implies rows of `row` elements.
bool has_rows_of(const ManyJob& job, const ManySide& side, std::int64_t row);

/// The rows of one transform.
std::int64_t row_count(const ManySide& side);

}  // namespace tilefft::explaining
