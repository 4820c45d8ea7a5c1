// How a kernel for any length reaches the elements of a line.
//
// What it knows of the form when it is compiled is a `Knowledge`. `KnownClass` has the types, steps
// and kinds of arc as constants, and only the lengths at run time. any_job.hpp has the other.
#pragma once

#include "gpu/kernels/any_length_arguments.hpp"
#include "line/access.hpp"
#include "line/mapping.hpp"

#ifdef __CUDA_ARCH__
#define TILEFFT_ASSUME(fact) __builtin_assume(fact)
#else
#define TILEFFT_ASSUME(fact) static_cast<void>(0)
#endif

namespace tilefft::kernels {

template <class Real>
TILEFFT_INLINE PlainMemory<Real> plain_memory(const LineSide& side, int operand,
                                              const WideArguments<Real>& arguments,
                                              const Offsets& place) {
  return {side, arguments.bases[operand] + place[operand], arguments.strides[0][operand]};
}

TILEFFT_INLINE constexpr bool is_plain(const LineSide& side) {
  return side.scalar == Scalar::float32 && side.packing == Packing::plain && !side.is_stepped() &&
         !side.map.is_used() && !side.is_twiddled();
}

/// `Spec::form` is the class, and `Callbacks` has the members `load` and `store`.
template <class Spec, class Callbacks>
struct KnownClass {
  /// The values that a thread has in flight. Only the plainest lines gain by more.
  static constexpr int batch = is_plain(Spec::form.source) && is_plain(Spec::form.sink) ? 8 : 4;
  template <int Side>
  static constexpr bool is_mapped =
      (Side == Operand::source ? Spec::form.source : Spec::form.sink).map.is_used();
  template <int Side>
  static constexpr bool is_twiddled =
      (Side == Operand::source ? Spec::form.source : Spec::form.sink).is_twiddled();

  Callbacks callbacks;

  TILEFFT_INLINE static LineForm form_of(const LineForm& given) {
    constexpr LineForm known = Spec::form;
    LineForm form = known;
    for_each_number(form, given, [](long_index& number, long_index actual) {
      if (number == is_zero) return;
      const bool is_32_bits = number == is_short;
      number = is_32_bits ? static_cast<unsigned>(actual) : actual;
      TILEFFT_ASSUME(number > 0);
      if (is_32_bits) TILEFFT_ASSUME(number < long_number);
    });
    const auto keep_whole = [&](LineSide& side, const LineSide& its_class) {
      if (its_class.arc.head.count == is_all) side.arc.head.count = form.length;
      if (its_class.map.arc.head.count == is_all) side.map.arc.head.count = side.map.all();
    };
    keep_whole(form.source, known.source);
    keep_whole(form.sink, known.sink);
    return form;
  }

  template <int Side, class Real>
  TILEFFT_INLINE auto memory(const LineForm& form, const AnyLengthArguments<Real>& arguments,
                             const Offsets& place, int /*index*/) const {
    constexpr bool is_source = Side == Operand::source;
    const auto plain = plain_memory(is_source ? form.source : form.sink, Side, arguments, place);
    if constexpr (!(is_source ? Spec::form.source : Spec::form.sink).is_stepped()) {
      return plain;
    } else if constexpr (is_source) {
      return make_stepped<KnownSide<Spec::form.source>>(plain, form, arguments, place, 0,
                                                        arguments.load, callbacks.load);
    } else {
      return make_stepped<KnownSide<Spec::form.sink>>(plain, form, arguments, place, 0,
                                                      arguments.store, callbacks.store);
    }
  }
};

/// What decides the course of a kernel.
struct LineTraits {
  bool filtered;
  bool halves;
  /// Whether the results are half a spectrum, which two of the core's make each of.
  bool folds;
  bool detrends;
  bool fits_trend;
  int length;
  int inputs;
  int results;
};

/// One line. Each member makes the form anew, so that its constants fold before it is inlined.
template <class Real, class Knowledge>
struct AnyLengthLine {
  using Complex = tile::complex<Real>;

  const AnyLengthArguments<Real>& arguments;
  const Knowledge& knowledge;
  Offsets place;
  /// Among the block's lines.
  int index;

  TILEFFT_FOLD_FIRST static LineTraits traits_of(const LineForm& given,
                                                 const AnyLengthShape& shape) {
    const LineForm form = Knowledge::form_of(given);
    return {form.filtered,
            form.halves(),
            form.sink.packing == Packing::folded,
            form.source.chain.trend_terms > 0,
            form.fits_trend,
            shape.length,
            shape.inputs,
            shape.results};
  }

  /// As in `LineReader`, `LineFilter` and `LineWriter`.
  template <class Index>
  TILEFFT_FOLD_FIRST Complex fetch(Index k) const {
    TILEFFT_ASSUME(k >= 0);
    return reader(Knowledge::form_of(arguments.form)).fetch(k);
  }
  TILEFFT_FOLD_FIRST Complex finish(int k, Complex value) const {
    TILEFFT_ASSUME(k >= 0);
    return reader(Knowledge::form_of(arguments.form)).finish(k, value);
  }
  TILEFFT_FOLD_FIRST Complex filtered(int k, Complex value, Complex mirror) const {
    const LineForm form = Knowledge::form_of(arguments.form);
    return LineFilter<Real>{form, arguments.bases[Operand::filter] + place[Operand::filter],
                            arguments.strides[0][Operand::filter], arguments.table,
                            place[Operand::start]}(k, value, mirror);
  }
  TILEFFT_FOLD_FIRST Complex prepare(int k, Complex value) const {
    TILEFFT_ASSUME(k >= 0);
    return writer(Knowledge::form_of(arguments.form)).prepare(k, value);
  }
  TILEFFT_FOLD_FIRST void write(int k, Complex value) const {
    TILEFFT_ASSUME(k >= 0);
    writer(Knowledge::form_of(arguments.form)).write(k, value);
  }

  TILEFFT_FOLD_FIRST LineTrend<Real> trend() const {
    return LineTrend<Real>(Knowledge::form_of(arguments.form).source);
  }

 private:
  template <int Side>
  TILEFFT_INLINE auto mapped(const LineForm& form) const {
    const auto line = knowledge.template memory<Side>(form, arguments, place, index);
    if constexpr (Knowledge::template is_mapped<Side>) {
      return make_mapped(form, Side == Operand::source, line, arguments, place, arguments.table);
    } else {
      return line;
    }
  }
  TILEFFT_INLINE auto reader(const LineForm& form) const {
    const auto line = mapped<Operand::source>(form);
    return LineReader<Real, decltype(line)>{form, line, arguments.factors, arguments.table};
  }
  TILEFFT_INLINE auto writer(const LineForm& form) const {
    const auto line = mapped<Operand::sink>(form);
    return LineWriter<Real, decltype(line)>{form, line, arguments.factors};
  }
};

}  // namespace tilefft::kernels
