// Tries every number of lines per block, every way to share a line out, and staging either side.
#include <bit>

#include "gpu/plan/kernel_search.hpp"
#include "line/tables/factorize.hpp"

namespace tilefft {
namespace {

/// What the model misses in convolutions and four-step passes, which are bound by their work on
/// chip.
double measured_weight(const LineKernel& line, int resident_blocks) {
  const tile::fft_shape& fft = line.fft;
  const double values = 1.0 * fft.lines * fft.length() / fft.thread_count();
  // A lone block leaves memory idle while it finishes its frames. A band's weights are loaded once
  // for each few frames, and a thread with few values spends much on finding its line.
  const double lone = resident_blocks == 1 ? 1.15 : 1;
  if (line.form.finish.kind == Finish::Kind::overlap) return lone * (1 + 3 / values);
  if (line.form.finish.kind == Finish::Kind::bands)
    return lone * lone * (1 + 3 / std::min(values, 10.0)) * (1 + 0.2 / line.band_frames());
  if (line.form.source.map.chirped + line.form.sink.map.chirped > 0) {
    // A thread pays once for finding its line, but too few threads cannot hide their latency. A
    // lone block leaves memory idle while it multiplies by the chirp.
    const bool waits = resident_blocks == 1 && line.form.source.map.chirped > 0;
    // Lines of an odd length start anywhere in a sector.
    const double run_bytes = fft.lines * line.form.sink.element_bytes();
    const double ragged =
        line.form.sink.map.chirped > 0 ? 0.06 * std::max(256 / run_bytes - 1, 0.0) : 0;
    return (1 + 1.5 / values + 0.007 * values) * (1 + 0.02 * fft.stages.size) * (waits ? 1.12 : 1) *
           (1 + ragged);
  }
  if (line.form.source.map.step > 1 && line.store.used && fft.stages.size > 1) return 1.25;
  if (line.form.source.is_twiddled() && fft.thread_count() == Hardware::max_block_threads)
    return 1.1;
  // Below 29, a prime's own butterfly is mostly the quicker.
  if (line.method == Method::rader) return fft.length() < 28 ? 1.15 : 1;
  if (line.method != Method::bluestein) return 1;
  // Odd factors cost more than their arithmetic.
  const auto length = static_cast<unsigned>(fft.length());
  const unsigned odd = length >> std::countr_zero(length);
  return odd == 1 ? 1 : (odd < 9 ? 1.12 : (odd == 9 ? 1.15 : 1.25));
}

/// Whether long lines are so few that blocks of whole cache lines would leave multiprocessors
/// idle. They are then in L2 too, where short runs cost little.
bool is_one_wave(const Pass& pass) {
  const LineForm& form = pass.legs[0].form;
  return form.core_length() >= 512 && !form.finish.is_used() &&
         pass.batch.count * form.core_length() * pass.complex_bytes() <= 12 << 20;
}

/// Calls `visit` with each way to give the shape's first and last stages their data.
template <class Visit>
void for_each_staging(LineKernel& line, const LegPattern& pattern, int complex_bytes,
                      const Visit& visit) {
  const tile::fft_shape& fft = line.fft;
  const auto interleave = [&](const SidePattern& side) {
    return side.adjacent < max_adjacent && line.lines() % side.adjacent == 0 ? side.adjacent
                                                                             : line.lines();
  };
  if (line.method == Method::rader) {
    // An odd pitch spreads neighbouring lines over the banks. A twiddle needs each line's place.
    const LineForm& form = line.form;
    const tile::shared_layout packed{{static_cast<int>(form.core_length() | 1), 1}};
    line.load = {true, interleave(pattern.source), packed,
                 pattern.source.dense && !form.source.is_twiddled()};
    line.store = {true, interleave(pattern.sink), packed,
                  pattern.sink.dense && !form.sink.is_twiddled()};
    return visit();
  }
  const auto may_gain = [&](const SidePattern& side, int stage) {
    return interleave(side) < fft.lines &&
           side.adjacent * fft.threads_per_line(stage) * complex_bytes <= 128;
  };
  const bool may_load = may_gain(pattern.source, 0) && line.form.source.chain.trend_terms == 0;
  if (line.form.finish.is_used()) {
    line.load = line.store = {};
    return visit();
  }
  const bool may_store = may_gain(pattern.sink, line.fft_count() > 1 ? 0 : fft.stages.size - 1);
  // One stage has only one order.
  const bool must_store = fft.stages.size == 1 && pattern.source.order != pattern.sink.order;
  for (const bool load : {false, true}) {
    for (const bool store : {false, true}) {
      if ((load && !may_load) || (store ? !may_store && !must_store : must_store)) continue;
      line.load = {load, load ? interleave(pattern.source) : 1, {}, load && pattern.source.dense};
      line.store = {store, store ? interleave(pattern.sink) : 1, {}, store && pattern.sink.dense};
      visit();
    }
  }
}

}  // namespace

void search_lines(const Pass& pass, const Hardware& hardware, Ranking& ranking) {
  const LegPattern pattern = pattern_of(pass, 0);
  PassKernel kernel{pass.compute, pass.is_wide(), {LineKernel{pass.legs[0].form, {}}}};
  LineKernel& line = kernel.lines[0];
  const int halo = line.form.halo();
  const auto consider = [&] {
    // Its halo is transformed twice. Past half of a block's lines, a trip through memory is
    // cheaper.
    if (line.form.finish.is_used() && kernel.items < std::max(2 * halo, 2)) return;
    const int bytes = least_shared_values(line) * kernel.complex_bytes() +
                      (line.shares_offsets() ? kernel.items * kernel.offsets_bytes() : 0);
    if (bytes > hardware.block_shared_bytes) return;
    const Work work = work_of(line, pattern, pass.compute, hardware);
    kernel.resident_blocks =
        blocks_that_fit(work, bytes + bytes / line.fft.stages[0].radix, hardware);
    const double cost = cycles_of(work, kernel.resident_blocks) / (kernel.items - halo) *
                        measured_weight(line, kernel.resident_blocks);
    ranking.offer(cost, kernel, work, bytes);
  };

  std::set<int> counts = line_counts(pattern);
  if (is_one_wave(pass))
    std::erase_if(counts, [&](int lines) { return lines * kernel.complex_bytes() > 64; });
  const auto try_shape = [&](Method method, const tile::fft_shape& shape) {
    line.method = method;
    line.fft = shape;
    const int line_threads = shape.thread_count() * line.cofactor.short_lines();
    for (const int lines : counts) {
      if (lines * line_threads > Hardware::max_block_threads) break;
      if (lines * line_threads < Hardware::warp) continue;
      kernel.items = lines;
      line.fft.lines = lines * line.cofactor.short_lines();
      line.second_fft = {};
      if (const int last = shape.stages.size - 1;
          line.form.filtered && shape.stages[last].order != pattern.sink.order && last > 0) {
        line.second_fft = reversed(line.fft);
        line.second_fft.stages[last].order = pattern.sink.order;
      }
      for_each_staging(line, pattern, kernel.complex_bytes(), consider);
    }
  };
  const auto try_length = [&](Method method, long_index length, tile::thread_order first,
                              tile::thread_order last) {
    if (length * kernel.complex_bytes() > hardware.block_shared_bytes) return;
    for (const tile::fft_shape& shape : line_shapes(static_cast<int>(length), first, last))
      try_shape(method, shape);
  };

  const long_index core = line.form.core_length();
  if (rough_part(core) != 1) {
    for (const long_index padded : padded_lengths(least_padded_length(line.form)))
      try_length(Method::bluestein, padded, pattern.source.order, pattern.sink.order);
  }
  if (has_butterflies(core))
    try_length(Method::butterflies, core, pattern.source.order, pattern.sink.order);
  if (has_butterflies(core) && line.form.filtered && pattern.filter.order != pattern.sink.order)
    try_length(Method::butterflies, core, pattern.source.order, pattern.filter.order);
  const int prime = rader_prime(line.form);
  if (prime == 0) return;
  // Twiddles are looked up while all of a thread's values are in flight.
  const int most_registers = line.form.is_twiddled() ? 104 : 160;
  for (const Cofactor& cofactor : cofactors_of(line.form)) {
    line.cofactor = cofactor;
    for (const auto order : {tile::thread_order::along_lines, tile::thread_order::across_lines})
      try_length(Method::rader, prime - 1, order, order);
    // In one thread, Rader's method needs no exchange and its permutation is constant.
    if ((prime - 1) * kernel.complex_bytes() / 4 <= most_registers)
      try_shape(Method::rader, {1, {tile::fft_stage{prime - 1}}});
  }
}

}  // namespace tilefft
