#include "cpu/run/group_runner.hpp"

#include <cstring>

#include <fmt/format.h>

#include "cpu/plan/radices.hpp"
#include "cpu/run/tile_moves.hpp"

namespace tilefft::cpu_backend {
namespace {

/// A chirp is shorter where an arc is, so the two cores around a filter differ.
template <class Real>
long_index buffer_length(const LineForm& form) {
  const auto padded = [&](bool second) {
    return chirp_for(core_job<Real>(form, {}, 1, second)).padded;
  };
  return std::max<long_index>(
      {form.core_length(), padded(false), form.filtered ? padded(true) : 0});
}

/// A short fastest axis would leave lanes empty, so tiles then run across it.
template <class Real>
bool stays_in_row(const Batch& batch, const Kernels<Real>& kernels) {
  return batch.axes[0].length >= kernels.width || batch.axes.size == 1;
}

/// Memory is fastest in runs of several cache lines, but a tile should stay in cache.
template <class Real>
long_index lines_in_tile(const Pass& pass, const Kernels<Real>& kernels) {
  const LineForm& form = pass.legs[0].form;
  const long_index length = buffer_length<Real>(form);
  const long_index plane = length * pass.batch.axes[0].length * value_bytes<Real>;
  // Narrower vectors take each cache line twice, so they gain less by staying in the nearest cache.
  const bool is_near = plane <= cached_bytes() / 2 && kernels.vector_bytes() == cache_line;
  const long_index bytes = is_near ? near_bytes / 2 : 4 * near_bytes;
  const long_index run = std::clamp<long_index>(
      bytes / length / Lookahead::piece * Lookahead::piece, Lookahead::piece, 4 * Lookahead::piece);
  const long_index lines =
      stays_in_row(pass.batch, kernels) ? pass.batch.axes[0].length : pass.batch.count;
  return std::min<long_index>(run / value_bytes<Real>, kernels.vectors_in(lines) * kernels.width);
}

/// Whether the elements of a strided side are the core's values, in one run of its rows.
bool is_one_run(const LineSide& side) {
  return is_plain(side) && !side.real && side.packing == Packing::plain && !side.contiguous &&
         side.arc.wrapped.count == 0 && side.arc.head.count > 0;
}

}  // namespace

template <class Real>
const Kernels<Real>* kernels_for_groups(const Pass& pass) {
  const LineForm& form = pass.legs[0].form;
  if (form.fits_trend || pass.batch.count < 2) return nullptr;
  const Kernels<Real>& kernels = kernels_within<Real>(2 * pass.batch.count - 1);
  const long_index length = buffer_length<Real>(form);
  const bool strided = !form.source.contiguous || !form.sink.contiguous;
  return strided && length * Lookahead::piece <= largest_own_bytes * 2 ? &kernels : nullptr;
}

template <class Real>
GroupRunner<Real>::GroupRunner(const Pass& pass, const Kernels<Real>& kernels)
    : sides_(without_pairing(pass).legs[0].form),
      kernels_(kernels),
      factors_(narrowed<Real>(pass.factors)),
      is_cached_(pass.bytes_moved() <= cached_bytes()),
      most_(lines_in_tile(pass, kernels)),
      spare_(pass.batch.axes[0].length % kernels.width),
      core_(make_core(pass, false)),
      second_core_(form().filtered ? make_core(pass, true) : Core{}),
      row_bytes_(kernels.vectors_in(most_ + spare_) * kernels.vector_bytes()) {
  const auto is_direct = [&](int operand, const LineSide& side, bool can_clip) {
    // A clip takes the rows to lie in order, and apart.
    const bool are_apart =
        pass.slots[0].stride[operand] >= pass.batch.axes[0].length * value_bytes<Real>;
    return core_.smooth && is_one_run(side) && (is_whole(form(), side) || (can_clip && are_apart));
  };
  const Core& last = form().filtered ? second_core_ : core_;
  reads_ = is_direct(Operand::source, form().source, core_.columns().can_clip_source());
  writes_ = is_direct(Operand::sink, form().sink, last.columns().can_clip_sink()) &&
            !starts_with_real_sum(form());
  if (row_bytes_ > cache_line) row_bytes_ = skewed(row_bytes_);
  tile_bytes_ = aligned((buffer_length<Real>(form()) + 1) * row_bytes_);
  own_bytes_ = tile_bytes_ + std::max({core_.columns().work_bytes(),
                                       form().filtered ? second_core_.columns().work_bytes() : 0,
                                       aligned((form().core_length() + 1) * value_bytes<Real>)});
}

template <class Real>
auto GroupRunner<Real>::make_core(const Pass& pass, bool second) const -> Core {
  const LineJob<Real> job = core_job(
      form(), core_factors<Real>(pass, is_plain(form().source), is_plain(form().sink)), 1, second);
  Core core;
  if (!has_stages(job.length)) {
    core.chirp.emplace(job, chirp_for(job), kernels_, most_ + spare_);
    return core;
  }
  const auto stride = [&](int operand, const LineSide& side) {
    return is_one_run(side) ? pass.slots[0].stride[operand] : 0;
  };
  core.smooth.emplace(kernels_,
                      RadixChooser(kernels_, job.length)
                          .radices_of(job.length, stride(Operand::source, form().source),
                                      stride(Operand::sink, form().sink)),
                      most_ + spare_, sign_of(job.factors), weights_of(job.factors));
  return core;
}

template <class Real>
std::string GroupRunner<Real>::describe() const {
  return fmt::format("{}radices {}, {} across {} lines",
                     core_.chirp ? fmt::format("Bluestein at {}, ", core_.columns().length()) : "",
                     core_.columns().describe(), kernels_.name, most_);
}

template <class Real>
std::int64_t GroupRunner<Real>::vectors_stored() const {
  const ColumnFft<Real>& fft = core_.columns();
  return kernels_.vectors_in((core_.chirp ? 2 : 1) * (form().filtered ? 2 : 1) * fft.stages() *
                             fft.length());
}

template <class Real>
Lookahead::Region GroupRunner<Real>::region_of(const Lines<Real>& lines, int operand,
                                               long_index count) const {
  const LineSide& side = operand == Operand::source ? form().source : form().sink;
  if (!is_plain(side)) return {};
  const char* next = lines.address(operand, lines.count);
  const long_index extent = side.arc.extent();
  if (side.contiguous)
    return Lookahead::region(next, extent * side.element_bytes(), lines.between()[operand], count);
  if (!are_adjacent(lines, operand, side)) return {};
  return Lookahead::region(next, count * side.element_bytes(), lines.along()[operand], extent);
}

template <class Real>
void GroupRunner<Real>::run(const Problem& problem, const Launch& launch, Span items,
                            const Work& work) const {
  const bool is_general = !is_plain(form().source) || !is_plain(form().sink) || form().filtered;
  with_arguments_if<Real>(is_general, problem, launch, [&](const WideArguments<Real>* arguments) {
    run_tiles({problem, launch, arguments}, items, work);
  });
}

template <class Real>
void GroupRunner<Real>::run_tiles(const Lines<Real>& all, Span items, const Work& work) const {
  const Launch& launch = all.launch;
  const Batch& batch = launch.pass.batch;
  const bool in_row = stays_in_row(batch, kernels_);
  const bool looks_ahead = !is_cached_ && work.ahead == nullptr && in_row;
  const auto stays = [&](int operand, const LineSide& side) {
    return stays_cached(side.arc.count(), most_ * side.element_bytes(),
                        launch.pass.slots[0].stride[operand]);
  };
  const bool reads_ahead = looks_ahead && stays(Operand::source, form().source);
  const bool writes_ahead = looks_ahead && stays(Operand::sink, form().sink);
  const long_index row = batch.axes[0].length;
  const long_index grain =
      in_row && row <= 8 * most_ && items.end - items.first >= 4 * row * work.workers ? row : most_;
  share_items(work.workers, items, grain, [&](int worker, Span span) {
    char* const own = work.space + worker * own_bytes_;
    Lines<Real> lines = all;
    lines.in_row = in_row;
    lines.walk(span, most_, spare_, [&](long_index left) {
      if (!looks_ahead) return run_lines(lines, {own, 1, work.ahead});
      const long_index count = std::min(left, most_);
      const bool has_sink = writes_ahead && !writes_what_it_reads(launch, launch);
      Lookahead ahead(reads_ahead ? region_of(lines, Operand::source, count) : Lookahead::Region{},
                      has_sink ? region_of(lines, Operand::sink, count) : Lookahead::Region{},
                      lines.count * vectors_stored());
      run_lines(lines, {own, 1, &ahead});
    });
  });
}

template <class Real>
void GroupRunner<Real>::run_lines(const Lines<Real>& lines, const Work& work) const {
  const Rows tile(work.space, row_bytes_);
  const Work rest = work.after(tile_bytes_);
  const bool fills = lines.fill(kernels_.width);
  const long_index columns = std::max<long_index>(lines.count, kernels_.width);
  const bool reads = reads_ && fills && are_adjacent(lines, Operand::source, form().source);
  const bool writes = writes_ && fills && are_adjacent(lines, Operand::sink, form().sink);
  const auto aim = [&](int operand, const LineSide& side, Side& own, Clip& clip) {
    const Run& run = side.arc.head;
    own.rows = Rows(lines.address(operand), lines.along()[operand]).from(run.at - run.first);
    if (run.count == form().length) return;
    clip.begin = own.rows[run.first];
    clip.bytes = run.count * own.rows.stride;
    own.clip = &clip;
  };
  Side from{tile};
  Side to{tile};
  Clip clips[2];
  if (reads) aim(Operand::source, form().source, from, clips[0]);
  if (writes) aim(Operand::sink, form().sink, to, clips[1]);

  if (!reads) gather(lines, tile, rest.space);
  if (form().filtered) {
    core_.transform(from, {tile}, columns, rest);
    filter(lines, tile, rest.space);
    second_core_.transform({tile}, to, columns, rest);
  } else {
    core_.transform(from, to, columns, rest);
  }
  if (!writes) scatter(lines, tile, rest.space);
}

template <class Real>
void GroupRunner<Real>::scatter(const Lines<Real>& lines, Rows tile, char* staging) const {
  const LineSide& sink = form().sink;
  const long_index length = form().core_length();
  const bool fills = lines.fill(kernels_.width);
  const long_index columns = lines.count;
  if (sink.packing == Packing::folded) {
    std::memcpy(tile[length], tile[0], row_bytes_);
    const bool folds_out = fills && is_plain(sink) && is_whole(form(), sink) &&
                           are_adjacent(lines, Operand::sink, sink);
    kernels_.fold_rows(
        tile, folds_out ? Rows(lines.address(Operand::sink), lines.along()[Operand::sink]) : tile,
        length, folds_out ? columns : kernels_.vectors_in(columns) * kernels_.width,
        &sides_.roots()->re, 1,
        is_plain(sink) ? Weights<Real>{factors_.write_real, factors_.write_imaginary}
                       : Weights<Real>{});
    if (folds_out) return;
  } else if (starts_with_real_sum(form())) {
    for (long_index line = 0; line < lines.count; ++line) value_at<Real>(tile, 0, line).im = 0;
  }
  if (is_plain(sink)) return move_tile(kernels_, lines, Operand::sink, sink, tile);
  auto* values = reinterpret_cast<tile::complex<Real>*>(staging);
  for (long_index line = 0; line < lines.count; ++line) {
    for (long_index k = 0; k < form().result_count(); ++k)
      values[k] = value_at<Real>(tile, k, line);
    sides_.write(*lines.arguments, factors_, lines.place(line), {lines.launch.steps.store}, values);
  }
}

template <class Real>
void GroupRunner<Real>::gather(const Lines<Real>& lines, Rows tile, char* staging) const {
  const LineSide& side = form().source;
  const auto clear = [&](long_index first, long_index end) {
    if (first < end) std::memset(tile[first], 0, (end - first) * row_bytes_);
  };
  if (lines.count < kernels_.width) clear(0, form().core_length() + 1);
  if (!is_plain(side)) {
    auto* values = reinterpret_cast<tile::complex<Real>*>(staging);
    for (long_index line = 0; line < lines.count; ++line) {
      sides_.read(*lines.arguments, lines.place(line), Operand::source, {lines.launch.steps.load},
                  values);
      for (long_index k = 0; k < form().core_length(); ++k)
        value_at<Real>(tile, k, line) = values[k];
    }
    return;
  }
  // A row that holds one real of the arc and one outside it is cleared too.
  const int each = side.packing == Packing::pairs ? 2 : 1;
  clear(side.arc.wrapped.count / each, (side.arc.head.first + each - 1) / each);
  clear(side.arc.index_end() / each, element_count(form(), side) / each);
  move_tile(kernels_, lines, Operand::source, side, tile);
  unpack(tile, lines.count);
}

template <class Real>
void GroupRunner<Real>::unpack(Rows tile, long_index columns) const {
  const Packing packing = form().source.packing;
  if (packing != Packing::folded && packing != Packing::mirrored) return;
  const long_index length = form().core_length();
  for (long_index line = 0; line < columns; ++line) {
    value_at<Real>(tile, 0, line).im = 0;
    if (packing == Packing::folded) value_at<Real>(tile, length, line).im = 0;
  }
  if (packing == Packing::folded)
    return kernels_.fold_rows(tile, tile, length, kernels_.vectors_in(columns) * kernels_.width,
                              &sides_.roots()->re, factors_.read_imaginary, {});
  if (length == 1) return;
  const std::ptrdiff_t last = (kernels_.vectors_in(columns) - 1) * kernels_.vector_bytes();
  kernels_.butterflies[1].plain(
      {{0, row_bytes_, 0, last}, {0, -row_bytes_, 0, last}, 1, length / 2, 1, {1, -1}}, tile[1],
      tile[length - 1]);
}

template <class Real>
void GroupRunner<Real>::filter(const Lines<Real>& lines, Rows tile, char* staging) const {
  const long_index length = form().core_length();
  const Rows factors(lines.arguments->bases[Operand::filter] + lines.first[Operand::filter],
                     lines.along()[Operand::filter]);
  const bool is_simple = lines.in_row && !form().real_result;
  if (is_simple && lines.between()[Operand::filter] == 0)
    return kernels_.multiply_rows(tile, {length, lines.count}, factors, {}, {1, -1});
  if (is_simple && lines.between()[Operand::filter] == value_bytes<Real>) {
    for (long_index k = 0; k < length; ++k) {
      Real* row = reinterpret_cast<Real*>(tile[k]);
      kernels_.multiply_line(row, row, lines.count, reinterpret_cast<Real*>(factors[k]), {},
                             {1, -1});
    }
    return;
  }
  auto* values = reinterpret_cast<tile::complex<Real>*>(staging);
  for (long_index line = 0; line < lines.count; ++line) {
    for (long_index k = 0; k < length; ++k) values[k] = value_at<Real>(tile, k, line);
    sides_.filter(*lines.arguments, lines.place(line), values);
    for (long_index k = 0; k < length; ++k) value_at<Real>(tile, k, line) = values[k];
  }
}

template const Kernels<float>* kernels_for_groups(const Pass&);
template const Kernels<double>* kernels_for_groups(const Pass&);
template class GroupRunner<float>;
template class GroupRunner<double>;

}  // namespace tilefft::cpu_backend
