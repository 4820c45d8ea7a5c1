// What `explain` finds, for a job or for plan-many arguments.
#include "python/bindings.hpp"

namespace tilefft::python {
namespace {

void bind_plan_many(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<PlanMany::Side>(module, "PlanManySide")
      .def(nb::init<std::optional<Dims>, std::optional<std::int64_t>, std::optional<std::int64_t>,
                    std::optional<std::int64_t>>(),
           "embed"_a.none(), "stride"_a.none(), "distance"_a.none(), "length"_a.none());
  module.def("explain_plan_many",
             [](const Dims& n, std::int64_t howmany, const PlanMany::Side& input,
                const PlanMany::Side& output, Kind kind, bool is_double, bool in_place) {
               return explain(PlanMany{.n = n,
                                       .howmany = howmany,
                                       .input = input,
                                       .output = output,
                                       .kind = kind,
                                       .is_double = is_double,
                                       .in_place = in_place});
             });
}

}  // namespace

void bind_explanation(nb::module_& module) {
  nb::class_<Finding>(module, "Finding")
      .def_ro("name", &Finding::name)
      .def_ro("message", &Finding::message);
  nb::class_<Explanation>(module, "Explanation")
      .def("text", [](const Explanation& self) { return self.text(); })
      .def("svg", [](const Explanation& self) { return self.svg(); })
      .def_prop_ro("passes", [](const Explanation& self) { return self.passes.size(); })
      .def_ro("bytes_moved", &Explanation::bytes_moved)
      .def_ro("scratch_bytes", &Explanation::scratch_bytes)
      .def_ro("mistakes", &Explanation::mistakes);
  bind_plan_many(module);
}

}  // namespace tilefft::python
