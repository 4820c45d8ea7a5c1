// What becomes of a signal's frames after their transforms: they are added up where they overlap,
// or their bins are gathered into bands. A GPU's pass can do either while the frames are on chip.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "tilefft/tile/complex.hpp"
#include "tilefft/tile/containers.hpp"

namespace tilefft {

using tile::long_index;

/// What a kernel knows of that at compile time.
struct Finish {
  enum class Kind { none, overlap, bands };

  Kind kind = Kind::none;
  int hop = 0;

  TILEFFT_INLINE constexpr bool is_used() const { return kind != Kind::none; }

  /// How many earlier frames reach into the first hop of one of `segment` samples.
  TILEFFT_INLINE constexpr int halo(long_index segment) const {
    return kind == Kind::overlap ? static_cast<int>((segment - 1) / hop) : 0;
  }
};

/// Frame t starts at position t hop. Sample n of the signal is at position `before` + n.
struct Overlapping {
  long_index frames = 0;
  long_index before = 0;
  long_index length = 0;
  /// So many values on each side of the signal are kept, in a buffer of edges.
  long_index kept_before = 0;
  long_index kept_after = 0;
  /// In bytes, from one sample to the next, and along the window.
  long_index stride = 0;
  long_index window_stride = 0;
  /// Whether each sum is divided by that of the window's squares.
  bool normalizes = false;

  TILEFFT_INLINE constexpr long_index first_position() const { return before - kept_before; }
  TILEFFT_INLINE constexpr long_index end_position() const { return before + length + kept_after; }

  /// Where the value at `position` goes, or null. Each has `bytes`.
  TILEFFT_INLINE char* address(long_index position, char* signal, char* edges, int bytes) const {
    const long_index n = position - before;
    if (n >= 0 && n < length) return signal + n * stride;
    if (n < -kept_before || n >= length + kept_after) return nullptr;
    return edges + (kept_before + (n < 0 ? n : n - length)) * bytes;
  }
};

/// The terms of one sample. They come in the order of their frames, on every device.
template <class Real>
struct OverlapSum {
  tile::complex<Real> sum{};
  Real envelope = 0;

  TILEFFT_INLINE void add(const tile::complex<Real>& value, const Overlapping& numbers,
                          const char* window, long_index index) {
    sum = sum + value;
    if (!numbers.normalizes) return;
    const Real weight = *reinterpret_cast<const Real*>(window + index * numbers.window_stride);
    envelope += weight * weight;
  }

  /// A sample that no window covers stays 0.
  TILEFFT_INLINE Real gain() const { return envelope == 0 ? 1 : 1 / envelope; }

  TILEFFT_INLINE static void write(const tile::complex<Real>& value, char* address, int parts) {
    reinterpret_cast<Real*>(address)[0] = value.re;
    if (parts == 2) reinterpret_cast<Real*>(address)[1] = value.im;
  }
  TILEFFT_INLINE void write(char* address, int parts) const {
    if (address != nullptr) write(scaled(sum, gain()), address, parts);
  }
};

/// A band's weights are 0 outside the bins from `first` on, before `end`.
struct BandRange {
  int first;
  int end;
};

/// Band b of a frame is the sum over its bins k of weight (b, k) times the bin.
struct Banding {
  long_index bands = 0;
  /// In bytes: from one band to the next in the result, and in the weights, and along a band's.
  long_index stride = 0;
  long_index band_stride = 0;
  long_index bin_stride = 0;
  bool takes_log = false;
  double floor = 0;

  template <class Real>
  TILEFFT_INLINE Real weight(const char* weights, long_index band, int bin) const {
    return *reinterpret_cast<const Real*>(weights + band * band_stride + bin * bin_stride);
  }

  template <class Real>
  TILEFFT_INLINE Real finished(Real sum) const {
    if (!takes_log) return sum;
    const Real kept = sum < static_cast<Real>(floor) ? static_cast<Real>(floor) : sum;
#ifdef __CUDA_ARCH__
    return log(kept);
#else
    if constexpr (sizeof(Real) == sizeof(float)) return __builtin_logf(kept);
    return static_cast<Real>(__builtin_log(kept));
#endif
  }
};

/// What a kernel gets at run time. The window or the weights take the place of `Operand::filter`,
/// and the edges or the ranges that of `Operand::second`. For an overlap, `Operand::start` has the
/// frame's number in its low half and the signal's in its high.
struct FinishNumbers {
  Overlapping overlapping;
  Banding banding;
};

}  // namespace tilefft
