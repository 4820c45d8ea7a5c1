// Runs jobs inside XLA's programs: on its stream, in its buffers, and without Python.
// A program names each job by a digest of its description, under which JAX's lowering registers it.
// Nothing says when a program has run for the last time, so descriptions stay. Plans, which hold
// the tables, are dropped when they take too much memory, and made again when they are needed.
#include <map>
#include <mutex>
#include <variant>

#include "python/placed_plan.hpp"
#include "python/xla_abi.hpp"
#include "support/recent.hpp"

namespace tilefft::python {
namespace {

using namespace nb::literals;

struct DirectSumLayouts {
  View signal;
  View kernel;
  View output;
  ConvolutionOptions options;
};

View on_device(View view, Device device) {
  view.device = device;
  return view;
}

JobLayouts on_device(JobLayouts job, Device device) {
  job.input.device = job.output.device = device;
  for (auto* view : {&job.second, &job.options.filter}) {
    if (*view) (*view)->device = device;
  }
  if (job.frames && job.frames->weights) job.frames->weights->device = device;
  for (auto* side : {&job.options.load, &job.options.store}) {
    for (Step& step : *side) step.array.device = device;
  }
  return job;
}

class Registry {
 public:
  using Description = std::variant<JobLayouts, DirectSumLayouts>;

  void add(const std::string& name, const Description& description) {
    const std::lock_guard lock(mutex_);
    descriptions_.try_emplace(name, description);
  }

  const Description& description(const std::string& name) {
    const std::lock_guard lock(mutex_);
    const auto found = descriptions_.find(name);
    if (found != descriptions_.end()) return found->second;
    throw InvalidArgument(
        "tilefft: this program was lowered by another process. Trace the function again here.");
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Description> descriptions_;
};

/// XLA's threads may outlive the destructors of statics.
Registry& registry = *new Registry;

using SharedPlan = std::shared_ptr<const PlacedPlan>;

/// One program may hold hundreds of jobs.
auto& recent_plans = *new Recent<std::pair<int, std::string>, SharedPlan>(
    1024, most_cached_bytes, [](const SharedPlan& plan) { return plan->table_bytes(); });

SharedPlan cached_plan(const std::string& name, const JobLayouts& job, Device device) {
  return recent_plans.find_or_make({device.index, name}, [&] {
    return std::make_shared<const PlacedPlan>(on_device(job, device));
  });
}

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// The arguments are the input and then `PlacedPlan::run`'s addresses. The results are the output
/// and the scratch.
void run_call(const xla::CallFrame& frame, Device device, void* stream) {
  std::vector<std::uintptr_t> arguments;
  for (const xla::Buffer* buffer : std::span(frame.arguments.items, frame.arguments.count))
    arguments.push_back(address_of(buffer->data));
  const std::uintptr_t sink = address_of(frame.results.items[0]->data);
  const xla::Text& text = *frame.attributes.items[0];
  const std::string name(text.data, text.length);
  const Registry::Description& description = registry.description(name);
  if (const auto* sum = std::get_if<DirectSumLayouts>(&description)) {
    return convolve(placed(on_device(sum->signal, device), arguments.at(0)),
                    placed(on_device(sum->kernel, device), arguments.at(1)),
                    placed(on_device(sum->output, device), sink), sum->options,
                    static_cast<Stream>(stream));
  }
  const auto plan = cached_plan(name, std::get<JobLayouts>(description), device);
  // It was measured for the first GPU, and another may need more. That comes from the pool.
  const xla::Buffer& scratch = *frame.results.items[1];
  const bool fits = static_cast<std::size_t>(scratch.shape[0]) >= plan->scratch_bytes();
  plan->run(arguments.at(0), sink, address_of(stream), fits ? address_of(scratch.data) : 0,
            std::span(arguments).subspan(1));
}

template <bool OnGpu>
void* handle(xla::CallFrame* frame) noexcept try {
  if (frame->extension != nullptr && frame->extension->type == xla::metadata_extension) {
    xla::Metadata& metadata = *frame->extension->metadata;
    // The oldest versions ask without saying which they are.
    const int theirs = frame->api != nullptr ? frame->api->version.minor : 1;
    metadata.version = {
        {sizeof(xla::Version), nullptr}, 0, std::min(theirs, xla::newest_minor_version)};
    metadata.traits = OnGpu ? xla::fit_for_command_buffers : 0;
    return nullptr;
  }
  const xla::Api& api = *frame->api;
  xla::Question<void*> stream{{sizeof(stream), nullptr}, frame->context, nullptr};
  xla::Question<std::int32_t> device{{sizeof(device), nullptr}, frame->context, -1};
  if constexpr (OnGpu) {
    if (void* error = api.get_stream(&stream)) return error;
    if (void* error = api.get_device(&device)) return error;
  }
  run_call(*frame, device_of(device.answer), stream.answer);
  return nullptr;
} catch (const std::exception& error) {
  xla::NewError made{{sizeof(made), nullptr}, error.what(), xla::internal_error};
  return frame->api->make_error(&made);
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def("xla_handler", [](bool on_gpu) {
    return nb::capsule(reinterpret_cast<void*>(on_gpu ? handle<true> : handle<false>));
  });
  module.def(
      "add_xla_job",
      [](const std::string& name, const HeldView& input, const HeldView& output,
         const Options& options, const HeldView* second, const std::optional<Frames>& frames) {
        const JobLayouts job = layouts_of(input, output, options, second, frames);
        const auto plan = cached_plan(name, job, input.view.device);
        registry.add(name, job);
        return plan->scratch_bytes();
      },
      "name"_a, "input"_a, "output"_a, "options"_a, "second"_a.none(), "frames"_a.none(),
      Interruptible(), "Plans it, and returns its bytes of scratch.");
  module.def("add_xla_sum",
             [](const std::string& name, const HeldView& signal, const HeldView& kernel,
                const HeldView& output, const ConvolutionOptions& options) {
               registry.add(name, DirectSumLayouts{signal.view, kernel.view, output.view, options});
             });
}

}  // namespace tilefft::python
