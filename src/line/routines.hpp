// Work that is not a transform, as plain data for any device. Each routine has `width` results on
// each of its `lines`, and `run` makes one of them.
// Kernels include this, so it uses nothing from the standard library.
#pragma once

#include "line/arguments.hpp"

namespace tilefft {

/// The offsets of a line: in the source, in the sink, and in a third array.
using RoutinePlace = BasicOffsets<3>;

struct RoutineLines {
  BasicBatch<3, wide_batch_axes + 1> lines;
  long_index width = 1;
  const char* source = nullptr;
  char* sink = nullptr;

  template <class Real>
  TILEFFT_INLINE const Real* from(const RoutinePlace& line, long_index offset = 0) const {
    return reinterpret_cast<const Real*>(source + line[0] + offset);
  }
  template <class Real>
  TILEFFT_INLINE Real* to(const RoutinePlace& line, long_index offset = 0) const {
    return reinterpret_cast<Real*>(sink + line[1] + offset);
  }
};

/// As `PadMode`.
enum class Extension { zeros, reflect, replicate, circular };

/// Four bytes of any element.
struct alignas(4) Word {
  char bytes[4];
};

/// Copies two stretches of each signal, end to end. They may reach beyond the signal.
struct Extend : RoutineLines {
  Extension extension = Extension::zeros;
  long_index length = 0;
  long_index stride = 0;
  long_index first = 0;
  long_index first_count = 0;
  long_index second = 0;
  int bytes = 0;

  template <class Real>
  TILEFFT_INLINE void run(const RoutinePlace& line, long_index i) const {
    long_index n = i < first_count ? first + i : second + i - first_count;
    const bool is_outside = n < 0 || n >= length;
    if (is_outside && extension == Extension::reflect) n = n < 0 ? -n : 2 * (length - 1) - n;
    if (is_outside && extension == Extension::replicate) n = n < 0 ? 0 : length - 1;
    if (is_outside && extension == Extension::circular) n += n < 0 ? length : -length;
    // What is still outside is a zero, or a value that no frame reads.
    const bool is_zero = n < 0 || n >= length;
    const auto copy = [&](auto unit) {
      using Unit = decltype(unit);
      for (int j = 0; j < bytes / static_cast<int>(sizeof(Unit)); ++j)
        to<Unit>(line, i * bytes)[j] = is_zero ? Unit{} : from<Unit>(line, n * stride)[j];
    };
    // An element may be aligned only to its parts.
    if ((reinterpret_cast<long_index>(source + line[0]) | stride | bytes) % 4 != 0)
      return copy(char{});
    copy(Word{});
  }
};

/// The adjoint of that: adds each signal's edges to the samples that they extend. The results are
/// the samples near either end.
struct FoldEdges : RoutineLines {
  Extension extension = Extension::zeros;
  Overlapping numbers;
  int parts = 1;

  template <class Real>
  TILEFFT_INLINE void run(const RoutinePlace& line, long_index i) const {
    const long_index length = numbers.length;
    const long_index n = 2 * i < width ? i : length - width + i;
    const auto add = [&](long_index outside) {
      const bool is_before = outside < 0;
      const long_index at = is_before ? outside : outside - length;
      if (at < -numbers.kept_before || at >= numbers.kept_after || (!is_before && at < 0)) return;
      for (int part = 0; part < parts; ++part)
        to<Real>(line, n * numbers.stride)[part] +=
            from<Real>(line)[(numbers.kept_before + at) * parts + part];
    };
    if (extension == Extension::replicate) {
      for (long_index k = 0; n == 0 && k < numbers.kept_before; ++k) add(-1 - k);
      for (long_index k = 0; n == length - 1 && k < numbers.kept_after; ++k) add(length + k);
      return;
    }
    add(extension == Extension::reflect ? -n : n - length);
    add(extension == Extension::reflect ? 2 * (length - 1) - n : n + length);
  }
};

/// Makes the positions from `first_position` on, of packed frames from `first_frame` on.
struct OverlapAdd : RoutineLines {
  Overlapping numbers;
  long_index segment = 0;
  long_index hop = 0;
  long_index first_frame = 0;
  long_index first_position = 0;
  int parts = 1;
  const char* window = nullptr;
  char* edges = nullptr;

  /// Those that reach into the positions from `first` on, before `end`.
  TILEFFT_INLINE long_index first_frame_of(long_index first) const {
    return first < segment ? 0 : (first - segment) / hop + 1;
  }
  TILEFFT_INLINE long_index end_frame_of(long_index end) const {
    const long_index started = end <= 0 ? 0 : (end - 1) / hop + 1;
    return started < numbers.frames ? started : numbers.frames;
  }
  template <class Real>
  TILEFFT_INLINE const Real* frame(const RoutinePlace& line, long_index t) const {
    return from<Real>(line) + (t - first_frame) * segment * parts;
  }
  template <class Real>
  TILEFFT_INLINE char* address(const RoutinePlace& line, long_index position) const {
    return numbers.address(position, sink + line[1], edges + line[2], parts * sizeof(Real));
  }

  template <class Real>
  TILEFFT_INLINE void run(const RoutinePlace& line, long_index i) const {
    const long_index position = first_position + i;
    OverlapSum<Real> sum;
    for (long_index t = first_frame_of(position); t < end_frame_of(position + 1); ++t) {
      const long_index index = position - t * hop;
      const Real* value = frame<Real>(line, t) + index * parts;
      sum.add({value[0], parts == 2 ? value[1] : 0}, numbers, window, index);
    }
    sum.write(address<Real>(line, position), parts);
  }
};

/// Its one line has the weights, and gets a `BandRange` for each band.
struct FindBands : RoutineLines {
  Banding numbers;
  int bins = 0;

  /// Among every `step`th bin from `first` on.
  template <class Real>
  TILEFFT_INLINE BandRange range_of(long_index band, int first, int step) const {
    BandRange range{bins, 0};
    for (int k = first; k < bins; k += step) {
      if (numbers.weight<Real>(source, band, k) != 0)
        range = {range.first < k ? range.first : k, k + 1};
    }
    return range;
  }

  template <class Real>
  TILEFFT_INLINE void run(const RoutinePlace& line, long_index band) const {
    to<BandRange>(line)[band] = range_of<Real>(band, 0, 1);
  }
};

/// Each line is a frame's packed bins.
struct SumBands : RoutineLines {
  Banding numbers;
  const char* weights = nullptr;
  const BandRange* ranges = nullptr;

  template <class Real>
  TILEFFT_INLINE void run(const RoutinePlace& line, long_index band) const {
    Real sum = 0;
    for (int k = ranges[band].first; k < ranges[band].end; ++k)
      sum += numbers.weight<Real>(weights, band, k) * from<Real>(line)[k];
    *to<Real>(line, band * numbers.stride) = numbers.finished(sum);
  }
};

/// Adds whole turns to the sink's angles, so that none is more than half a turn from the last.
struct Unwrap : RoutineLines {
  long_index count = 0;
  long_index stride = 0;

  template <class Real>
  TILEFFT_INLINE void run(const RoutinePlace& line, long_index /*i*/) const {
    constexpr double cycle = 6.283185307179586477;
    // In the type of the angles, where pi rounds up as theirs does.
    constexpr auto half = static_cast<Real>(cycle / 2);
    Real last = *to<Real>(line);
    long_index turns = 0;
    for (long_index k = 1; k < count; ++k) {
      Real& angle = *to<Real>(line, k * stride);
      turns += (angle - last < -half ? 1 : 0) - (angle - last > half ? 1 : 0);
      last = angle;
      angle = static_cast<Real>(angle + cycle * static_cast<double>(turns));
    }
  }
};

/// |xy|^2 / (xx yy). The source is xy, and the other two are packed alike.
struct Coherence : RoutineLines {
  const char* first = nullptr;
  const char* second = nullptr;

  template <class Real>
  TILEFFT_INLINE void run(const RoutinePlace& line, long_index /*i*/) const {
    const Real* cross = from<Real>(line);
    const Real xx = *reinterpret_cast<const Real*>(first + line[2]);
    const Real yy = *reinterpret_cast<const Real*>(second + line[2]);
    *to<Real>(line) = cross[0] / xx * (cross[0] / yy) + cross[1] / xx * (cross[1] / yy);
  }
};

/// Of each line's `count` values, times `gain`. It is NaN if any of them is. It has no `run`, since
/// each device has a way of its own.
struct Median : RoutineLines {
  long_index count = 0;
  long_index stride = 0;
  double gain = 1;
  /// On a GPU, the lines that a block takes together.
  int block_lines = 0;
};

}  // namespace tilefft
