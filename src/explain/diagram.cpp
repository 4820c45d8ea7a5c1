#include "explain/diagram.hpp"

#include <map>
#include <set>

#include "explain/figures.hpp"
#include "explain/words.hpp"

namespace tilefft {
namespace {

using namespace explaining;

template <class Visit>
void for_each_cell(const std::vector<Figure>& figures, const Visit& visit) {
  for (const Figure& figure : figures) {
    for (const GridRow& row : figure.grid.rows) {
      for (const std::vector<Cell>& tier : row.tiers)
        std::for_each(tier.begin(), tier.end(), visit);
    }
  }
}

/// The index in an element's label.
std::string index_in(const Problem& problem, const Cell& cell) {
  const std::string rest = cell.label.substr(transform_name(problem, cell.transform).size());
  const std::size_t first = rest.find_first_not_of(':');
  return rest.substr(first, rest.find_first_of("+*") - first);
}

std::string meaning_of_element(const Problem& problem, const Cell& cell) {
  std::string text =
      fmt::format("index {}{} of transform {}", index_in(problem, cell),
                  problem.axes.size() > 3 ? " (flattened, the last axis fastest)" : "",
                  transform_name(problem, cell.transform));
  const std::int64_t count = transform_count(problem);
  const Dims batch = batch_axes(problem);
  if (count < 2) return text;
  return text + fmt::format("; {} {} {} run along {}{}", transform_name(problem, 0),
                            count == 2 ? "and" : "to", transform_name(problem, count - 1),
                            named_axes(batch), batch.size() > 1 ? ", the last fastest" : "");
}

std::string meaning_of(const Problem& problem, const Cell& cell) {
  switch (cell.mark) {
    case Mark::element:
      return meaning_of_element(problem, cell);
    case Mark::more:
      return "more elements share this cell";
    case Mark::gap:
      return problem.in_place && problem.halves()
                 ? "a gap in this view; in place, the spectrum uses the ends of the real rows"
                 : "a gap, which is neither read nor written";
    case Mark::dropped:
      return "input that is dropped, because it does not fit the transform's size";
    case Mark::stored:
      return "where the index above it is stored, along that axis of the array";
    case Mark::zero:
      return "padding: a zero that is never stored";
    case Mark::cropped:
      return "a result that is cropped, and never stored";
    case Mark::unknown:
      return "the strides are too tangled to tell what lies here";
    default:
      return "the columns between these headings are left out";
  }
}

}  // namespace

Explanation::Diagram::Diagram(const Problem& problem)
    : job(fmt::format("{} {}{}", name_of(problem.direction), name_of(problem.kind),
                      problem.has_filter() ? ", filter and inverse"
                                           : (problem.second ? " of two inputs" : ""))),
      input(figures_of({problem, true})),
      output(figures_of({problem, false})) {
  if (problem.second) {
    Problem swapped = problem;
    swapped.input = *problem.second;
    second = {figures_of({swapped, true})[0]};
  }
  for (std::vector<Figure>* other : {&second, &output}) {
    if (other->empty() || input[0].grid.rows.empty() || other->front().grid != input[0].grid)
      continue;
    other->front() = {"Its picture is the same as the input's.", {}};
  }
  std::set<std::int64_t> transforms;
  std::map<Mark, Cell> samples;
  std::optional<Cell> shared;
  std::optional<Cell> sum;
  const auto note = [&](const Cell& cell) {
    if (cell.mark == Mark::blank) return;
    if (cell.mark != Mark::element) {
      samples.emplace(cell.mark, cell);
      return;
    }
    transforms.insert(cell.transform);
    if (cell.shared && !shared) shared = cell;
    if (cell.label.find('+') != std::string::npos) {
      if (!sum) sum = cell;
      return;
    }
    // The plainest sample is one that is not shared and whose index is not 0.
    Cell& sample = samples.emplace(cell.mark, cell).first->second;
    if (!cell.shared && (sample.shared || index_in(problem, sample).back() == '0')) sample = cell;
  };
  for (const std::vector<Figure>* figures : {&input, &second, &output})
    for_each_cell(*figures, note);
  drawn_.assign(transforms.begin(), transforms.end());

  for (const auto& [mark, cell] : samples) {
    legend.push_back({cell, meaning_of(problem, cell)});
    if (mark != Mark::element) continue;
    if (shared)
      legend.push_back({*shared, "a shared cell: the elements stacked here have one address"});
    if (!sum) continue;
    legend.push_back(
        {*sum, fmt::format("the {} of {}: {} and the others along {}", reduction_name(problem),
                           counted(problem.term_count(), "transform"),
                           transform_name(problem, sum->transform), named_axes(problem.reduced))});
  }
}

std::size_t Explanation::Diagram::colour_of(std::int64_t transform) const {
  return std::lower_bound(drawn_.begin(), drawn_.end(), transform) - drawn_.begin();
}

}  // namespace tilefft
