// A SIMD vector of plain numbers, and the loop that fills rows with such vectors. `Target` keeps
// the instruction sets apart, as in cpu/kernels/pack.hpp.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "cpu/elements/elements.hpp"
#include "cpu/kernels/pack.hpp"

namespace tilefft::cpu_backend {

template <class Target, class Number, int Count>
struct Simd {
  using Real = Number;
  using Half = Simd<Target, Real, (Count + 1) / 2>;
  template <class Other, int OtherCount = Count>
  using With = Simd<Target, Other, OtherCount>;
  using Integer = std::conditional_t<sizeof(Real) == 8, std::int64_t, std::int32_t>;
  using Lanes [[gnu::vector_size(Count * sizeof(Real))]] = Real;
  using Bits [[gnu::vector_size(Count * sizeof(Integer))]] = Integer;
  static constexpr int count = Count;
  static constexpr std::ptrdiff_t size = sizeof(Real);

  /// `Count` complex values, by their parts or as they lie in memory.
  struct Parts {
    Lanes re;
    Lanes im;
  };
  struct Woven {
    Lanes low;
    Lanes high;
  };

  static Lanes load(const void* at) {
    Lanes lanes;
    std::memcpy(&lanes, at, sizeof(lanes));
    return lanes;
  }
  static Lanes all(Real value) { return value - Lanes{}; }
  static Lanes first_of(const void* at) { return all(*static_cast<const Real*>(at)); }

  /// Lane i is `value(i)`.
  template <class Value>
  static Lanes each(const Value& value) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Lanes{static_cast<Real>(value(I))...};
    }
    (std::make_integer_sequence<int, Count>{});
  }
  static Lanes alternating(Real even, Real odd) {
    return each([=](int i) { return i % 2 == 0 ? even : odd; });
  }

  /// Lane i is lane `source(i)` of `a` followed by `b`.
  template <class Vector, class Source>
  static Lanes shuffle(Vector a, Vector b, Source /*source*/) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return __builtin_shufflevector(a, b, Source{}(I)...);
    }
    (std::make_integer_sequence<int, Count>{});
  }
  static Lanes reversed(Lanes a) {
    return shuffle(a, a, [](int i) { return Count - 1 - i; });
  }

  static Woven load_values(const void* at) {
    return {load(at), load(static_cast<const Real*>(at) + Count)};
  }
  static Parts parts_of(const Woven& values) {
    return {shuffle(values.low, values.high, [](int i) { return 2 * i; }),
            shuffle(values.low, values.high, [](int i) { return 2 * i + 1; })};
  }
  static Parts load_parts(const void* at) { return parts_of(load_values(at)); }
  static Woven woven(Lanes re, Lanes im) {
    return {shuffle(re, im, [](int i) { return i / 2 + i % 2 * Count; }),
            shuffle(re, im, [](int i) { return (i + Count) / 2 + (i + Count) % 2 * Count; })};
  }

  /// A real for each of `Count` / 2 complex values, in both its places.
  static Lanes load_doubled(const void* at) {
    const auto half = Half::load(at);
    return shuffle(half, half, [](int i) { return i / 2; });
  }

  /// The product of complex values as they lie in memory, of which `a` is conjugated if `sign` is
  /// -1.
  static Lanes times(Lanes a, Lanes b, Real sign = 1) {
    const Lanes crossed = shuffle(a, a, [](int i) { return i | 1; }) *
                          shuffle(b, b, [](int i) { return i ^ 1; }) * alternating(-sign, sign);
    return shuffle(a, a, [](int i) { return i & ~1; }) * b + crossed;
  }

  static Bits bits(Lanes a) { return reinterpret_cast<Bits>(a); }
  static Lanes from_bits(Bits a) { return reinterpret_cast<Lanes>(a); }
  static Bits sign_bits(Lanes a) { return bits(a) & std::numeric_limits<Integer>::min(); }
  static Lanes absolute(Lanes a) {
    return from_bits(bits(a) & std::numeric_limits<Integer>::max());
  }
  static Lanes larger(Lanes a, Lanes b) { return a > b ? a : b; }
  static Lanes smaller(Lanes a, Lanes b) { return a < b ? a : b; }

  static Lanes root(Lanes a) {
    [[maybe_unused]] constexpr int bytes = sizeof(Lanes);
#ifdef __AVX512F__
    if constexpr (bytes == 64 && size == 4) return _mm512_maskz_sqrt_ps(-1, a);
    if constexpr (bytes == 64 && size == 8) return _mm512_maskz_sqrt_pd(-1, a);
#endif
#ifdef __FMA__
    if constexpr (bytes == 32 && size == 4) return _mm256_sqrt_ps(a);
    if constexpr (bytes == 32 && size == 8) return _mm256_sqrt_pd(a);
#endif
#ifdef __x86_64__
    if constexpr (bytes == 16 && size == 4) return __builtin_ia32_sqrtps(a);
    if constexpr (bytes == 16 && size == 8) return __builtin_ia32_sqrtpd(a);
#endif
    return each([&](int i) { return std::sqrt(a[i]); });
  }
};

template <class Result>
[[gnu::always_inline]] inline void put(void* at, const Result& result) {
  if constexpr (requires { result.low; }) {
    put(at, result.low);
    put(static_cast<char*>(at) + sizeof(result.low), result.high);
  } else {
    std::memcpy(at, &result, sizeof(result));
  }
}

/// Calls `use(V{})` with the widest vector that `columns` fill, of at least `Least` lanes.
template <class V, int Least = 1, class Use>
void with_width(std::int64_t columns, const Use& use) {
  if constexpr (V::count > Least) {
    if (columns < V::count) return with_width<typename V::Half, Least>(columns, use);
  }
  if (columns >= Least) use(V{});
}

/// Calls `use(column)` for vectors that cover the columns. The last overlaps its neighbour.
template <class V, class Use>
void for_each_vector(std::int64_t columns, const Use& use) {
  const std::int64_t last = columns - V::count;
  for (std::int64_t column = 0;; column += V::count) {
    use(column < last ? column : last);
    if (column >= last) return;
  }
}

/// Stores `make(column)` along a row. The last vector overlaps its neighbour, so it is made first
/// and stored last, and the row may be one that `make` reads.
template <class V, class Make>
void fill_row(char* row, std::int64_t columns, const Make& make) {
  const std::int64_t last = columns - V::count;
  const auto end = make(last);
  constexpr std::ptrdiff_t size = sizeof(end) / V::count;
  for (std::int64_t column = 0; column < last; column += V::count) {
    claim(row + column * size);
    put(row + column * size, make(column));
  }
  put(row + last * size, end);
}

/// The three rows of a `Map`.
template <class Real>
struct RowsAt {
  const Real* from;
  const Real* other;
  const Real* to;
};

/// The `Map` whose vectors are `rule(V{}, rows, column)`.
template <class V, auto Rule, int Least = 1>
[[gnu::flatten]] void map_rows(Rows from, Rows to, Extent extent, Rows other) {
  using Real = typename V::Real;
  with_width<V, Least>(extent.columns, [=]<class W>(W) {
    for (std::int64_t row = 0; row < extent.rows; ++row) {
      const RowsAt<Real> rows{reinterpret_cast<const Real*>(from[row]),
                              reinterpret_cast<const Real*>(other[row]),
                              reinterpret_cast<const Real*>(to[row])};
      fill_row<W>(to[row], extent.columns, [&](std::int64_t i) { return Rule(W{}, rows, i); });
    }
  });
}

}  // namespace tilefft::cpu_backend
