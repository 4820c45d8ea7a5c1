#include "cpu/run/sum_runner.hpp"

#include <cstring>

#include "line/sums.hpp"

namespace tilefft::cpu_backend {

template <class Real>
auto SumRunner<Real>::course_of(const Pass& pass) -> Course {
  const long_index length = pass.legs[0].form.length;
  const int item_axis = axis_to_walk(pass.batch, length);
  const int term_axis = axis_to_walk(pass.terms, length);
  const BatchAxis& items = pass.batch.axes[item_axis];
  const BatchAxis& terms = pass.terms.axes[term_axis];
  // About the points for which a call is worth making.
  const auto points = [&](const BatchAxis& axis) {
    return std::min<long_index>(axis.length * length, 512);
  };
  const bool are_nearer =
      items.length > 1 && are_interleaved(pass, items.stride, Operand::source) &&
      (std::abs(items.stride[Operand::source]) < std::abs(terms.stride[Operand::source]) ||
       terms.length == 1);
  const bool is_side_by_side =
      are_nearer ? 4 * points(items) >= points(terms) : points(items) > points(terms);
  if (!is_side_by_side) return {false, 0, term_axis};
  const bool takes_runs = pass.slots[0].axis == no_axis && !pass.sum().crossed;
  return {true, item_axis, takes_runs ? axis_to_walk(pass.terms, 32) : 0, takes_runs};
}

template <class Real>
SumRunner<Real>::SumRunner(const Pass& pass)
    : form_(pass.legs[0].form),
      course_(course_of(pass)),
      pipeline_(pass, course_.is_side_by_side ? pass.batch.axes[course_.item_axis]
                                              : pass.terms.axes[course_.term_axis]),
      result_parts_(parts_of(pipeline_.task().to)),
      parts_(sums_squares() ? result_parts_ : parts_after(form_.sum.term.chain, result_parts_)),
      term_(Role::term, own_format<Real>(result_parts_),
            sums_squares() ? Chain{} : form_.sum.term.chain, own_format<Real>(parts_)),
      writer_(form_, sums_squares() ? 1 : parts_),
      accumulators_(course_.is_side_by_side || pipeline_.line_bytes() <= 2 * cache_line
                        ? pipeline_.together()
                        : 1),
      accumulator_bytes_(pipeline_.task().count(pipeline_.task().to) *
                         own_format<Real>(parts_).bytes()) {
  if (accumulator_bytes_ > 2 * cache_line) accumulator_bytes_ = aligned(accumulator_bytes_);
  totals_bytes_ = aligned(accumulators_ * accumulator_bytes_);
}

template <class Real>
void SumRunner<Real>::add_terms(const Lines& lines, Rows sums, const Work& work) const {
  const Work rest = work.after(sums_bytes());
  if (sums_squares()) return pipeline_.add_squares(lines, sums, rest);
  const std::ptrdiff_t bytes = own_format<Real>(result_parts_).bytes();
  const Plane firsts{{rest.space, pipeline_.line_bytes()}, bytes};
  const Plane seconds{{work.space + 2 * totals_bytes_, pipeline_.line_bytes()}, bytes};
  const Extent extent{lines.count, pipeline_.task().results()};
  if (form_.sum.crossed) pipeline_.transform(lines, Operand::second, seconds.rows, rest);
  pipeline_.transform(lines, Operand::source, firsts.rows, rest);
  if (form_.sum.crossed && result_parts_ == 1) {
    map_planes(kernels_.multiply[0], 1, firsts, firsts, extent, seconds);
  } else if (form_.sum.quadratic) {
    return map_planes(kernels_.add_crossed, 2, firsts, {sums, bytes}, extent, seconds);
  } else if (form_.sum.crossed) {
    map_planes(kernels_.conjugate, 2, firsts, firsts, extent);
    map_planes(kernels_.multiply_complex[0], 2, firsts, firsts, extent, seconds);
  }
  const Grid from{firsts.rows.first, firsts.rows.stride, bytes};
  const Grid to{sums.first, sums.stride, own_format<Real>(parts_).bytes()};
  for (const Run& run : {form_.sink.arc.head, form_.sink.arc.wrapped})
    term_.run(lines, from.from(0, run.first), to.from(0, run.first), run.at, run.count,
              work.workers);
}

template <class Real>
Lookahead::Region SumRunner<Real>::source_after(const Lines& lines, const Lines& terms,
                                                long_index left) const {
  const LineSide& side = form_.source;
  const char* next = terms.grid(Operand::source).at(terms.count, 0);
  if (left == 0) return {};
  // Segments that overlap have brought most of the next one.
  const std::ptrdiff_t hop = terms.between()[Operand::source];
  const std::ptrdiff_t step = lines.along()[Operand::source];
  const std::ptrdiff_t span = side.arc.extent() * step;
  const long_index count = std::min(left, terms.count);
  const long_index width = course_.is_side_by_side ? lines.count : 1;
  if (hop > 0 && hop < span && step == width * side.element_bytes() && side.chain.touches_memory)
    return Lookahead::region(next + span - hop, count * hop, 0, 1);
  return lines.region(Operand::source, side, next, course_.is_side_by_side ? lines.count : count);
}

template <class Real>
void SumRunner<Real>::sum_terms(const Lines& items, Span span, const Work& work) const {
  const Pass& pass = items.launch.pass;
  const bool is_side_by_side = course_.is_side_by_side;
  long_index used =
      is_side_by_side ? items.count : std::min<long_index>(accumulators_, span.end - span.first);
  const Rows totals(work.space, accumulator_bytes_);
  const Rows sums(work.space + totals_bytes_, accumulators_ > 1 ? accumulator_bytes_ : 0);
  const long_index reals = used * accumulator_bytes_ / std::ptrdiff_t{sizeof(Real)};
  std::memset(totals.first, 0, reals * sizeof(Real));
  std::memset(sums.first, 0, reals * sizeof(Real));
  const auto settle_sums = [&] {
    kernels_.settle(reinterpret_cast<Real*>(totals.first), reinterpret_cast<Real*>(sums.first),
                    reals, static_cast<Real>(pass.shrink));
  };

  Lines terms{items.problem, items.launch, pass.terms, items.first, course_.term_axis};
  Lines beside = items;
  const Lines& lines = is_side_by_side ? beside : terms;
  const bool shares_sums = accumulators_ == 1 || is_side_by_side;
  long_index most = std::min<long_index>(pipeline_.together(), terms_between_settling);
  if (!shares_sums) most = accumulators_;
  if (is_side_by_side) most = course_.takes_runs ? terms_between_settling : 1;
  long_index unsettled = 0;
  terms.walk(span, {most}, [&](long_index left) {
    const long_index each = shares_sums ? terms.count : 1;
    if (unsettled + each > terms_between_settling) {
      settle_sums();
      unsettled = 0;
    }
    unsettled += each;
    if (is_side_by_side) beside.first = terms.first;
    if (course_.takes_runs) {
      beside.step = &terms.between();
      return term_.run(beside, beside.grid(Operand::source), {sums.first, accumulator_bytes_, 0}, 0,
                       terms.count, 1);
    }
    Lookahead ahead(source_after(lines, terms, left), {},
                    lines.count * pipeline_.vectors_stored() + 1);
    add_terms(lines, sums, {work.space, work.workers, &ahead});
  });
  settle_sums();

  const Plane all{totals, accumulator_bytes_};
  for (; !is_side_by_side && used > 1; used -= used / 2) {
    map_planes(kernels_.add, static_cast<int>(accumulator_bytes_ / sizeof(Real)), all, all,
               {used / 2, 1}, {totals.from(used - used / 2), accumulator_bytes_});
  }
}

template <class Real>
void SumRunner<Real>::carry(const Lines& items, Rows totals) const {
  const long_index reals = pipeline_.task().results() * parts_;
  for (long_index line = 0; line < items.count; ++line) {
    Real* const own = reinterpret_cast<Real*>(totals[line]);
    Real* const total = reinterpret_cast<Real*>(items.launch.carried) +
                        2 * reals * (items.item + line * items.item_step);
    Real* const rest = total + reals;
    if (items.launch.first) std::fill_n(total, 2 * reals, 0);
    kernels_.add({own, 0}, {rest, 0}, {1, reals}, {rest, 0});
    kernels_.settle(total, rest, reals, 1);
    std::copy_n(total, reals, own);
  }
}

template <class Real>
void SumRunner<Real>::write(const Lines& items, Rows totals, int workers) const {
  const PassFactors<double>& factors = items.launch.pass.sum_factors;
  const Extent extent{items.count, pipeline_.task().results()};
  Plane values{totals, own_format<Real>(parts_).bytes()};
  if (sums_squares() && parts_ == 2) {
    const Plane joined{{totals.first + totals_bytes_, totals.stride / 2}, sizeof(Real)};
    map_planes(kernels_.sum_of_parts, 1, values, joined, extent);
    values = joined;
  }
  const auto parts = static_cast<int>(values.bytes / sizeof(Real));
  const auto gain = static_cast<Real>(factors.write_real);
  if (gain != 1) map_planes(kernels_.multiply[1], parts, values, values, extent, {{&gain, 0}});
  if (parts == 2 && factors.write_imaginary != factors.write_real)
    map_planes(kernels_.conjugate, 2, values, values, extent);
  writer_.write(items, {values.rows.first, values.rows.stride, values.bytes}, workers);
}

template <class Real>
void SumRunner<Real>::run(const Problem& problem, const Launch& launch, Span /*items*/,
                          const Work& work) const {
  const Pass& pass = launch.pass;
  const long_index terms = pass.terms.count;
  const long_index most = course_.is_side_by_side ? pipeline_.together() : 1;
  const int axis = course_.item_axis;
  const long_index grain = most * items_before(pass.batch, axis);
  const int team = team_of(work.workers);
  const int teams = teams_of(work.workers);
  const std::ptrdiff_t each = own_bytes(team);
  // Threads take whole sums if there are enough, and otherwise fixed parts of each.
  const int parts = pass.batch.count < 4 * grain * teams && terms >= teams ? teams : 1;
  share_items(parts > 1 ? 1 : teams, {0, pass.batch.count}, grain, [&](int worker, Span span) {
    const Rows own(work.space + worker * each, each);
    const Rows totals(own.first, accumulator_bytes_);
    Lines items{problem, launch};
    items.axis = axis;
    items.walk(span, {most}, [&](long_index) {
      share_out(parts, parts, [&](int, Span some) {
        for (long_index part = some.first; part < some.end; ++part)
          sum_terms(items, {terms * part / parts, terms * (part + 1) / parts}, {own[part], team});
      });
      const long_index reals = items.count * accumulator_bytes_ / std::ptrdiff_t{sizeof(Real)};
      for (int left = parts; left > 1; left -= left / 2)
        kernels_.add(own, own, {left / 2, reals}, own.from(left - left / 2));
      if (!launch.first || !launch.last) carry(items, totals);
      if (launch.last) write(items, totals, team);
    });
  });
}

template class SumRunner<float>;
template class SumRunner<double>;

}  // namespace tilefft::cpu_backend
