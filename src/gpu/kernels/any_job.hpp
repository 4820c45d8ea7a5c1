// The kernels that serve every small job: they read all of its form at run time, steps included.
//
// A line's reader and writer have dozens of accesses, and code for every type and step at each
// would take minutes to compile. So the elements pass through a plain copy of the line in shared
// memory.
#pragma once

#include "gpu/kernels/any_length.hpp"

namespace tilefft::kernels {

struct NoCallback {
  template <class Complex>
  TILEFFT_INLINE Complex operator()(const Complex& value, const long_index* /*index*/,
                                    void* /*user*/) const {
    return value;
  }
};

template <class Real>
TILEFFT_INLINE auto any_memory(const LineForm& form, int operand,
                               const WideArguments<Real>& arguments, const Offsets& place,
                               const NoCallback& none) {
  const bool is_sink = operand == Operand::sink;
  return make_stepped<AnySide>(
      plain_memory(is_sink ? form.sink : form.source, operand, arguments, place), form, arguments,
      place, 0, is_sink ? arguments.store : arguments.load, none);
}

/// The `Knowledge` of those copies: they are whole lines of complex values, with no steps.
template <class Real, bool IsTrig>
struct CopiedLines {
  static constexpr int batch = 1;
  template <int Side>
  static constexpr bool is_mapped = IsTrig;
  template <int Side>
  static constexpr bool is_twiddled = false;

  tile::complex<Real>* first;

  TILEFFT_INLINE static LineForm form_of(const LineForm& given) {
    LineForm form{given.length, {}, {}, !IsTrig && given.filtered, given.real_result};
    form.filter_map.real = given.filter_map.real;
    const auto describe = [&](LineSide& copy, const LineSide& side) {
      copy.arc.head.count = given.length;
      copy.packing = side.packing;
      copy.scalar = sizeof(Real) == 4 ? Scalar::float32 : Scalar::float64;
      copy.contiguous = true;
      copy.chain.ends_real = side.chain.ends_real;
      if constexpr (IsTrig) {
        copy.map.circle = copy.map.arc.head.count = side.map.circle;
        copy.map.length = side.map.length;
        copy.map.trig = side.map.trig;
        copy.roots = side.roots;
      }
    };
    describe(form.source, given.source);
    describe(form.sink, given.sink);
    return form;
  }

  template <int Side>
  TILEFFT_INLINE PlainMemory<Real> memory(const LineForm& form,
                                          const AnyLengthArguments<Real>& arguments,
                                          const Offsets& /*place*/, int index) const {
    return {Side == Operand::sink ? form.sink : form.source,
            reinterpret_cast<char*>(first + index * arguments.shape.copy_pitch), 0};
  }
};

/// For whole lines with no callback and no paired reals: those of FFTs, or of DCTs and DSTs.
template <bool IsTrig, class Real, class Block>
TILEFFT_INLINE void transform_any_job(const Block& block, unsigned index,
                                      const AnyLengthArguments<Real>& arguments, void* shared) {
  using Complex = tile::complex<Real>;
  const LineForm& form = arguments.form;
  const AnyLengthShape& shape = arguments.shape;
  const CopiedLines<Real, IsTrig> copies{static_cast<Complex*>(shared) +
                                         shape.lines() * shape.line_pitch};
  const AnyLengthLines lines(block, index, arguments, copies, shared);
  const auto count = static_cast<int>(IsTrig ? form.source.map.circle : form.length);
  const NoCallback none;

  const auto reading = lines.share_of(shape.source);
  const auto source = any_memory(form, Operand::source, arguments, lines.place_of(reading), none);
  const Arc& input = IsTrig ? form.source.map.arc : form.source.arc;
  Complex* copy = copies.first + reading.line.index * shape.copy_pitch;
  TILEFFT_NO_UNROLL
  for (int n = reading.own; n < count; n += shape.line_threads())
    copy[n] = input.contains(n) ? source.fetch(input.position(n)) : Complex{};
  const int terms = IsTrig ? 0 : form.source.chain.trend_terms;
  if (terms > 0) {
    const LineTrend<Real> trend(input, false, terms);
    const auto fits = fit_trends<1>(
        block, shape, reading.own, trend, count, [&](long_index n) { return copy[n]; },
        reinterpret_cast<Trend<Real>*>(copies.first + shape.lines() * shape.copy_pitch) +
            reading.line.index);
    TILEFFT_NO_UNROLL
    for (int n = reading.own; n < count; n += shape.line_threads())
      copy[n] = trend.stored_part(
          n, trend.without(fits.second, n, trend.without(fits.first, n, copy[n])));
  }
  TILEFFT_NO_UNROLL
  for (int n = reading.own; n < count && form.source.chain.steps.size > 0;
       n += shape.line_threads()) {
    if (input.contains(n)) copy[n] = source.prepare(input.position(n), copy[n]);
  }
  block.sync();

  lines.load(reading, {});
  lines.transform();
  const auto writing = lines.share_of(shape.sink);
  lines.store(writing);

  block.sync();
  const auto sink = any_memory(form, Operand::sink, arguments, lines.place_of(writing), none);
  const Arc& output = IsTrig ? form.sink.map.arc : form.sink.arc;
  copy = copies.first + writing.line.index * shape.copy_pitch;
  TILEFFT_NO_UNROLL
  for (int n = writing.own; n < output.index_end() && writing.exists; n += shape.line_threads()) {
    if (output.contains(n))
      sink.store(output.position(n), sink.prepare(output.position(n), copy[n]));
  }
}

/// The pass that only sums. One block finishes each of its sums, which `adders` threads share. It
/// has `threads` in all, and as many values of shared memory. `table` points to the pass's form.
template <class Real, class Block>
TILEFFT_INLINE void sum_any_points(const Block& block, unsigned index, int threads,
                                   const SumArguments<Real>& arguments, void* memory) {
  using Complex = tile::complex<Real>;
  const LineForm& form = *reinterpret_cast<const LineForm*>(arguments.table);
  const int thread = block.thread();
  const int columns = threads / arguments.adders;
  const long_index item = long_index{index} * columns + thread % columns;
  const bool exists = item < arguments.batch.count;
  const Offsets place = arguments.batch.offsets_of(exists ? item : 0);

  RunningSum<Real> own;
  const NoCallback none;
  for (long_index term = thread / columns; exists && term < arguments.terms.count;
       term += arguments.adders) {
    const Offsets line = place.plus(1, arguments.terms.offsets_of(term));
    const auto read = [&](int operand) {
      return plain_memory<Real>(form.source, operand, arguments, line).fetch(0);
    };
    const Complex second = form.sum.crossed ? read(Operand::second) : Complex{};
    const auto steps = make_term<AnySide>(form, arguments, line, none);
    own.add(scaled(steps.add({}, 0, read(Operand::source), second), arguments.shrink));
  }

  auto* shared = static_cast<Complex*>(memory);
  Complex sum = own.total;
  for (int half = threads / 2; half >= columns; half /= 2) {
    if (thread >= half && thread < 2 * half) shared[thread] = sum;
    block.sync();
    if (thread < half) sum = sum + shared[thread + half];
  }
  if (thread >= columns || !exists || !carry_over(arguments, item, sum)) return;
  const auto sink = any_memory(form, Operand::sink, arguments, place, none);
  const Complex result = sink.prepare(0, {sum.re * arguments.sum_factors.write_real,
                                          sum.im * arguments.sum_factors.write_imaginary});
  sink.store(0, result);
}

}  // namespace tilefft::kernels
