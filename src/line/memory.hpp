// One side of one line, by position: the one definition of conversions and steps, for the CPU and
// the GPU. A kernel passes a constant side, and every test on it folds away.
//
// Loading takes two calls, `fetch` and `prepare`, so that a line can be detrended between them.
// Storing takes two, `prepare` and `store`, so that a thread can issue all the loads of its
// steps before its first store, which they could not otherwise be moved past.
#pragma once

#include "line/bounds.hpp"
#include "line/scalars.hpp"
#include "tilefft/tile/sequence.hpp"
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
  TILEFFT_INLINE Access access() const {
    return {!side.real || moves_pairs(side), side.paired, side.streams};
  }

  TILEFFT_INLINE tile::complex<Real> fetch(long_index position) const {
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

/// A tiny or a huge value is scaled first, so that its square is in range.
template <class Real>
TILEFFT_INLINE tile::complex<Real> sign_of(const tile::complex<Real>& value) {
  constexpr auto large = static_cast<Real>(sizeof(Real) == 4 ? 0x1p90 : 0x1p600);
  const auto square = [](const tile::complex<Real>& z) { return z.re * z.re + z.im * z.im; };
  const Real rough = square(value);
  const auto near = scaled(value, rough < 1 / large ? large : (rough > large ? 1 / large : 1));
  if (square(near) == 0) return near;
#ifdef __CUDA_ARCH__
  return scaled(near, rsqrt(square(near)));
#else
  return scaled(near, static_cast<Real>(1 / __builtin_sqrt(square(near))));
#endif
}

template <class Real>
TILEFFT_INLINE Real angle_of(const tile::complex<Real>& value) {
#ifdef __CUDA_ARCH__
  return atan2(value.im, value.re);
#else
  return static_cast<Real>(__builtin_atan2(value.im, value.re));
#endif
}

/// Calls `use(number<value>{})`.
template <int Count, class Enum, class Use>
TILEFFT_INLINE void as_constant(Enum value, const Use& use) {
  tile::static_for<Count>([&](auto i) {
    if (static_cast<int>(value) == i) use(i);
  });
}

/// Picks the code for a side's scalar and steps at run time.
struct AnySide {
  template <class Use>
  TILEFFT_INLINE static void with_scalar(const LineSide& side, const Use& use) {
    as_constant<scalar_count>(side.scalar, use);
  }

  template <class Use>
  TILEFFT_INLINE static void for_each_step(const LineSide& side, const Use& use) {
    for (int i = 0; i < side.chain.steps.size; ++i) {
      as_constant<operation_count>(side.chain.steps[i].operation,
                                   [&](auto operation) { use(operation, side.chain.steps[i]); });
    }
  }

  TILEFFT_INLINE static bool is_in_bounds(const LineSide& side, const Offsets& place,
                                          long_index position) {
    return side.chain.bounds.count == 0 || is_in_range(place[side.chain.bounds.operand], position);
  }

  static constexpr int most_axes = 16;
  /// A copy would have to be on the stack, to be indexed at run time.
  using Place = const Offsets&;
};

/// Picks it at compile time. An operand that is not a constant from the start keeps the offsets out
/// of registers, and then the optimiser takes minutes.
template <LineSide Side>
struct KnownSide {
  template <class Use>
  TILEFFT_INLINE static void with_scalar(const LineSide& /*side*/, const Use& use) {
    use(tile::number<static_cast<int>(Side.scalar)>{});
  }

  template <class Use>
  TILEFFT_INLINE static void for_each_step(const LineSide& /*side*/, const Use& use) {
    tile::static_for<Side.chain.steps.size>([&](auto i) {
      constexpr ElementStep step = Side.chain.steps[decltype(i)::value];
      use(tile::number<static_cast<int>(step.operation)>{}, step);
    });
  }

  TILEFFT_INLINE static bool is_in_bounds(const LineSide& /*side*/, const Offsets& place,
                                          long_index position) {
    constexpr Bounds bounds = Side.chain.bounds;
    return bounds.count == 0 || is_in_range(place[bounds.operand], position);
  }

  static constexpr int most_axes = Side.chain.rank;
  using Place = Offsets;
};

/// `Picker` is one of the two above. `callback(value, index, user)` runs the user's step.
template <class Real, class Picker, class Callback>
struct SteppedMemory {
  using Complex = tile::complex<Real>;

  PlainMemory<Real> plain;
  int axis;
  char* const* bases;
  typename Picker::Place offsets;
  const Offsets& strides;
  const ChainArguments<Real>& arguments;
  const Callback& callback;

  TILEFFT_INLINE Complex fetch(long_index position) const {
    if (!plain.side.chain.touches_memory || !exists(position)) return {0, 0};
    return stored(position, plain.access());
  }

  TILEFFT_INLINE Complex prepare(long_index position, const Complex& value) const {
    if (plain.side.chain.steps.size > 0 && !exists(position)) return {0, 0};
    const bool pair = moves_pairs(plain.side);
    const Complex first = run_steps(position, {value.re, pair ? Real{0} : value.im});
    return {first.re, pair ? run_steps(position + 1, {value.im, 0}).re : first.im};
  }

  TILEFFT_INLINE void store(long_index position, const Complex& value) const {
    if (!plain.side.chain.touches_memory || !exists(position)) return;
    Picker::with_scalar(plain.side, [&](auto scalar) {
      write_as<Stored<decltype(scalar)>>(plain.at(position), plain.access(), value);
    });
  }

 private:
  template <class Number>
  using Stored = typename StoredAs<static_cast<Scalar>(Number::value), Real>::type;

  TILEFFT_INLINE bool exists(long_index position) const {
    return Picker::is_in_bounds(plain.side, offsets, position);
  }

  TILEFFT_INLINE Complex stored(long_index position, Access access) const {
    Complex value{};
    Picker::with_scalar(plain.side, [&](auto scalar) {
      value = read_as<Real, Stored<decltype(scalar)>>(plain.at(position), access);
    });
    return value;
  }

  TILEFFT_INLINE Complex run_steps(long_index position, Complex value) const {
    Picker::for_each_step(plain.side, [&](auto operation, ElementStep step) {
      value = run_step<static_cast<Operation>(decltype(operation)::value)>(step, position, value);
    });
    return value;
  }

  template <Operation Kind>
  TILEFFT_INLINE Complex run_step([[maybe_unused]] ElementStep step,
                                  [[maybe_unused]] long_index position,
                                  const Complex& value) const {
    if constexpr (Kind == Operation::scale) {
      const Complex& factor = arguments.factors[step.operand];
      return step.real ? scaled(value, factor.re) : value * factor;
    } else if constexpr (Kind == Operation::conjugate) {
      return conj(value);
    } else if constexpr (Kind == Operation::multiply) {
      const long_index bytes = step.real ? sizeof(Real) : sizeof(Complex);
      const char* factor = bases[step.operand] + offsets[step.operand] +
                           position * (step.contiguous ? bytes : strides[step.operand]);
      return step.real ? scaled(value, *reinterpret_cast<const Real*>(factor))
                       : value * *reinterpret_cast<const Complex*>(factor);
    } else if constexpr (Kind == Operation::magnitude) {
      return {magnitude_of(value), 0};
    } else if constexpr (Kind == Operation::squared_magnitude) {
      return {value.re * value.re + value.im * value.im, 0};
    } else if constexpr (Kind == Operation::real_part) {
      return {value.re, 0};
    } else if constexpr (Kind == Operation::angle) {
      // Adding 0 turns -0 into 0, so that a negative real bin is at pi, as in NumPy.
      return {angle_of(Complex{value.re, value.im + Real{0}}), 0};
    } else if constexpr (Kind == Operation::sign) {
      return sign_of(value);
    } else if constexpr (Kind == Operation::add_to_output) {
      return value + stored(position, {!plain.side.real, plain.side.paired});
    } else {
      long_index index[Picker::most_axes];
      TILEFFT_UNROLL
      for (int n = 0; n < Picker::most_axes; ++n)
        index[n] = n == axis ? position : arguments.index.field(offsets[step.operand], n);
      const Complex result = callback(value, index, arguments.user);
      return {result.re, step.real ? Real{0} : result.im};
    }
  }
};

/// `slot` says which of the pass's strides is along the line.
template <class Picker, class Real, class Callback>
TILEFFT_INLINE SteppedMemory<Real, Picker, Callback> make_stepped(
    const PlainMemory<Real>& plain, const LineForm& form, const WideArguments<Real>& arguments,
    const Offsets& offsets, int slot, const ChainArguments<Real>& chain, const Callback& callback) {
  return {plain, form.axis, arguments.bases, offsets, arguments.strides[slot], chain, callback};
}

}  // namespace tilefft
