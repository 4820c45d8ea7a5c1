// Rader's method. The indices from 1 to p - 1 of a prime length are the powers of a generator, and
// in that order the transform is a cyclic convolution of length p - 1: half the length that a chirp
// needs. It pays for a permutation on each side, so it is only for lines that lie in shared memory.
#pragma once

#include <vector>

#include "line/form.hpp"
#include "tilefft/tile/complex.hpp"

namespace tilefft {

/// Whether the core is a prime with no butterfly, one above a length that has them, and the rest of
/// the line's work can be done as it moves between global and shared memory.
bool suits_rader(const LineForm& form);

/// The least number whose powers are all the others.
int generator_of(int prime);

/// Appends the filter's spectrum, over p - 1, and then the generator's powers as real parts.
template <class Real>
void append_rader_tables(int prime, std::vector<tile::complex<Real>>& table);

}  // namespace tilefft
