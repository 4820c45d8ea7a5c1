// Groups, symmetric memory and distributed plans. Their messages go through a Python object.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/variant.h>

#include "python/placed_plan.hpp"
#include "tilefft/distributed/operand.hpp"

namespace tilefft::python {
namespace {

using namespace nb::literals;
namespace dist = distributed;

/// Calls the methods of the same names, with memoryviews in place of pointers.
class PythonTransport final : public dist::Transport {
 public:
  explicit PythonTransport(nb::object object)
      : object_(std::move(object)),
        rank_(nb::cast<int>(object_.attr("rank"))),
        size_(nb::cast<int>(object_.attr("size"))),
        reaches_gpu_(nb::cast<bool>(object_.attr("reaches_gpu"))) {}
  ~PythonTransport() override {
    const nb::gil_scoped_acquire gil;
    object_.reset();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool reaches_gpu() const override { return reaches_gpu_; }

  void all_gather(const void* own, void* all, int bytes) override {
    call("all_gather", Bytes{own, bytes}, Bytes{all, Py_ssize_t{bytes} * size_});
  }
  void maximum(std::span<std::int64_t> values) override {
    call("maximum", Bytes{values.data(), static_cast<Py_ssize_t>(values.size_bytes())});
  }
  void send(const void* data, int bytes, int to, int batch) override {
    call("send", Bytes{data, bytes}, to, batch);
  }
  void receive(void* data, int bytes, int from, int batch) override {
    call("receive", Bytes{data, bytes}, from, batch);
  }
  void poll() override { call("poll"); }
  void wait(int batch) override { call("wait", batch); }

 private:
  struct Bytes {
    const void* data;
    Py_ssize_t count;
  };

  static int argument(int number) { return number; }
  static nb::object argument(Bytes bytes) {
    return nb::steal(PyMemoryView_FromMemory(static_cast<char*>(const_cast<void*>(bytes.data)),
                                             bytes.count, PyBUF_WRITE));
  }

  template <class... Arguments>
  void call(const char* method, Arguments... arguments) {
    const nb::gil_scoped_acquire gil;
    object_.attr(method)(argument(arguments)...);
  }

  nb::object object_;
  int rank_;
  int size_;
  bool reaches_gpu_;
};

/// A box is its two corners, and a distribution a slab's axis or two boxes.
using Corners = std::pair<Dims, Dims>;
using GivenBoxes = std::pair<Corners, Corners>;
using GivenDistribution = std::variant<int, GivenBoxes>;
/// An address, and the bytes from there on.
using GivenStorage = std::pair<std::uintptr_t, std::size_t>;
/// Its kind and its message.
using GivenError = std::optional<std::pair<int, std::string>>;

Corners corners_of(const dist::Box& box) { return {box.lower, box.upper}; }

dist::BoxPair boxes_of(const GivenBoxes& boxes) {
  return {{boxes.first.first, boxes.first.second}, {boxes.second.first, boxes.second.second}};
}

dist::Distribution distribution_of(const GivenDistribution& given) {
  if (const int* axis = std::get_if<int>(&given)) return dist::Slab{*axis};
  return boxes_of(std::get<GivenBoxes>(given));
}

dist::Storage storage_of(const GivenStorage& given) {
  return {to_pointer(given.first), given.second};
}

void bind_distributed_errors(nb::module_& module) {
  const nb::exception<dist::SlabMismatch> mismatch(module, "BindDistributionError",
                                                   PyExc_ValueError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const dist::NotSymmetric& error) {
      PyErr_SetString(PyExc_TypeError, error.what());
    } catch (const dist::BufferTooSmall& error) {
      PyErr_SetString(PyExc_RuntimeError, error.what());
    }
  });
}

void bind_distributed_values(nb::module_& module) {
  nb::enum_<dist::Parity>(module, "Parity")
      .value("even", dist::Parity::even)
      .value("odd", dist::Parity::odd);
  nb::class_<dist::Options>(module, "DistributedOptions")
      .def(nb::init<>())
      .def_rw("axes", &dist::Options::axes)
      .def_rw("size", &dist::Options::size)
      .def_rw("offset", &dist::Options::offset)
      .def_rw("crop", &dist::Options::crop)
      .def_rw("fft_order", &dist::Options::fft_order)
      .def_rw("norm", &dist::Options::norm)
      .def_rw("direction", &dist::Options::direction)
      .def_rw("kind", &dist::Options::kind)
      .def_rw("reshape", &dist::Options::reshape)
      .def_rw("last_axis_parity", &dist::Options::last_axis_parity)
      .def_rw("round_bytes", &dist::Options::round_bytes)
      .def_rw("effort", &dist::Options::effort)
      .def_rw("workers", &dist::Options::workers)
      .def_rw("load", &dist::Options::load)
      .def_rw("store", &dist::Options::store)
      .def(
          "set_filter",
          [](dist::Options& options, const HeldView& array) { options.filter = array.view; },
          "array"_a);
  nb::class_<dist::Local>(module, "Local")
      .def_prop_ro("view", [](const dist::Local& local) { return HeldView{local.view}; })
      .def_prop_ro("box", [](const dist::Local& local) { return corners_of(local.box); })
      .def_ro("global_shape", &dist::Local::global_shape);
  nb::class_<dist::Placement>(module, "Placement")
      .def_ro("input", &dist::Placement::input)
      .def_ro("output", &dist::Placement::output)
      .def_ro("spectrum", &dist::Placement::spectrum)
      .def_ro("buffer_bytes", &dist::Placement::buffer_bytes)
      .def("check_strides", &dist::Placement::check_strides)
      .def("check_room", &dist::Placement::check_room);
}

}  // namespace

void bind_distributed(nb::module_& module) {
  bind_distributed_errors(module);
  bind_distributed_values(module);
  const Released released;
  module.def(
      "agree",
      [](nb::object object, const GivenError& own,
         const std::vector<std::pair<std::string, std::string>>& given) {
        PythonTransport transport(std::move(object));
        dist::Facts facts;
        for (const auto& [name, value] : given) facts.push_back({name, value});
        const auto first = dist::agree(
            transport, own ? std::optional(dist::RankError{own->first, own->second}) : std::nullopt,
            facts);
        return first ? GivenError({first->kind, first->message}) : std::nullopt;
      },
      "transport"_a, "error"_a.none(), "facts"_a);
  module.def("slab_box", [](int axis, int rank, int ranks, const Dims& global_shape) {
    return corners_of(dist::Slab{axis}.box(rank, ranks, global_shape));
  });
  nb::class_<dist::Group>(module, "Group")
      .def("__init__",
           [](dist::Group* self, nb::object transport, bool direct, int partition) {
             new (self) dist::Group(std::make_shared<PythonTransport>(std::move(transport)),
                                    {direct, partition});
           })
      .def("release_unused", &dist::Group::release_unused, released);
  nb::class_<dist::SymmetricMemory>(module, "SymmetricMemory")
      .def(
          "__init__",
          [](dist::SymmetricMemory* self, const dist::Group& group, std::size_t bytes, int device,
             bool make_symmetric) {
            new (self) dist::SymmetricMemory(group, bytes, device_of(device), make_symmetric);
          },
          released)
      .def_prop_ro("address",
                   [](const dist::SymmetricMemory& self) {
                     return reinterpret_cast<std::uintptr_t>(self.data());
                   })
      .def_prop_ro("bytes", &dist::SymmetricMemory::bytes)
      .def("free", &dist::SymmetricMemory::free, released);
  module.def(
      "placement_of",
      [](const dist::Group& group, const HeldView& input, const GivenDistribution& distribution,
         const dist::Options& options) {
        return dist::placement_of(group, input.view, distribution_of(distribution), options);
      },
      released);
  nb::class_<dist::Plan>(module, "DistributedPlan")
      .def(
          "__init__",
          [](dist::Plan* self, const dist::Group& group, const HeldView& input,
             const GivenDistribution& distribution, const dist::Options& options) {
            new (self) dist::Plan(group, input.view, distribution_of(distribution), options);
          },
          released)
      .def_prop_ro("bytes_sent", [](const dist::Plan& self) { return self.traffic().bytes(); })
      .def("explain", &dist::Plan::explain)
      .def(
          "with_arrays",
          [](const dist::Plan& self, const dist::Options& options,
             const std::vector<std::uintptr_t>& addresses) {
            std::span<const std::uintptr_t> rest = addresses;
            return self.with(placed_arrays(options.load, options.store, options.filter, rest));
          },
          "options"_a, "addresses"_a)
      .def(
          "run",
          [](const dist::Plan& self, const GivenStorage& operand, std::uintptr_t stream) {
            self(storage_of(operand), to_pointer<Stream>(stream));
          },
          released);
  nb::class_<dist::Redistribution>(module, "Redistribution")
      .def(
          "__init__",
          [](dist::Redistribution* self, const dist::Group& group, const HeldView& input,
             const GivenBoxes& boxes) {
            new (self)
                dist::Redistribution(group, input.view.dtype, boxes_of(boxes), input.view.device);
          },
          released)
      .def_prop_ro("bytes_sent",
                   [](const dist::Redistribution& self) { return self.traffic().bytes(); })
      .def(
          "run",
          [](const dist::Redistribution& self, const GivenStorage& input,
             const GivenStorage& output, std::uintptr_t stream) {
            self(storage_of(input), storage_of(output), to_pointer<Stream>(stream));
          },
          released);
}

}  // namespace tilefft::python
