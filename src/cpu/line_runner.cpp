#include "cpu/line_runner.hpp"

#include "planner/arguments.hpp"
#include "planner/line_sums.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Whether the line's own bytes are its core's values, or the bins that fold into them.
bool is_interleaved(const LineSide& side) {
  return side.contiguous && !side.map.is_used() && !side.is_twiddled() &&
         (side.real ? side.packing == Packing::pairs : side.packing != Packing::mirrored);
}

bool can_copy_in(const LineSide& side) {
  if (!is_interleaved(side)) return false;
  if (!side.is_stepped()) return true;
  const Chain& chain = side.chain;
  const bool tapers = chain.steps.size == 1 && chain.steps[0].operation == Operation::multiply &&
                      chain.steps[0].real && chain.steps[0].contiguous;
  return side.real && (side.scalar == Scalar::float32 || side.scalar == Scalar::float64) &&
         chain.trend_terms < 2 && (chain.steps.size == 0 || tapers) &&
         side.window.wrapped.count == 0;
}

/// Threads share a line if lines are few, or if one each would take much memory.
int team_for(const Pass& pass, int workers) {
  const auto bytes =
      static_cast<std::size_t>(pass.legs[0].form.core_length() * pass.complex_bytes());
  const bool few = pass.batch.count * pass.terms.count < long_index{2} * workers;
  return bytes >= (few ? cached_bytes : 32 * cached_bytes) ? workers : 1;
}

template <class Real>
tile::complex<Real>* as_complex(Real* reals) {
  return reinterpret_cast<tile::complex<Real>*>(reals);
}

}  // namespace

template <class Real>
LineRunner<Real>::LineRunner(const Pass& pass, int workers)
    : sides_(without_pairing(pass).legs[0].form),
      fft_(form().core_length()),
      kernels_(*available_kernels<Real>()[0]),
      team_(team_for(pass, workers)),
      teams_(static_cast<int>(std::min<long_index>(
          workers / team_, std::max<long_index>(pass.batch.count * pass.terms.count, 1)))),
      copies_in_(can_copy_in(form().source) && !form().fits_trend) {}

template <class Real>
void LineRunner<Real>::run(const Problem& problem, const Launch& launch, Real* work) const {
  if (form().sum.used) {
    const SumArguments<Real> arguments = sum_arguments<Real>(problem, launch);
    return sum({arguments, {problem.load}, {problem.store}}, arguments, work);
  }
  const WideArguments<Real> arguments = wide_arguments<Real>(problem, launch);
  const Context context{arguments, {problem.load}, {problem.store}};
  share_out(teams_, arguments.batch.count, [&](int worker, Span items) {
    Real* own = worker == 0 ? work : work + worker * team_size();
    for (long_index item = items.first; item < items.end; ++item)
      run_line(context, arguments.batch.offsets_of(item), own);
  });
}

template <class Real>
void LineRunner<Real>::copy_in(const Context& context, const Offsets& line, const Real* first,
                               Real* values) const {
  const LineSide& side = form().source;
  const int parts = side.real ? 1 : 2;
  const Run& head = side.window.head;
  const Run& wrapped = side.window.wrapped;
  std::copy_n(first + parts * wrapped.at, parts * wrapped.count, values);
  std::fill(values + parts * wrapped.count, values + parts * head.first, Real{0});
  std::fill(values + parts * (head.first + head.count),
            values + parts * element_count(form(), side), Real{0});
  first += parts * head.at;
  const bool levels = side.chain.trend_terms > 0 && head.count > 0;
  const double level =
      levels ? kernels_.total(first, head.count) / static_cast<double>(head.count) : 0;
  const Real* taper = nullptr;
  if (side.chain.steps.size > 0) {
    const int lane = side.chain.steps[0].lane;
    taper = reinterpret_cast<const Real*>(context.arguments.bases[lane] + line[lane]) + head.at;
  }
  kernels_.taper(first, values + parts * head.first, parts * head.count, level, taper);
}

template <class Real>
std::pair<const Real*, Real> LineRunner<Real>::read(const Context& context, const Offsets& line,
                                                    int lane, Real* values) const {
  const LineSide& side = form().source;
  if (!copies_in_) {
    sides_.read(context.arguments, line, lane, context.load, as_complex(values));
    return {values, 1};
  }
  const auto* first = reinterpret_cast<const Real*>(context.arguments.bases[lane] + line[lane]);
  if (side.is_stepped() || !is_whole(form(), side)) {
    copy_in(context, line, first, values);
    first = values;
  }
  const Real sign = side.real ? 1 : context.arguments.factors.read_imaginary;
  if (side.packing != Packing::folded) return {first, sign};
  const long_index half = form().core_length();
  const Complex ends = fold<Real>({first[0], 0}, {first[2 * half], 0}, sides_.roots()[0]).value;
  kernels_.fold_line(first, values, half, &sides_.roots()->re, {1, sign}, {});
  *as_complex(values) = ends;
  return {values, 1};
}

template <class Real>
void LineRunner<Real>::transform(const Context& context, const Offsets& line, int lane,
                                 Real* results, Weights<Real> weights, Real* work) const {
  Real* const values = work;
  Real* const space = work + line_size();
  auto [input, sign] = read(context, line, lane, values);
  if (form().fits_trend) return;
  if (form().filtered) {
    fft_.transform(input, sign, values, {}, space, team_);
    sides_.filter(context.arguments, line, as_complex(values));
    std::tie(input, sign) = std::pair{values, 1};
  }
  if (form().sink.packing != Packing::folded)
    return fft_.transform(input, sign, results, weights, space, team_);
  const long_index half = form().core_length();
  fft_.transform(input, sign, results, {}, space, team_);
  const Folded<Real> ends = fold(*as_complex(results), *as_complex(results), sides_.roots()[0]);
  kernels_.fold_line(results, results, half, &sides_.roots()->re, {}, weights);
  as_complex(results)[0] = {ends.value.re * weights.re, 0};
  as_complex(results)[half] = {ends.mirror.re * weights.re, 0};
}

template <class Real>
void LineRunner<Real>::run_line(const Context& context, const Offsets& line, Real* work) const {
  const LineSide& side = form().sink;
  const PassFactors<Real>& factors = context.arguments.factors;
  if (!is_interleaved(side) || side.is_stepped() || form().fits_trend ||
      (form().real_result && !side.real)) {
    transform(context, line, Lane::source, work, {}, work);
    return sides_.write(context.arguments, factors, line, context.store, as_complex(work));
  }
  auto* first = reinterpret_cast<Real*>(context.arguments.bases[Lane::sink] + line[Lane::sink]);
  Real* results = is_whole(form(), side) ? first : work;
  transform(context, line, Lane::source, results, {factors.write_real, factors.write_imaginary},
            work);
  if (starts_with_real_sum(form())) results[1] = 0;
  if (results == first) return;
  const int parts = side.real ? 1 : 2;
  for (const Run& run : {side.window.head, side.window.wrapped})
    std::copy_n(results + parts * run.first, parts * run.count, first + parts * run.at);
}

template <class Real>
auto LineRunner<Real>::sum_terms(const Context& context, const Batch& terms, const Offsets& item,
                                 Span span, Real* work) const -> Complex* {
  const long_index count = form().result_count();
  const Summation& sum = form().sum;
  Complex* totals = totals_in(work);
  Complex* sums = totals - line_size() / 2;
  Complex* seconds = sums - line_size() / 2;
  // The squares of the two parts are summed apart, which needs no shuffles.
  const bool squares = sum.quadratic && !sum.crossed;
  std::fill_n(totals, count, Complex{});
  std::fill_n(sums, count, Complex{});
  for (long_index done = 1; done <= span.end - span.first; ++done) {
    const Offsets line = item.plus(1, terms.offsets_of(span.first + done - 1));
    if (sum.crossed) transform(context, line, Lane::extra, &seconds->re, {}, work);
    transform(context, line, Lane::source, work, {}, work);
    if (squares) {
      kernels_.add_squares(work, &sums->re, 2 * count);
    } else {
      const auto term = make_term<AnySide>(form(), context.arguments, line, context.store);
      for (long_index k = 0; k < count; ++k)
        sums[k] = term.add(sums[k], k, as_complex(work)[k], sum.crossed ? seconds[k] : Complex{});
    }
    if (done % terms_between_settling != 0 && done != span.end - span.first) continue;
    for (long_index k = 0; k < count; ++k) settle(totals[k], sums[k]);
  }
  for (long_index k = 0; squares && k < count; ++k) totals[k] = {totals[k].re + totals[k].im, 0};
  return totals;
}

template <class Real>
void LineRunner<Real>::sum(const Context& context, const SumArguments<Real>& arguments,
                           Real* work) const {
  const long_index count = form().result_count();
  const long_index terms = arguments.terms.count;
  // Threads take whole sums if there are enough, and otherwise fixed parts of each.
  const int parts = arguments.batch.count < long_index{4} * teams_
                        ? static_cast<int>(std::min<long_index>(teams_, terms))
                        : 1;
  share_out(parts > 1 ? 1 : teams_, arguments.batch.count, [&](int worker, Span items) {
    Real* own = work + worker * team_size();
    for (long_index item = items.first; item < items.end; ++item) {
      const Offsets place = arguments.batch.offsets_of(item);
      share_out(parts, parts, [&](int, Span span) {
        for (long_index part = span.first; part < span.end; ++part) {
          sum_terms(context, arguments.terms, place,
                    {terms * part / parts, terms * (part + 1) / parts}, own + part * team_size());
        }
      });
      Complex* totals = totals_in(own);
      for (long_index k = 0; k < count; ++k) {
        RunningSum<Real> total{totals[k]};
        for (int part = 1; part < parts; ++part) total.add(totals_in(own + part * team_size())[k]);
        totals[k] = total.total;
        carry_over(arguments, item * count + k, totals[k]);
      }
      if (arguments.last)
        sides_.write(arguments, arguments.sum_factors, place, context.store, totals);
    }
  });
}

template class LineRunner<float>;
template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
