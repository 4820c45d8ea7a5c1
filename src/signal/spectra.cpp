// The front doors to `SpectrumRunner`.
#include <tuple>

#include "api/devices.hpp"
#include "runtime/captured.hpp"
#include "signal/spectrum_runner.hpp"
#include "support/recent.hpp"

namespace tilefft {
namespace {

using Shared = std::shared_ptr<const SpectrumRunner>;
using RunnerKey = std::tuple<SpectrumJob, View, View, View, const Backend*>;

auto& runners = *new Recent<RunnerKey, Shared>(
    16, most_cached_bytes, [](const Shared& runner) { return runner->table_bytes(); });

}  // namespace

Shared cached_runner(const SpectrumJob& job, const View& signal, const View* second,
                     const View& output) {
  const RunnerKey key{job, without_data(signal), without_data(second == nullptr ? signal : *second),
                      without_data(output), &backend_of(signal.device)};
  return runners.find_or_make(
      key, [&] { return std::make_shared<const SpectrumRunner>(job, signal, second, output); });
}

SpectrumInfo run_spectrum(const SpectrumJob& job, const View& signal, const View* second,
                          const View& output, Stream stream) {
  const Shared runner = cached_runner(job, signal, second, output);
  if (stream != nullptr && backend_of(signal.device).is_recording(stream)) keep_forever(runner);
  runner->run(signal, second, output, stream, {});
  return runner->info();
}

SpectrumInfo mean_spectrum(const View& signal, const View& output,
                           const MeanSpectrumOptions& options, Stream stream) {
  return run_spectrum(SpectrumJob(options), signal, nullptr, output, stream);
}

SpectrumInfo welch(const View& signal, const View& output, const WelchOptions& options,
                   Stream stream) {
  return run_spectrum(SpectrumJob(options), signal, nullptr, output, stream);
}

SpectrumInfo csd(const View& x, const View& y, const View& output, const WelchOptions& options,
                 Stream stream) {
  return run_spectrum(SpectrumJob(options, SpectrumJob::Value::cross), x, &y, output, stream);
}

SpectrumInfo spectrogram(const View& signal, const View& output, const SpectrogramOptions& options,
                         Stream stream) {
  return run_spectrum(SpectrumJob(options), signal, nullptr, output, stream);
}

SpectrumPlan::SpectrumPlan(const View& signal, const View& output,
                           const MeanSpectrumOptions& options)
    : runner_(
          std::make_shared<const SpectrumRunner>(SpectrumJob(options), signal, nullptr, output)) {}

SpectrumPlan::SpectrumPlan(const View& signal, const View& output, const WelchOptions& options)
    : runner_(
          std::make_shared<const SpectrumRunner>(SpectrumJob(options), signal, nullptr, output)) {}

SpectrumPlan::SpectrumPlan(const View& signal, const View& output,
                           const SpectrogramOptions& options)
    : runner_(
          std::make_shared<const SpectrumRunner>(SpectrumJob(options), signal, nullptr, output)) {}

SpectrumPlan::SpectrumPlan(const View& x, const View& y, const View& output,
                           const WelchOptions& options)
    : runner_(std::make_shared<const SpectrumRunner>(
          SpectrumJob(options, SpectrumJob::Value::cross), x, &y, output)) {}

const SpectrumInfo& SpectrumPlan::info() const { return runner_->info(); }

std::size_t SpectrumPlan::table_bytes() const { return runner_->table_bytes(); }

const Plan& SpectrumPlan::plan() const { return runner_->plan(); }

void SpectrumPlan::operator()(const View& signal, const View& output, Stream stream,
                              Scratch scratch) const {
  runner_->run(signal, nullptr, output, stream, scratch);
}

void SpectrumPlan::operator()(const View& x, const View& y, const View& output, Stream stream,
                              Scratch scratch) const {
  runner_->run(x, &y, output, stream, scratch);
}

}  // namespace tilefft
