// Runs a pass of one axis on the host, element by element, through the definitions in line/ that
// the GPU's kernels are built from.
#pragma once

#include <vector>

#include "cpu/fft/line_fft.hpp"
#include "line/mapping.hpp"
#include "line/sums.hpp"
#include "line/tables/twiddles.hpp"
#include "runtime/arguments.hpp"
#include "runtime/host_callback.hpp"

namespace tilefft::testing {

template <class Real>
class PassByDefinition {
 public:
  PassByDefinition(const Problem& problem, const Launch& launch)
      : launch_(launch),
        form_(without_pairing(launch.pass).legs[0].form),
        arguments_(sum_arguments<Real>(problem, launch)),
        fft_(cpu_backend::make_line_fft<Real>({form_.core_length()})) {
    append_line_roots(form_, roots_);
  }

  void run() const {
    for (long_index item = 0; item < arguments_.batch.count; ++item) {
      const Offsets line = arguments_.batch.offsets_of(item);
      if (form_.sum.used) {
        const Values sums = sum(item, line);
        if (launch_.last) write(line, arguments_.sum_factors, sums);
      } else {
        write(line, arguments_.factors, results(line, Operand::source));
      }
    }
  }

 private:
  using Complex = tile::complex<Real>;
  using Values = std::vector<Complex>;

  template <class Use>
  void with_memory(const Offsets& line, int operand, const Use& use) const {
    const bool is_sink = operand == Operand::sink;
    const PlainMemory<Real> plain{is_sink ? form_.sink : form_.source,
                                  arguments_.bases[operand] + line[operand],
                                  arguments_.strides[0][operand]};
    const HostCallback callback{is_sink ? launch_.steps.store : launch_.steps.load};
    const auto stepped = make_stepped<AnySide>(
        plain, form_, arguments_, line, 0, is_sink ? arguments_.store : arguments_.load, callback);
    if (!plain.side.map.is_used()) return use(stepped);
    use(make_mapped(form_, !is_sink, stepped, arguments_, line, roots_.data()));
  }

  Complex twiddled(bool is_source, const Offsets& line, long_index k, const Complex& value) const {
    const LineSide& side = is_source ? form_.source : form_.sink;
    if (!side.is_twiddled()) return value;
    return value * root_from(side.roots, roots_.data() + form_.side_roots_at(is_source),
                             line[Operand::start] * k);
  }

  /// Returns the level and the slope of each round.
  Values detrend(Values& values) const {
    const LineTrend<Real> line(form_.source);
    Values fits;
    for (int round = 0; round < trend_rounds; ++round) {
      Trend<Real> sums;
      for (long_index k = 0; k < std::ssize(values); ++k) line.add(sums, k, values[k]);
      const Trend<Real> trend = line.fit(sums);
      for (long_index k = 0; k < std::ssize(values); ++k)
        values[k] = line.stored_part(k, line.without(trend, k, values[k]));
      fits.insert(fits.end(), {trend.level, trend.slope});
    }
    return fits;
  }

  void transform(Values& values) const {
    std::vector<char> space(fft_->work_bytes(1));
    fft_->transform({values.data(), 0}, {values.data(), 0}, 1, {space.data()});
  }

  Values filtered(const Offsets& line, const Values& values) const {
    const LineFilter<Real> product{form_, arguments_.bases[Operand::filter] + line[Operand::filter],
                                   arguments_.strides[0][Operand::filter], roots_.data(),
                                   line[Operand::start]};
    Values products;
    for (long_index k = 0; k < std::ssize(values); ++k)
      products.push_back(product(k, values[k], values[k == 0 ? 0 : values.size() - k]));
    return products;
  }

  Values results(const Offsets& line, int operand) const {
    Values values(form_.core_length());
    Values fits;
    with_memory(line, operand, [&]<class Memory>(const Memory& memory) {
      const LineReader<Real, Memory> reader{form_, memory, arguments_.factors, roots_.data()};
      for (long_index k = 0; k < std::ssize(values); ++k) values[k] = reader.fetch(k);
      if (form_.source.chain.trend_terms > 0) fits = detrend(values);
      for (long_index k = 0; k < std::ssize(values); ++k)
        values[k] = twiddled(true, line, k, reader.finish(k, values[k]));
    });
    if (form_.fits_trend) return fits;
    transform(values);
    if (form_.filtered) transform(values = filtered(line, values));
    Values all;
    for (long_index k = 0; k < form_.result_count(); ++k)
      all.push_back(line_result(form_, roots_.data(), k, [&](long_index i) { return values[i]; }));
    return all;
  }

  Values sum(long_index item, const Offsets& first) const {
    std::vector<RunningSum<Real>> running(form_.result_count());
    const HostCallback callback{launch_.steps.store};
    for (long_index i = 0; i < arguments_.terms.count; ++i) {
      const Offsets line = first.plus(1, arguments_.terms.offsets_of(i));
      const Values firsts = results(line, Operand::source);
      const Values seconds = form_.sum.crossed ? results(line, Operand::second) : firsts;
      const auto term = make_term<AnySide>(form_, arguments_, line, callback);
      for (long_index k = 0; k < form_.result_count(); ++k)
        running[k].add(scaled(term.add({}, k, firsts[k], seconds[k]), arguments_.shrink));
    }
    Values sums;
    for (long_index k = 0; k < form_.result_count(); ++k)
      carry_over(arguments_, item * form_.result_count() + k, sums.emplace_back(running[k].total));
    return sums;
  }

  void write(const Offsets& line, const PassFactors<Real>& factors, const Values& values) const {
    with_memory(line, Operand::sink, [&]<class Memory>(const Memory& memory) {
      const LineWriter<Real, Memory> writer{form_, memory, factors};
      for (long_index k = 0; k < form_.result_count(); ++k)
        writer.write(k, writer.prepare(k, twiddled(false, line, k, values[k])));
    });
  }

  const Launch& launch_;
  LineForm form_;
  SumArguments<Real> arguments_;
  std::unique_ptr<cpu_backend::LineFft<Real>> fft_;
  Values roots_;
};

}  // namespace tilefft::testing
