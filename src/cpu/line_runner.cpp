#include "cpu/line_runner.hpp"

#include "planner/arguments.hpp"
#include "planner/line_mapping.hpp"
#include "planner/line_sums.hpp"
#include "planner/twiddles.hpp"

namespace tilefft::cpu_backend {

namespace {

/// Calls `use(memory)` with the line of lane `lane`.
template <class Real, class Use>
void with_memory(const LineForm& form, const WideArguments<Real>& arguments, const Offsets& line,
                 int lane, const HostCallback& callback, const tile::complex<Real>* roots,
                 const Use& use) {
  const bool is_sink = lane == Lane::sink;
  const PlainMemory<Real> plain{is_sink ? form.sink : form.source,
                                arguments.bases[lane] + line[lane], arguments.strides[0][lane]};
  if (!plain.side.is_stepped() && !plain.side.map.is_used()) return use(plain);
  const auto stepped = make_stepped<AnySide>(plain, form, arguments, line, 0,
                                             is_sink ? arguments.store : arguments.load, callback);
  if (!plain.side.map.is_used()) return use(stepped);
  use(make_mapped(form, !is_sink, stepped, arguments, line, roots));
}

template <class Real>
tile::complex<Real> converted(const tile::complex<double>& value) {
  return {static_cast<Real>(value.re), static_cast<Real>(value.im)};
}

/// In double, because one thread adds up the whole line.
template <class Real>
Trend<double> detrend(const LineForm& form, tile::complex<Real>* values) {
  const LineTrend<double> line(form.source);
  const auto at = [&](long_index k) { return tile::complex<double>{values[k].re, values[k].im}; };
  Trend<double> sums;
  for (long_index k = 0; k < form.core_length(); ++k) line.add(sums, k, at(k));
  const Trend<double> trend = line.fit(sums);
  for (long_index k = 0; k < form.core_length(); ++k)
    values[k] = converted<Real>(line.without(trend, k, at(k)));
  return trend;
}

/// Writes `result(k)` for each k.
template <class Real, class Result>
void scatter(const LineForm& form, const WideArguments<Real>& arguments,
             const PassFactors<Real>& factors, const Offsets& line, const HostCallback& callback,
             const tile::complex<Real>* roots, const Result& result) {
  with_memory(form, arguments, line, Lane::sink, callback, roots,
              [&]<class Memory>(const Memory& memory) {
                const LineWriter<Real, Memory> writer{form, memory, factors};
                for (long_index k = 0; k < form.result_count(); ++k)
                  writer.write(k, writer.prepare(k, result(k)));
              });
}

}  // namespace

template <class Real>
LineRunner<Real>::LineRunner(const LineForm& form) : form_(form), fft_(form.core_length()) {
  append_line_roots(form, roots_);
}

template <class Real>
void LineRunner<Real>::run(const Problem& problem, const Launch& launch, Complex* work) const {
  if (form_.sum.used) return sum(problem, launch, work);
  const WideArguments<Real> arguments = wide_arguments<Real>(problem, launch);
  for (long_index item = 0; item < arguments.batch.count; ++item) {
    const Offsets line = arguments.batch.offsets_of(item);
    const Complex* results = transform(arguments, line, Lane::source, {problem.load}, work);
    if (form_.filtered) results = filter(arguments, line, results, work);
    scatter(form_, arguments, arguments.factors, line, {problem.store}, roots_.data(),
            [&](long_index k) {
              return form_.sink.is_twiddled() ? results[k] * twiddle(false, line, k)
                                              : result(results, k);
            });
  }
}

template <class Real>
auto LineRunner<Real>::transform(const WideArguments<Real>& arguments, const Offsets& line,
                                 int source, const HostCallback& callback, Complex* work) const
    -> const Complex* {
  Trend<double> trend;
  with_memory(
      form_, arguments, line, source, callback, roots_.data(),
      [&]<class Memory>(const Memory& memory) {
        const LineReader<Real, Memory> reader{form_, memory, arguments.factors, roots_.data()};
        const long_index length = form_.core_length();
        for (long_index k = 0; k < length; ++k) work[k] = reader.fetch(k);
        if (form_.source.chain.trend_terms > 0) trend = detrend(form_, work);
        for (long_index k = 0; k < length; ++k) work[k] = reader.finish(k, work[k]);
      });
  if (form_.fits_trend) {
    work[0] = converted<Real>(trend.level);
    work[1] = converted<Real>(trend.slope);
    return work;
  }
  for (long_index k = 0; form_.source.is_twiddled() && k < form_.length; ++k)
    work[k] = work[k] * twiddle(true, line, k);
  return fft_.transform(work);
}

template <class Real>
void LineRunner<Real>::sum(const Problem& problem, const Launch& launch, Complex* work) const {
  const SumArguments<Real> arguments = sum_arguments<Real>(problem, launch);
  const HostCallback store{problem.store};
  const long_index count = form_.result_count();
  Complex* totals = work + fft_.work_size();
  Complex* sums = totals + count;
  Complex* firsts = sums + count;
  for (long_index item = 0; item < arguments.batch.count; ++item) {
    const Offsets place = arguments.batch.offsets_of(item);
    std::fill(totals, firsts, Complex{});
    for (long_index done = 1; done <= arguments.terms.count; ++done) {
      const Offsets line = place.plus(1, arguments.terms.offsets_of(done - 1));
      const Complex* core = transform(arguments, line, Lane::source, {problem.load}, work);
      for (long_index k = 0; k < count; ++k) firsts[k] = result(core, k);
      if (form_.sum.crossed) core = transform(arguments, line, Lane::extra, {problem.load}, work);
      const auto term = make_term<AnySide>(form_, arguments, line, store);
      for (long_index k = 0; k < count; ++k)
        sums[k] = term.add(sums[k], k, firsts[k], form_.sum.crossed ? result(core, k) : Complex{});
      if (done % terms_between_settling != 0 && done != arguments.terms.count) continue;
      for (long_index k = 0; k < count; ++k) settle(totals[k], sums[k]);
    }
    for (long_index k = 0; k < count; ++k) carry_over(arguments, item * count + k, totals[k]);
    if (arguments.last)
      scatter(form_, arguments, arguments.sum_factors, place, store, roots_.data(),
              [&](long_index k) { return totals[k]; });
  }
}

template <class Real>
auto LineRunner<Real>::filter(const WideArguments<Real>& arguments, const Offsets& line,
                              const Complex* spectrum, Complex* work) const -> const Complex* {
  const long_index length = form_.core_length();
  const LineFilter<Real> product{form_, arguments.bases[Lane::filter] + line[Lane::filter],
                                 arguments.strides[0][Lane::filter], roots_.data(),
                                 line[Lane::start]};
  Complex* saved = work + fft_.work_size();
  std::copy_n(spectrum, length, saved);
  for (long_index k = 0; k < length; ++k)
    work[k] = product(k, saved[k], saved[k == 0 ? 0 : length - k]);
  return fft_.transform(work);
}

template class LineRunner<float>;
template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
