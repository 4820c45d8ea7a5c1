// A SIMD vector, by the compiler's vector extension, so that one text serves every instruction set.
//
// Each set's file is compiled with its own flags. `Target` is a type private to that file, so no
// function that is made from these templates can be merged with another set's by the linker.
#pragma once

#include <cstring>
#include <utility>

#include "cpu/kernels.hpp"
#include "tilefft/tile/complex.hpp"
#include "tilefft/tile/sequence.hpp"

namespace tilefft::cpu_backend {

template <class Real, int Width>
struct Lanes {
  using type [[gnu::vector_size(Width * sizeof(Real))]] = Real;
};
template <class Real>
struct Lanes<Real, 1> {
  using type = Real;
};

template <class Target, class Real_, int Width>
struct Pack {
  using Real = Real_;
  using Complex = tile::complex<Pack>;
  using Single = Pack<Target, Real, 1>;
  static constexpr int width = Width;
  /// Shuffles are cheapest within 128 bits.
  static constexpr int block = Width * sizeof(Real) < 16 ? Width : 16 / sizeof(Real);

  typename Lanes<Real, Width>::type lanes;

  static Pack load(const void* at) {
    Pack pack;
    std::memcpy(&pack.lanes, at, sizeof(lanes));
    return pack;
  }
  void store(void* at) const { std::memcpy(at, &lanes, sizeof(lanes)); }

  friend Pack operator+(const Pack& a, const Pack& b) { return {a.lanes + b.lanes}; }
  friend Pack operator-(const Pack& a, const Pack& b) { return {a.lanes - b.lanes}; }
  friend Pack operator*(const Pack& a, const Pack& b) { return {a.lanes * b.lanes}; }
  friend Pack operator*(const Pack& a, Real b) { return {a.lanes * b}; }
  friend Pack operator-(const Pack& a, Real b) { return {a.lanes - b}; }
  friend Pack operator-(const Pack& a) { return {-a.lanes}; }

  /// Lane l is lane `source(l)` of `a` followed by `b`.
  template <class Source>
  static Pack shuffle(const Pack& a, const Pack& b, Source /*source*/) {
    if constexpr (Width == 1) {
      return Source{}(0) == 0 ? a : b;
    } else {
      return [&]<int... L>(std::integer_sequence<int, L...>) {
        return Pack{__builtin_shufflevector(a.lanes, b.lanes, Source{}(L)...)};
      }
      (std::make_integer_sequence<int, Width>{});
    }
  }

  /// Where `load_interleaved` finds the real part of lane l, in its two vectors.
  static constexpr int real_part_of(int l) {
    return l / block * block + 2 * (l % block) % block + (2 * (l % block) >= block ? Width : 0);
  }
  static constexpr int neighbour(int l) { return real_part_of(l) / 2; }
  static constexpr int lane_of(int which) {
    int l = 0;
    while (neighbour(l) != which) ++l;
    return l;
  }

  static Complex load_interleaved(const void* at) {
    const Pack low = load(at);
    const Pack high = load(static_cast<const Real*>(at) + Width);
    return {shuffle(low, high, [](int l) { return real_part_of(l); }),
            shuffle(low, high, [](int l) { return real_part_of(l) + 1; })};
  }
  static void store_interleaved(void* at, const Complex& value) {
    shuffle(value.re, value.im, [](int i) { return lane_of(i / 2) + i % 2 * Width; }).store(at);
    shuffle(value.re, value.im, [](int i) {
      return lane_of((i + Width) / 2) + (i + Width) % 2 * Width;
    }).store(static_cast<Real*>(at) + Width);
  }

  static Complex load_split(const void* at) {
    return {load(at), load(static_cast<const Real*>(at) + Width)};
  }
  static void store_split(void* at, const Complex& value) {
    value.re.store(at);
    value.im.store(static_cast<Real*>(at) + Width);
  }

  static Complex weighted(const Complex& value, const Weights<Real>& weights) {
    return {value.re * weights.re, value.im * weights.im};
  }

  /// It reverses the neighbours too.
  Pack reversed() const {
    return shuffle(*this, *this, [](int l) { return Width - 1 - l; });
  }

  /// Swaps lanes with rows. Within a block the rows are interleaved, and then blocks are swapped.
  static void transpose(Pack (&rows)[Width]) {
    tile::static_for<tile::detail::log2_of(Width)>([&](auto level) {
      constexpr int bit = 1 << decltype(level)::value;
      Pack next[Width];
      TILEFFT_UNROLL
      for (int i = 0; i < Width; ++i) {
        if constexpr (bit < block) {
          const int first = i / block * block + i % block / 2;
          const auto half = [&](auto upper) {
            return shuffle(rows[first], rows[first + block / 2], [](int l) {
              return l / block * block + l % block / 2 + decltype(upper)::value * block / 2 +
                     l % 2 * Width;
            });
          };
          next[i] = i % 2 == 0 ? half(tile::number<0>{}) : half(tile::number<1>{});
        } else if ((i & bit) == 0) {
          next[i] =
              shuffle(rows[i], rows[i + bit], [](int l) { return l & bit ? Width + l - bit : l; });
          next[i + bit] =
              shuffle(rows[i], rows[i + bit], [](int l) { return l & bit ? Width + l : l + bit; });
        }
      }
      TILEFFT_UNROLL
      for (int i = 0; i < Width; ++i) rows[i] = next[i];
    });
  }
};

}  // namespace tilefft::cpu_backend
