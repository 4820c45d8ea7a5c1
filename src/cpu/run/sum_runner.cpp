#include "cpu/run/sum_runner.hpp"

#include <cstring>

#include "line/sums.hpp"

namespace tilefft::cpu_backend {

template <class Real>
SumRunner<Real>::SumRunner(const Pass& pass, std::unique_ptr<Pipeline<Real>> pipeline,
                           bool side_by_side, int axis)
    : form_(pass.legs[0].form),
      pipeline_(std::move(pipeline)),
      is_side_by_side_(side_by_side),
      is_across_(pipeline_->is_across()),
      axis_(axis),
      line_count_(pass.batch.count * pass.terms.count),
      result_parts_(parts_of(pipeline_->task().to)),
      parts_(sums_squares() ? result_parts_ : parts_after(form_.sum.term.chain, result_parts_)),
      results_(pipeline_->task().results()),
      bins_(is_across_ ? results_ : pipeline_->task().count(pipeline_->task().to)),
      term_(Role::term, own_format<Real>(result_parts_),
            sums_squares() ? Chain{} : form_.sum.term.chain, own_format<Real>(parts_)),
      copy_(Role::load, own_format<Real>(parts_), {}, own_format<Real>(parts_)),
      writer_(form_, sums_squares() ? 1 : parts_) {
  const Pace pace = pipeline_->pace();
  const bool is_short = bins_ * own_format<Real>(result_parts_).bytes() <= 2 * cache_line;
  accumulators_ = side_by_side || is_across_ || is_short ? pace.lines() : 1;
  totals_bytes_ = aligned(accumulators_ * accumulators_at(nullptr, parts_, false).row);
}

template <class Real>
Grid SumRunner<Real>::accumulators_at(char* space, int parts, bool across) const {
  const std::ptrdiff_t bytes = own_format<Real>(parts).bytes();
  if (across) return {space, bytes, accumulators_ * bytes};
  return {space, bins_ * bytes > 2 * cache_line ? aligned(bins_ * bytes) : bins_ * bytes, bytes};
}

template <class Real>
void SumRunner<Real>::map(Map kernel, int unit, const Grid& from, const Grid& to, long_index lines,
                          const Grid& other) const {
  const auto plane = [&](const Grid& grid) {
    return is_across_ ? Plane{grid.transposed().rows(), grid.row} : Plane{grid.rows(), grid.column};
  };
  map_planes(kernel, unit, plane(from), plane(to),
             is_across_ ? Extent{results_, lines} : Extent{lines, results_}, plane(other));
}

template <class Real>
void SumRunner<Real>::add_terms(const Lines& lines, const Grid& sums, const Work& work) const {
  if (sums_squares() && pipeline_->add_squares(lines, sums.rows(), work)) return;
  const Grid firsts = pipeline_->results(lines, Operand::source, work);
  if (sums_squares()) return map(kernels_.add_squares, parts_, firsts, sums, lines.total());
  if (form_.sum.crossed) {
    const Grid seconds =
        pipeline_->results(lines, Operand::second, work.after(pipeline_->work_bytes(work.workers)));
    if (result_parts_ == 2 && form_.sum.quadratic)
      return map(kernels_.add_crossed, 2, firsts, sums, lines.total(), seconds);
    if (result_parts_ == 2) map(kernels_.conjugate, 2, firsts, firsts, lines.total());
    map(result_parts_ == 2 ? kernels_.multiply_complex[0] : kernels_.multiply[0], result_parts_,
        firsts, firsts, lines.total(), seconds);
  }
  const Arc& arc = stored_arc(form_.sink);
  for (const Run& run : {arc.head, arc.wrapped})
    term_.run(lines, lines.in_planes(firsts).from(0, run.first),
              lines.in_planes(sums).from(0, run.first), run.at, run.count, work.workers);
}

template <class Real>
Lookahead::Region SumRunner<Real>::source_after(const Lines& lines, const Lines& terms,
                                                long_index left) const {
  const LineSide& side = form_.source;
  const char* next = terms.grid(Operand::source).at(terms.count, 0);
  if (left == 0 || lines.rows > 1) return {};
  // Segments that overlap have brought most of the next one.
  const std::ptrdiff_t hop = terms.between()[Operand::source];
  const std::ptrdiff_t step = lines.along()[Operand::source];
  const std::ptrdiff_t span = stored_arc(side).extent() * step;
  const long_index count = std::min(left, terms.count);
  const long_index width = is_side_by_side_ ? lines.count : 1;
  if (hop > 0 && hop < span && step == width * side.element_bytes() && side.chain.touches_memory)
    return Lookahead::region(next + span - hop, count * hop, 0, 1);
  return lines.region(Operand::source, side, next, is_side_by_side_ ? lines.count : count);
}

template <class Real>
void SumRunner<Real>::sum_terms(const Lines& items, Span span, const Work& work) const {
  const Pass& pass = items.launch.pass;
  const Grid totals = accumulators_at(work.space, parts_, is_across_);
  Grid sums = accumulators_at(work.space + totals_bytes_, parts_, is_across_);
  if (accumulators_ == 1 && !is_across_) sums.row = 0;
  long_index used =
      is_side_by_side_ ? items.total() : std::min<long_index>(accumulators_, span.end - span.first);
  const std::ptrdiff_t bytes = is_across_ ? bins_ * totals.column : used * totals.row;
  std::memset(totals.first, 0, bytes);
  std::memset(sums.first, 0, bytes);
  const auto settle_sums = [&] {
    kernels_.settle(reinterpret_cast<Real*>(totals.first), reinterpret_cast<Real*>(sums.first),
                    bytes / sizeof(Real), static_cast<Real>(pass.shrink));
  };

  Lines terms{items.problem, items.launch, pass.terms, items.first, is_side_by_side_ ? 0 : axis_};
  Lines beside = items;
  const Lines& lines = is_side_by_side_ ? beside : terms;
  Pace pace = is_side_by_side_ ? Pace{1} : pipeline_->pace();
  if (accumulators_ == 1) pace.most = std::min<long_index>(pace.most, terms_between_settling);
  long_index unsettled = 0;
  terms.walk(span, pace, [&](long_index left) {
    const long_index each = accumulators_ == 1 ? terms.count : 1;
    if (unsettled + each > terms_between_settling) {
      settle_sums();
      unsettled = 0;
    }
    unsettled += each;
    if (is_side_by_side_) beside.first = terms.first;
    Lookahead ahead(source_after(lines, terms, left), {},
                    lines.total() * pipeline_->vectors_stored() + 1);
    add_terms(lines, sums, {work.space + 2 * totals_bytes_, work.workers, &ahead});
  });
  settle_sums();
  for (; !is_side_by_side_ && used > 1; used -= used / 2)
    map(kernels_.add, parts_, totals, totals, used / 2, totals.from(used - used / 2, 0));
}

template <class Real>
void SumRunner<Real>::carry(const Lines& items, char* space) const {
  const Grid totals = accumulators_at(space, parts_, is_across_);
  const Grid lines = accumulators_at(space + (is_across_ ? totals_bytes_ : 0), parts_, false);
  if (is_across_) copy_.run(items, items.in_planes(totals), items.in_planes(lines), 0, results_, 1);
  const long_index reals = results_ * parts_;
  for (long_index line = 0; line < items.total(); ++line) {
    Real* const own = reinterpret_cast<Real*>(lines.at(line, 0));
    Real* const total = reinterpret_cast<Real*>(items.launch.carried) +
                        2 * reals * (items.item + line * items.item_step);
    Real* const rest = total + reals;
    if (items.launch.first) std::fill_n(total, 2 * reals, 0);
    kernels_.add({own, 0}, {rest, 0}, {1, reals}, {rest, 0});
    kernels_.settle(total, rest, reals, 1);
    if (items.launch.last) std::copy_n(total, reals, own);
  }
  if (is_across_ && items.launch.last)
    copy_.run(items, items.in_planes(lines), items.in_planes(totals), 0, results_, 1);
}

template <class Real>
void SumRunner<Real>::write(const Lines& items, char* space, int workers) const {
  const PassFactors<double>& factors = items.launch.pass.sum_factors;
  Grid values = accumulators_at(space, parts_, is_across_);
  const int parts = sums_squares() ? 1 : parts_;
  if (parts < parts_) {
    const Grid joined = accumulators_at(space + totals_bytes_, 1, is_across_);
    map(kernels_.sum_of_parts, 1, values, joined, items.total());
    values = joined;
  }
  auto gain = static_cast<Real>(factors.write_real);
  if (gain != 1)
    map(kernels_.multiply[1], parts, values, values, items.total(),
        {reinterpret_cast<char*>(&gain), 0, 0});
  if (parts == 2 && factors.write_imaginary != factors.write_real)
    map(kernels_.conjugate, 2, values, values, items.total());
  writer_.write(items, values, workers);
}

template <class Real>
void SumRunner<Real>::run(const Problem& problem, const Launch& launch, Span /*items*/,
                          const Work& work) const {
  const Pass& pass = launch.pass;
  const long_index terms = pass.terms.count;
  const Pace pace = is_side_by_side_ ? pipeline_->pace() : Pace{1};
  const int axis = is_side_by_side_ ? axis_ : 0;
  const long_index grain = pace.most * pace.rows * items_before(pass.batch, axis);
  const int team = team_of(work.workers);
  const int teams = teams_of(work.workers);
  const std::ptrdiff_t each = own_bytes(team);
  // Threads take whole sums if there are enough, and otherwise fixed parts of each.
  const int parts = pass.batch.count < 4 * grain * teams && terms >= teams ? teams : 1;
  share_items(parts > 1 ? 1 : teams, {0, pass.batch.count}, grain, [&](int worker, Span span) {
    const Rows own(work.space + worker * each, each);
    const auto totals_of = [&](int part) { return accumulators_at(own[part], parts_, is_across_); };
    Lines items{problem, launch};
    items.axis = axis;
    items.walk(span, pace, [&](long_index) {
      share_out(parts, parts, [&](int, Span some) {
        for (long_index part = some.first; part < some.end; ++part)
          sum_terms(items, {terms * part / parts, terms * (part + 1) / parts}, {own[part], team});
      });
      for (int left = parts; left > 1; left -= left / 2) {
        for (int part = 0; part < left / 2; ++part)
          map(kernels_.add, parts_, totals_of(part), totals_of(part), items.total(),
              totals_of(left - 1 - part));
      }
      if (!launch.first || !launch.last) carry(items, own.first);
      if (launch.last) write(items, own.first, team);
    });
  });
}

template class SumRunner<float>;
template class SumRunner<double>;

}  // namespace tilefft::cpu_backend
