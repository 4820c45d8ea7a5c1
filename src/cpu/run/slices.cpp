#include "cpu/run/slices.hpp"

#include <limits>
#include <optional>

namespace tilefft::cpu_backend {
namespace {

/// A larger slice leaves the cache before it is used again.
constexpr std::int64_t largest_slice_bytes = 1 << 20;

/// A pass alone is sliced into its lines or, if those lie side by side, into their planes.
std::int64_t own_slices(const Pass& pass) {
  if (pass.item_axes.empty() || pass.is_empty()) return 1;
  const bool contiguous = pass.source_side().contiguous && pass.sink_side().contiguous;
  return contiguous ? pass.batch.count : pass.batch.count / pass.batch.axes[0].length;
}

/// From the start of one side, to some items and past them. It is empty if they are sparse.
Span bytes_of(const Pass& pass, int operand, Span items) {
  const LineSide& side = operand == Operand::source ? pass.source_side() : pass.sink_side();
  const long_index count = stored_arc(side).extent();
  const long_index first = pass.batch.offsets_of(items.first)[operand];
  const long_index end = pass.batch.offsets_of(items.end - 1)[operand] +
                         (count - 1) * pass.slots[0].stride[operand] + side.element_bytes();
  const long_index filled = (items.end - items.first) * count * side.element_bytes();
  return {first, end <= first || end - first > 5 * filled / 2 ? first : end};
}

/// Those of some of `count` slices.
Span items_of(const Pass& pass, Span slices, std::int64_t count) {
  const std::int64_t each = pass.batch.count / count;
  return {slices.first * each, slices.end * each};
}

/// For what some of `count` slices bring in from memory, and take out to it.
Lookahead lookahead_for(const Launch& reader, const Launch& writer, Span slices, std::int64_t count,
                        std::int64_t vectors) {
  const auto region_of = [&](const Launch& launch, int operand, const char* base) {
    const Span bytes = bytes_of(launch.pass, operand, items_of(launch.pass, slices, count));
    return Lookahead::region(base + launch.origin[operand] + bytes.first, bytes.end - bytes.first,
                             0, 1);
  };
  if (slices.first == slices.end) return {{}, {}, vectors};
  const Lookahead::Region source = region_of(reader, Operand::source, reader.source);
  const bool is_known = source.rows > 0 && writes_what_it_reads(reader, writer);
  return {source, is_known ? Lookahead::Region{} : region_of(writer, Operand::sink, writer.sink),
          vectors};
}

}  // namespace

Slices::Slices(const std::vector<Pass>& passes, Crew crew) : crew_(std::move(crew)), whole_{0, 0} {
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    own_bytes_ = std::max(own_bytes_, crew_.runners[i]->work_bytes(1));
    work_bytes_ = std::max(work_bytes_, crew_.runners[i]->work_bytes(crew_.workers[i]));
    bytes = std::max(bytes, passes[i].bytes_moved());
  }
  whole_ = make_nest(passes, 0, passes.size() - 1, {.looks_ahead = bytes <= cached_bytes()});
  own_bytes_ += passing_bytes_;
  work_bytes_ = std::max(work_bytes_ + passing_bytes_, most_workers_ * own_bytes_);
}

auto Slices::make_nest(const std::vector<Pass>& passes, std::size_t first, std::size_t last,
                       Outer outer) -> Nest {
  const auto shared = [&](std::size_t i) {
    return passes[i].is_empty() || passes[i + 1].is_empty()
               ? 1
               : passes[i].slices_shared_with(passes[i + 1]);
  };
  Nest nest{first, last, {}, first == last ? own_slices(passes[first]) : shared(first)};
  if (first == last && (outer.looks_ahead || nest.slices % outer.slices != 0)) return {first, last};
  std::int64_t bytes = 0;
  std::int64_t vectors = 0;
  int workers = 1;
  for (std::size_t i = first; i <= last; ++i) {
    if (i < last) nest.slices = std::min(nest.slices, shared(i));
    bytes = std::max(bytes, passes[i].bytes_moved());
    vectors += passes[i].batch.count * crew_.runners[i]->vectors_stored();
    if (!outer.has_threads) workers = std::max(workers, crew_.workers[i]);
  }
  const std::int64_t slice_bytes = std::max<std::int64_t>(bytes / nest.slices, 1);
  nest.grain = std::max<std::int64_t>(4 * near_bytes / slice_bytes, 1);
  if (workers > 1 && nest.slices / outer.slices / nest.grain >= std::int64_t{3} * workers &&
      own_bytes_ <= largest_own_bytes) {
    nest.workers = workers;
    most_workers_ = std::max(most_workers_, workers);
  } else if (workers > 1) {
    // Too few to share out, so the threads share each part.
    nest.slices = outer.slices;
    nest.grain = nest.slices;
  }
  const bool is_small = nest.slices > outer.slices && slice_bytes <= largest_slice_bytes;
  if (is_small && !outer.looks_ahead) nest.pace = vectors / nest.slices;
  if (first == last) {
    if (nest.pace > 0) nest.parts = {{first, last}};
    return nest;
  }

  if (last == first + 1 && is_small && nest.grain < nest.slices &&
      passes[first].sink == Buffer::scratch && passes[first].source != Buffer::scratch) {
    const std::int64_t each = passes[first].batch.count / nest.slices;
    const Span span = bytes_of(passes[first], Operand::sink, {0, nest.grain * each});
    nest.is_passed = span.end > span.first;
    passing_bytes_ = std::max(passing_bytes_, aligned(span.end - span.first));
  }
  const Outer within{nest.slices, outer.has_threads || nest.workers > 1,
                     outer.looks_ahead || nest.pace > 0};
  std::int64_t fewest = shared(first);
  for (std::size_t i = first; i < last; ++i) fewest = std::min(fewest, shared(i));
  for (std::size_t i = first, from = first; i <= last; ++i) {
    if (i < last && shared(i) > fewest) continue;
    nest.parts.push_back(make_nest(passes, from, i, within));
    from = i + 1;
  }
  return nest;
}

void Slices::run(const Problem& problem, const Chunk& chunk, char* space) const {
  run_nest(problem, chunk, whole_, {0, 1}, 1, {space, std::numeric_limits<int>::max()});
}

bool Slices::pass_on(const Problem& problem, const Chunk& chunk, const Nest& nest, Span slices,
                     const Work& work) const {
  Launch writer = chunk.launch(nest.first);
  Launch reader = chunk.launch(nest.last);
  const Span written = items_of(writer.pass, slices, nest.slices);
  const Span bytes = bytes_of(writer.pass, Operand::sink, written);
  if (bytes.end == bytes.first || bytes.end - bytes.first > passing_bytes_) return false;
  writer.sink = reader.source = work.space;
  writer.origin.at[Operand::sink] = reader.origin.at[Operand::source] = -bytes.first;
  const Work rest{work.space + passing_bytes_, 1, work.ahead};
  crew_.runners[nest.first]->run(problem, writer, written, rest);
  crew_.runners[nest.last]->run(problem, reader, items_of(reader.pass, slices, nest.slices), rest);
  return true;
}

void Slices::run_nest(const Problem& problem, const Chunk& chunk, const Nest& nest, Span span,
                      std::int64_t outer, const Work& work) const {
  if (nest.parts.empty()) {
    const Pass& pass = chunk.passes[nest.first];
    if (pass.is_empty()) return;
    return crew_.runners[nest.first]->run(
        problem, chunk.launch(nest.first), items_of(pass, span, outer),
        {work.space, std::min(work.workers, crew_.workers[nest.first]), work.ahead});
  }
  const std::int64_t each = nest.slices / outer;
  const Span all{span.first * each, span.end * each};
  share_items(nest.workers, all, nest.grain, [&](int worker, Span own) {
    Work inner{work.space + worker * own_bytes_, nest.workers > 1 ? 1 : work.workers, work.ahead};
    for (std::int64_t slice = own.first; slice < own.end; slice += nest.grain) {
      const Span now{slice, std::min(slice + nest.grain, own.end)};
      std::optional<Lookahead> ahead;
      if (nest.pace > 0) {
        const Span next{now.end, std::min(now.end + nest.grain, own.end)};
        inner.ahead =
            &ahead.emplace(lookahead_for(chunk.launch(nest.first), chunk.launch(nest.last), next,
                                         nest.slices, nest.pace * nest.grain));
      }
      if (nest.is_passed && pass_on(problem, chunk, nest, now, inner)) continue;
      for (const Nest& part : nest.parts) run_nest(problem, chunk, part, now, nest.slices, inner);
    }
  });
}

}  // namespace tilefft::cpu_backend
