// The memory of a side that has a `Mapping`: a part of a long line, or a DCT or DST as an FFT.
// It wraps a memory from line/memory.hpp, and runs that one's steps as it reads or writes. Like
// line/access.hpp, it calls that memory in as few places as it can.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/chirp_phase.hpp"
#include "line/memory.hpp"
#include "line/trend.hpp"

namespace tilefft {

/// exp(-2 pi i `power` / period). `first` is the table's first entry.
template <class Real>
TILEFFT_INLINE tile::complex<Real> root_from(const RootTable& table,
                                             const tile::complex<Real>* first, long_index power) {
  if (table.low_bits == 0) return tile::load_table(first + power);
  const auto coarse = tile::load_table(first + table.low_count() + (power >> table.low_bits));
  return coarse + coarse * tile::load_table(first + (power & (table.low_count() - 1)));
}

/// What a mapped line needs at run time.
template <class Real>
struct MappedPlace {
  long_index start;
  const tile::complex<Real>* roots;
  /// One for each of the `trend_rounds`.
  const Trend<Real>* trends;
  const PassFactors<Real>& factors;
  /// If it is not 0, `start` is known to be below it.
  long_index start_end;
};

template <class Real, class Memory>
struct MappedMemory {
  using Complex = tile::complex<Real>;

  const LineSide& side;
  bool is_source;
  Memory memory;
  MappedPlace<Real> place;

  TILEFFT_INLINE Complex fetch(long_index position) const {
    const Mapping& map = side.map;
    const LineIndex index = index_of(position);
    const bool chirps = map.chirped > 0;
    if (chirps && map.step * position >= map.chirped) return {0, 0};
    const bool mirrored = is_mirrored(index);
    // A load that is not under a run-time test can be issued with the others.
    const bool exists = !chirps || index.is_below(map.chirped);
    const LineIndex near{exists ? index.k : map.chirped - 1, index.least, index.most};
    Complex point = input(near.mirrored_if(mirrored, map.length));
    if (!chirps) return {point.re, mirrored ? -point.im : point.im};
    // A real result is the real part of the sum over half the spectrum, with each pair as one.
    if (map.halved > 0) point = is_own_mirror(near) ? Complex{point.re, 0} : scaled(point, Real{2});
    return {exists ? point.re : 0, exists ? point.im : 0};
  }

  TILEFFT_INLINE Complex prepare(long_index position, const Complex& value) const {
    const Mapping& map = side.map;
    if (map.step * position >= map.chirped) return value;
    const Complex chirp = chirp_at<Real>(narrowed(index_of(position).k), map);
    if (is_source) return value * chirp;
    // The factors have undone the convolution's conjugation, and done that of an inverse.
    return value * Complex{chirp.re, place.factors.write_imaginary < 0 ? chirp.im : -chirp.im};
  }

  TILEFFT_INLINE void store(long_index position, const Complex& value) const {
    const Mapping& map = side.map;
    const LineIndex index = index_of(position);
    const bool chirps = map.chirped > 0;
    if (chirps && (map.step * position >= map.chirped || !index.is_below(map.chirped))) return;
    // Two of the parts hold their own mirror images. The others stand for parts that are left out.
    const bool mirrored = is_mirrored(index);
    if (mirrored && 2 * narrowed(place.start) % map.halved == 0) return;
    const bool is_real = (chirps && map.real) || (map.halved > 0 && is_own_mirror(index));
    output(index.mirrored_if(mirrored, map.length),
           {value.re, is_real ? Real{0} : (mirrored ? -value.im : value.im)});
  }

 private:
  static constexpr Real root_two = 1.4142135623730950488;

  /// Arithmetic in 32 bits takes a third of the instructions.
  TILEFFT_INLINE long_index narrowed(long_index k) const {
    return side.map.length >> 28 == 0 ? static_cast<unsigned>(k) : k;
  }

  /// With a known `start_end` the position is a constant, and stays one in the address.
  TILEFFT_INLINE LineIndex index_of(long_index position) const {
    const long_index least = side.map.step * position;
    if (place.start_end == 0) return {narrowed(place.start + least)};
    return {place.start + least, least, least + place.start_end - 1};
  }
  TILEFFT_INLINE bool is_mirrored(const LineIndex& index) const {
    return side.map.chirped == 0 && side.map.halved > 0 && !index.is_below(side.map.length / 2 + 1);
  }
  TILEFFT_INLINE bool is_own_mirror(const LineIndex& index) const {
    return index.is(0) || (side.map.length % 2 == 0 && index.is(side.map.length / 2));
  }
  TILEFFT_INLINE bool is_stored(const LineIndex& n) const {
    const Arc& arc = side.map.arc;
    return arc.count() == side.map.all() || n.is_below(arc.wrapped.count) ||
           (!n.is_below(arc.head.first) && n.is_below(arc.index_end()));
  }
  TILEFFT_INLINE long_index position_of(const LineIndex& n) const {
    const Arc& arc = side.map.arc;
    const bool wraps = arc.wrapped.count > 0 && n.is_below(arc.wrapped.count);
    return n.k + (wraps ? arc.wrapped.at : arc.head.at - arc.head.first);
  }
  TILEFFT_INLINE Complex root(long_index power) const {
    return root_from(side.roots, place.roots, power);
  }

  TILEFFT_INLINE Complex read(const LineIndex& n) const {
    if (!is_stored(n)) return {0, 0};
    const Arc& arc = side.map.arc;
    Complex value = memory.fetch(position_of(n));
    if (side.map.trend_terms > 0) {
      const LineTrend<Real> line(arc, false, side.map.trend_terms);
      TILEFFT_UNROLL
      for (int i = 0; i < trend_rounds; ++i) value = line.without(place.trends[i], n.k, value);
    }
    return memory.prepare(position_of(n), value);
  }

  TILEFFT_INLINE void write(const LineIndex& n, const Complex& value) const {
    if (!is_stored(n)) return;
    const long_index position = position_of(n);
    memory.store(position, memory.prepare(position, value));
  }

  /// Types 2 to 4 take the even elements in order, and then the odd ones backwards (Makhoul, 1980).
  TILEFFT_INLINE long_index unfolded(long_index k) const {
    return 2 * k < side.map.circle ? 2 * k : 2 * (side.map.circle - k) - 1;
  }
  /// A DST of those types is the DCT with one side reversed, and the other's signs alternating.
  TILEFFT_INLINE long_index reversed(long_index n) const {
    return side.map.trig.sine ? side.map.circle - 1 - n : n;
  }
  TILEFFT_INLINE Real alternating(long_index n) const {
    return side.map.trig.sine && n % 2 == 1 ? -1 : 1;
  }
  TILEFFT_INLINE Real weight(bool at_edge) const {
    return at_edge && side.map.trig.orthogonal ? root_two : 1;
  }

  /// The element that point `k` of the FFT of the whole line comes from.
  TILEFFT_INLINE long_index source_of(long_index k) const {
    const Mapping& map = side.map;
    // Type 1 is the even or the odd extension.
    if (map.trig.type == 1)
      return (2 * k > map.length ? map.length - k : k) - (map.trig.sine ? 1 : 0);
    const long_index n = map.trig.type == 2 || map.trig.type == 4 ? unfolded(k) : k;
    return map.trig.type > 2 ? reversed(n) : n;
  }

  /// That point.
  TILEFFT_INLINE Complex input(const LineIndex& index) const {
    const long_index k = index.k;
    const Mapping& map = side.map;
    const int type = map.trig.type;
    if (type == 1 && map.trig.sine && is_own_mirror(index)) return {0, 0};
    const Complex value = read(type == 0 ? index : LineIndex{source_of(k)});
    if (type == 0)
      return {value.re, side.chain.ends_real ? value.im : value.im * place.factors.read_imaginary};
    if (type == 1 && map.trig.sine) return {value.re * (2 * k > map.length ? -1 : 1), 0};
    if (type == 1) return {value.re * weight(is_own_mirror(index)), 0};
    if (type == 2) return {value.re * alternating(unfolded(k)), 0};
    const Complex twiddle = root(k);
    if (type == 4) return scaled(twiddle, value.re * (2 * k < map.circle ? 1 : -1));
    return Complex{value.re * weight(k == 0), k == 0 ? 0 : read({reversed(map.circle - k)}).re} *
           twiddle;
  }

  /// Result `k` of that FFT.
  TILEFFT_INLINE void output(const LineIndex& index, const Complex& value) const {
    const long_index k = index.k;
    const Mapping& map = side.map;
    const int type = map.trig.type;
    const Complex turned =
        type == 2 || type == 4 ? scaled(value * root(type == 2 ? k : 2 * k + 1), Real{2}) : value;
    long_index n = k;
    Real result = turned.re;
    if (type == 1 && map.trig.sine) {
      if (is_own_mirror(index)) return;
      n = k - 1;
      result = -value.im;
    } else if (type == 1 || type == 2) {
      n = type == 2 ? reversed(k) : k;
      result *= 1 / weight(type == 2 ? k == 0 : is_own_mirror(index));
    } else if (type > 2) {
      n = type == 3 ? unfolded(k) : k;
      result *= alternating(n);
    }
    write(type == 0 ? index : LineIndex{n}, {result, type == 0 ? value.im : 0});
    if (type == 2 && !is_own_mirror(index)) write({reversed(map.circle - k)}, {-turned.im, 0});
  }
};

/// `roots` is the line's table, which starts with the roots for folding.
template <class Real, class Memory, class Arguments>
TILEFFT_INLINE MappedMemory<Real, Memory> make_mapped(const LineForm& form, bool is_source,
                                                      const Memory& memory,
                                                      const Arguments& arguments,
                                                      const typename Arguments::Offsets& line,
                                                      const tile::complex<Real>* roots,
                                                      long_index start_end = 0) {
  const Trend<Real>* trend = nullptr;
  if constexpr (sizeof(arguments.bases) > narrow_operands * sizeof(char*)) {
    if (form.source.map.trend_terms > 0)
      trend = reinterpret_cast<const Trend<Real>*>(arguments.bases[Operand::second] +
                                                   line[Operand::second]);
  }
  return {is_source ? form.source : form.sink,
          is_source,
          memory,
          {line[Operand::start], roots + form.side_roots_at(is_source), trend, arguments.factors,
           start_end}};
}

}  // namespace tilefft
