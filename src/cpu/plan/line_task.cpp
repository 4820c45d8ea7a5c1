#include "cpu/plan/line_task.hpp"

namespace tilefft::cpu_backend {
namespace {

Domain source_domain(const LineSide& side) {
  if (side.packing == Packing::folded || side.packing == Packing::mirrored) return Domain::half;
  const bool is_real = side.chain.steps.size == 0 ? side.real : side.chain.ends_real;
  return is_real || side.packing == Packing::pairs ? Domain::real : Domain::complex;
}

}  // namespace

LineTasks tasks_of(const Pass& pass) {
  const LineForm& form = pass.legs[0].form;
  PassFactors<double> factors = pass.factors;
  // The factors of a sum of products apply the norm, or what is left of it, and any conjugation.
  if (form.sum.quadratic)
    factors.write_real = factors.write_imaginary = form.sum.normed ? factors.write_real : 1;
  // The factors take pairs of reals to give twice their spectrum.
  const double gain = form.source.packing == Packing::pairs ? 2 : 1;
  const Domain from = source_domain(form.source);
  const double sign = from == Domain::real ? 1 : factors.read_imaginary;
  const PassFactors<double> all{sign, gain * factors.write_real, gain * factors.write_imaginary};

  if (const Mapping& map = form.source.map; map.is_used())
    return {{map.circle, Domain::real, Domain::real, map.arc, form.sink.map.arc, all, map.trig}};
  const Arc& input = form.source.arc;
  const Arc& output = form.sink.arc;
  const Domain to = form.real_result ? Domain::real : Domain::complex;
  if (!form.filtered) {
    const bool is_half = from == Domain::real && output.index_end() <= form.length / 2 + 1;
    return {{form.length, from, is_half ? Domain::half : to, input, output, all}};
  }
  const Domain spectrum = form.real_result ? Domain::half : Domain::complex;
  const Arc whole{{0, form.real_result ? form.length / 2 + 1 : form.length, 0}, {}};
  factors.read_imaginary = -1;
  return {{form.length, from, spectrum, input, whole, {sign, gain, gain}},
          LineTask{form.length, spectrum, to, whole, output, factors}};
}

}  // namespace tilefft::cpu_backend
