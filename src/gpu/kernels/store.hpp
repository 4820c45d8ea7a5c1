// The store side of a pass: from the core's results to the sink. The windows here write through
// line/access.hpp, which scales, runs the steps, converts and crops.
#pragma once

#include "gpu/kernels/finish.hpp"
#include "gpu/kernels/staging.hpp"
#include "tilefft/tile/window.hpp"

namespace tilefft::kernels {

/// Each thread writes its own line.
template <class Group, class Writer>
struct SinkWindow {
  using distribution = typename Group::Output;
  using Complex = typename Group::Complex;

  const Writer& line;

  TILEFFT_INLINE void prepare(tile::multi_index<2> x, Complex& value) const {
    if (Group::exists(x[1])) value = line.prepare(x[1], value);
  }
  TILEFFT_INLINE void store(tile::multi_index<2> x, const Complex& value) const {
    if (Group::exists(x[1])) line.write(x[1], value);
  }
  /// For half a spectrum: element k of the lower half holds bins k and M - k, already prepared.
  TILEFFT_INLINE void store(tile::multi_index<2> x,
                            const Folded<typename Group::Site::Real>& pair) const {
    if (2 * x[1] <= Group::length) line.write(x[1], pair.value);
    if (2 * x[1] < Group::length) line.write(Group::length - x[1], pair.mirror);
  }
};

/// Of this thread's line, the group's line `index`, which lies at `place`.
template <class Group>
TILEFFT_INLINE auto writer_of(const Group& group, int index, const typename Group::Place& place) {
  const auto line = group.site.template own_points<Operand::sink, typename Group::Output>(
      group.form, place, nullptr);
  if constexpr (Group::Site::kernel.form.finish.is_used()) {
    return KeptLine<Group, decltype(line)>{line, kept_line(group, index)};
  } else {
    return line;
  }
}

/// The values of a run for which `wanted(i)` holds. `writer(i)` is that of value i's line.
template <class Run, class Writers, class Wanted>
struct StagedSinkWindow {
  using distribution = typename Run::Distribution;

  const Writers& writer;
  const Wanted& wanted;

  template <class Complex>
  TILEFFT_INLINE void store(tile::multi_index<1> i, const Complex& value) const {
    const auto line = writer(i[0]);
    if (wanted(i[0])) line.write(Run::point(i[0])[1], value);
  }
};

/// Writes the results that the block has just put in shared memory.
template <class Group>
TILEFFT_INLINE void store_staged(const Group& group) {
  using Complex = typename Group::Complex;
  const LineForm& form = group.form;
  const Complex* shared = group.shared;
  constexpr int count = static_cast<int>(Group::Site::kernel.form.result_count());
  using Run = FlatRun<Group, Operand::sink, count>;
  constexpr tile::shared_layout layout = Run::staging.layout;
  const auto first = group.site.locate(0);
  const auto writer = [&](int i) { return group.site.writer(form, Run::place(group, i, first)); };
  const auto is_result = [&](int i) {
    if constexpr (Run::staging.interleave == 1) return i < group.site.line_count() * count;
    return Run::contains(i) && group.site.has_line(Run::point(i)[0]);
  };
  group.block.sync();
  const auto run =
      tile::generate_tile<Complex, typename Run::Distribution>(group.block, [&](auto i) {
        if (!Run::contains(i[0])) return Complex{};
        const auto x = Run::point(i[0]);
        const Complex result = form.sink.packing != Packing::folded
                                   ? Run::twiddled(group, i[0], Run::place(group, i[0], first),
                                                   shared[Run::shared_offset(i[0])])
                                   : line_result(form, group.fold_roots(), x[1], [&](int k) {
                                       return shared[layout.offset(tile::multi_index<2>{x[0], k})];
                                     });
        // Only a callback minds being run for a value that does not exist.
        return form.sink.chain.rank == 0 || is_result(i[0]) ? writer(i[0]).prepare(x[1], result)
                                                            : result;
      });
  const auto write = [&](const auto& wanted) {
    tile::store_tile(group.block,
                     StagedSinkWindow<Run, decltype(writer), decltype(wanted)>{writer, wanted},
                     run);
  };
  if constexpr (Run::staging.dense) {
    if (group.site.line_count() == Group::lines)
      return write([](int i) { return Run::contains(i); });
  }
  write(is_result);
}

/// The thread that holds Z[k], in the lower half, writes bins k and M - k. So only the upper half
/// changes threads.
template <class Group, class Tile>
TILEFFT_INLINE void store_folded(const Group& group, const Tile& results) {
  using Real = typename Group::Site::Real;
  using Output = typename Group::Output;
  constexpr int length = Group::length;
  constexpr tile::shared_layout layout = Group::Site::kernel.mirror;
  group.block.sync();
  tile::visit_tile(group.block, results, [&](auto x, const auto& value) {
    if (2 * x[1] >= length) group.shared[layout.offset(x)] = value;
  });
  group.block.sync();
  const int index = group.template own_line<Output>();
  const auto line = writer_of(group, index, group.site.locate(index));
  tile::static_distributed_tensor<Folded<Real>, Output> bins{};
  TILEFFT_UNROLL
  for (int d = 0; d < Output::register_count; ++d)
    bins.thread_buf_[d].value = results.thread_buf_[d];
  if (group.site.has_line(index)) {
    tile::update_tile(group.block, bins, [&](auto x, Folded<Real>& pair) {
      const int k = x[1];
      if (2 * k == length) pair.value = line.prepare(k, scaled(conj(pair.value), Real{2}));
      if (2 * k >= length) return;
      pair = fold(pair.value, group.mirror_of(x, pair.value),
                  tile::load_table(group.fold_roots() + k));
      pair = {line.prepare(k, pair.value), line.prepare(length - k, pair.mirror)};
    });
  }
  group.site.before_stores();
  if (!group.site.has_line(index)) return;
  tile::store_tile(group.block, SinkWindow<Group, decltype(line)>{line}, bins);
}

template <class Group, class Tile>
TILEFFT_INLINE void store_lines(const Group& group, const Tile& results) {
  using Site = typename Group::Site;
  using Output = typename Group::Output;
  if constexpr (Site::kernel.store.used) {
    group.block.sync();
    tile::store_shared<Site::kernel.store.layout>(group.block, group.shared, results);
    store_staged(group);
  } else if constexpr (Site::kernel.form.sink.packing == Packing::folded) {
    store_folded(group, results);
  } else {
    const int index = group.template own_line<Output>();
    const auto line = writer_of(group, index, group.template own_place<Output>());
    group.site.before_stores();
    if (!group.site.has_line(index)) return;
    tile::store_tile(group.block, SinkWindow<Group, decltype(line)>{line}, results);
  }
}

}  // namespace tilefft::kernels
