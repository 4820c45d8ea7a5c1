// One side of one line, by position: the one definition of conversions and steps, for the CPU and
// the GPU. A kernel passes a constant side, and every test on it folds away.
//
// Storing takes two calls, `prepare` and `store`, so that a thread can issue all the loads of its
// steps before its first store, which they could not otherwise be moved past.
#pragma once

#include "planner/line_arguments.hpp"
#include "planner/line_scalars.hpp"
#include "tilefft/tile/table.hpp"

namespace tilefft {

/// Whether one access takes the two reals from a position on, rather than one element.
TILEFFT_INLINE constexpr bool moves_pairs(const LineSide& side) {
  return side.packing == Packing::pairs && side.paired;
}

/// Floats or doubles with no steps. Most kernels need no more, and compile faster for it.
template <class Real>
struct PlainMemory {
  const LineSide& side;
  char* first;
  long_index stride;

  TILEFFT_INLINE char* at(long_index position) const {
    return first + position * (side.contiguous ? side.element_bytes() : stride);
  }
  TILEFFT_INLINE Access access() const { return {!side.real || moves_pairs(side), side.paired}; }

  TILEFFT_INLINE tile::complex<Real> load(long_index position) const {
    return read_as<Real, Real>(at(position), access());
  }
  TILEFFT_INLINE tile::complex<Real> prepare(long_index /*position*/,
                                             const tile::complex<Real>& value) const {
    return value;
  }
  TILEFFT_INLINE void store(long_index position, const tile::complex<Real>& value) const {
    write_as<Real>(at(position), access(), value);
  }
};

template <class Real>
TILEFFT_INLINE Real magnitude_of(const tile::complex<Real>& value) {
#ifdef __CUDA_ARCH__
  return hypot(value.re, value.im);
#else
  return static_cast<Real>(__builtin_hypot(value.re, value.im));
#endif
}

/// `callback(value, index, user)` runs the user's step.
template <class Real, class Callback>
struct SteppedMemory {
  using Complex = tile::complex<Real>;

  PlainMemory<Real> plain;
  int axis;
  char* const* bases;
  Offsets offsets;
  const Offsets& strides;
  const ChainArguments<Real>& arguments;
  const Callback& callback;

  TILEFFT_INLINE Complex load(long_index position) const {
    return prepare(position, plain.side.chain.touches_memory ? stored(position) : Complex{0, 0});
  }

  TILEFFT_INLINE Complex prepare(long_index position, const Complex& value) const {
    if (!moves_pairs(plain.side)) return run_steps(position, value);
    return {run_steps(position, {value.re, 0}).re, run_steps(position + 1, {value.im, 0}).re};
  }

  TILEFFT_INLINE void store(long_index position, const Complex& value) const {
    if (!plain.side.chain.touches_memory) return;
    write_scalars(plain.side.scalar, plain.at(position), plain.access(), value);
  }

 private:
  TILEFFT_INLINE Complex stored(long_index position) const {
    return read_scalars<Real>(plain.side.scalar, plain.at(position), plain.access());
  }

  TILEFFT_INLINE Complex run_steps(long_index position, Complex value) const {
    TILEFFT_UNROLL
    for (int i = 0; i < max_steps; ++i) {
      if (i < plain.side.chain.steps.size) value = run_step(i, position, value);
    }
    return value;
  }

  TILEFFT_INLINE Complex run_step(int i, long_index position, const Complex& value) const {
    const LineSide& side = plain.side;
    const ElementStep& step = side.chain.steps[i];
    switch (step.operation) {
      case Operation::scale:
        return step.real ? scaled(value, arguments.factors[i].re) : value * arguments.factors[i];
      case Operation::conjugate:
        return conj(value);
      case Operation::multiply: {
        const char* factor = bases[step.lane] + offsets[step.lane] + position * strides[step.lane];
        return step.real ? scaled(value, tile::load_table(reinterpret_cast<const Real*>(factor)))
                         : value * tile::load_table(reinterpret_cast<const Complex*>(factor));
      }
      case Operation::magnitude:
        return {magnitude_of(value), 0};
      case Operation::squared_magnitude:
        return {value.re * value.re + value.im * value.im, 0};
      case Operation::add_to_output:
        return value +
               read_scalars<Real>(side.scalar, plain.at(position), {!side.real, side.paired});
      default:
        return run_callback(step, position, value);
    }
  }

  TILEFFT_INLINE Complex run_callback(const ElementStep& step, long_index position,
                                      const Complex& value) const {
    long_index index[16];
    TILEFFT_UNROLL
    for (int i = 0; i < 16; ++i) {
      if (i >= plain.side.chain.rank) continue;
      const long_index below_end = offsets[step.lane] & ((1LL << arguments.index_bits[i + 1]) - 1);
      index[i] = i == axis ? position : below_end >> arguments.index_bits[i];
    }
    const Complex result = callback(value, index, arguments.user);
    return {result.re, step.real ? Real{0} : result.im};
  }
};

/// `slot` says which of the pass's strides is along the line.
template <class Real, class Callback>
TILEFFT_INLINE SteppedMemory<Real, Callback> make_stepped(
    const PlainMemory<Real>& plain, const LineForm& form, const WideArguments<Real>& arguments,
    const Offsets& offsets, int slot, const ChainArguments<Real>& chain, const Callback& callback) {
  return {plain, form.axis, arguments.bases, offsets, arguments.strides[slot], chain, callback};
}

}  // namespace tilefft
