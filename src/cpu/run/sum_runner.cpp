#include "cpu/run/sum_runner.hpp"

#include "line/sums.hpp"

namespace tilefft::cpu_backend {
namespace {

/// What the `count` lines after these read, and these do not.
template <class Real>
Lookahead::Region source_after(const Lines<Real>& lines, const LineSide& side, long_index count) {
  if (!side.contiguous) return {};
  const std::ptrdiff_t bytes = side.arc.extent() * side.element_bytes();
  const std::ptrdiff_t hop = lines.between()[Operand::source];
  const std::ptrdiff_t shared = hop > 0 ? std::max<std::ptrdiff_t>(bytes - hop, 0) : 0;
  return Lookahead::region(lines.address(Operand::source, lines.count) + shared, bytes - shared,
                           hop, count);
}

template <class Real>
void settle_line(Real* __restrict totals, Real* __restrict sums, long_index count, Real shrink) {
  for (long_index i = 0; i < count; ++i) settle(totals[i], sums[i], shrink);
}

}  // namespace

template <class Real>
void SumRunner<Real>::add_terms(const Lines<Real>& lines, Complex* sums, Rows seconds,
                                const Work& work) const {
  const LineForm& form = pipeline_.form();
  if (sums_squares(form)) return pipeline_.add_squares(lines, &sums->re, work);
  const Rows firsts(work.space, pipeline_.line_bytes());
  if (form.sum.crossed) pipeline_.transform(lines, Operand::second, seconds, work);
  pipeline_.transform(lines, Operand::source, firsts, work);
  const HostCallback store{lines.launch.steps.store};
  for (long_index line = 0; line < lines.count; ++line) {
    const Offsets place = lines.place(line);
    const auto term = make_term<AnySide>(form, *lines.arguments, place, store);
    const auto* first = reinterpret_cast<const Complex*>(firsts[line]);
    const auto* second = form.sum.crossed ? reinterpret_cast<const Complex*>(seconds[line]) : first;
    for (long_index k = 0, count = form.result_count(); k < count; ++k)
      sums[k] = term.add(sums[k], k, first[k], second[k]);
  }
}

template <class Real>
void SumRunner<Real>::sum_terms(Lines<Real> lines, Span terms, const Work& work) const {
  const LineForm& form = pipeline_.form();
  const long_index count = form.result_count();
  const Rows rows(work.space, pipeline_.line_bytes());
  auto* totals = reinterpret_cast<Complex*>(rows[0]);
  auto* sums = reinterpret_cast<Complex*>(rows[1]);
  std::fill_n(totals, count, Complex{});
  // A fold adds to every bin.
  std::fill_n(sums, form.core_length() + 1, Complex{});
  const long_index most = std::min<long_index>(pipeline_.together(), terms_between_settling);
  const auto shrink = static_cast<Real>(lines.launch.pass.shrink);
  long_index unsettled = 0;
  lines.walk(terms, most, 0, [&](long_index left) {
    Lookahead ahead(source_after(lines, form.source, std::min(left, most)), {},
                    lines.count * pipeline_.vectors_stored() + 1);
    add_terms(lines, sums, rows.from(2), {work.space + sums_bytes(), work.workers, &ahead});
    unsettled += lines.count;
    if (unsettled + most <= terms_between_settling && lines.item + lines.count < terms.end) return;
    unsettled = 0;
    settle_line(&totals->re, &sums->re, 2 * count, shrink);
  });
  for (long_index k = 0; sums_squares(form) && k < count; ++k)
    totals[k] = {totals[k].re + totals[k].im, 0};
}

template <class Real>
void SumRunner<Real>::run(const Problem& problem, const Launch& launch, Span /*items*/,
                          const Work& work) const {
  const SumArguments<Real> arguments = sum_arguments<Real>(problem, launch);
  const long_index count = pipeline_.form().result_count();
  const long_index terms = arguments.terms.count;
  const int team = team_of(work.workers);
  const int teams = teams_of(work.workers);
  const std::ptrdiff_t each = own_bytes(team);
  // Threads take whole sums if there are enough, and otherwise fixed parts of each.
  const int parts = arguments.batch.count < long_index{4} * teams
                        ? static_cast<int>(std::min<long_index>(teams, terms))
                        : 1;
  share_out(parts > 1 ? 1 : teams, arguments.batch.count, [&](int worker, Span items) {
    const Rows own(work.space + worker * each, each);
    const auto totals_of = [&](int part) { return reinterpret_cast<Complex*>(own[part]); };
    for (long_index item = items.first; item < items.end; ++item) {
      const Offsets place = arguments.batch.offsets_of(item);
      share_out(parts, parts, [&](int, Span span) {
        for (long_index part = span.first; part < span.end; ++part) {
          sum_terms({problem, launch, &arguments, arguments.terms, place},
                    {terms * part / parts, terms * (part + 1) / parts}, {own[part], team});
        }
      });
      Complex* totals = totals_of(0);
      for (long_index k = 0; k < count; ++k) {
        RunningSum<Real> total{totals[k]};
        for (int part = 1; part < parts; ++part) total.add(totals_of(part)[k]);
        totals[k] = total.total;
        carry_over(arguments, item * count + k, totals[k]);
      }
      if (arguments.last)
        pipeline_.sides().write(arguments, arguments.sum_factors, place, {launch.steps.store},
                                totals);
    }
  });
}

template class SumRunner<float>;
template class SumRunner<double>;

}  // namespace tilefft::cpu_backend
