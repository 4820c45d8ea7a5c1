// A convolution is two ordinary jobs: the kernel's padded transform, and the signal's with that
// spectrum as its filter, whole or in blocks, cropped to the mode. A short one may be a direct sum.
#include "tilefft/convolution.hpp"

#include <cmath>

#include <fmt/format.h>

#include "api/copy.hpp"
#include "api/devices.hpp"
#include "api/plan_state.hpp"
#include "problem/axes.hpp"
#include "problem/layout.hpp"
#include "problem/operands.hpp"
#include "problem/overlap.hpp"
#include "signal/convolution_sizes.hpp"
#include "signal/direct_convolution.hpp"
#include "tilefft/functions.hpp"
#include "tilefft/memory.hpp"

namespace tilefft {
namespace {

/// Up to this many taps, a direct sum is the quickest way on the CPU.
constexpr double most_quick_taps = 40;

Dims convolved_axes(const Dims& signal, const Dims& kernel, const ConvolutionOptions& options) {
  if (signal.size() != kernel.size()) {
    throw InvalidArgument(fmt::format(
        "kernel: shape {} does not have the {} axes of the signal {}. Add axes of length 1.",
        to_string(kernel), signal.size(), to_string(signal)));
  }
  checked_product(signal, "signal");
  checked_product(kernel, "kernel");
  const Dims axes = listed_axes(signal.size(), {.axes = options.axes});
  bool signal_covers = true;
  bool kernel_covers = true;
  for (int axis = 0; axis < signal.size(); ++axis) {
    const std::int64_t n = signal[axis];
    const std::int64_t m = kernel[axis];
    if (is_listed(axes, axis) ? n == 0 || m == 0 : n != m && n != 1 && m != 1) {
      throw InvalidArgument(fmt::format(
          "kernel: shape {} does not go with the signal {} on axis {}. {}.", to_string(kernel),
          to_string(signal), axis,
          is_listed(axes, axis) ? "Neither may be empty there"
                                : "On a batch axis the lengths must match, or one be 1"));
    }
    if (!is_listed(axes, axis)) continue;
    signal_covers = signal_covers && n >= m;
    kernel_covers = kernel_covers && m >= n;
  }
  if (!signal_covers &&
      (options.mode == Mode::circular || (options.mode == Mode::valid && !kernel_covers))) {
    throw InvalidArgument(
        fmt::format("kernel: shape {} is longer than the signal {} on some axis, which this mode "
                    "does not allow. "
                    "Shorten it, or use the full mode.",
                    to_string(kernel), to_string(signal)));
  }
  return axes;
}

/// The part of the full convolution that a mode keeps. A reversed kernel lags by m - 1, which a
/// circular correlation takes back.
Crop kept_part(std::int64_t n, std::int64_t m, const ConvolutionOptions& options) {
  switch (options.mode) {
    case Mode::full:
      return {0, n + m - 1};
    case Mode::same:
      return {(m - 1) / 2, (m - 1) / 2 + n};
    case Mode::valid:
      return {std::min(n, m) - 1, std::max(n, m)};
    case Mode::causal:
      return {0, n};
    default:
      return options.correlate ? Crop{m - 1, m - 1 + n} : Crop{0, n};
  }
}

/// A shift would turn the padded line, whose length the caller never sees.
void refuse_shifts(const std::vector<Step>& steps, std::string_view side) {
  for (const Step& step : steps) {
    if (step.type != Step::Type::fftshift && step.type != Step::Type::ifftshift) continue;
    throw InvalidArgument(
        fmt::format("{}: it has a shift, which only a circular convolution can take. Use "
                    "Mode::circular, or drop the step.",
                    side));
  }
}

void check_views(const View& signal, const View& kernel, const View& output,
                 const ConvolutionOptions& options) {
  checked_layout(signal, "signal");
  checked_layout(kernel, "kernel");
  if (kernel.device != signal.device) {
    throw InvalidArgument(
        fmt::format("kernel: it is on {}, but the signal is on {}. Use one device.",
                    to_string(kernel.device), to_string(signal.device)));
  }
  if (const Dims needed = convolution_shape(signal.shape, kernel.shape, options);
      needed != output.shape) {
    throw InvalidArgument(
        fmt::format("output: shape {} is wrong for a signal {} and a kernel {} in this mode. "
                    "Give it shape {}.",
                    to_string(output.shape), to_string(signal.shape), to_string(kernel.shape),
                    to_string(needed)));
  }
  if (!is_integer(kernel.dtype) && (scalar_of(kernel.dtype) == Scalar::float64) !=
                                       (scalar_of(output.dtype) == Scalar::float64)) {
    throw InvalidArgument(
        fmt::format("kernel: its type is {}, but the output's is {}. Use one precision.",
                    name_of(kernel.dtype), name_of(output.dtype)));
  }
}

bool is_aligned(const View& view) {
  return reinterpret_cast<std::uintptr_t>(view.data) % size_of(view.dtype) == 0;
}

void convolve_directly(const View& signal, const View& kernel, const View& output,
                       const ConvolutionOptions& options, Stream stream) {
  check_views(signal, kernel, output, options);
  const DType type = output.dtype;
  if (type != working_type(type) ||
      (!is_complex(type) && (is_complex(signal.dtype) || is_complex(kernel.dtype))) ||
      (!is_integer(signal.dtype) &&
       real_type_of(working_type(signal.dtype)) != real_type_of(type))) {
    throw InvalidArgument(fmt::format(
        "output: {} cannot hold a direct sum of {} and {}. Give it their precision, in float or "
        "double, and make it complex if either is.",
        name_of(type), name_of(signal.dtype), name_of(kernel.dtype)));
  }
  const Layout layout = checked_layout(output, "output");
  check_view(layout, output, "output", signal.device);
  check_writable(output);
  check_output_is_distinct(layout);
  check_workers(options.workers);
  if (layout.elements == 0) return;

  const Backend& backend = backend_of(signal.device);
  backend.check_reachable(output.data, layout, "output", stream);

  // The sum takes one type, on whole elements, with the output apart from the others.
  std::array<std::optional<Temporary>, 3> copies;
  const auto operand = [&](const View& view, const char* name, std::optional<Temporary>& copy) {
    const Layout own = checked_layout(view, name);
    check_view(own, view, name, signal.device);
    backend.check_reachable(view.data, own, name, stream);
    if (view.dtype == type && is_aligned(view) && !overlap(own, view.data, layout, output.data))
      return view;
    copy_values(view, copy.emplace(type, view.shape, view.device, stream).view, stream);
    return copy->view;
  };
  const View samples = operand(signal, "signal", copies[0]);
  const View taps = operand(kernel, "kernel", copies[1]);
  const View results = is_aligned(output)
                           ? output
                           : copies[2].emplace(type, output.shape, output.device, stream).view;
  const Dims axes = convolved_axes(signal.shape, kernel.shape, options);
  Dims starts;
  for (const std::int64_t axis : axes)
    starts.push_back(kept_part(signal.shape[axis], kernel.shape[axis], options).start);
  const DirectSum sum =
      describe_direct_sum(samples, taps, results, axes, starts, options.correlate);
  backend.sum_directly(sum, type, options.workers, stream);
  if (copies[2]) copy_values(results, output, stream);
}

}  // namespace

bool convolves_directly(const Dims& signal_shape, const Dims& kernel_shape,
                        const ConvolutionOptions& options) {
  const bool can = options.load.empty() && options.store.empty() && options.mode != Mode::circular;
  if (options.method == ConvolutionMethod::direct && !can) {
    throw InvalidArgument(
        "method: a direct sum takes no steps and no circular mode. Use the FFT for those.");
  }
  if (options.method != ConvolutionMethod::automatic || !can)
    return options.method == ConvolutionMethod::direct;

  const Dims axes = convolved_axes(signal_shape, kernel_shape, options);
  const Dims shape = convolution_shape(signal_shape, kernel_shape, options);
  double items = 1;
  double points = 1;
  double products = 1;
  double taps = 1;
  int rank = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto [m, n] = std::minmax<double>({1.0 * signal_shape[axis], 1.0 * kernel_shape[axis]});
    if (!is_listed(axes, axis) || m == 1) {
      items *= static_cast<double>(shape[axis]);
      continue;
    }
    points *= n + m - 1;
    products *= m * std::min<double>(n, static_cast<double>(shape[axis]));
    taps *= m;
    ++rank;
  }
  if (taps <= most_quick_taps || !options.correlate) return taps <= most_quick_taps;
  // This covers all that scipy.signal.choose_conv_method sums directly.
  const double weight = rank > 1 ? 8 : (options.mode == Mode::same ? 36 : 27);
  return items * (products - weight * points * std::log(points)) < 6e6;
}

Options convolution_job(const View& signal, const Dims& kernel_shape, bool real,
                        const ConvolutionOptions& options) {
  checked_layout(signal, "signal");
  if (options.mode != Mode::circular) {
    refuse_shifts(options.load, "load");
    refuse_shifts(options.store, "store");
  }
  Options job{.axes = convolved_axes(signal.shape, kernel_shape, options),
              .load = options.load,
              .store = options.store,
              .kind = real ? Kind::r2c : Kind::c2c,
              .scratch_limit = options.scratch_limit,
              .effort = options.effort,
              .workers = options.workers};
  // The real axis is the last one listed, and works best as the fastest.
  std::stable_sort(job.axes.begin(), job.axes.end(), [&](auto a, auto b) {
    return std::abs(signal.strides[a]) > std::abs(signal.strides[b]);
  });
  for (const std::int64_t axis : job.axes) {
    const std::int64_t n = signal.shape[axis];
    const std::int64_t m = kernel_shape[axis];
    job.crop.push_back(kept_part(n, m, options));
    job.size.push_back(n);
  }
  if (options.mode != Mode::circular) choose_sizes(signal, kernel_shape, job);
  return job;
}

/// A convolution, spelled as jobs.
class ConvolutionJobs {
 public:
  ConvolutionJobs(const View& signal, const View& kernel, const View& output,
                  const ConvolutionOptions& options)
      : kernel_(kernel) {
    check_views(signal, kernel, output, options);
    if (options.method == ConvolutionMethod::direct) {
      throw InvalidArgument(
          "method: a direct sum has no spectrum to keep. Use the FFT, or call convolve.");
    }
    const bool real =
        !is_complex(signal.dtype) && !is_complex(kernel.dtype) && !is_complex(output.dtype);
    signal_job_ = convolution_job(signal, kernel.shape, real, options);
    kernel_job_ = {.axes = signal_job_.axes,
                   .size = signal_job_.size,
                   .kind = signal_job_.kind,
                   .scratch_limit = options.scratch_limit,
                   .effort = signal_job_.effort,
                   .workers = options.workers};
    spectrum_ = View(nullptr, complex_type_of(working_type(output.dtype)),
                     output_shape(kernel.shape, kernel_job_), {}, kernel.device);
    if (options.correlate && kernel.data != nullptr) {
      for (const std::int64_t axis : kernel_job_.axes) reverse_kernel(axis);
    }
    if (options.correlate && is_complex(kernel.dtype)) kernel_job_.load = {steps::conjugate()};
  }

  /// Fills the memory that it returns with the kernel's spectrum, and makes that the filter.
  /// `temporary` memory comes and goes in the order of the stream.
  Memory transform_kernel(Stream stream, bool temporary) {
    check_view(checked_layout(kernel_, "kernel"), kernel_, "kernel", kernel_.device);
    const std::size_t bytes = checked_layout(spectrum_, "kernel").end;
    Memory memory =
        temporary ? Memory(bytes, spectrum_.device, stream) : Memory(bytes, spectrum_.device);
    spectrum_.data = memory.data();
    (kernel_job_.kind == Kind::r2c ? rfft : fft)(kernel_, spectrum_, kernel_job_, stream);
    signal_job_.filter = spectrum_;
    return memory;
  }

  const Options& signal_job() const { return signal_job_; }

  /// The signal, repeated along the batch axes on which only the kernel varies.
  View broadcast(View signal) const {
    for (int axis = 0;
         axis < std::min({signal.shape.size(), signal.strides.size(), kernel_.shape.size()});
         ++axis) {
      if (is_listed(kernel_job_.axes, axis) || signal.shape[axis] != 1) continue;
      signal.shape[axis] = kernel_.shape[axis];
      signal.strides[axis] = 0;
    }
    return signal;
  }

 private:
  void reverse_kernel(std::int64_t axis) {
    kernel_.data = static_cast<char*>(kernel_.data) +
                   (kernel_.shape[axis] - 1) * kernel_.strides[axis] * size_of(kernel_.dtype);
    kernel_.strides[axis] = -kernel_.strides[axis];
  }

  View kernel_;
  View spectrum_;
  Options kernel_job_;
  Options signal_job_;
};

Dims convolution_shape(const Dims& signal_shape, const Dims& kernel_shape,
                       const ConvolutionOptions& options) {
  const Dims axes = convolved_axes(signal_shape, kernel_shape, options);
  Dims shape = signal_shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (is_listed(axes, axis)) {
      const Crop kept = kept_part(signal_shape[axis], kernel_shape[axis], options);
      shape[axis] = kept.stop - kept.start;
    } else if (shape[axis] == 1) {
      shape[axis] = kernel_shape[axis];
    }
  }
  return shape;
}

struct Convolution::State {
  ConvolutionJobs jobs;
  Plan plan;

  State(const View& signal, const View& kernel, const View& output,
        const ConvolutionOptions& options, Stream stream)
      : jobs(signal, kernel, output, options), plan(make_plan(signal, output, stream)) {}

  Plan make_plan(const View& signal, const View& output, Stream stream) {
    const auto spectrum = std::make_shared<Memory>(jobs.transform_kernel(stream, false));
    return PlanState::cached_plan({jobs.broadcast(signal), nullptr, output}, jobs.signal_job())
        .with({.filter = jobs.signal_job().filter, .owner = spectrum});
  }
};

Convolution::Convolution(const View& signal, const View& kernel, const View& output,
                         const ConvolutionOptions& options, Stream stream)
    : state_(std::make_shared<const State>(signal, kernel, output, options, stream)) {}

const Plan& Convolution::plan() const { return state_->plan; }

void Convolution::operator()(const View& signal, const View& output, Stream stream,
                             Scratch scratch) const {
  plan()(state_->jobs.broadcast(signal), output, stream, scratch);
}

void convolve(const View& signal, const View& kernel, const View& output,
              const ConvolutionOptions& options, Stream stream) {
  // For speed alone, a direct sum is not worth converting an array, and loses on a GPU.
  const bool can_sum =
      output.dtype == working_type(output.dtype) &&
      (options.correlate || (signal.dtype == output.dtype && signal.device == cpu()));
  if (convolves_directly(signal.shape, kernel.shape, options) &&
      (can_sum || options.method == ConvolutionMethod::direct))
    return convolve_directly(signal, kernel, output, options, stream);
  ConvolutionOptions once = options;
  if (once.effort == Effort::automatic) once.effort = Effort::shared;
  ConvolutionJobs jobs(signal, kernel, output, once);
  const Memory spectrum = jobs.transform_kernel(stream, true);
  (jobs.signal_job().kind == Kind::r2c ? rfft : fft)(jobs.broadcast(signal), output,
                                                     jobs.signal_job(), stream);
}

void correlate(const View& signal, const View& kernel, const View& output,
               const ConvolutionOptions& options, Stream stream) {
  ConvolutionOptions reversed = options;
  reversed.correlate = true;
  convolve(signal, kernel, output, reversed, stream);
}

}  // namespace tilefft
