// Reads the core FFT's input from a line in memory and writes its results back: the one definition
// of padding, cropping, direction and real transforms, for the CPU and the GPU.
// A kernel passes a constant form, and every test on it folds away.
#pragma once

#include "planner/line.hpp"
#include "tilefft/tile/table.hpp"

namespace tilefft {

/// The entries exp(-2 pi i k / length) that folding needs.
TILEFFT_INLINE constexpr long_index fold_root_count(const LineForm& form) {
  return form.folds() ? form.length / 2 + 1 : 0;
}

template <class Real>
struct Folded {
  tile::complex<Real> value;
  tile::complex<Real> mirror;
};

/// Given Z[k] and Z[M - k] of M pairs of reals, twice the bins k and M - k of those reals. It is
/// its own inverse, between conjugations: those of two such bins give those of twice the Zs.
template <class Real>
TILEFFT_INLINE Folded<Real> fold(const tile::complex<Real>& value,
                                 const tile::complex<Real>& mirror,
                                 const tile::complex<Real>& root) {
  const auto even = value + conj(mirror);
  const auto odd = times_minus_i((value - conj(mirror)) * root);
  return {even + odd, conj(even - odd)};
}

/// One side of one line. `Byte` is `char` or `const char`.
template <class Real, class Byte>
struct LineMemory {
  const LineSide& side;
  Byte* first;
  long_index stride;

  template <class T, class Index>
  TILEFFT_INLINE T* at(Index index) const {
    const long_index element_bytes = (side.real ? 1 : 2) * sizeof(Real);
    return reinterpret_cast<T*>(first + side.window.position(index) *
                                            (side.contiguous ? element_bytes : stride));
  }
};

template <class Real>
struct LineReader {
  using Complex = tile::complex<Real>;

  const LineForm& form;
  const char* first;
  long_index stride;
  const LineFactors<Real>& factors;
  const Complex* fold_roots;

  /// Point `k` of the core's input.
  template <class Index>
  TILEFFT_INLINE Complex operator()(Index k) const {
    const auto length = static_cast<Index>(form.length);
    const Real imaginary_sign = factors.read_imaginary;
    switch (form.kind) {
      case LineKind::complex:
        return form.source.real ? Complex{real(k), 0} : signed_value(k, imaginary_sign);
      case LineKind::real_to_half:
        return form.source.paired ? pair(2 * k) : Complex{real(2 * k), real(2 * k + 1)};
      case LineKind::half_to_real:
        return fold(bin(k, imaginary_sign, k == 0), bin(length / 2 - k, imaginary_sign, k == 0),
                    tile::load_table(fold_roots + k))
            .value;
      default:
        const bool stored = 2 * k < length;
        return bin(stored ? k : length - k, stored ? imaginary_sign : -imaginary_sign, k == 0);
    }
  }

 private:
  template <class T, class Index>
  TILEFFT_INLINE const T* at(Index index) const {
    return LineMemory<Real, const char>{form.source, first, stride}.template at<const T>(index);
  }

  template <class Index>
  TILEFFT_INLINE bool has(Index index) const {
    return form.source.window.count() == form.length || form.source.window.contains(index);
  }

  template <class Index>
  TILEFFT_INLINE Real real(Index index) const {
    return has(index) ? *at<Real>(index) : Real{0};
  }

  template <class Index>
  TILEFFT_INLINE Complex pair(Index index) const {
    if (!has(index)) return {0, 0};
    return form.source.paired ? *at<Complex>(index)
                              : Complex{at<Real>(index)[0], at<Real>(index)[1]};
  }

  template <class Index>
  TILEFFT_INLINE Complex signed_value(Index index, Real sign) const {
    const Complex value = pair(index);
    return {value.re, value.im * sign};
  }

  /// The imaginary parts of DC and Nyquist are ignored, as in NumPy.
  template <class Index>
  TILEFFT_INLINE Complex bin(Index index, Real sign, bool is_real) const {
    const Complex value = signed_value(index, sign);
    return {value.re, is_real ? Real{0} : value.im};
  }
};

/// Result `k` of a line, from what it needs of the core's output `core(index)`.
template <class Real, class Index, class Core>
TILEFFT_INLINE tile::complex<Real> line_result(const LineForm& form,
                                               const tile::complex<Real>* fold_roots, Index k,
                                               const Core& core) {
  if (form.kind != LineKind::real_to_half) return core(k);
  const auto half = static_cast<Index>(form.length / 2);
  return fold<Real>(core(k == half ? 0 : k), core(k == 0 ? 0 : half - k),
                    tile::load_table(fold_roots + k))
      .value;
}

template <class Real>
struct LineWriter {
  using Complex = tile::complex<Real>;

  const LineForm& form;
  char* first;
  long_index stride;
  const LineFactors<Real>& factors;

  template <class Index>
  TILEFFT_INLINE void write(Index k, const Complex& result) const {
    const Complex value{result.re * factors.write_real, result.im * factors.write_imaginary};
    if (form.kind == LineKind::hermitian) {
      real(k, value.re);
    } else if (form.kind != LineKind::half_to_real) {
      pair(k, value);
    } else if (form.sink.paired) {
      pair(2 * k, value);
    } else {
      real(2 * k, value.re);
      real(2 * k + 1, value.im);
    }
  }

 private:
  template <class T, class Index>
  TILEFFT_INLINE T* at(Index index) const {
    return LineMemory<Real, char>{form.sink, first, stride}.template at<T>(index);
  }

  template <class Index>
  TILEFFT_INLINE bool has(Index index) const {
    return form.sink.window.count() == form.length || form.sink.window.contains(index);
  }

  template <class Index>
  TILEFFT_INLINE void real(Index index, Real value) const {
    if (has(index)) *at<Real>(index) = value;
  }

  template <class Index>
  TILEFFT_INLINE void pair(Index index, const Complex& value) const {
    if (!has(index)) return;
    if (form.sink.paired) {
      *at<Complex>(index) = value;
    } else {
      at<Real>(index)[0] = value.re;
      at<Real>(index)[1] = value.im;
    }
  }
};

}  // namespace tilefft
