// Spectra of long signals, and the job behind a convolution.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "python/bindings.hpp"

namespace tilefft::python {
namespace {

using namespace nb::literals;
using Count = std::optional<std::int64_t>;

SpectrumInfo info_of(const View& x, const MeanSpectrumOptions& options) {
  return mean_spectrum_info(x, options);
}

SpectrumInfo info_of(const View& x, const WelchOptions& options) { return welch_info(x, options); }

SpectrumInfo info_of(const View& x, const SpectrogramOptions& options) {
  return spectrogram_info(x, options);
}

View packed_output(const SpectrumInfo& info, Device device) {
  return {nullptr, info.dtype, info.shape, {}, device};
}

/// Remembers its layouts, so that a run passes only addresses. Its output is packed.
struct PlacedSpectrumPlan {
  View x;
  std::optional<View> y;
  View output;
  SpectrumPlan plan;

  template <class SpectrumOptions>
  PlacedSpectrumPlan(const HeldView& signal, const SpectrumOptions& options)
      : x(signal.view),
        output(packed_output(info_of(x, options), x.device)),
        plan(x, output, options) {}

  PlacedSpectrumPlan(const HeldView& first, const HeldView& second, const WelchOptions& options)
      : x(first.view),
        y(second.view),
        output(packed_output(csd_info(x, second.view, options), x.device)),
        plan(x, second.view, output, options) {}

  void run(std::uintptr_t first, std::uintptr_t second, std::uintptr_t sink, std::uintptr_t stream,
           std::uintptr_t scratch) const {
    const Scratch room{to_pointer(scratch), plan.plan().scratch_bytes()};
    if (y) {
      plan(placed(x, first), placed(*y, second), placed(output, sink), to_pointer<Stream>(stream),
           room);
    } else {
      plan(placed(x, first), placed(output, sink), to_pointer<Stream>(stream), room);
    }
  }
};

nb::ndarray<nb::numpy, double, nb::ndim<1>> as_numpy(std::vector<double> values) {
  auto held = std::make_unique<std::vector<double>>(std::move(values));
  const nb::capsule owner(
      held.get(), [](void* vector) noexcept { delete static_cast<std::vector<double>*>(vector); });
  std::vector<double>& owned = *held.release();
  return {owned.data(), {owned.size()}, owner};
}

void bind_spectrum_options(nb::module_& module) {
  nb::enum_<Of>(module, "Of")
      .value("power", Of::power)
      .value("magnitude", Of::magnitude)
      .value("complex", Of::complex);
  nb::enum_<Scaling>(module, "Scaling")
      .value("density", Scaling::density)
      .value("spectrum", Scaling::spectrum);
  nb::enum_<Average>(module, "Average")
      .value("mean", Average::mean)
      .value("median", Average::median);
  nb::enum_<SpectrogramMode>(module, "SpectrogramMode")
      .value("psd", SpectrogramMode::psd)
      .value("complex", SpectrogramMode::complex)
      .value("magnitude", SpectrogramMode::magnitude)
      .value("angle", SpectrogramMode::angle)
      .value("phase", SpectrogramMode::phase);
  nb::class_<WindowFunction>(module, "WindowFunction")
      .def(nb::init<std::string, std::vector<double>, std::vector<double>>(), "name"_a,
           "parameters"_a, "values"_a);
  module.def("get_window", [](const WindowFunction& window, std::int64_t length) {
    return as_numpy(get_window(window, length));
  });
  nb::class_<MeanSpectrumOptions>(module, "MeanSpectrumOptions")
      .def(nb::init<std::int64_t, Count, WindowFunction, Of, int, Detrend, Count, int>(),
           "segment"_a, "hop"_a.none(), "window"_a, "of"_a, "axis"_a, "detrend"_a, "nfft"_a.none(),
           "workers"_a);
  const auto bind_scipys = [&]<class Bound, class Last>(const char* name, nb::arg last) {
    nb::class_<Bound>(module, name)
        .def(nb::init<double, WindowFunction, Count, Count, Count, Detrend, bool, Scaling, int,
                      Last, int>(),
             "fs"_a, "window"_a, "nperseg"_a.none(), "noverlap"_a.none(), "nfft"_a.none(),
             "detrend"_a, "return_onesided"_a, "scaling"_a, "axis"_a, last, "workers"_a);
  };
  bind_scipys.operator()<WelchOptions, Average>("WelchOptions", "average"_a);
  bind_scipys.operator()<SpectrogramOptions, SpectrogramMode>("SpectrogramOptions", "mode"_a);
}

template <class SpectrumOptions>
void bind_kind(nb::module_& module, nb::class_<PlacedSpectrumPlan>& plan) {
  plan.def(nb::init<const HeldView&, const SpectrumOptions&>(), "x"_a, "options"_a,
           Interruptible());
  module.def(
      "spectrum_info",
      [](const HeldView& x, const SpectrumOptions& options) { return info_of(x.view, options); },
      "x"_a, "options"_a);
}

void bind_spectrum_plan(nb::module_& module) {
  nb::class_<SpectrumInfo>(module, "SpectrumInfo")
      .def_prop_ro("shape", [](const SpectrumInfo& info) { return info.shape; })
      .def_prop_ro("dtype", [](const SpectrumInfo& info) { return name_of(info.dtype); })
      .def_ro("segment", &SpectrumInfo::segment)
      .def_ro("hop", &SpectrumInfo::hop)
      .def_ro("nfft", &SpectrumInfo::nfft)
      .def_ro("one_sided", &SpectrumInfo::one_sided)
      .def_ro("segments", &SpectrumInfo::segments)
      .def_ro("warning", &SpectrumInfo::warning)
      .def("frequencies", [](const SpectrumInfo& info) { return as_numpy(info.frequencies()); })
      .def("times", [](const SpectrumInfo& info) { return as_numpy(info.times()); });
  nb::class_<PlacedSpectrumPlan> plan(module, "SpectrumPlan");
  bind_kind<MeanSpectrumOptions>(module, plan);
  bind_kind<WelchOptions>(module, plan);
  bind_kind<SpectrogramOptions>(module, plan);
  module.def(
      "spectrum_info",
      [](const HeldView& x, const HeldView& y, const WelchOptions& options) {
        return csd_info(x.view, y.view, options);
      },
      "x"_a, "y"_a, "options"_a);
  plan.def(nb::init<const HeldView&, const HeldView&, const WelchOptions&>(), "x"_a, "y"_a,
           "options"_a, Interruptible())
      .def("info", [](const PlacedSpectrumPlan& self) { return self.plan.info(); })
      .def_prop_ro("scratch_bytes",
                   [](const PlacedSpectrumPlan& self) { return self.plan.plan().scratch_bytes(); })
      .def_prop_ro("table_bytes",
                   [](const PlacedSpectrumPlan& self) { return self.plan.table_bytes(); })
      .def("run", &PlacedSpectrumPlan::run, "x"_a, "y"_a, "output"_a, "stream"_a, "scratch"_a,
           Interruptible());
}

template <class SpectrumOptions>
void make_accumulator(SpectrumAccumulator* self, const HeldView& layout,
                      const SpectrumOptions& options) {
  new (self) SpectrumAccumulator(layout.view, options);
}

void bind_accumulator(nb::module_& module) {
  nb::class_<SpectrumAccumulator>(module, "SpectrumAccumulator")
      .def("__init__", make_accumulator<MeanSpectrumOptions>, "layout"_a, "options"_a,
           Interruptible())
      .def("__init__", make_accumulator<WelchOptions>, "layout"_a, "options"_a, Interruptible())
      .def(
          "add", [](SpectrumAccumulator& self, const HeldView& piece) { self.add(piece.view); },
          "piece"_a, Interruptible())
      .def_prop_ro("samples", &SpectrumAccumulator::samples)
      .def("info", &SpectrumAccumulator::info)
      .def("save", &SpectrumAccumulator::save, Interruptible())
      .def("restore",
           [](SpectrumAccumulator& self, const std::vector<double>& saved) { self.restore(saved); })
      .def(
          "result",
          [](SpectrumAccumulator& self, const HeldView& output) { self.result(output.view); },
          "output"_a, Interruptible());
}

void bind_convolution(nb::module_& module) {
  nb::enum_<Mode>(module, "Mode")
      .value("full", Mode::full)
      .value("same", Mode::same)
      .value("valid", Mode::valid)
      .value("circular", Mode::circular)
      .value("causal", Mode::causal);
  nb::enum_<ConvolutionMethod>(module, "Method")
      .value("auto", ConvolutionMethod::automatic)
      .value("direct", ConvolutionMethod::direct)
      .value("fft", ConvolutionMethod::fft);
  nb::class_<ConvolutionOptions>(module, "ConvolutionOptions")
      .def("__init__", [](ConvolutionOptions* self, const Dims& axes, Mode mode, bool correlate,
                          ConvolutionMethod method, int workers, Effort effort) {
        new (self) ConvolutionOptions{.axes = axes,
                                      .mode = mode,
                                      .correlate = correlate,
                                      .workers = workers,
                                      .method = method,
                                      .effort = effort};
      });
  module.def("convolution_shape", convolution_shape);
  module.def("convolves_directly", convolves_directly);
  module.def(
      "convolution_job",
      [](const HeldView& signal, const Dims& kernel_shape, bool real,
         const ConvolutionOptions& options) {
        const Options job = convolution_job(signal.view, kernel_shape, real, options);
        std::vector<std::pair<std::int64_t, std::int64_t>> crop;
        crop.reserve(job.crop.size());
        for (const Crop& kept : job.crop) crop.emplace_back(kept.start, kept.stop);
        return std::tuple(job.axes, job.size, crop, job.taps, job.effort);
      },
      "Its axes, size, crop, taps and effort.");
  module.def(
      "convolve",
      [](const HeldView& signal, const HeldView& kernel, const HeldView& output,
         const ConvolutionOptions& options, std::uintptr_t stream) {
        convolve(signal.view, kernel.view, output.view, options, to_pointer<Stream>(stream));
      },
      Interruptible());
}

}  // namespace

void bind_spectra(nb::module_& module) {
  bind_spectrum_options(module);
  bind_spectrum_plan(module);
  bind_accumulator(module);
  bind_convolution(module);
}

}  // namespace tilefft::python
