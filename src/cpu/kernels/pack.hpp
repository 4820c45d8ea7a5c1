// A SIMD vector of complex values, by the compiler's vector extension, so that one text serves
// every instruction set.
//
// Each set's file is compiled with its own flags. `Target` is a type private to that file, so no
// function that is made from these templates can be merged with another set's by the linker.
#pragma once

#include <cstring>
#include <utility>

#ifdef __FMA__
#include <immintrin.h>
#endif

#include "cpu/kernels/kernels.hpp"
#include "tilefft/tile/sequence.hpp"

namespace tilefft::cpu_backend {

/// Hides where a value came from. The compiler otherwise keeps every address of a butterfly in a
/// variable of its own, and spills them all.
template <class T>
[[gnu::always_inline]] inline T opaque(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Asks for a cache line that is about to be written. Stores ask for theirs one at a time, in
/// order, which takes up to twice as long.
[[gnu::always_inline]] inline void claim(const void* at) { __builtin_prefetch(at, 1); }

template <class Target, class Real_, int Width>
struct Pack {
  using Real = Real_;
  using Single = Pack<Target, Real, 1>;
  using Half = Pack<Target, Real, (Width + 1) / 2>;
  static constexpr int width = Width;
  static constexpr std::ptrdiff_t value_bytes = 2 * sizeof(Real);
  static constexpr std::ptrdiff_t bytes = Width * value_bytes;
  /// One complex float fills only half of the smallest register.
  static constexpr int reals = (bytes < 16 ? 16 : bytes) / sizeof(Real);
  using Lanes [[gnu::vector_size(reals * sizeof(Real))]] = Real;

  Lanes lanes;

  static Pack load(const void* at) {
    if constexpr (bytes < 16) {
      using Halves [[gnu::vector_size(16)]] = double;
      double both;
      std::memcpy(&both, at, bytes);
      return {reinterpret_cast<Lanes>(Halves{both, 0})};
    } else {
      Pack pack;
      std::memcpy(&pack.lanes, at, bytes);
      return pack;
    }
  }
  void store(void* at) const {
    if constexpr (bytes < 16) {
      using Halves [[gnu::vector_size(16)]] = double;
      const double both = reinterpret_cast<Halves>(lanes)[0];
      std::memcpy(at, &both, bytes);
    } else {
      std::memcpy(at, &lanes, bytes);
    }
  }

  void claim_and_store(void* at) const {
    claim(at);
    store(at);
  }

  /// The same two reals in every lane.
  static Pack of(Real re, Real im) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Pack{Lanes{(I % 2 == 0 ? re : im)...}};
    }
    (std::make_integer_sequence<int, reals>{});
  }
  static Pack of(const Weights<Real>& weights) { return of(weights.re, weights.im); }
  static Pack all(Real value) { return {value - Lanes{}}; }

  /// These work on each real alone.
  friend Pack operator+(const Pack& a, const Pack& b) { return {a.lanes + b.lanes}; }
  friend Pack operator-(const Pack& a, const Pack& b) { return {a.lanes - b.lanes}; }
  friend Pack operator*(const Pack& a, const Pack& b) { return {a.lanes * b.lanes}; }
  friend Pack operator*(const Pack& a, Real b) { return {a.lanes * b}; }

  /// Real i is real `source(i)` of `a` followed by `b`.
  template <class Source>
  static Pack shuffle(const Pack& a, const Pack& b, Source /*source*/) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Pack{__builtin_shufflevector(a.lanes, b.lanes, Source{}(I)...)};
    }
    (std::make_integer_sequence<int, reals>{});
  }

  /// Exchanges the two parts of each value.
  Pack swapped() const {
    return shuffle(*this, *this, [](int i) { return i ^ 1; });
  }
  Pack reversed() const {
    return shuffle(*this, *this, [](int i) { return i ^ (2 * Width - 2); });
  }

  /// a b - c in the real parts, and a b + c in the imaginary ones.
  static Pack alternating(const Pack& a, const Pack& b, const Pack& c) {
#ifdef __AVX512F__
    if constexpr (bytes == 64 && sizeof(Real) == 4)
      return {_mm512_fmaddsub_ps(a.lanes, b.lanes, c.lanes)};
    if constexpr (bytes == 64 && sizeof(Real) == 8)
      return {_mm512_fmaddsub_pd(a.lanes, b.lanes, c.lanes)};
#endif
#ifdef __FMA__
    if constexpr (bytes == 32 && sizeof(Real) == 4)
      return {_mm256_fmaddsub_ps(a.lanes, b.lanes, c.lanes)};
    if constexpr (bytes == 32 && sizeof(Real) == 8)
      return {_mm256_fmaddsub_pd(a.lanes, b.lanes, c.lanes)};
    // A line's tail must round like the rest, since threads change where it starts.
    if constexpr (bytes <= 16 && sizeof(Real) == 4)
      return {_mm_fmaddsub_ps(a.lanes, b.lanes, c.lanes)};
    if constexpr (bytes == 16 && sizeof(Real) == 8)
      return {_mm_fmaddsub_pd(a.lanes, b.lanes, c.lanes)};
#endif
    return a * b + c * of(-1, 1);
  }

  /// The complex product with factors that are given by their parts, each in both places.
  Pack times(const Pack& re, const Pack& im) const {
    return alternating(*this, re, swapped() * im);
  }
  Pack times_one(const Real* factor) const { return times(all(factor[0]), all(factor[1])); }
  Pack times_each(const Real* factors) const {
    return times(load_parts<0>(factors), load_parts<1>(factors));
  }

  /// One part of each value, in both places. A load can do that where a shuffle would take a
  /// cycle, but the compiler does not see it. It may read one real more.
  template <int Part>
  static Pack load_parts(const Real* values) {
    [[maybe_unused]] constexpr bool is_float = sizeof(Real) == 4;
    const Pack pack = load(opaque(values + (is_float || bytes < 32 ? 0 : Part)));
#ifdef __AVX512F__
    if constexpr (bytes == 64 && !is_float) return {_mm512_maskz_movedup_pd(-1, pack.lanes)};
    if constexpr (bytes == 64 && is_float)
      return {Part == 0 ? _mm512_maskz_moveldup_ps(-1, pack.lanes)
                        : _mm512_maskz_movehdup_ps(-1, pack.lanes)};
#endif
#ifdef __FMA__
    if constexpr (bytes == 32 && !is_float) return {_mm256_movedup_pd(pack.lanes)};
    if constexpr (bytes == 32 && is_float)
      return {Part == 0 ? _mm256_moveldup_ps(pack.lanes) : _mm256_movehdup_ps(pack.lanes)};
#endif
    return shuffle(pack, pack, [](int i) { return i / 2 * 2 + Part; });
  }

  static void transpose(Pack (&rows)[Width]) {
    tile::static_for<tile::detail::log2_of(Width)>([&](auto level) {
      constexpr int bit = 2 << decltype(level)::value;
      TILEFFT_UNROLL
      for (int row = 0; row < Width; ++row) {
        if ((2 * row & bit) != 0) continue;
        const Pack a = rows[row];
        const Pack b = rows[row + bit / 2];
        rows[row] = shuffle(a, b, [](int i) { return i & bit ? reals + i - bit : i; });
        rows[row + bit / 2] = shuffle(a, b, [](int i) { return i & bit ? reals + i : i + bit; });
      }
    });
  }
};

/// Where vector `index` of `count` values starts. The last one overlaps the one before it.
template <class P>
constexpr std::int64_t start_of(std::int64_t index, std::int64_t count) {
  return (index + 1) * P::width < count ? index * P::width : count - P::width;
}

}  // namespace tilefft::cpu_backend
