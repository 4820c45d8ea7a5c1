// A complex number over any arithmetic type, SIMD vectors included. Unlike std::complex it is
// aligned to its size, so it moves in one access, and its product has no special cases for NaN.
#pragma once

#include "tilefft/tile/config.hpp"

namespace tilefft::tile {

template <class T>
struct alignas((sizeof(T) & (sizeof(T) - 1)) == 0 && sizeof(T) <= 8 ? 2 * sizeof(T)
                                                                    : alignof(T)) complex {
  T re;
  T im;
};

template <class T>
TILEFFT_INLINE constexpr complex<T> operator+(const complex<T>& a, const complex<T>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T>
TILEFFT_INLINE constexpr complex<T> operator-(const complex<T>& a, const complex<T>& b) {
  return {a.re - b.re, a.im - b.im};
}

/// `b` may have scalar parts where `a` has vectors.
template <class T, class U>
TILEFFT_INLINE constexpr complex<T> operator*(const complex<T>& a, const complex<U>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T, class Factor>
TILEFFT_INLINE constexpr complex<T> scaled(const complex<T>& a, const Factor& factor) {
  return {a.re * factor, a.im * factor};
}

template <class T>
TILEFFT_INLINE constexpr complex<T> conj(const complex<T>& a) {
  return {a.re, -a.im};
}

template <class T>
TILEFFT_INLINE constexpr complex<T> times_minus_i(const complex<T>& a) {
  return {a.im, -a.re};
}

}  // namespace tilefft::tile
