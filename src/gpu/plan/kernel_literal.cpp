#include "gpu/plan/kernel_literal.hpp"

#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tilefft {
namespace {

/// Each overload unpacks its struct whole, so a new member breaks the build until it is spelled.
struct Speller {
  template <class... Members>
  std::string braces(const Members&... members) const {
    return fmt::format("{{{}}}", fmt::join(std::vector<std::string>{(*this)(members)...}, ","));
  }

  template <class Enum>
  static std::string named(const char* type, Enum value) {
    return fmt::format("{}({})", type, static_cast<int>(value));
  }

  template <class Range>
  std::string each(const Range& items) const {
    std::vector<std::string> spelled;
    std::ranges::transform(items, std::back_inserter(spelled), *this);
    return fmt::format("{{{}}}", fmt::join(spelled, ","));
  }

  std::string operator()(std::integral auto value) const { return fmt::to_string(value); }
  std::string operator()(Packing value) const { return named("Packing", value); }
  std::string operator()(Method value) const { return named("Method", value); }
  std::string operator()(Scalar value) const { return named("Scalar", value); }
  std::string operator()(Operation value) const { return named("Operation", value); }
  std::string operator()(tile::thread_order value) const {
    return named("tile::thread_order", value);
  }
  template <class T, int Capacity>
  std::string operator()(const tile::list<T, Capacity>& items) const {
    return each(items);
  }
  template <std::size_t Size>
  std::string operator()(const int (&items)[Size]) const {
    return each(items);
  }

  std::string operator()(const Run& value) const {
    const auto& [first, count, at] = value;
    return braces(first, count, at);
  }
  std::string operator()(const Arc& value) const {
    const auto& [head, wrapped] = value;
    return braces(head, wrapped);
  }
  std::string operator()(const ElementStep& value) const {
    const auto& [operation, real, operand, contiguous] = value;
    return braces(operation, real, operand, contiguous);
  }
  std::string operator()(const Bounds& value) const {
    const auto& [count, along, operand] = value;
    return count > 0 ? braces(count, along, operand) : braces();
  }
  std::string operator()(const Chain& value) const {
    const auto& [steps, touches_memory, rank, ends_real, trend_terms, bounds] = value;
    return braces(steps, touches_memory, rank, ends_real, trend_terms, bounds);
  }
  std::string operator()(const Trig& value) const {
    const auto& [type, sine, orthogonal] = value;
    return braces(type, sine, orthogonal);
  }
  std::string operator()(const RootTable& value) const {
    const auto& [period, range, low_bits] = value;
    return braces(period, range, low_bits);
  }
  std::string operator()(const Fraction& value) const {
    const auto& [high, low] = value;
    return fmt::format("{{{}U,{}U}}", high, low);
  }
  std::string operator()(const Mapping& value) const {
    const auto& [circle, arc, length, trig, step, halved, chirped, real, trend_terms,
                 half_reciprocal] = value;
    return value.is_used() ? braces(circle, arc, length, trig, step, halved, chirped, real,
                                    trend_terms, half_reciprocal)
                           : braces();
  }
  std::string operator()(const FilterMap& value) const {
    const auto& [step, mirror, real] = value;
    return braces(step, mirror, real);
  }
  std::string operator()(const LineSide& value) const {
    const auto& [arc, packing, scalar, real, contiguous, paired, on_chip, chain, map, roots,
                 streams] = value;
    return braces(arc, packing, scalar, real, contiguous, paired, on_chip, chain, map, roots,
                  streams);
  }
  std::string operator()(const Summation& value) const {
    const auto& [used, crossed, quadratic, normed, twins, scattered, term] = value;
    return used ? braces(used, crossed, quadratic, normed, twins, scattered, term) : braces();
  }
  std::string operator()(Finish::Kind value) const { return named("Finish::Kind", value); }
  std::string operator()(const Finish& value) const {
    const auto& [kind, hop] = value;
    return value.is_used() ? braces(kind, hop) : braces();
  }
  std::string operator()(const LineForm& value) const {
    const auto& [length, source, sink, filtered, real_result, axis, sum, filter_map, fits_trend,
                 finish] = value;
    return braces(length, source, sink, filtered, real_result, axis, sum, filter_map, fits_trend,
                  finish);
  }
  std::string operator()(const tile::shared_layout& value) const {
    const auto& [strides, period, skew] = value;
    return braces(strides, period, skew);
  }
  std::string operator()(const tile::fft_stage& value) const {
    const auto& [radix, butterflies, order, exchange] = value;
    return braces(radix, butterflies, order, exchange);
  }
  std::string operator()(const tile::fft_shape& value) const {
    const auto& [lines, stages] = value;
    return braces(lines, stages);
  }
  std::string operator()(const Staging& value) const {
    const auto& [used, interleave, layout, dense] = value;
    return braces(used, interleave, layout, dense);
  }
  std::string operator()(const CrossAxis& value) const {
    const auto& [slot, length] = value;
    return braces(slot, length);
  }
  std::string operator()(const Cofactor& value) const {
    const auto& [first, second, is_real] = value;
    return braces(first, second, is_real);
  }
  std::string operator()(const LineKernel& value) const {
    const auto& [form, fft, second_fft, load, store, mirror, slot, cross, shared_at, table_at,
                 loads_ahead, prefetches, method, cofactor] = value;
    return braces(form, fft, second_fft, load, store, mirror, slot, cross, shared_at, table_at,
                  loads_ahead, prefetches, method, cofactor);
  }
  std::string operator()(const PassKernel& value) const {
    const auto& [compute, wide, lines, items, cluster, chip_strides, resident_blocks] = value;
    return braces(compute, wide, lines, items, cluster, chip_strides, resident_blocks);
  }
};

}  // namespace

std::string to_literal(const PassKernel& kernel) { return Speller{}(kernel); }

std::string to_literal(const RelayKernel& kernel) { return Speller{}.each(kernel.passes); }

std::string to_literal(const LineForm& form) { return Speller{}(form); }

}  // namespace tilefft
