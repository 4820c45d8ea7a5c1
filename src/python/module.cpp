// The module, its errors, and what it says of the system.
#include "python/bindings.hpp"

namespace tilefft::python {
namespace {

/// Others are std::runtime_error, which nanobind raises as RuntimeError.
void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidArgument& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const Unsupported& error) {
    PyErr_SetString(PyExc_NotImplementedError, error.what());
  } catch (const OutOfMemory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  }
}

void bind_system(nb::module_& module) {
  nb::class_<GpuInfo>(module, "GpuInfo")
      .def_ro("name", &GpuInfo::name)
      .def_ro("architecture", &GpuInfo::architecture, "90 for sm_90.")
      .def_ro("memory_bytes", &GpuInfo::memory_bytes);
  nb::class_<SystemInfo>(module, "SystemInfo")
      .def_ro("version", &SystemInfo::version)
      .def_ro("instruction_set", &SystemInfo::instruction_set, "The widest that the CPU uses.")
      .def_ro("gpus", &SystemInfo::gpus)
      .def_ro("no_gpu_reason", &SystemInfo::no_gpu_reason)
      .def_ro("compiler", &SystemInfo::compiler, "NVRTC's version, or why there is none.")
      .def_ro("cache_directory", &SystemInfo::cache_directory);
  const Released released;
  module.def("system_info", system_info, released, "What this build and this machine offer.");
  module.def("clear_plan_cache", clear_plan_cache, released);
  module.def("gpu_count", gpu_count, released, "The GPUs that can be used: 0 without a driver.");
}

}  // namespace
}  // namespace tilefft::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tilefft::python;
  // The plan cache, and daemon threads, may hold objects at exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.attr("version") = TILEFFT_VERSION;
  bind_system(module);
  bind_arrays(module);
  bind_explanation(module);
  bind_plan(module);
  bind_spectra(module);
  bind_distributed(module);
  bind_xla(module);
}
