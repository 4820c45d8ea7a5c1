// A convolution as a plain sum of products, for the CPU and the GPU. Unlike an FFT, it keeps a NaN
// or a huge value to the results that it is a term of.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "tilefft/tile/complex.hpp"
#include "tilefft/tile/containers.hpp"

namespace tilefft {

/// Along it, tap j of result i meets sample `first` + i + j, if there is one. A batch axis has one
/// tap. Strides count values.
struct ProductAxis {
  tile::long_index results = 1;
  tile::long_index taps = 1;
  tile::long_index samples = 1;
  tile::long_index first = 0;
  tile::long_index result_stride = 0;
  tile::long_index tap_stride = 0;
  tile::long_index sample_stride = 0;
  /// From one result's taps to the next one's.
  tile::long_index batch_stride = 0;
};

struct DirectSum {
  /// Where one row of results, and a row of its taps and their samples, start.
  struct Row {
    tile::long_index results = 0;
    tile::long_index taps = 0;
    tile::long_index samples = 0;
    bool has_samples = true;
  };

  /// Rows lie along the first.
  tile::list<ProductAxis, 16> axes;
  tile::long_index rows = 1;
  tile::long_index tap_rows = 1;
  const void* samples = nullptr;
  const void* taps = nullptr;
  void* results = nullptr;
  bool conjugates_samples = false;
  bool conjugates_taps = false;

  TILEFFT_INLINE Row locate(tile::long_index row, tile::long_index tap_row) const {
    Row found;
    for (int a = 1; a < axes.size; ++a) {
      const ProductAxis& axis = axes[a];
      const tile::long_index i = row % axis.results;
      const tile::long_index j = tap_row % axis.taps;
      const tile::long_index sample = axis.first + i + j;
      found = {found.results + i * axis.result_stride,
               found.taps + i * axis.batch_stride + j * axis.tap_stride,
               found.samples + sample * axis.sample_stride,
               found.has_samples && sample >= 0 && sample < axis.samples};
      row /= axis.results;
      tap_row /= axis.taps;
    }
    return found;
  }
};

template <class Real>
TILEFFT_INLINE Real conjugate_if(bool /*wanted*/, Real value) {
  return value;
}

template <class Real>
TILEFFT_INLINE tile::complex<Real> conjugate_if(bool wanted, tile::complex<Real> value) {
  return {value.re, wanted ? -value.im : value.im};
}

}  // namespace tilefft
