#include "cpu/run/line_pipeline.hpp"

#include "cpu/fft/odd_real_fft.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Of the lines that take each step together, and stay in the nearest cache between steps.
constexpr std::ptrdiff_t together_bytes = 12 << 10;

/// Whether the line's own bytes are its core's values, or the bins that fold into them.
bool is_interleaved(const LineSide& side) {
  return side.contiguous && !side.map.is_used() && !side.is_twiddled() &&
         (side.real ? side.packing == Packing::pairs : side.packing != Packing::mirrored);
}

/// Whether it is contiguous, with no steps but a mean and a taper.
bool can_copy_in(const LineSide& side) {
  if (!side.is_stepped()) return is_plain(side) && side.contiguous;
  const Chain& chain = side.chain;
  const bool tapers = chain.steps.size == 1 && chain.steps[0].operation == Operation::multiply &&
                      chain.steps[0].real && chain.steps[0].contiguous;
  return is_interleaved(side) && side.real &&
         (side.scalar == Scalar::float32 || side.scalar == Scalar::float64) &&
         chain.trend_terms < 2 && (chain.steps.size == 0 || tapers) && side.arc.wrapped.count == 0;
}

/// Whether its bytes are the first values of the line, and no others.
bool is_start_of_line(const LineSide& side) {
  const Run& head = side.arc.head;
  return is_interleaved(side) && !side.is_stepped() && head.first == 0 && head.at == 0 &&
         head.count > 0 && side.arc.wrapped.count == 0;
}

bool is_start_of_core(const LineSide& side) {
  return is_start_of_line(side) && side.packing != Packing::folded &&
         (!side.real || side.arc.head.count % 2 == 0);
}

template <class Real>
Real* as_reals(char* at) {
  return reinterpret_cast<Real*>(at);
}

/// Calls `run(part)` for parts of a fold, which threads share if it is long.
template <class Real, class Run>
void share_fold(const Fold<Real>& whole, int workers, const Run& run) {
  constexpr std::int64_t grain = 4096;
  if (workers == 1 || whole.end <= 2 * grain) return run(whole);
  const std::int64_t parts = (whole.end - 1) / grain;
  share_out(workers, parts, [&](int, Span span) {
    run({whole.half, whole.roots, 1 + span.first * grain,
         span.end == parts ? whole.end : 1 + span.end * grain});
  });
}

}  // namespace

template <class Real>
LinePipeline<Real>::LinePipeline(const Pass& pass)
    : sides_(without_pairing(pass).legs[0].form),
      kernels_(kernels_within<Real>(form().core_length() / 2)),
      read_sign_(static_cast<Real>(pass.factors.read_imaginary)),
      line_bytes_(aligned((form().core_length() + 1) * value_bytes<Real>)),
      bins_(form().core_length() + 1),
      line_count_(pass.batch.count * pass.terms.count),
      together_(std::clamp<long_index>(together_bytes / line_bytes_ / 8 * 8, 1,
                                       std::max<long_index>(line_count_, 1))) {
  const auto way = [&](const LineSide& side, bool can_copy) {
    if (!can_copy || form().fits_trend) return Way::general;
    return is_interleaved(side) && !side.is_stepped() && is_whole(form(), side) ? Way::in_place
                                                                                : Way::copied;
  };
  const LineSide& sink = form().sink;
  source_ = way(form().source, can_copy_in(form().source));
  sink_ = way(sink, is_plain(sink) && sink.contiguous && !form().sum.used &&
                        (sink.real || !form().real_result));
  if (sink_ != Way::general) {
    fold_weights_ = {static_cast<Real>(pass.factors.write_real),
                     static_cast<Real>(pass.factors.write_imaginary)};
  }
  const long_index lines = std::clamp<long_index>(
      (form().sum.used ? pass.terms : pass.batch).axes[0].length, 1, together_);
  // The loops that add squares take no norm, so the core applies it.
  const Real norm = sums_squares(form()) && form().sum.normed ? pass.factors.write_real : 1;
  try_real_fft(pass, lines, norm);
  if (is_real_) return;

  auto factors = core_factors<Real>(pass, source_ != Way::general, sink_ != Way::general);
  factors.write_real *= norm;
  factors.write_imaginary *= norm;
  fft_ = make_line_fft(core_job(form(), factors, lines));
  if (form().filtered) second_fft_ = make_line_fft(core_job(form(), factors, lines, true));
  if (source_ == Way::copied && is_start_of_core(form().source) && fft_->clips_source())
    source_ = Way::in_place;
  if (sink_ == Way::copied && is_start_of_core(sink) &&
      (second_fft_ ? second_fft_ : fft_)->clips_sink())
    sink_ = Way::in_place;
  const long_index kept = sink.arc.head.count;
  if (sink_ == Way::copied && sink.packing == Packing::folded && is_start_of_line(sink) &&
      kept > kernels_.width && kept <= form().core_length() / 2 + 1) {
    sink_ = Way::in_place;
    bins_ = kept;
  }
}

template <class Real>
void LinePipeline<Real>::try_real_fft(const Pass& pass, long_index lines, Real norm) {
  const LineSide& source = form().source;
  const LineSide& sink = form().sink;
  const long_index bins = form().length / 2 + 1;
  if (form().filtered || form().fits_trend || source.map.is_used() || source.is_twiddled()) return;
  if (source.real && (source.chain.steps.size == 0 || source.chain.ends_real) &&
      (form().halves() || sink.arc.index_end() <= bins)) {
    // A fold gives twice the bins, which the factors allow for.
    const Real gain = norm * (form().halves() ? 2 : 1);
    fft_ = make_real_fft<Real>(
        {form().length, {1, gain * fold_weights_.re, gain * fold_weights_.im}, lines});
  } else if (source_ != Way::general && source.packing == Packing::mirrored &&
             is_whole(form(), source) && sink_ != Way::general && is_whole(form(), sink)) {
    fft_ = make_hartley_fft<Real>({form().length, narrowed<Real>(pass.factors), lines});
  }
  is_real_ = fft_ != nullptr;
  if (!is_real_) return;
  if (source_ != Way::general && !source.is_stepped() && is_whole(form(), source))
    source_ = Way::in_place;
  if (sink_ != Way::general && sink.arc.head.count == (sink.real ? form().length : bins))
    sink_ = Way::in_place;
}

template <class Real>
bool LinePipeline<Real>::shares_lines(int workers) const {
  if (workers == 1) return false;
  const long_index turns = (line_count_ + workers - 1) / workers;
  const bool leaves_idle = 4 * line_count_ < 3 * turns * workers;
  return leaves_idle ? is_four_step<Real>(form().core_length()) : line_bytes_ >= largest_own_bytes;
}

template <class Real>
std::ptrdiff_t LinePipeline<Real>::work_bytes(int workers) const {
  return (is_direct() ? 0 : values_bytes()) +
         std::max(fft_->work_bytes(workers), second_fft_ ? second_fft_->work_bytes(workers) : 0);
}

template <class Real>
void LinePipeline<Real>::copy_in(const Lines<Real>& lines, long_index line, int operand,
                                 Real* values) const {
  const LineSide& side = form().source;
  const int parts = side.real ? 1 : 2;
  const Real* first = as_reals<Real>(lines.address(operand, line));
  const Run& head = side.arc.head;
  const Run& wrapped = side.arc.wrapped;
  if (side.real && side.packing == Packing::plain && !is_real_) {
    if (!is_whole(form(), side)) std::fill_n(values, 2 * form().length, Real{0});
    for (const Run& run : {head, wrapped})
      kernels_.weave({first + run.at, 0}, {nullptr, 0}, {values + 2 * run.first, 0},
                     {1, run.count});
    return;
  }
  if (!is_whole(form(), side)) {
    std::copy_n(first + parts * wrapped.at, parts * wrapped.count, values);
    std::fill(values + parts * wrapped.count, values + parts * head.first, Real{0});
    std::fill(values + parts * (head.first + head.count),
              values + parts * element_count(form(), side), Real{0});
  }
  first += parts * head.at;
  values += parts * head.first;
  const bool levels = side.chain.trend_terms > 0 && head.count > 0;
  const auto count = static_cast<double>(head.count);
  // A product, since the taper would wait for a quotient.
  const auto level = static_cast<Real>(levels ? 1 / count * kernels_.total(first, head.count) : 0);
  const Real* taper = nullptr;
  if (side.chain.steps.size > 0) {
    const int array = side.chain.steps[0].operand;
    taper = as_reals<Real>(lines.arguments->bases[array] + lines.first[array] +
                           line * lines.between()[array]) +
            head.at;
  }
  kernels_.taper(first, values, parts * head.count, level, taper);
  const auto is_dwarfed = [&](long_index at) {
    return TrendGauge<Real>().add({first[at], 0}, {first[at] - level, 0}).dwarfs_signal();
  };
  if (levels && (is_dwarfed(0) || is_dwarfed(head.count >> 2) || is_dwarfed(head.count >> 1)))
      [[unlikely]] {
    kernels_.taper(first, values, head.count, level, nullptr);
    const auto rest = static_cast<Real>(kernels_.total(values, head.count) / count);
    kernels_.taper(values, values, head.count, rest, taper);
  }
  if (side.packing != Packing::mirrored) return;
  auto* bins = reinterpret_cast<tile::complex<Real>*>(values) - head.first;
  bins[0].im = 0;
  for (long_index k = 1; 2 * k < form().length; ++k) bins[form().length - k] = conj(bins[k]);
}

template <class Real>
Rows LinePipeline<Real>::read(const Lines<Real>& lines, int operand, const Work& work) const {
  if (source_ == Way::in_place) return {lines.address(operand), lines.between()[operand]};
  const Rows values(work.space, line_bytes_);
  for (long_index line = 0; line < lines.count; ++line) {
    if (source_ == Way::copied) {
      copy_in(lines, line, operand, as_reals<Real>(values[line]));
    } else {
      sides_.read(*lines.arguments, lines.place(line), operand, {lines.launch.steps.load},
                  reinterpret_cast<tile::complex<Real>*>(values[line]));
      Real* const reals = as_reals<Real>(values[line]);
      const bool has_gaps = is_real_ && form().source.packing == Packing::plain;
      for (long_index k = 1; has_gaps && k < form().length; ++k) reals[k] = reals[2 * k];
    }
  }
  return values;
}

template <class Real>
Rows LinePipeline<Real>::unfold(Rows in, long_index count, const Work& work) const {
  if (form().source.packing != Packing::folded || source_ == Way::general) return in;
  const Rows values(work.space, line_bytes_);
  for (long_index line = 0; line < count; ++line) {
    share_fold(fold(), work.workers, [&](const Fold<Real>& part) {
      kernels_.fold_to_pairs(as_reals<Real>(in[line]), as_reals<Real>(values[line]), part,
                             read_sign_);
    });
  }
  return values;
}

template <class Real>
void LinePipeline<Real>::transform_unfiltered(Rows in, Rows results, long_index count,
                                              const Work& work) const {
  if (is_direct()) return fft_->transform(in, results, count, work);
  in = unfold(in, count, work);
  const Work rest = work.after(values_bytes());
  if (form().sink.packing != Packing::folded || is_real_)
    return fft_->transform(in, results, count, rest);
  // Rows of bins are seldom aligned, which costs more than a short line's trip through the cache.
  const bool is_cut = bins_ <= form().core_length();
  const Rows pairs = line_bytes_ <= near_bytes || is_cut ? Rows(work.space, line_bytes_) : results;
  fft_->transform(in, pairs, count, rest);
  Fold<Real> kept = fold();
  if (is_cut) kept.end = bins_;
  share_fold(kept, work.workers, [&](const Fold<Real>& part) {
    kernels_.fold_to_bins(pairs, results, count, part, !is_cut, fold_weights_);
  });
}

template <class Real>
void LinePipeline<Real>::filter(const Lines<Real>& lines, long_index line, Real* values) const {
  const Offsets place = lines.place(line);
  const bool is_simple = form().filter_map.step == 0 && form().halves() == form().real_result;
  if (!is_simple || lines.along()[Operand::filter] != value_bytes<Real>)
    return sides_.filter(*lines.arguments, place, reinterpret_cast<tile::complex<Real>*>(values));
  const bool folds = form().halves();
  if (folds) kernels_.fold_to_bins({values, 0}, {values, 0}, 1, fold(), true, {});
  kernels_.multiply_line(
      values, values, form().core_length() + (folds ? 1 : 0),
      as_reals<Real>(lines.arguments->bases[Operand::filter] + place[Operand::filter]), {},
      {1, -1});
  if (folds) kernels_.fold_to_pairs(values, values, fold(), 1);
}

template <class Real>
void LinePipeline<Real>::transform(const Lines<Real>& lines, int operand, Rows results,
                                   const Work& work) const {
  const Rows in = read(lines, operand, work);
  if (form().fits_trend) return;
  if (!form().filtered) return transform_unfiltered(in, results, lines.count, work);
  const Rows values(work.space, line_bytes_);
  fft_->transform(in, values, lines.count, work.after(values_bytes()));
  for (long_index line = 0; line < lines.count; ++line)
    filter(lines, line, as_reals<Real>(values[line]));
  second_fft_->transform(values, results, lines.count, work.after(values_bytes()));
}

template <class Real>
void LinePipeline<Real>::add_squares(const Lines<Real>& lines, Real* sums, const Work& work) const {
  const Rows values(work.space, line_bytes_);
  const long_index half = form().core_length();
  if (form().sink.packing == Packing::folded && !is_real_ && form().result_count() > half / 2) {
    fft_->transform(read(lines, Operand::source, work), values, lines.count,
                    work.after(values_bytes()));
    for (long_index line = 0; line < lines.count; ++line)
      kernels_.fold_to_squares(as_reals<Real>(values[line]), sums, fold());
    return;
  }
  transform(lines, Operand::source, values, work);
  for (long_index line = 0; line < lines.count; ++line)
    kernels_.add_squares(as_reals<Real>(values[line]), sums, 2 * form().result_count());
}

template <class Real>
void LinePipeline<Real>::copy_out(Rows results, Rows sink, long_index count) const {
  const LineSide& side = form().sink;
  const int parts = side.real ? 1 : 2;
  for (const Run& run : {side.arc.head, side.arc.wrapped}) {
    const Rows to = sink.from(0, run.at * side.element_bytes());
    const Rows from = results.from(0, run.first * side.element_bytes());
    if (run.count == 0) continue;
    if (side.real && side.packing == Packing::plain) {
      kernels_.unweave(to, {nullptr, 0}, results.from(0, run.first * value_bytes<Real>),
                       {count, run.count});
    } else if (!side.real && run.count >= kernels_.width) {
      kernels_.copy_rows(from, to, {count, run.count});
    } else {
      for (long_index line = 0; line < count; ++line)
        std::copy_n(as_reals<Real>(from[line]), parts * run.count, as_reals<Real>(to[line]));
    }
  }
}

template <class Real>
void LinePipeline<Real>::run(const Lines<Real>& lines, const Work& work) const {
  const Rows sink(lines.address(Operand::sink), lines.between()[Operand::sink]);
  const Rows results = sink_ == Way::in_place ? sink : Rows(work.space, line_bytes_);
  transform(lines, Operand::source, results, work);
  if (sink_ == Way::general) {
    for (long_index line = 0; line < lines.count; ++line) {
      sides_.write(*lines.arguments, lines.arguments->factors, lines.place(line),
                   {lines.launch.steps.store},
                   reinterpret_cast<tile::complex<Real>*>(results[line]));
    }
    return;
  }
  if (!is_real_ && starts_with_real_sum(form())) {
    for (long_index line = 0; line < lines.count; ++line) as_reals<Real>(results[line])[1] = 0;
  }
  if (sink_ == Way::copied) copy_out(results, sink, lines.count);
}

template class LinePipeline<float>;
template class LinePipeline<double>;

}  // namespace tilefft::cpu_backend
