// Reads and writes elements of every stored type. Narrowing rounds to the nearest, ties to even.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/element.hpp"
#include "tilefft/tile/complex.hpp"

namespace tilefft {

TILEFFT_INLINE unsigned bits_of(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return __builtin_bit_cast(unsigned, value);
#endif
}

TILEFFT_INLINE float float_from_bits(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return __builtin_bit_cast(float, bits);
#endif
}

struct Float16 {
  unsigned short bits;

  TILEFFT_INLINE explicit Float16(float value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const unsigned size = bits_of(value) & 0x7FFFFFFFU;
    unsigned rounded = size > 0x7F800000U ? 0x7E00U : 0x7C00U;
    if (size < bits_of(0x1p-14F)) {
      // Adding a half rounds away all that lies below the smallest subnormal.
      rounded = bits_of(float_from_bits(size) + 0.5F) - bits_of(0.5F);
    } else if (size < bits_of(65536.0F)) {
      rounded = (size - (112U << 23) + 0xFFFU + (size >> 13 & 1)) >> 13;
    }
    bits = static_cast<unsigned short>((bits_of(value) >> 16 & 0x8000U) | rounded);
#endif
  }

  TILEFFT_INLINE operator float() const {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const unsigned size = (bits & 0x7FFFU) << 13;
    const float value = size >= 0x7C00U << 13 ? float_from_bits(size | 0x7F800000U)
                                              : float_from_bits(size) * 0x1p112F;
    return (bits & 0x8000U) != 0 ? -value : value;
#endif
  }
};

struct Bfloat16 {
  unsigned short bits;

  TILEFFT_INLINE explicit Bfloat16(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const unsigned all = bits_of(value);
    const bool is_nan = (all & 0x7FFFFFFFU) > 0x7F800000U;
    bits = static_cast<unsigned short>(is_nan ? 0x7FC0U : (all + 0x7FFFU + (all >> 16 & 1)) >> 16);
#endif
  }

  TILEFFT_INLINE operator float() const { return float_from_bits(unsigned{bits} << 16); }
};

/// One number or `two`, which move in one access if they are `paired`.
struct Access {
  bool two;
  bool paired;
  /// As `LineSide::streams`.
  bool streams = false;
};

#ifdef __CUDA_ARCH__
/// As what a load or a store with a hint takes a value.
float word_for(const float*);
float2 word_for(const tile::complex<float>*);
double word_for(const double*);
double2 word_for(const tile::complex<double>*);
#endif

/// Narrow types go without the hint.
template <class T>
TILEFFT_INLINE T read_one(const T* at, [[maybe_unused]] Access access) {
#ifdef __CUDA_ARCH__
  if constexpr (requires { word_for(at); }) {
    if (access.streams) {
      const auto word = __ldcs(reinterpret_cast<const decltype(word_for(at))*>(at));
      return reinterpret_cast<const T&>(word);
    }
  }
#endif
  return *at;
}

template <class T>
TILEFFT_INLINE void write_one(T* at, [[maybe_unused]] Access access, const T& value) {
#ifdef __CUDA_ARCH__
  if constexpr (requires { word_for(at); }) {
    using Word = decltype(word_for(at));
    if (access.streams)
      return __stcs(reinterpret_cast<Word*>(at), reinterpret_cast<const Word&>(value));
  }
#endif
  *at = value;
}

template <class Real, class Stored>
TILEFFT_INLINE tile::complex<Real> read_as(const char* at, Access access) {
  const auto* parts = reinterpret_cast<const Stored*>(at);
  const auto part = [&](int i) { return static_cast<Real>(read_one(parts + i, access)); };
  if (!access.two) return {part(0), 0};
  if (!access.paired) return {part(0), part(1)};
  const auto both = read_one(reinterpret_cast<const tile::complex<Stored>*>(at), access);
  return {static_cast<Real>(both.re), static_cast<Real>(both.im)};
}

template <class Stored, class Real>
TILEFFT_INLINE void write_as(char* at, Access access, const tile::complex<Real>& value) {
  const tile::complex<Stored> both{static_cast<Stored>(value.re), static_cast<Stored>(value.im)};
  if (access.two && access.paired)
    return write_one(reinterpret_cast<tile::complex<Stored>*>(at), access, both);
  write_one(reinterpret_cast<Stored*>(at), access, both.re);
  if (access.two) write_one(reinterpret_cast<Stored*>(at) + 1, access, both.im);
}

/// The type that stands for a `Scalar`. A float or a double is `Real`, the job's own.
template <Scalar Kind, class Real>
struct StoredAs {
  using type = Real;
};
template <class Real>
struct StoredAs<Scalar::float16, Real> {
  using type = Float16;
};
template <class Real>
struct StoredAs<Scalar::bfloat16, Real> {
  using type = Bfloat16;
};
template <class Real>
struct StoredAs<Scalar::int8, Real> {
  using type = signed char;
};
template <class Real>
struct StoredAs<Scalar::int16, Real> {
  using type = short;
};

}  // namespace tilefft
