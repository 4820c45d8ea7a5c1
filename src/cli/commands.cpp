#include "cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/npy.hpp"
#include "support/output_file.hpp"

namespace tilefft::cli {
namespace {

/// The packed layout of the job's result.
View result_of(const View& input, const Options& options) {
  return {nullptr, with_precision_of(input.dtype, options.kind != Kind::c2r),
          output_shape(input.shape, options)};
}

View moved(View view, void* data, Device device) {
  view.data = data;
  view.device = device;
  return view;
}

Array transform_on(Device device, const Array& input, const Options& options) {
  const View layout = result_of(input.view, options);
  const Plan plan(moved(input.view, nullptr, device), moved(layout, nullptr, device), options);
  Array output = make_array(layout.dtype, layout.shape);
  if (device == cpu()) {
    plan(input.view, output.view);
    return output;
  }
  Memory source(input.memory.bytes(), device);
  const Memory sink(output.memory.bytes(), device);
  source.copy_from_host(input.memory.data());
  plan(moved(input.view, source.data(), device), moved(layout, sink.data(), device));
  sink.copy_to_host(output.memory.data());
  return output;
}

std::string summary(const View& view) {
  return fmt::format("{} ({})", name_of(view.dtype), fmt::join(view.shape, ", "));
}

}  // namespace

void run_fft(const std::string& input_path, const std::string& output_path, const Options& options,
             DeviceChoice device) {
  check_writable(output_path);
  const Array input = read_npy(input_path, options.kind == Kind::c2r);
  if (options.kind == Kind::r2c && is_complex(input.view.dtype)) {
    throw InvalidArgument(fmt::format(
        "--real: {} holds {} values. Drop --real, or add --inverse if they are a half spectrum.",
        input_path, name_of(input.view.dtype)));
  }
  const auto [output, used] = on_chosen_device(device, [&](Device where) {
    return std::pair{transform_on(where, input, options), where};
  });
  write_npy(output_path, output);
  if (is_standard_output(output_path) || !std::filesystem::is_regular_file(output_path)) return;
  fmt::print("{} -> {} on {}\n", summary(input.view), summary(output.view),
             used == cpu() ? "cpu" : "cuda:0");
}

void run_precompile(const View& input, const Options& options, int architecture) {
  precompile(input, result_of(input, options), options, architecture);
  fmt::print("kernels for sm_{} are in {}\n", architecture, system_info().cache_directory);
}

void run_info(DeviceChoice device) {
  const SystemInfo info = system_info();
  fmt::print("tilefft {}\n", info.version);
  fmt::print("cpu: {}\n", info.instruction_set);
  for (std::size_t i = 0; i < info.gpus.size(); ++i) {
    const GpuInfo& gpu = info.gpus[i];
    fmt::print("cuda:{}: {}, sm_{}, {} MiB\n", i, gpu.name, gpu.architecture,
               gpu.memory_bytes >> 20);
  }
  if (info.gpus.empty()) fmt::print("cuda: no GPU, because {}\n", info.no_gpu_reason);
  fmt::print("kernel compiler: {}\n", info.compiler);
  fmt::print("kernel cache: {}\n", info.cache_directory.empty() ? "off" : info.cache_directory);
  if (device == DeviceChoice::cuda && info.gpus.empty()) {
    throw DeviceError("--device: cuda was asked for, but there is no GPU. Use cpu or auto.");
  }
  fmt::print("device: {}\n", device == DeviceChoice::cpu || info.gpus.empty() ? "cpu" : "cuda:0");
}

void print_prefix() {
  fmt::print("{}\n",
             std::filesystem::canonical("/proc/self/exe").parent_path().parent_path().native());
}

}  // namespace tilefft::cli
