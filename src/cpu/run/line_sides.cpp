#include "cpu/run/line_sides.hpp"

#include "cpu/fft/work.hpp"
#include "line/tables/twiddles.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Calls `use(memory)` with the line of `operand`.
template <class Real, class Use>
void with_memory(const LineForm& form, const WideArguments<Real>& arguments, const Offsets& line,
                 int operand, const HostCallback& callback, const tile::complex<Real>* roots,
                 const Use& use) {
  const bool is_sink = operand == Operand::sink;
  const PlainMemory<Real> plain{is_sink ? form.sink : form.source,
                                arguments.bases[operand] + line[operand],
                                arguments.strides[0][operand]};
  if (!plain.side.is_stepped() && !plain.side.map.is_used()) return use(plain);
  const auto stepped = make_stepped<AnySide>(plain, form, arguments, line, 0,
                                             is_sink ? arguments.store : arguments.load, callback);
  if (!plain.side.map.is_used()) return use(stepped);
  use(make_mapped(form, !is_sink, stepped, arguments, line, roots));
}

template <class Real>
tile::complex<Real> converted(const tile::complex<double>& value) {
  return {static_cast<Real>(value.re), static_cast<Real>(value.im)};
}

/// One round. It adds in double, because one thread adds up the whole line, and subtracts the fit
/// as it is rounded, which it returns.
template <class Real>
Trend<Real> subtract_trend(const LineForm& form, tile::complex<Real>* values) {
  const LineTrend<double> wide(form.source);
  Trend<double> sums;
  for (long_index k = 0; k < form.core_length(); ++k)
    wide.add(sums, k, tile::complex<double>{values[k].re, values[k].im});
  const auto [level, slope] = wide.fit(sums);
  const Trend<Real> trend{converted<Real>(level), converted<Real>(slope)};
  const LineTrend<Real> line(form.source);
  for (long_index k = 0; k < form.core_length(); ++k)
    values[k] = line.stored_part(k, line.without(trend, k, values[k]));
  return trend;
}

template <class Real>
std::array<Trend<Real>, trend_rounds> detrend(const LineForm& form, tile::complex<Real>* values) {
  const Run& head = form.source.arc.head;
  const auto sample = [&](int i) {
    return values[(head.first + head.count * i / 3) / (form.halves() ? 2 : 1)];
  };
  const std::array samples{sample(0), sample(1), sample(2)};
  std::array<Trend<Real>, trend_rounds> fits{subtract_trend(form, values)};
  for (int i = 0; i < 3; ++i) {
    if (!TrendGauge<Real>().add(samples[i], sample(i)).dwarfs_signal()) continue;
    fits[1] = subtract_trend(form, values);
    break;
  }
  return fits;
}

}  // namespace

template <class Real>
LineSides<Real>::LineSides(const LineForm& form) : form_(form) {
  append_line_roots(form, roots_);
  // A kernel may read one real more.
  roots_.emplace_back();
  table_bytes_made += roots_.capacity() * sizeof(Complex);
}

template <class Real>
void LineSides<Real>::read(const WideArguments<Real>& arguments, const Offsets& line, int operand,
                           const HostCallback& callback, Complex* values) const {
  std::array<Trend<Real>, trend_rounds> fits;
  with_memory(form_, arguments, line, operand, callback, roots(),
              [&]<class Memory>(const Memory& memory) {
                const LineReader<Real, Memory> reader{form_, memory, arguments.factors, roots()};
                const long_index length = form_.core_length();
                for (long_index k = 0; k < length; ++k) values[k] = reader.fetch(k);
                if (form_.source.chain.trend_terms > 0) fits = detrend(form_, values);
                for (long_index k = 0; k < length; ++k) values[k] = reader.finish(k, values[k]);
              });
  if (form_.fits_trend) std::copy(fits.begin(), fits.end(), reinterpret_cast<Trend<Real>*>(values));
  for (long_index k = 0; form_.source.is_twiddled() && k < form_.length; ++k)
    values[k] = values[k] * twiddle(true, line, k);
}

template <class Real>
void LineSides<Real>::write(const WideArguments<Real>& arguments, const PassFactors<Real>& factors,
                            const Offsets& line, const HostCallback& callback,
                            const Complex* results) const {
  with_memory(form_, arguments, line, Operand::sink, callback, roots(),
              [&]<class Memory>(const Memory& memory) {
                const LineWriter<Real, Memory> writer{form_, memory, factors};
                const long_index count = form_.result_count();
                for (long_index k = 0; k < count; ++k) {
                  writer.write(k, writer.prepare(k, form_.sink.is_twiddled()
                                                        ? results[k] * twiddle(false, line, k)
                                                        : results[k]));
                }
              });
}

template <class Real>
void LineSides<Real>::filter(const WideArguments<Real>& arguments, const Offsets& line,
                             Complex* values) const {
  const long_index length = form_.core_length();
  const LineFilter<Real> product{form_, arguments.bases[Operand::filter] + line[Operand::filter],
                                 arguments.strides[0][Operand::filter], roots(),
                                 line[Operand::start]};
  for (long_index k = 0; 2 * k <= length; ++k) {
    const long_index other = k == 0 ? 0 : length - k;
    const Complex value = values[k];
    const Complex mirror = values[other];
    values[k] = product(k, value, mirror);
    values[other] = product(other, mirror, value);
  }
}

template class LineSides<float>;
template class LineSides<double>;

}  // namespace tilefft::cpu_backend
