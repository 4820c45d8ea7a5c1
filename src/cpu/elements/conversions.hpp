// Between the stored types and floats or doubles, with the rounding of line/scalars.hpp.
#pragma once

#include "cpu/elements/simd.hpp"

namespace tilefft::cpu_backend {

/// The compiler widens by more than two in pieces.
template <class V, class Stored>
auto load_integers(const Stored* at) {
  using Wide = typename V::template With<std::int32_t>::Lanes;
  const auto narrow = V::template With<Stored>::load(at);
#ifdef __AVX512F__
  if constexpr (V::count == 16 && sizeof(Stored) == 1)
    return reinterpret_cast<Wide>(
        _mm512_maskz_cvtepi8_epi32(-1, reinterpret_cast<__m128i>(narrow)));
  if constexpr (V::count == 16 && sizeof(Stored) == 2)
    return reinterpret_cast<Wide>(
        _mm512_maskz_cvtepi16_epi32(-1, reinterpret_cast<__m256i>(narrow)));
#endif
#ifdef __FMA__
  if constexpr (V::count == 4 || V::count == 8) {
    __m128i low{};
    if constexpr (sizeof(narrow) == 16) low = reinterpret_cast<__m128i>(narrow);
    if constexpr (sizeof(narrow) == 8) low = _mm_loadu_si64(at);
    if constexpr (sizeof(narrow) == 4) low = _mm_cvtsi32_si128(__builtin_bit_cast(int, narrow));
    constexpr bool is_byte = sizeof(Stored) == 1;
    if constexpr (V::count == 8) {
      return reinterpret_cast<Wide>(is_byte ? _mm256_cvtepi8_epi32(low)
                                            : _mm256_cvtepi16_epi32(low));
    } else {
      return reinterpret_cast<Wide>(is_byte ? _mm_cvtepi8_epi32(low) : _mm_cvtepi16_epi32(low));
    }
  }
#endif
  using Shorts = typename V::template With<std::int16_t>::Lanes;
  return __builtin_convertvector(__builtin_convertvector(narrow, Shorts), Wide);
}

/// `F` is a vector of floats.
template <class F>
typename F::Lanes load_halves(const std::int16_t* at) {
#ifdef __AVX512F__
  if constexpr (F::count == 16)
    return _mm512_maskz_cvtph_ps(-1, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at)));
#endif
#ifdef __F16C__
  if constexpr (F::count == 8)
    return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at)));
  if constexpr (F::count == 4) return _mm_cvtph_ps(_mm_loadu_si64(at));
#endif
  const auto stored = load_integers<F>(at);
  const auto size = (stored & 0x7FFF) << 13;
  const auto finite = F::bits(F::from_bits(size) * 0x1p112F);
  return F::from_bits((size >= 0x7C00 << 13 ? size | 0x7F800000 : finite) | (stored >> 15 << 31));
}

template <class F>
auto to_halves(typename F::Lanes value) {
  using Shorts = typename F::template With<std::int16_t>::Lanes;
#ifdef __AVX512F__
  if constexpr (F::count == 16)
    return reinterpret_cast<Shorts>(_mm512_maskz_cvtps_ph(-1, value, _MM_FROUND_TO_NEAREST_INT));
#endif
#ifdef __F16C__
  if constexpr (F::count == 8)
    return reinterpret_cast<Shorts>(_mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
#endif
  const auto magnitude = F::absolute(value);
  const auto size = F::bits(magnitude);
  // Adding a half rounds away all that lies below the smallest subnormal.
  const auto small = F::bits(magnitude + 0.5F) - F::bits(F::all(0.5F));
  const auto normal = (size - (112 << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
  const auto beyond = ((size > 0x7F800000) & 0x200) | 0x7C00;
  const auto rounded = magnitude < 0x1p-14F ? small : (magnitude < 65536.0F ? normal : beyond);
  return __builtin_convertvector(rounded | F::sign_bits(value) >> 16, Shorts);
}

template <class F>
auto to_bfloats(typename F::Lanes value) {
  const auto size = F::bits(F::absolute(value));
  const auto number = size > 0x7F800000 ? 0x7FC00000 : size;
  const auto rounded = ((number + 0x7FFF + (number >> 16 & 1)) | F::sign_bits(value)) >> 16;
  return __builtin_convertvector(rounded, typename F::template With<std::int16_t>::Lanes);
}

/// From floats or 32-bit integers.
template <class V, class Value>
typename V::Lanes converted(Value value) {
#ifdef __FMA__
  // The compiler would take two halves.
  if constexpr (V::size == 8 && V::count == 4) {
    if constexpr (std::is_same_v<Value, typename V::template With<float>::Lanes>) {
      return _mm256_cvtps_pd(value);
    } else {
      return _mm256_cvtepi32_pd(reinterpret_cast<__m128i>(value));
    }
  }
#endif
  return __builtin_convertvector(value, typename V::Lanes);
}

template <Scalar Kind>
inline constexpr auto decode_rule = []<class V>(V, auto rows, std::int64_t i) {
  using F = typename V::template With<float>;
  using Stored = std::conditional_t<Kind == Scalar::int8, std::int8_t, std::int16_t>;
  const Stored* at = reinterpret_cast<const Stored*>(rows.from) + i;
  if constexpr (Kind == Scalar::float16) {
    return converted<V>(load_halves<F>(at));
  } else if constexpr (Kind == Scalar::bfloat16) {
    return converted<V>(F::from_bits(load_integers<F>(at) << 16));
  } else {
    return converted<V>(load_integers<F>(at));
  }
};

template <Scalar Kind>
inline constexpr auto encode_rule = []<class V>(V, auto rows, std::int64_t i) {
  using F = typename V::template With<float>;
  const auto value = __builtin_convertvector(V::load(rows.from + i), typename F::Lanes);
  return Kind == Scalar::float16 ? to_halves<F>(value) : to_bfloats<F>(value);
};

}  // namespace tilefft::cpu_backend
