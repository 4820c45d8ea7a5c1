// What the parts of the module tilefft._core share. The module mirrors the public C++ API and no
// more: SciPy's conventions and each framework's quirks are in python/tilefft.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tilefft/tilefft.hpp"

namespace tilefft::python {

namespace nb = nanobind;

/// Releases the GIL for a call. An interpreter that is exiting ends a daemon thread that asks for
/// it back, by an unwinding that would abort the process here, so such a thread sleeps instead.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

using Released = nb::call_guard<WithoutGil>;

/// Runs Python's signal handlers, which only its main thread does, and throws what they raise.
inline void poll_for_signals() {
  if (syscall(SYS_gettid) != getpid()) return;
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

struct WatchSignals : InterruptScope {
  WatchSignals() : InterruptScope(poll_for_signals) {}
};

/// For a call that Ctrl-C may stop.
using Interruptible = nb::call_guard<WithoutGil, WatchSignals>;

/// Python's `View`. One that came by DLPack keeps its memory alive.
struct HeldView {
  View view;
  nb::ndarray<nb::ro> owner{};
};

/// Python passes pointers and streams as integers.
template <class To = void*>
To to_pointer(std::uintptr_t address) {
  return reinterpret_cast<To>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline View placed(View layout, std::uintptr_t address) {
  layout.data = to_pointer(address);
  return layout;
}

/// A GPU's index, or -1 for the CPU.
inline Device device_of(int index) { return index < 0 ? cpu() : cuda(index); }

void bind_arrays(nb::module_& module);
void bind_distributed(nb::module_& module);
void bind_explanation(nb::module_& module);
void bind_plan(nb::module_& module);
void bind_spectra(nb::module_& module);
void bind_xla(nb::module_& module);

}  // namespace tilefft::python

/// `Dims` is any sequence of integers going in, and a tuple coming out.
template <>
struct nanobind::detail::type_caster<tilefft::Dims> {
  NB_TYPE_CASTER(tilefft::Dims, io_name("collections.abc.Sequence[int]", "tuple[int, ...]"))

  template <class Flags>
  bool from_python(handle source, Flags flags, cleanup_list* cleanup) noexcept try {
    make_caster<std::vector<std::int64_t>> values;
    if (!values.from_python(source, flags, cleanup)) return false;
    value = values.value;
    return true;
  } catch (const tilefft::InvalidArgument&) {
    return false;
  }

  static handle from_cpp(const tilefft::Dims& dims, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) {
    return nanobind::tuple(nanobind::cast(std::vector(dims.begin(), dims.end()))).release();
  }
};
