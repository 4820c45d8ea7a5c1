#include "cli/arguments.hpp"

#include <fmt/format.h>

#include "cli/words.hpp"

namespace tilefft::cli {
namespace {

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

std::map<std::string, std::optional<DType>> every_type() {
  std::map<std::string, std::optional<DType>> types;
  for (int i = 0; i <= static_cast<int>(DType::complex_int16); ++i) {
    types[name_of(static_cast<DType>(i))] = static_cast<DType>(i);
  }
  return types;
}

}  // namespace

CLI::Validator in_decimal() {
  const auto strip = [](std::string& text) {
    const std::size_t first = text.starts_with('-') ? 1 : 0;
    text.erase(first, std::min(text.find_first_not_of('0', first), text.size() - 1) - first);
    return std::string();
  };
  return {strip, ""};
}

CLI::Option* InputArguments::declare(CLI::App& app) {
  CLI::Option* const flag = add_dims(app, "--shape", shape, "2,3,4", "The input's shape");
  add_dims(app, "--strides", strides, "12,4,1", "Its strides, in elements");
  add_choice(app, "--dtype", dtype, every_type(),
             "Its type; by default complex64, or float32 with --real");
  return flag;
}

View InputArguments::layout(const Options& job, Device device) const {
  return {nullptr, dtype.value_or(job.kind == Kind::r2c ? DType::float32 : DType::complex64), shape,
          strides, device};
}

CLI::Option* add_dims(CLI::App& app, const std::string& name, Dims& dims,
                      const std::string& example, const std::string& help) {
  return add_list(app, name, example, help, [&dims](const std::string& item) {
    dims.push_back(0);
    return parse_integer(item, dims[dims.size() - 1]);
  });
}

void add_device(CLI::App& app, DeviceChoice& device) {
  add_choice(
      app, "--device", device,
      {{"auto", DeviceChoice::automatic}, {"cpu", DeviceChoice::cpu}, {"cuda", DeviceChoice::cuda}},
      "auto, the default, takes a GPU if there is one that suits the job");
}

void JobArguments::declare(CLI::App& app) {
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
  add_choice(app, "--effort", options.effort,
             {{"auto", Effort::automatic},
              {"quick", Effort::quick},
              {"compile", Effort::compile},
              {"measure", Effort::measure},
              {"shared", Effort::shared}},
             "How hard a GPU works to find its kernels");
  add_choice(app, "--norm", options.norm,
             {{"backward", Norm::backward}, {"ortho", Norm::ortho}, {"forward", Norm::forward}},
             "Which direction is scaled; by default backward");
}

Options JobArguments::resolved() const {
  Options result = options;
  result.direction = inverse ? Direction::inverse : Direction::forward;
  result.kind = !real ? Kind::c2c : (inverse ? Kind::c2r : Kind::r2c);
  return result;
}

}  // namespace tilefft::cli
