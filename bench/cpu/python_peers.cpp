// ducc0 and SciPy, in an interpreter inside this process, so that they work on the same memory.
// It is the shared library of whichever `python3` is on the path. peers.py makes the calls.
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <nlohmann/json.hpp>

#include "cpu/loaded_library.hpp"
#include "cpu/peers.hpp"

namespace tilefft::bench::on_cpu {
namespace {

/// A `PyObject`.
using Object = std::shared_ptr<void>;

/// Null if there is no `python3`, or it has no shared library.
void* start_python() {
  const std::unique_ptr<FILE, int (*)(FILE*)> answer(
      popen(R"(python3 -c 'import json, sys; from sysconfig import get_config_var as var
library = "%s/libpython%s.so.1.0" % (var("LIBDIR"), var("LDVERSION"))
print(json.dumps([library, sys.base_prefix, ":".join(filter(None, sys.path))]))')",
            "r"),
      pclose);
  if (!answer) return nullptr;
  const auto paths = nlohmann::json::parse(answer.get(), nullptr, false);
  if (!paths.is_array()) return nullptr;
  void* const library = dlopen(paths[0].get<std::string>().c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) return nullptr;
  setenv("PYTHONHOME", paths[1].get<std::string>().c_str(), 1);
  setenv("PYTHONPATH", (program_folder().string() + ":" + paths[2].get<std::string>()).c_str(), 1);
  // NumPy would start threads that spin.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  function_in<void(int)>(library, "Py_InitializeEx")(0);
  return library;
}

void* python() {
  static void* const library = start_python();
  return library;
}

/// Passes on what Python returned, unless that stands for an exception.
void* unless_raised(void* result) {
  if (result != nullptr) return result;
  function_in<void()>(python(), "PyErr_Print")();
  throw Error("raised the exception above");
}

Object owned(void* result) {
  return {unless_raised(result), function_in<void(void*)>(python(), "Py_DecRef")};
}

/// Calls a function of peers.py with keyword arguments.
Object ask_python(const char* function, const nlohmann::json& arguments) {
  const Object peers =
      owned(function_in<void*(const char*)>(python(), "PyImport_ImportModule")("peers"));
  const auto call_method =
      function_in<void*(void*, const char*, const char*, ...)>(python(), "PyObject_CallMethod");
  return owned(call_method(peers.get(), "answer", "ss", function, arguments.dump().c_str()));
}

Call as_call(const Object& callable) {
  const auto call = function_in<void*(void*)>(python(), "PyObject_CallNoArgs");
  const auto release = function_in<void(void*)>(python(), "Py_DecRef");
  return [=] { release(unless_raised(call(callable.get()))); };
}

std::string package_version(const char* package) {
  if (python() == nullptr) return not_installed;
  const Object text = ask_python("version", {{"package", package}, {"otherwise", not_installed}});
  return function_in<const char*(void*)>(python(), "PyUnicode_AsUTF8")(text.get());
}

nlohmann::json view_as_json(const View& view) {
  return {{"address", reinterpret_cast<std::uintptr_t>(view.data)},
          {"dtype", name_of(view.dtype)},
          {"shape", view.shape},
          {"strides", view.strides}};
}

Call plan_with_ducc(const Transform& transform) {
  return as_call(ask_python("ducc_transform", {{"source", view_as_json(transform.input)},
                                               {"target", view_as_json(transform.output)},
                                               {"axes", transform.axes},
                                               {"threads", transform.threads},
                                               {"trig_type", transform.type},
                                               {"is_sine", transform.is_sine}}));
}

}  // namespace

const Peer ducc_peer{"ducc0", [] { return package_version("ducc0"); }, plan_with_ducc};
const Peer scipy_peer{"SciPy", [] { return package_version("scipy"); }, nullptr};

Call scipy_welch(const View& signal, const View& density, std::int64_t segment, int threads) {
  return as_call(ask_python("scipy_welch", {{"source", view_as_json(signal)},
                                            {"target", view_as_json(density)},
                                            {"segment", segment},
                                            {"threads", threads}}));
}

}  // namespace tilefft::bench::on_cpu
