// Views of other libraries' arrays, and buffers of our own, both by DLPack. Nothing is copied.
#include "python/bindings.hpp"

namespace tilefft::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct DlpackType {
  DType type;
  Code code;

  nb::dlpack::dtype dlpack() const {
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1};
  }
};

constexpr DlpackType dlpack_types[] = {{DType::complex64, Code::Complex},
                                       {DType::complex128, Code::Complex},
                                       {DType::float32, Code::Float},
                                       {DType::float64, Code::Float},
                                       {DType::float16, Code::Float},
                                       {DType::bfloat16, Code::Bfloat},
                                       {DType::complex_float16, Code::Complex},
                                       {DType::int8, Code::Int},
                                       {DType::int16, Code::Int}};

const DlpackType& type_named(std::string_view name) {
  for (const DlpackType& known : dlpack_types) {
    if (name == name_of(known.type)) return known;
  }
  throw nb::type_error(("dtype: tilefft has no " + std::string(name)).c_str());
}

Device device_of_array(const nb::ndarray<nb::ro>& array) {
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
      return cpu();
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return cuda(array.device_id());
    default:
      throw InvalidArgument("array: it is on DLPack's device type " +
                            std::to_string(array.device_type()) +
                            ". Move it to the CPU or to an NVIDIA GPU.");
  }
}

/// Empty if the source cannot be exported as it is, or has a type that no step loads.
std::optional<HeldView> import_view(nb::handle source) {
  HeldView held;
  if (!nb::try_cast(source, held.owner, false)) return std::nullopt;
  const auto& array = held.owner;
  const auto* known =
      std::find_if(std::begin(dlpack_types), std::end(dlpack_types),
                   [&](const auto& type) { return type.dlpack() == array.dtype(); });
  if (known == std::end(dlpack_types)) return std::nullopt;
  View& view = held.view;
  view.data = const_cast<void*>(array.data());
  view.dtype = known->type;
  view.device = device_of_array(array);
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    view.shape.push_back(static_cast<std::int64_t>(array.shape(axis)));
    // Such strides mean nothing, and would tell equal layouts apart.
    view.strides.push_back(array.shape(axis) > 1 ? array.stride(axis) : 0);
  }
  const std::int64_t alignment = size_of(view.dtype) / (is_complex(view.dtype) ? 2 : 1);
  if (reinterpret_cast<std::uintptr_t>(view.data) % alignment != 0) return std::nullopt;
  return held;
}

std::size_t hash_of(const HeldView& held) {
  const View& view = held.view;
  auto hash = reinterpret_cast<std::size_t>(view.data) + static_cast<std::size_t>(view.dtype);
  for (const Dims* dims : {&view.shape, &view.strides}) {
    for (const std::int64_t value : *dims) hash = hash * 1000003 + value;
  }
  return hash;
}

/// DLPack's `DLManagedTensor`, and then what it owns. nanobind's deleter takes the GIL, which
/// aborts an exiting interpreter if another library's thread is the last to use the array.
struct ManagedTensor {
  nb::dlpack::dltensor tensor{};
  void* context = nullptr;
  void (*deleter)(ManagedTensor*) = [](ManagedTensor* self) { delete self; };
  Dims shape{};
  Memory memory{};
};

/// A consumer renames the capsule as it takes the tensor over.
void delete_unless_taken(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor") != 0)
    delete static_cast<ManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
}

/// The capsule of a packed and uninitialised array, and its address.
nb::tuple allocate_array(const Dims& shape, const std::string& dtype, int device) {
  const DlpackType& type = type_named(dtype);
  std::size_t bytes = size_of(type.type);
  for (const std::int64_t length : shape) bytes *= length;
  auto managed = std::make_unique<ManagedTensor>();
  managed->shape = shape;
  managed->memory = Memory(std::max<std::size_t>(bytes, 1), device_of(device));
  managed->tensor = {.data = managed->memory.data(),
                     .device = {device < 0 ? nb::device::cpu::value : nb::device::cuda::value,
                                std::max(device, 0)},
                     .ndim = shape.size(),
                     .dtype = type.dlpack(),
                     .shape = managed->shape.begin()};
  const nb::object capsule =
      nb::steal(PyCapsule_New(managed.get(), "dltensor", delete_unless_taken));
  if (!capsule) throw nb::python_error();
  return nb::make_tuple(capsule, reinterpret_cast<std::uintptr_t>(managed.release()->tensor.data));
}

}  // namespace

void bind_arrays(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<HeldView>(module, "View")
      .def(
          "__init__",
          [](HeldView* self, const std::string& dtype, const Dims& shape, const Dims& strides,
             int device, std::uintptr_t address) {
            new (self) HeldView{
                {to_pointer(address), type_named(dtype).type, shape, strides, device_of(device)}};
          },
          "dtype"_a, "shape"_a, "strides"_a = Dims{}, "device"_a = -1, "address"_a = 0)
      .def_prop_ro("dtype", [](const HeldView& held) { return name_of(held.view.dtype); })
      .def_prop_ro("shape", [](const HeldView& held) { return held.view.shape; })
      .def_prop_ro("strides", [](const HeldView& held) { return held.view.strides; })
      .def_prop_ro("device",
                   [](const HeldView& held) {
                     return held.view.device == cpu() ? -1 : held.view.device.index;
                   })
      .def_prop_ro(
          "address",
          [](const HeldView& held) { return reinterpret_cast<std::uintptr_t>(held.view.data); })
      .def(
          "at",
          [](const HeldView& held, std::uintptr_t address) {
            return HeldView{placed(held.view, address)};
          },
          "address"_a, "The same layout elsewhere. It keeps no memory alive.")
      .def(
          "__eq__", [](const HeldView& a, const HeldView& b) { return a.view == b.view; },
          nb::is_operator())
      .def("__hash__", hash_of);
  module.def("import_view", import_view, "source"_a);
  module.def("allocate", allocate_array, "shape"_a, "dtype"_a, "device"_a);
  module.def(
      "synchronize",
      [](int device, std::uintptr_t stream) {
        synchronize(device_of(device), to_pointer<Stream>(stream));
      },
      "device"_a, "stream"_a = 0, Released());
}

}  // namespace tilefft::python
