#include "signal/spectrum_runner.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "api/devices.hpp"
#include "api/plan_state.hpp"
#include "problem/operands.hpp"
#include "signal/tables.hpp"
#include "support/host.hpp"

namespace tilefft {
namespace {

using Value = SpectrumJob::Value;
using Over = SpectrumJob::Over;

/// What SciPy multiplies a power by.
double scale_of(const SpectrumJob& job, const std::vector<double>& window) {
  const double sum = std::accumulate(window.begin(), window.end(), 0.0);
  const double squares = std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
  return 1 / (job.scaling == Scaling::density ? job.fs * squares : sum * sum);
}

/// The window takes most of the scale's root, so that no value on the way is much larger or smaller
/// than the result, which may be near either end of float's range. A power of two rounds nothing.
double window_gain(double scale) {
  return std::isnormal(scale)
             ? std::exp2(std::clamp(std::floor(std::log2(scale) / 2) - 1, -80., 80.))
             : 1;
}

std::vector<double> bin_weights(const SpectrumJob& job, const SpectrumInfo& info, double scale,
                                std::int64_t bins) {
  const bool is_power = job.value == Value::power || job.value == Value::cross;
  std::vector<double> weights(bins, is_power ? scale : std::sqrt(scale));
  for (std::int64_t k = 1; is_power && info.one_sided && 2 * k < info.nfft; ++k) weights[k] *= 2;
  return weights;
}

}  // namespace

SpectrumRunner::SpectrumRunner(const SpectrumJob& job, const View& signal, const View* second,
                               const View& output)
    : job_(job),
      layout_(second == nullptr ? signal : common_layout(signal, *second, job)),
      axis_(job.axis_of(signal)),
      info_(job.info(layout_)) {
  planned_ = {checked_layout(signal, "signal"), checked_layout(output, "output")};
  if (second != nullptr) planned_.push_back(checked_layout(*second, "y"));
  if (is_integer(layout_.dtype) && scalar_of(output.dtype) == Scalar::float64)
    info_.dtype = is_complex(info_.dtype) ? DType::complex128 : DType::float64;
  if (output.shape != info_.shape || output.dtype != info_.dtype) {
    throw InvalidArgument(
        fmt::format("output: it is {} {}, which is not this spectrum's form. Make it {} {}.",
                    name_of(output.dtype), to_string(output.shape), name_of(info_.dtype),
                    to_string(info_.shape)));
  }
  check_device(output, "output", signal.device);
  check_output_is_distinct(planned_[1]);
  if (job.over == Over::median && info_.segments >> 32 != 0)
    throw Unsupported(fmt::format(
        "average: a median takes under 2^32 segments, and there are {}. Use a longer hop.",
        info_.segments));
  if (info_.segments == 0) {
    // Nothing to run, but the window's name is still checked.
    get_window(job.window, job.window.values.empty() ? 1 : info_.segment);
    const View nothing(nullptr, DType::complex64, {0, 1}, {}, signal.device);
    plan_.emplace(nothing, nothing, Options{.axes = {1}});
    return;
  }

  // The window and the weights are made in double, and a line takes about four more copies.
  check_fits_in_memory(
      16.0 * static_cast<double>(info_.segment + info_.shape[axis_]) +
          (signal.device == cpu() ? 4.0 * static_cast<double>(info_.nfft) *
                                        static_cast<double>(size_of(real_type_of(info_.dtype)))
                                  : 0),
      fmt::format("nfft: a spectrum of {} points", info_.nfft), "Use fewer");
  const Options options = make_options();
  const View sink = sink_of(output, nullptr);
  if (second == nullptr) {
    make_plan({segments_of(signal), nullptr, sink}, options);
    return;
  }
  upload({0, 0}, zero_);
  const auto source = [&](const View& own) {
    Dims shape = own.shape;
    shape[axis_] = layout_.shape[axis_];
    return segments_of(needs_copy(own) ? View(nullptr, layout_.dtype, shape, {}, own.device) : own);
  };
  const View other = source(*second);
  make_plan({source(signal), &other, sink}, options);
}

void SpectrumRunner::make_plan(const RunViews& views, const Options& options) {
  Arrays arrays{.owner = tables_};
  if (tables_->window.bytes() > 0) arrays.load = {options.load.back().array};
  if (tables_->weights.bytes() > 0) arrays.store = {options.store.back().array};
  plan_ = PlanState::cached_plan(views, options).with(arrays);
}

Options SpectrumRunner::make_options() try {
  // Where segments are many, their length was chosen, and does not follow that of the signal.
  constexpr std::int64_t many_segments = 32;
  Options options{.axes = {axis_},
                  .size = {info_.nfft},
                  .load = {steps::detrend(job_.detrend)},
                  .kind = info_.one_sided ? Kind::r2c : Kind::c2c,
                  .effort = info_.segments < many_segments ? Effort::shared : Effort::automatic,
                  .workers = job_.workers};
  std::vector<double> window = get_window(job_.window, info_.segment);
  const bool is_angle = job_.value == Value::angle || job_.value == Value::phase;
  const bool is_scaled = job_.scaling && !is_angle;
  const double gain = is_scaled ? window_gain(scale_of(job_, window)) : 1;
  for (double& weight : window) weight *= gain;
  if (std::count(window.begin(), window.end(), 1.0) < info_.segment)
    options.load.push_back(steps::multiply(upload(window, tables_->window)));

  if (job_.value == Value::power) options.store = {steps::squared_magnitude()};
  if (job_.value == Value::magnitude) options.store = {steps::magnitude()};
  if (is_angle) options.store = {steps::angle()};
  if (is_scaled) {
    const auto weights = bin_weights(job_, info_, scale_of(job_, window), info_.shape[axis_]);
    options.store.push_back(steps::multiply(upload(weights, tables_->weights)));
  }
  if (job_.over == Over::mean) {
    options.reduce = {-1};
    options.reduction = Reduction::mean;
  }
  return options;
} catch (const std::bad_alloc&) {
  throw OutOfMemory(
      fmt::format("nfft: cannot allocate {} bytes for the weights of {} points. Use fewer.",
                  info_.nfft * sizeof(double), info_.nfft));
}

View SpectrumRunner::upload(const std::vector<double>& values, Memory& memory) const {
  DeviceTable table(values, real_type_of(info_.dtype), layout_.device);
  memory = std::move(table.memory);
  return table.along(axis_, layout_.shape.size() + 1);
}

bool SpectrumRunner::needs_copy(const View& signal) const {
  return signal.dtype != layout_.dtype || signal.shape[axis_] != layout_.shape[axis_];
}

View SpectrumRunner::segments_of(const View& signal) const {
  View view = signal;
  for (int axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] == 1) view.strides[axis] = 0;
  }
  view.shape = layout_.shape;
  view.shape[axis_] = info_.segment;
  return with_axis(view, info_.segments, info_.segments == 1 ? 0 : info_.hop * view.strides[axis_]);
}

View SpectrumRunner::segments_of(const View& signal, std::optional<Temporary>& copy,
                                 Stream stream) const {
  if (!needs_copy(signal)) return segments_of(signal);
  const std::int64_t length = signal.shape[axis_];
  Dims shape = signal.shape;
  shape[axis_] = layout_.shape[axis_];
  const View& padded = copy.emplace(layout_.dtype, shape, signal.device, stream).view;
  copy_values(signal, slice(padded, axis_, 0, length), stream);
  const View padding = slice(padded, axis_, length, shape[axis_] - length);
  View zeros = padding;
  zeros.data = zero_.data();
  std::fill(zeros.strides.begin(), zeros.strides.end(), 0);
  copy_values(zeros, padding, stream);
  return segments_of(padded);
}

View SpectrumRunner::sink_of(const View& output, void* spectra) const {
  if (job_.over != Over::median) return job_.over == Over::each ? output : with_axis(output, 1, 0);
  const View one(spectra, info_.dtype, info_.shape, {}, output.device);
  return with_axis(one, info_.segments, checked_product(info_.shape, "output"));
}

void SpectrumRunner::run(const View& signal, const View* second, const View& output, Stream stream,
                         Scratch scratch) const {
  if ((second != nullptr) != (job_.value == Value::cross)) {
    throw InvalidArgument(fmt::format("y: the plan was made with {}. Run it with as many.",
                                      second == nullptr ? "two signals" : "one signal"));
  }
  check_view(planned_[0], signal, "signal", layout_.device);
  check_view(planned_[1], output, "output", layout_.device);
  if (second != nullptr) check_view(planned_[2], *second, "y", layout_.device);
  check_writable(output);
  if (planned_[1].elements == 0) return;

  const bool takes_median = job_.over == Over::median;
  const Memory spectra(takes_median ? checked_layout(sink_of(output, nullptr), "signal").end : 0,
                       layout_.device, stream);
  const View sink = sink_of(output, spectra.data());
  if (second == nullptr) {
    plan()(segments_of(signal), sink, stream, scratch);
  } else {
    std::array<std::optional<Temporary>, 2> copies;
    plan()(segments_of(signal, copies[0], stream), segments_of(*second, copies[1], stream), sink,
           stream, scratch);
  }
  if (takes_median) take_medians(sink, output, stream);
  if (job_.value == Value::phase) {
    const Unwrap unwrap{routine_lines(output, output, {axis_}, 1), output.shape[axis_],
                        planned_[1].byte_stride(axis_)};
    backend_of(layout_.device).run_routine(unwrap, scalar_of(output.dtype), job_.workers, stream);
  }
}

/// Of the real and the imaginary parts apart, and corrected for the median's bias, as in SciPy.
void SpectrumRunner::take_medians(const View& spectra, const View& output, Stream stream) const {
  const std::int64_t count = info_.segments;
  double bias = 1;
  for (std::int64_t even = 2; even < count; even += 2)
    bias -= 1 / (static_cast<double>(even) * static_cast<double>(even + 1));
  const auto as_reals = [](const View& view) {
    return is_complex(view.dtype) ? parts_of(view) : view;
  };
  const View first(spectra.data, spectra.dtype, output.shape, {}, output.device);
  const Backend& backend = backend_of(layout_.device);
  backend.check_reachable(output.data, planned_[1], "output", stream);
  backend.run_routine(Median{routine_lines(as_reals(first), as_reals(output), {}, 1), count,
                             spectra.strides.back() * size_of(spectra.dtype), 1 / bias},
                      scalar_of(output.dtype), job_.workers, stream);
}

}  // namespace tilefft
