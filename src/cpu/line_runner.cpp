#include "cpu/line_runner.hpp"

#include "planner/arguments.hpp"
#include "planner/line_access.hpp"
#include "planner/twiddles.hpp"

namespace tilefft::cpu_backend {

template <class Real>
LineRunner<Real>::LineRunner(const LineForm& form) : form_(form), fft_(form.core_length()) {
  append_fold_roots(form, fold_roots_);
}

template <class Real>
void LineRunner<Real>::run(const Problem& problem, const Launch& launch, Complex* work) const {
  const WideArguments<Real> arguments = wide_arguments<Real>(problem, launch);
  const LineForm form = form_;  // A local, so that the compiler knows that no store changes it.
  const auto gather = [&]<class Memory>(const Memory& memory) {
    const LineReader<Real, Memory> reader{form, memory, arguments.factors, fold_roots_.data()};
    for (long_index k = 0; k < form.core_length(); ++k) work[k] = reader(k);
  };
  const auto scatter = [&]<class Memory>(const Memory& memory, const Complex* results) {
    const LineWriter<Real, Memory> writer{form, memory, arguments.factors};
    const auto core = [results](long_index k) { return results[k]; };
    for (long_index k = 0; k < form.result_count(); ++k) {
      writer.write(k, writer.prepare(k, line_result(form, fold_roots_.data(), k, core)));
    }
  };

  for (long_index item = 0; item < arguments.batch.count; ++item) {
    const Offsets line = arguments.batch.offsets_of(item);
    const auto plain = [&](const LineSide& side, int lane) {
      return PlainMemory<Real>{side, arguments.bases[lane] + line[lane],
                               arguments.strides[0][lane]};
    };
    if (form.source.is_stepped()) {
      gather(make_stepped<AnySide>(plain(form.source, Lane::source), form, arguments, line, 0,
                                   arguments.load, HostCallback{problem.load}));
    } else {
      gather(plain(form.source, Lane::source));
    }
    const Complex* results = fft_.transform(work);
    if (form.filtered) results = filter(arguments, line, results, work);
    if (form.sink.is_stepped()) {
      scatter(make_stepped<AnySide>(plain(form.sink, Lane::sink), form, arguments, line, 0,
                                    arguments.store, HostCallback{problem.store}),
              results);
    } else {
      scatter(plain(form.sink, Lane::sink), results);
    }
  }
}

template <class Real>
auto LineRunner<Real>::filter(const WideArguments<Real>& arguments, const Offsets& line,
                              const Complex* spectrum, Complex* work) const -> const Complex* {
  const long_index length = form_.core_length();
  const LineFilter<Real> product{form_, arguments.bases[Lane::filter] + line[Lane::filter],
                                 arguments.strides[0][Lane::filter], fold_roots_.data()};
  Complex* saved = work + fft_.work_size();
  std::copy_n(spectrum, length, saved);
  for (long_index k = 0; k < length; ++k)
    work[k] = product(k, saved[k], saved[k == 0 ? 0 : length - k]);
  return fft_.transform(work);
}

template class LineRunner<float>;
template class LineRunner<double>;

}  // namespace tilefft::cpu_backend
