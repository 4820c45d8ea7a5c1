#include "cpu/fft/column_fft.hpp"

#include <fmt/format.h>

namespace tilefft::cpu_backend {

namespace {

template <class Real>
Table<Real> prime_roots(int radix) {
  const int half = radix / 2;
  Table<Real> table((half + prime_block) * half);
  const Roots roots(radix);
  for (int k = 1, at = 0; k <= half; k += prime_block) {
    for (int j = 1; j <= half; ++j) {
      for (int i = 0; i < prime_block; ++i) table.set(at++, roots.at<Real>((k + i) * j % radix));
    }
  }
  return table;
}

}  // namespace

template <class Real>
struct ColumnFft<Real>::Call {
  Stage<Real> stage;
  /// `Walk::last` of the source, and of the working space.
  std::ptrdiff_t source_last;
  std::ptrdiff_t last;
  /// Null if it is in the working space.
  const Side* source;
};

template <class Real>
ColumnFft<Real>::ColumnFft(const Kernels<Real>& kernels, const std::vector<int>& radices,
                           std::int64_t columns, Real sign, Weights<Real> weights)
    : kernels_(kernels),
      row_bytes_(kernels.vectors_in(columns) * kernels_.vector_bytes()),
      blank_{.in = {}, .out = {}, .sign = sign, .weights = weights} {
  if (radices.size() > 2 && row_bytes_ > cache_line) row_bytes_ = skewed(row_bytes_);
  std::ptrdiff_t bytes = row_bytes_;
  for (const int radix : radices) {
    const bool is_sum = !kernels.has_butterfly(radix);
    const auto kernel_of = [&](const auto& kinds) {
      return levels_.empty() ? kinds.plain : kinds.twiddled;
    };
    const bool is_top = levels_.size() + 1 == radices.size();
    const bool has_gaps = is_top && length_ >= std::max(kernels.width, 2) && bytes >= 512;
    const std::ptrdiff_t pitch = has_gaps ? skewed(bytes) : bytes;
    bytes = pitch * radix;
    levels_.push_back({radix, kernel_of(is_sum ? kernels.prime : kernels.butterflies[radix]),
                       is_sum ? nullptr : kernel_of(kernels.clipped[radix]), length_, pitch, bytes,
                       levels_.empty() ? 0 : length_ - radices[0],
                       is_sum ? prime_roots<Real>(radix) : Table<Real>()});
    length_ *= radix;
  }
  if (stages() == 1) return;
  twiddles_ = Table<Real>(length_);
  const Roots roots(length_);
  for (const Level& level : std::span(levels_).subspan(1)) {
    const std::int64_t unit = length_ / (level.steps * level.radix);
    std::int64_t at = level.twiddles_at;
    for (std::int64_t s = 0; s < level.steps; ++s) {
      for (int r = 1; r < level.radix; ++r) twiddles_.set(at++, roots.at<Real>(r * s * unit), sign);
    }
  }
}

template <class Real>
std::string ColumnFft<Real>::describe() const {
  std::string text;
  for (const Level& level : levels_)
    text += fmt::format("{}{}", text.empty() ? "" : " x ", level.radix);
  return text;
}

template <class Real>
std::vector<std::int32_t> ColumnFft<Real>::places() const {
  std::vector<std::int32_t> places{0};
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
    const std::size_t known = places.size();
    for (std::size_t n = known; n < known * level->radix; ++n)
      places.push_back(static_cast<std::int32_t>(places[n - known] + level->pitch));
  }
  return places;
}

template <class Real>
inline void ColumnFft<Real>::call_kernel(Call& call, const Level& level, const char* in,
                                         char* out) const {
  call.stage.twiddles = twiddles_.from(level.twiddles_at);
  call.stage.radix = level.radix;
  call.stage.roots = level.roots.from(0);
  const bool is_clipped = call.stage.in_clip != nullptr || call.stage.out_clip != nullptr;
  (is_clipped ? level.clipped : level.kernel)(call.stage, in, out);
}

template <class Real>
void ColumnFft<Real>::join(Call& call, int index, std::int64_t groups, char* block) const {
  const Level& level = levels_[index];
  Stage<Real>& stage = call.stage;
  stage.in =
      stage.out = {level.pitch, row_bytes_, groups > 1 ? levels_[index + 1].pitch : 0, call.last};
  stage.groups = groups;
  stage.steps = level.steps;
  call_kernel(call, level, block, block);
}

template <class Real>
void ColumnFft<Real>::make_parts(Call& call, int index, Rows from, char* block) const {
  const Level& level = levels_[index];
  // Small parts share their calls.
  const bool together = index == 2 && level.bytes <= near_bytes / 2;
  if (index > 1 && !together) {
    for (int part = 0; part < level.radix; ++part, block += level.pitch) {
      make_parts(call, index - 1, {from[part], from.stride * level.radix}, block);
      join(call, index - 1, 1, block);
    }
    return;
  }
  Stage<Real>& stage = call.stage;
  stage.groups = together ? level.radix : 1;
  stage.steps = levels_[1].radix;
  stage.out = {row_bytes_, levels_[1].pitch, level.pitch, call.last};
  const std::ptrdiff_t step = stage.groups * from.stride;
  if (call.source == nullptr) {
    stage.in = stage.out;
    call_kernel(call, levels_[0], block, block);
  } else {
    stage.in = {stage.steps * step, step, from.stride, call.source_last};
    stage.in_clip = call.source->clip;
    stage.claims = levels_.back().bytes > near_bytes;
    call_kernel(call, levels_[0], from.first, block);
    stage.in_clip = nullptr;
    stage.claims = false;
  }
  if (together) join(call, 1, level.radix, block);
}

template <class Real>
void ColumnFft<Real>::run(const Side* from, const Side* to, std::int64_t columns,
                          const Work& work) const {
  const std::ptrdiff_t vector = kernels_.vector_bytes();
  const std::ptrdiff_t tight = columns * value_bytes<Real> - vector;
  Call call{blank_, tight, (tight + vector - 1) & -vector, from};
  Stage<Real>& stage = call.stage;
  stage.ahead = work.ahead;
  const Level& top = levels_.back();
  const Walk own{top.pitch, row_bytes_, 0, call.last};
  const char* in = work.space;
  if (stages() > 1)
    make_parts(call, stages() - 1, from != nullptr ? from->rows : Rows(in, 0), work.space);
  stage.in = own;
  stage.groups = 1;
  stage.steps = top.steps;
  if (stages() == 1 && from != nullptr && to != nullptr && tight != call.last &&
      from->rows.stride == to->rows.stride) {
    // In place, the last vector would read results of the one that it overlaps.
    (from->clip != nullptr ? kernels_.clipped : kernels_.butterflies)[1].plain(
        {.in = {0, from->rows.stride, 0, tight},
         .out = own,
         .steps = length_,
         .in_clip = from->clip},
        from->rows.first, work.space);
  } else if (stages() == 1 && from != nullptr) {
    in = from->rows.first;
    stage.in = {from->rows.stride, 0, 0, tight};
    stage.in_clip = from->clip;
  }
  if (to == nullptr) {
    stage.out = own;
    return call_kernel(call, top, in, work.space);
  }
  stage.out = {top.steps * to->rows.stride, to->rows.stride, 0, tight};
  stage.out_clip = to->clip;
  stage.claims = in != to->rows.first;
  call_kernel(call, top, in, to->rows.first);
}

template class ColumnFft<float>;
template class ColumnFft<double>;

}  // namespace tilefft::cpu_backend
