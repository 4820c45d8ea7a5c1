#include "cpu/group_runner.hpp"

#include <cstdlib>
#include <cstring>

#include "planner/arguments.hpp"

namespace tilefft::cpu_backend {

template <class Real>
const Kernels<Real>* kernels_for_groups(const Pass& pass) {
  // Two trips through transposes, and moving a line one element at a time, in `cost_of`'s units.
  constexpr double transposes_cost = 10;
  constexpr std::size_t largest_buffer = 16 * cached_bytes;
  const LineForm& form = pass.legs[0].form;
  if (form.sum.used || form.filtered || form.fits_trend) return nullptr;
  const auto sets = available_kernels<Real>();
  const bool contiguous = form.source.contiguous && form.sink.contiguous;
  const Kernels<Real>& kernels =
      **std::find_if(sets.begin(), sets.end() - 1,
                     [&](const Kernels<Real>* set) { return set->width < 2 * pass.batch.count; });
  const std::int64_t length = smooth_length_for(form.core_length());
  const std::size_t bytes = 2 * sizeof(Real) * kernels.width * length;
  if (kernels.width == 1 && contiguous) return nullptr;
  if (!contiguous) return bytes <= largest_buffer && kernels.width > 1 ? &kernels : nullptr;
  if (bytes > cached_bytes || (length > 64 && !(is_plain(form.source) && is_plain(form.sink))))
    return nullptr;
  const double spill = std::max(static_cast<double>(bytes) / 16384 - 1, 0.0);
  const double cost = VectorFft<Real>::cost_of(length, kernels) + transposes_cost + spill;
  const auto filled = static_cast<double>(std::min<long_index>(kernels.width, pass.batch.count));
  return cost / filled < SplitFft<Real>::cost_of(length) + 60.0 / static_cast<double>(length)
             ? &kernels
             : nullptr;
}

template <class Real>
GroupRunner<Real>::GroupRunner(const Pass& pass, const Kernels<Real>& kernels, int workers)
    : sides_(without_pairing(pass).legs[0].form),
      kernels_(kernels),
      fft_(form().core_length(), kernels),
      workers_(workers),
      pitch_(2 * kernels.width * ((fft_.buffer_length() + 1) | 1)) {
  const Offsets& along = pass.slots[0].stride;
  const long_index span =
      std::max(std::abs(along[Lane::source]), std::abs(along[Lane::sink])) * form().length;
  const bool strided = !form().source.contiguous || !form().sink.contiguous;
  constexpr auto cached = static_cast<long_index>(cached_bytes);
  if (strided && span > cached / 8 && pass.bytes_moved() > 2 * cached) {
    groups_ = groups_for(pitch_ * sizeof(Real), 2 * kernels.width * sizeof(Real));
  } else if (!strided) {
    // Short rows go several vectors at a time, to spread the cost of the calls.
    groups_ =
        static_cast<int>(std::max<std::size_t>(cached_bytes / 32 / (pitch_ * sizeof(Real)), 1));
  }
  own_size_ = aligned<Real>(
      groups_ * pitch_ + std::max<std::size_t>(fft_.work_size(), 2 * (form().core_length() + 1)));
}

template <class Real>
Offsets GroupRunner<Real>::Lines::place(int line) const {
  return in_row ? first.plus(line, arguments.batch.axes[0].stride)
                : arguments.batch.offsets_of(item + line);
}

template <class Real>
char* GroupRunner<Real>::Lines::address(int lane, int line) const {
  return arguments.bases[lane] +
         (in_row ? first[lane] + line * arguments.batch.axes[0].stride[lane] : place(line)[lane]);
}

template <class Real>
bool GroupRunner<Real>::Lines::are_adjacent(int lane, const LineSide& side) const {
  return in_row && arguments.batch.axes[0].stride[lane] == side.element_bytes();
}

template <class Real>
void GroupRunner<Real>::run(const Problem& problem, const Launch& launch, Real* work) const {
  const WideArguments<Real> arguments = wide_arguments<Real>(problem, launch);
  const Batch& batch = arguments.batch;
  const int most = groups_ * kernels_.width;
  // A short fastest axis would leave lanes empty, so vectors then run across it.
  const long_index fastest = batch.axes[0].length;
  const bool in_row = fastest >= kernels_.width || fastest == batch.count;
  const long_index row = in_row ? fastest : batch.count;
  const long_index in_each = (row + most - 1) / most;
  share_out(workers_, batch.count / row * in_each, [&](int worker, Span units) {
    Lines lines{problem, arguments, 0, 0, in_row, {}};
    long_index done = units.first % in_each * most;
    lines.item = units.first / in_each * row + done;
    for (long_index unit = units.first; unit < units.end; ++unit) {
      lines.first = done == 0 || unit == units.first ? batch.offsets_of(lines.item)
                                                     : lines.first.plus(most, batch.axes[0].stride);
      lines.count = static_cast<int>(std::min<long_index>(most, row - done));
      run_lines(lines, work + worker * own_size_);
      lines.item += lines.count;
      done = done + most < row ? done + most : 0;
    }
  });
}

template <class Real>
void GroupRunner<Real>::run_lines(const Lines& lines, Real* work) const {
  const int width = kernels_.width;
  const LineSide& source = form().source;
  const LineSide& sink = form().sink;
  const PassFactors<Real>& factors = lines.arguments.factors;
  const Offsets& along = lines.arguments.strides[0];
  const long_index length = form().core_length();
  Real* const space = work + groups_ * pitch_;
  // The butterflies can then take the place of a gather or a scatter.
  const auto is_direct = [&](int lane, const LineSide& side) {
    return groups_ == 1 && lines.count == width && lines.are_adjacent(lane, side) &&
           fft_.is_smooth() && !side.real && side.packing == Packing::plain && along[lane] != 0 &&
           is_plain(side) && is_whole(form(), side);
  };
  const bool reads = is_direct(Lane::source, source);
  const bool writes = is_direct(Lane::sink, sink);
  const int groups = (lines.count + width - 1) / width;

  if (!reads) {
    const bool fills = lines.count % width == 0 &&
                       (!is_plain(source) || (is_whole(form(), source) &&
                                              !(source.real && source.packing == Packing::plain)));
    if (!fills) std::memset(work, 0, groups * pitch_ * sizeof(Real));
    is_plain(source) ? move_plain(lines, Lane::source, work)
                     : move_staged(lines, Lane::source, work, space);
  }
  for (Real* buffer = work; buffer < work + groups * pitch_; buffer += pitch_) {
    if (is_plain(source)) unpack(buffer);
    fft_.transform(reads ? Place<Real>{lines.address(Lane::source, 0),
                                       along[Lane::source],
                                       {1, factors.read_imaginary}}
                         : Place<Real>{buffer},
                   writes ? Place<Real>{lines.address(Lane::sink, 0),
                                        along[Lane::sink],
                                        {factors.write_real, factors.write_imaginary}}
                          : Place<Real>{buffer},
                   space);
    if (sink.packing == Packing::folded) {
      std::copy_n(buffer, 2 * width, buffer + 2 * width * length);
      kernels_.fold_buffer(buffer, length, &sides_.roots()->re);
    } else if (!fft_.is_smooth() && starts_with_real_sum(form())) {
      std::fill_n(buffer + width, width, Real{0});
    }
  }
  if (writes) return;
  is_plain(sink) ? move_plain(lines, Lane::sink, work)
                 : move_staged(lines, Lane::sink, work, space);
}

template <class Real>
void GroupRunner<Real>::unpack(Real* buffer) const {
  const Packing packing = form().source.packing;
  if (packing != Packing::folded && packing != Packing::mirrored) return;
  const int width = kernels_.width;
  const long_index length = form().core_length();
  const auto element = [&](long_index k) { return buffer + 2 * width * k; };
  std::fill_n(element(0) + width, width, Real{0});
  if (packing == Packing::folded) {
    std::fill_n(element(length) + width, width, Real{0});
    return kernels_.fold_buffer(buffer, length, &sides_.roots()->re);
  }
  for (long_index k = 1; 2 * k < length; ++k) {
    std::copy_n(element(k), width, element(length - k));
    std::transform(element(k) + width, element(k + 1), element(length - k) + width, std::negate{});
  }
}

template <class Real>
void GroupRunner<Real>::move_plain(const Lines& lines, int lane, Real* buffers) const {
  const bool gathers = lane == Lane::source;
  const LineSide& side = gathers ? form().source : form().sink;
  const PassFactors<Real>& factors = lines.arguments.factors;
  const int width = kernels_.width;
  const bool pairs = side.packing == Packing::pairs;
  const std::ptrdiff_t stride = lines.arguments.strides[0][lane];
  // Vectors from one element to the next, and from one of its reals to the next.
  const int element_step = pairs ? 1 : 2;
  const int real_step = side.real ? element_step : 1;
  const int parts = side.real ? 1 : 2;
  const int whole_groups = lines.count / width;

  for (const Run& run : {side.window.head, side.window.wrapped}) {
    if (run.count == 0) continue;
    Weights<Real> weights{1, side.real ? 1 : factors.read_imaginary};
    if (!gathers)
      weights = {factors.write_real,
                 side.real && !pairs ? factors.write_real : factors.write_imaginary};
    if (pairs && run.first % 2 == 1) std::swap(weights.re, weights.im);
    Real* const vectors = buffers + run.first * element_step * width;
    const std::ptrdiff_t offset = run.at * stride;

    int group = 0;
    if (whole_groups > 0 && lines.are_adjacent(lane, side)) {
      group = whole_groups;
      (gathers ? kernels_.gather_adjacent : kernels_.scatter_adjacent)[parts - 1](
          {lines.address(lane, 0) + offset, stride, group, pitch_},
          {vectors, run.count, element_step, weights});
    } else if (whole_groups > 0 && side.contiguous && lines.in_row) {
      group = whole_groups;
      (gathers ? kernels_.gather_rows : kernels_.scatter_rows)(
          {lines.address(lane, 0) + offset, lines.arguments.batch.axes[0].stride[lane], group,
           pitch_},
          {vectors, run.count * parts, real_step, weights});
    }
    if (group * width == lines.count) continue;
    for (int slot = group * width; slot < (lines.count + width - 1) / width * width; ++slot) {
      const int line = slot / width * width + kernels_.neighbour[slot % width];
      if (line >= lines.count) continue;
      char* at = lines.address(lane, line) + offset;
      Real* own = vectors + slot / width * pitch_ + slot % width;
      for (long_index i = 0; i < run.count; ++i, at += stride, own += element_step * width) {
        for (int part = 0; part < parts; ++part) {
          Real& stored = reinterpret_cast<Real*>(at)[part];
          const Real weight = (side.real ? i % 2 : part) == 0 ? weights.re : weights.im;
          gathers ? own[part * width] = stored* weight : stored = own[part * width] * weight;
        }
      }
    }
  }
}

template <class Real>
void GroupRunner<Real>::move_staged(const Lines& lines, int lane, Real* buffers,
                                    Real* staging) const {
  const int width = kernels_.width;
  auto* values = reinterpret_cast<tile::complex<Real>*>(staging);
  for (int slot = 0; slot < (lines.count + width - 1) / width * width; ++slot) {
    const int line = slot / width * width + kernels_.neighbour[slot % width];
    if (line >= lines.count) continue;
    Real* own = buffers + slot / width * pitch_ + slot % width;
    if (lane == Lane::source) {
      sides_.read(lines.arguments, lines.place(line), lane, {lines.problem.load}, values);
      for (long_index i = 0; i < 2 * form().core_length(); ++i) own[i * width] = staging[i];
    } else {
      for (long_index i = 0; i < 2 * form().result_count(); ++i) staging[i] = own[i * width];
      sides_.write(lines.arguments, lines.arguments.factors, lines.place(line),
                   {lines.problem.store}, values);
    }
  }
}

template const Kernels<float>* kernels_for_groups(const Pass&);
template const Kernels<double>* kernels_for_groups(const Pass&);
template class GroupRunner<float>;
template class GroupRunner<double>;

}  // namespace tilefft::cpu_backend
