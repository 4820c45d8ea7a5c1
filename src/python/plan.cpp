// Options, steps and plans.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/pair.h>

#include "python/placed_plan.hpp"

namespace tilefft::python {
namespace {

using namespace nb::literals;

void bind_enums(nb::module_& module) {
  nb::enum_<Kind>(module, "Kind")
      .value("c2c", Kind::c2c)
      .value("r2c", Kind::r2c)
      .value("c2r", Kind::c2r)
      .value("dct", Kind::dct)
      .value("dst", Kind::dst);
  nb::enum_<Direction>(module, "Direction")
      .value("forward", Direction::forward)
      .value("inverse", Direction::inverse);
  nb::enum_<Norm>(module, "Norm")
      .value("backward", Norm::backward)
      .value("ortho", Norm::ortho)
      .value("forward", Norm::forward);
  nb::enum_<Reduction>(module, "Reduction")
      .value("sum", Reduction::sum)
      .value("mean", Reduction::mean);
  nb::enum_<Effort>(module, "Effort")
      .value("automatic", Effort::automatic)
      .value("quick", Effort::quick)
      .value("compile", Effort::compile)
      .value("measure", Effort::measure)
      .value("shared", Effort::shared);
  nb::enum_<Detrend>(module, "Detrend")
      .value("none", Detrend::none)
      .value("constant", Detrend::constant)
      .value("linear", Detrend::linear);
}

void bind_steps(nb::module_& module) {
  nb::class_<Step>(module, "Step")
      .def_static("scale", steps::scale, "factor"_a)
      .def_static("conjugate", steps::conjugate)
      .def_static(
          "multiply", [](const HeldView& array) { return steps::multiply(array.view); }, "array"_a)
      .def_static("magnitude", steps::magnitude)
      .def_static("squared_magnitude", steps::squared_magnitude)
      .def_static("real_part", steps::real_part)
      .def_static("angle", steps::angle)
      .def_static("sign", steps::sign)
      .def_static("detrend", steps::detrend, "trend"_a)
      .def_static("add_to_output", steps::add_to_output)
      .def_static("fftshift", steps::fftshift)
      .def_static("ifftshift", steps::ifftshift)
      .def_static(
          "callback",
          [](const std::string& source, bool addresses_itself) {
            return steps::callback({.cuda = source, .addresses_itself = addresses_itself});
          },
          "source"_a, "addresses_itself"_a);
}

void bind_frames(nb::module_& module) {
  nb::enum_<PadMode>(module, "PadMode")
      .value("constant", PadMode::constant)
      .value("reflect", PadMode::reflect)
      .value("replicate", PadMode::replicate)
      .value("circular", PadMode::circular);
  nb::class_<Frames>(module, "Frames")
      .def(
          "__init__",
          [](Frames* self, std::int64_t length, std::int64_t hop, std::int64_t before,
             std::int64_t after, PadMode mode, bool overlaps, const HeldView* weights,
             std::optional<double> log_floor) {
            new (self) Frames{length, hop, before, after, mode, overlaps, {}, log_floor};
            if (weights != nullptr) self->weights = weights->view;
          },
          "length"_a, "hop"_a, "before"_a, "after"_a, "mode"_a, "overlaps"_a, "weights"_a.none(),
          "log_floor"_a.none());
  module.def("check_invertible", check_invertible);
}

void bind_options(nb::module_& module) {
  nb::class_<Crop>(module, "Crop").def(nb::init<std::int64_t, std::int64_t>(), "start"_a, "stop"_a);
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("axes", &Options::axes)
      .def_rw("size", &Options::size)
      .def_rw("offset", &Options::offset)
      .def_rw("crop", &Options::crop)
      .def_rw("fft_order", &Options::fft_order)
      .def_rw("norm", &Options::norm)
      .def_rw("load", &Options::load)
      .def_rw("store", &Options::store)
      .def(
          "set_filter",
          [](Options& options, const HeldView& array) { options.filter = array.view; }, "array"_a)
      .def_rw("direction", &Options::direction)
      .def_rw("kind", &Options::kind)
      .def_rw("scratch_limit", &Options::scratch_limit)
      .def_rw("reduce", &Options::reduce)
      .def_rw("reduction", &Options::reduction)
      .def_rw("effort", &Options::effort)
      .def_rw("type", &Options::type)
      .def_rw("workers", &Options::workers)
      .def_rw("taps", &Options::taps)
      .def_rw("in_place", &Options::in_place)
      .def_rw("orthogonalize", &Options::orthogonalize, nb::arg().none());
}

}  // namespace

void bind_plan(nb::module_& module) {
  bind_enums(module);
  bind_steps(module);
  bind_options(module);
  bind_frames(module);
  const Interruptible released;
  nb::class_<PlacedPlan>(module, "Plan")
      .def(
          "__init__",
          [](PlacedPlan* self, const HeldView& input, const HeldView& output,
             const Options& options, const HeldView* second, const std::optional<Frames>& frames) {
            new (self) PlacedPlan(layouts_of(input, output, options, second, frames));
          },
          "input"_a, "output"_a, "options"_a, "second"_a.none(), "frames"_a.none(), released)
      .def_prop_ro("scratch_bytes", [](const PlacedPlan& self) { return self.scratch_bytes(); })
      .def_prop_ro("table_bytes", [](const PlacedPlan& self) { return self.table_bytes(); })
      .def("explanation", [](const PlacedPlan& self) { return self.plan().explanation(); })
      .def(
          "run",
          [](const PlacedPlan& self, std::uintptr_t source, std::uintptr_t sink,
             std::uintptr_t stream, std::uintptr_t scratch,
             const std::vector<std::uintptr_t>& addresses) {
            self.run(source, sink, stream, scratch, addresses);
          },
          released);
  module.def("validate", [](const HeldView& input, const HeldView& output, const Options& options) {
    validate(input.view, output.view, options);
  });
  module.def("output_shape", output_shape, "input_shape"_a, "options"_a);
  module.def("output_type", [](const HeldView& input, const Options& options) {
    return name_of(output_type(input.view, options));
  });
  module.def(
      "explain",
      [](const HeldView& input, const HeldView& output, const Options& options, int architecture) {
        return explain(input.view, output.view, options, architecture);
      },
      released);
  module.def(
      "precompile",
      [](const HeldView& input, const HeldView& output, const Options& options, int architecture) {
        precompile(input.view, output.view, options, architecture);
      },
      released);
}

}  // namespace tilefft::python
