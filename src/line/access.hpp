// Between a line in memory and its core FFT: the one definition of padding, cropping, direction,
// real transforms and filters, for the CPU and the GPU. `Memory` is from line/memory.hpp.
//
// Each function works out its indices first, and calls the memory in as few places as it can. NVRTC
// inlines every call before it drops those that a form never takes, so their number sets its time.
#pragma once

#include "line/memory.hpp"

namespace tilefft {

template <class Real>
struct Folded {
  tile::complex<Real> value;
  tile::complex<Real> mirror;
};

/// Given Z[k] and Z[M - k] of M pairs of reals, twice the bins k and M - k of those reals. It is
/// its own inverse, between conjugations: those of two such bins give those of twice the Zs.
template <class Real, class Root>
TILEFFT_INLINE Folded<Real> fold(const tile::complex<Real>& value,
                                 const tile::complex<Real>& mirror,
                                 const tile::complex<Root>& root) {
  const auto even = value + conj(mirror);
  const auto odd = times_minus_i((value - conj(mirror)) * root);
  return {even + odd, conj(even - odd)};
}

/// The imaginary parts of DC and Nyquist are ignored, as in NumPy.
template <class Real>
TILEFFT_INLINE tile::complex<Real> real_if(bool is_real, const tile::complex<Real>& bin) {
  return {bin.re, is_real ? Real{0} : bin.im};
}

template <class Index>
TILEFFT_INLINE bool is_stored(const LineForm& form, const LineSide& side, Index index) {
  return side.arc.count() == form.length || side.arc.contains(index);
}

template <class Real, class Memory>
struct LineReader {
  using Complex = tile::complex<Real>;

  const LineForm& form;
  Memory memory;
  const PassFactors<Real>& factors;
  const Complex* fold_roots;

  /// Point `k` of the core's input.
  template <class Index>
  TILEFFT_INLINE Complex operator()(Index k) const {
    return finish(k, fetch(k));
  }

  /// The first half of that. With plain packing or pairs it runs no steps.
  template <class Index>
  TILEFFT_INLINE Complex fetch(Index k) const {
    const Packing packing = form.source.packing;
    const auto length = static_cast<Index>(form.length);
    const bool is_upper = packing == Packing::mirrored && 2 * k >= length;
    const Index index = packing == Packing::pairs ? 2 * k : (is_upper ? length - k : k);
    const Index other = packing == Packing::pairs ? 2 * k + 1 : length / 2 - k;
    const Complex first = element(index);
    const Complex second =
        packing == Packing::folded || splits_pairs() ? element(other) : Complex{};
    if (splits_pairs()) return {first.re, second.re};
    if (packing == Packing::plain || packing == Packing::pairs) return first;
    const Complex bin = real_if(k == 0, with_sign(prepared(index, first)));
    if (packing == Packing::mirrored) return {bin.re, is_upper ? -bin.im : bin.im};
    return fold(bin, real_if(k == 0, with_sign(prepared(other, second))),
                tile::load_table(fold_roots + k))
        .value;
  }

  template <class Index>
  TILEFFT_INLINE Complex finish(Index k, const Complex& fetched) const {
    const bool is_plain = form.source.packing == Packing::plain;
    if (!is_plain && form.source.packing != Packing::pairs) return fetched;
    if (is_plain && !is_stored(form, form.source, k)) return {0, 0};
    const Complex first = prepared(is_plain ? k : 2 * k, real_if(splits_pairs(), fetched));
    if (!splits_pairs()) return is_plain ? with_sign(first) : first;
    return {first.re, prepared(2 * k + 1, {fetched.im, 0}).re};
  }

 private:
  TILEFFT_INLINE bool splits_pairs() const {
    return form.source.packing == Packing::pairs && !form.source.paired;
  }

  template <class Index>
  TILEFFT_INLINE Complex element(Index index) const {
    if (!is_stored(form, form.source, index)) return {0, 0};
    return memory.fetch(form.source.arc.position(index));
  }

  template <class Index>
  TILEFFT_INLINE Complex prepared(Index index, const Complex& value) const {
    if (!form.source.is_stepped() && form.source.map.chirped == 0) return value;
    if (!is_stored(form, form.source, index)) return {0, 0};
    return memory.prepare(form.source.arc.position(index), value);
  }

  TILEFFT_INLINE Complex with_sign(const Complex& value) const {
    if (form.source.on_chip || form.source.chain.ends_real || form.source.map.is_used())
      return value;
    return {value.re, value.im * factors.read_imaginary};
  }
};

/// Result `k` of a line, from what it needs of the core's output `core(index)`.
template <class Real, class Index, class Core>
TILEFFT_INLINE tile::complex<Real> line_result(const LineForm& form,
                                               const tile::complex<Real>* fold_roots, Index k,
                                               const Core& core) {
  if (form.sink.packing != Packing::folded) return core(k);
  const auto half = static_cast<Index>(form.length / 2);
  return fold<Real>(core(k == half ? 0 : k), core(k == 0 ? 0 : half - k),
                    tile::load_table(fold_roots + k))
      .value;
}

/// Result 0 of real data is real, but a chirp leaves it a trace of rounding error.
TILEFFT_INLINE constexpr bool starts_with_real_sum(const LineForm& form) {
  const LineSide& source = form.source;
  return source.chain.ends_real && source.packing == Packing::plain && !source.map.is_used() &&
         !form.filtered && !form.sum.used;
}

template <class Real, class Memory>
struct LineWriter {
  using Complex = tile::complex<Real>;

  const LineForm& form;
  Memory memory;
  const PassFactors<Real>& factors;

  /// Scales result `k` and runs its steps, once.
  template <class Index>
  TILEFFT_INLINE Complex prepare(Index k, Complex value) const {
    if (!form.sink.on_chip)
      value = {value.re * factors.write_real, value.im * factors.write_imaginary};
    const bool pairs = form.sink.packing == Packing::pairs;
    const bool is_real =
        pairs ? splits_pairs() : form.real_result || (k == 0 && starts_with_real_sum(form));
    const Complex first = prepared(pairs ? 2 * k : k, real_if(is_real, value));
    return splits_pairs() ? Complex{first.re, prepared(2 * k + 1, {value.im, 0}).re} : first;
  }

  template <class Index>
  TILEFFT_INLINE void write(Index k, const Complex& value) const {
    store(form.sink.packing == Packing::pairs ? 2 * k : k, real_if(splits_pairs(), value));
    if (splits_pairs()) store(2 * k + 1, {value.im, 0});
  }

 private:
  TILEFFT_INLINE bool splits_pairs() const {
    return form.sink.packing == Packing::pairs && !form.sink.paired;
  }

  template <class Index>
  TILEFFT_INLINE Complex prepared(Index index, const Complex& value) const {
    if (!is_stored(form, form.sink, index)) return value;
    return memory.prepare(form.sink.arc.position(index), value);
  }

  template <class Index>
  TILEFFT_INLINE void store(Index index, const Complex& value) const {
    if (is_stored(form, form.sink, index)) memory.store(form.sink.arc.position(index), value);
  }
};

template <class Real>
struct LineFilter {
  using Complex = tile::complex<Real>;

  const LineForm& form;
  const char* first;
  long_index stride;
  const Complex* fold_roots;
  /// As in a `MappedPlace`.
  long_index start = 0;
  long_index start_end = 0;

  /// Point `k` of the second core's input, from the first core's results k and M - k. Only a line
  /// that halves uses `mirror`. The product is conjugated, so that the second core inverts it.
  template <class Index>
  TILEFFT_INLINE Complex operator()(Index k, const Complex& value, const Complex& mirror) const {
    const auto length = static_cast<Index>(form.length);
    if (form.halves()) {
      const Complex root = tile::load_table(fold_roots + k);
      const Folded<Real> bins = fold(value, mirror, root);
      return fold(real_if(k == 0, conj(bins.value * at(k))),
                  real_if(k == 0, conj(bins.mirror * at(length / 2 - k))), root)
          .value;
    }
    if (const FilterMap& map = form.filter_map; map.step > 0) {
      const long_index least = map.step * k;
      const auto bin = start_end == 0 ? LineIndex{start + least}
                                      : LineIndex{start + least, least, least + start_end - 1};
      const bool mirrored = map.mirror > 0 && !bin.is_below(map.mirror / 2 + 1);
      const Complex factor = at(bin.mirrored_if(mirrored, map.mirror).k);
      return conj(value * Complex{factor.re, mirrored ? -factor.im : factor.im});
    }
    const bool stored = !form.real_result || 2 * k < length;
    const Complex factor = at(stored ? k : length - k);
    return conj(value * Complex{factor.re, stored ? factor.im : -factor.im});
  }

 private:
  TILEFFT_INLINE Complex at(long_index k) const {
    if (form.filter_map.real)
      return {tile::load_table(reinterpret_cast<const Real*>(first + k * stride)), 0};
    return tile::load_table(reinterpret_cast<const Complex*>(first + k * stride));
  }
};

}  // namespace tilefft
