// The tilefft command: declares its arguments and reports errors.
#include <charconv>
#include <csignal>
#include <map>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace tilefft::cli {
namespace {

bool parse_integer(std::string text, std::int64_t& value) {
  std::erase(text, ' ');
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && rest == text.data() + text.size();
}

/// An option that takes one comma-separated list.
template <class Add>
CLI::Option* add_list(CLI::App& app, const std::string& name, const std::string& example,
                      const std::string& help, Add add) {
  const auto parse = [=](const std::vector<std::string>& items) {
    for (const std::string& item : items) {
      if (add(item)) continue;
      throw InvalidArgument(
          fmt::format("{}: cannot read '{}'. Write it like {}.", name, item, example));
    }
  };
  return app.add_option_function<std::vector<std::string>>(name, parse, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name(example);
}

CLI::Option* add_dims(CLI::App& app, const std::string& name, Dims& dims,
                      const std::string& example, const std::string& help) {
  return add_list(app, name, example, help, [&dims](const std::string& item) {
    dims.push_back(0);
    return parse_integer(item, dims[dims.size() - 1]);
  });
}

template <class T>
CLI::Option* add_choice(CLI::App& app, const std::string& name, T& value,
                        const std::map<std::string, T>& choices, const std::string& help) {
  return app
      .add_option_function<std::string>(
          name, [&value, choices](const std::string& key) { value = choices.at(key); }, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void add_device(CLI::App& app, DeviceChoice& device) {
  add_choice(
      app, "--device", device,
      {{"auto", DeviceChoice::automatic}, {"cpu", DeviceChoice::cpu}, {"cuda", DeviceChoice::cuda}},
      "auto, the default, takes the GPU if there is one and it can do the job");
}

struct JobArguments {
  Options options;
  bool inverse = false;
  bool real = false;

  void declare(CLI::App& app) {
    add_dims(app, "--axes", options.axes, "1,2", "Axes to transform; by default all of them");
    add_dims(app, "--size", options.size, "128,128", "Length of each axis, to pad or truncate");
    add_dims(app, "--offset", options.offset, "0,-32", "Index at which the input starts");
    add_list(app, "--crop", "0:64,-32:32", "Results to keep", [this](const std::string& item) {
      const std::size_t colon = item.find(':');
      Crop& crop = options.crop.emplace_back();
      return colon != std::string::npos && parse_integer(item.substr(0, colon), crop.start) &&
             parse_integer(item.substr(colon + 1), crop.stop);
    });
    app.add_flag("--fft-order", options.fft_order, "Store a window that wraps with index 0 first");
    app.add_flag("--inverse", inverse, "The inverse transform");
    app.add_flag("--real", real, "Real data and half a spectrum, on the last axis listed");
    add_choice(app, "--norm", options.norm,
               {{"backward", Norm::backward}, {"ortho", Norm::ortho}, {"forward", Norm::forward}},
               "Which direction is scaled; by default backward");
  }

  Options resolved() const {
    Options result = options;
    result.direction = inverse ? Direction::inverse : Direction::forward;
    result.kind = !real ? Kind::c2c : (inverse ? Kind::c2r : Kind::r2c);
    return result;
  }
};

int run(int argc, char** argv) {
  CLI::App app("FFTs along any axes of any array, on the CPU or an NVIDIA GPU.", "tilefft");
  app.set_version_flag("--version", "tilefft " TILEFFT_VERSION);
  app.require_subcommand(0, 1);
  JobArguments job;
  DeviceChoice device = DeviceChoice::automatic;
  add_device(app, device);

  std::string input;
  std::string output;
  CLI::App* fft = app.add_subcommand("fft", "Transform a .npy file");
  fft->add_option("IN", input, "The .npy file to read")->required();
  fft->add_option("OUT", output, "The .npy file to write")->required();
  job.declare(*fft);
  add_device(*fft, device);
  fft->callback([&] { run_fft(input, output, job.resolved(), device); });

  CLI::App* info = app.add_subcommand("info", "Show the devices, the compiler and the cache");
  add_device(*info, device);
  info->callback([&] { run_info(device); });

  View layout;
  int architecture = 0;
  CLI::App* precompile =
      app.add_subcommand("precompile", "Put a job's GPU kernels in the cache; needs no GPU");
  add_dims(*precompile, "--shape", layout.shape, "2,3,4", "The input's shape")->required();
  add_dims(*precompile, "--strides", layout.strides, "12,4,1", "Its strides, in elements");
  add_choice(*precompile, "--dtype", layout.dtype,
             {{"float32", DType::float32},
              {"float64", DType::float64},
              {"complex64", DType::complex64},
              {"complex128", DType::complex128}},
             "Its element type; by default complex64");
  precompile->add_option("--arch", architecture, "The GPU: 90 for sm_90")->required();
  job.declare(*precompile);
  precompile->callback([&] {
    run_precompile({nullptr, layout.dtype, layout.shape, layout.strides}, job.resolved(),
                   architecture);
  });

  CLI11_PARSE(app, argc, argv);
  if (!app.get_subcommands().empty()) return 0;
  fmt::print(stderr, "{}", app.help());
  return 2;
}

}  // namespace
}  // namespace tilefft::cli

int main(int argc, char** argv) {
  // A file that passes its size limit is then an error to clean up after, not a fatal signal.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return tilefft::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("tilefft: out of memory. Use a smaller array or a smaller --size.\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tilefft: %s\n", error.what());
  }
  return 1;
}
