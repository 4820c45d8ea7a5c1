// The C API's spectra. One structure of options stands for the three of the C++ API.
#include <variant>

#include <fmt/format.h>

#include "api/c/plan.hpp"

namespace tilefft::c_api {
namespace {

using Method = std::variant<WelchOptions, MeanSpectrumOptions, SpectrogramOptions>;

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloads(Cases...) -> Overloads<Cases...>;

WindowFunction to_window(const tilefft_window& given, const WindowFunction& otherwise) {
  if (given.name == nullptr && given.count == 0) return otherwise;
  if (given.count > 0) non_null(given.numbers, "window.numbers");
  std::vector<double> numbers(given.numbers, given.numbers + given.count);
  if (given.name == nullptr) return {.values = std::move(numbers)};
  return {given.name, std::move(numbers)};
}

void check_unused(bool is_set, std::string_view field, std::string_view method) {
  if (!is_set) return;
  throw InvalidArgument(fmt::format("{}: {} has no use for it. Leave it unset.", field, method));
}

template <class Options>
Options with_common_fields(const tilefft_spectrum_options& given) {
  Options options;
  options.window = to_window(given.window, options.window);
  options.detrend = to_detrend(given.detrend, options.detrend);
  options.axis = given.axis;
  options.workers = to_workers(given.workers);
  if (given.nfft != 0) options.nfft = given.nfft;
  return options;
}

template <class Options>
Options with_scipy_fields(const tilefft_spectrum_options& given) {
  auto options = with_common_fields<Options>(given);
  options.return_onesided = given.two_sided == 0;
  options.scaling = to_enum<Scaling>(given.scaling, 0, TILEFFT_SCALING_SPECTRUM, "scaling");
  if (given.fs != 0) options.fs = given.fs;
  if (given.segment < 0) {
    throw InvalidArgument(fmt::format(
        "segment: {} is no length. Use 1 or more, or 0 for the default.", given.segment));
  }
  if (given.segment != 0) options.nperseg = given.segment;
  if (given.hop != 0) options.hop = given.hop;
  return options;
}

Method to_method(const tilefft_spectrum_options* options, const tilefft_view* second) {
  const tilefft_spectrum_options& given = or_defaults(options, "options");
  check_constant(given.method, TILEFFT_WELCH, TILEFFT_SPECTROGRAM, "method");
  if (given.method == TILEFFT_WELCH) {
    check_unused(given.of != 0, "of", "TILEFFT_WELCH");
    auto welch = with_scipy_fields<WelchOptions>(given);
    welch.average = to_enum<Average>(given.average, 0, TILEFFT_AVERAGE_MEDIAN, "average");
    return welch;
  }
  const char* name =
      given.method == TILEFFT_SPECTROGRAM ? "TILEFFT_SPECTROGRAM" : "TILEFFT_MEAN_SPECTRUM";
  check_unused(second != nullptr, "second", name);
  check_unused(given.average != 0, "average", name);
  if (given.method == TILEFFT_SPECTROGRAM) {
    using enum SpectrogramMode;
    auto spectrogram = with_scipy_fields<SpectrogramOptions>(given);
    spectrogram.mode = std::array{psd, magnitude, complex, angle,
                                  phase}[to_enum<int>(given.of, 0, TILEFFT_OF_PHASE, "of")];
    return spectrogram;
  }
  check_unused(given.two_sided != 0, "two_sided", name);
  check_unused(given.scaling != 0, "scaling", name);
  check_unused(given.fs != 0, "fs", name);
  auto mean = with_common_fields<MeanSpectrumOptions>(given);
  mean.of = to_enum<Of>(given.of, 0, TILEFFT_OF_COMPLEX, "of");
  if (!mean.window.values.empty()) mean.segment = std::ssize(mean.window.values);
  if (given.segment != 0) mean.segment = given.segment;
  if (given.hop != 0) mean.hop = given.hop;
  return mean;
}

std::int64_t bin_count(const SpectrumInfo& info) {
  if (info.segments == 0) return 0;
  return info.one_sided ? info.nfft / 2 + 1 : info.nfft;
}

tilefft_spectrum_info from_info(const SpectrumInfo& info) {
  return {.shape = from_dims(info.shape),
          .segment = info.segment,
          .hop = info.hop,
          .nfft = info.nfft,
          .segments = info.segments,
          .bins = bin_count(info),
          .fs = info.fs,
          .dtype = TILEFFT_FLOAT32 + static_cast<int>(info.dtype),
          .one_sided = info.one_sided,
          .shrank = !info.warning.empty(),
          .reserved = {}};
}

SpectrumInfo describe(const View& x, const tilefft_view* second, const Method& method) {
  if (second != nullptr)
    return csd_info(x, to_view(second, "second"), std::get<WelchOptions>(method));
  return std::visit(
      Overloads{[&](const WelchOptions& options) { return welch_info(x, options); },
                [&](const MeanSpectrumOptions& options) { return mean_spectrum_info(x, options); },
                [&](const SpectrogramOptions& options) { return spectrogram_info(x, options); }},
      method);
}

SpectrumInfo compute(const View& x, const tilefft_view* second, const View& out,
                     const Method& method, Stream stream) {
  if (second != nullptr)
    return csd(x, to_view(second, "second"), out, std::get<WelchOptions>(method), stream);
  return std::visit(
      Overloads{[&](const WelchOptions& how) { return welch(x, out, how, stream); },
                [&](const MeanSpectrumOptions& how) { return mean_spectrum(x, out, how, stream); },
                [&](const SpectrogramOptions& how) { return spectrogram(x, out, how, stream); }},
      method);
}

tilefft_plan plan_spectrum(const View& x, const tilefft_view* second, const View& out,
                           const Method& method) {
  if (second != nullptr) {
    const View y = to_view(second, "second");
    const SpectrumPlan plan(x, y, out, std::get<WelchOptions>(method));
    return {plan.plan(), true, [=](const void* from, const void* other, void* to, auto... rest) {
              plan(placed(x, from), placed(y, other), placed(out, to), rest...);
            }};
  }
  const auto plan = std::visit([&](const auto& how) { return SpectrumPlan(x, out, how); }, method);
  return {plan.plan(), false, [=](const void* from, const void* /*other*/, void* to, auto... rest) {
            plan(placed(x, from), placed(out, to), rest...);
          }};
}

SpectrumAccumulator start_stream(const View& layout, const Method& method) {
  if (const auto* welch = std::get_if<WelchOptions>(&method)) return {layout, *welch};
  if (const auto* mean = std::get_if<MeanSpectrumOptions>(&method)) return {layout, *mean};
  throw InvalidArgument(
      "method: a spectrogram cannot be accumulated. Use TILEFFT_WELCH or TILEFFT_MEAN_SPECTRUM.");
}

}  // namespace
}  // namespace tilefft::c_api

namespace c_api = tilefft::c_api;

struct tilefft_accumulator {
  tilefft::SpectrumAccumulator stream;
};

tilefft_status tilefft_spectrum(const tilefft_view* signal, const tilefft_view* second,
                                const tilefft_view* output, const tilefft_spectrum_options* options,
                                void* stream) {
  return c_api::guarded([&] {
    c_api::compute(c_api::to_view(signal, "signal"), second, c_api::to_view(output, "output"),
                   c_api::to_method(options, second), c_api::to_stream(stream));
  });
}

tilefft_status tilefft_spectrum_describe(const tilefft_view* signal, const tilefft_view* second,
                                         const tilefft_spectrum_options* options,
                                         tilefft_spectrum_info* info) {
  return c_api::guarded([&] {
    *c_api::non_null(info, "info") = c_api::from_info(c_api::describe(
        c_api::to_view(signal, "signal"), second, c_api::to_method(options, second)));
  });
}

tilefft_status tilefft_spectrum_axes(const tilefft_spectrum_info* info, double* frequencies,
                                     double* times) {
  return c_api::guarded([&] {
    const tilefft_spectrum_info& given = *c_api::non_null(info, "info");
    const tilefft::SpectrumInfo cut{.shape = {},
                                    .segment = given.segment,
                                    .hop = given.hop,
                                    .nfft = given.nfft,
                                    .segments = given.segments,
                                    .one_sided = given.one_sided != 0,
                                    .fs = given.fs};
    if (given.bins != c_api::bin_count(cut)) {
      throw tilefft::InvalidArgument(
          "info: its counts disagree. Pass it as tilefft_spectrum_describe filled it in.");
    }
    if (frequencies != nullptr) std::ranges::copy(cut.frequencies(), frequencies);
    if (times != nullptr) std::ranges::copy(cut.times(), times);
  });
}

tilefft_status tilefft_get_window(const tilefft_window* window, int64_t length, double* values) {
  return c_api::guarded([&] {
    const auto function = c_api::to_window(*c_api::non_null(window, "window"), {});
    std::ranges::copy(tilefft::get_window(function, length), c_api::non_null(values, "values"));
  });
}

tilefft_status tilefft_plan_create_spectrum(const tilefft_view* signal, const tilefft_view* second,
                                            const tilefft_view* output,
                                            const tilefft_spectrum_options* options,
                                            tilefft_plan** plan) {
  return c_api::create(plan, "plan", [&] {
    return c_api::plan_spectrum(c_api::to_view(signal, "signal"), second,
                                c_api::to_view(output, "output"),
                                c_api::to_method(options, second));
  });
}

tilefft_status tilefft_accumulator_create(const tilefft_view* layout,
                                          const tilefft_spectrum_options* options,
                                          tilefft_accumulator** accumulator) {
  return c_api::create(accumulator, "accumulator", [&] {
    return c_api::start_stream(c_api::to_view(layout, "layout"),
                               c_api::to_method(options, nullptr));
  });
}

tilefft_status tilefft_accumulator_add(tilefft_accumulator* accumulator,
                                       const tilefft_view* piece) {
  return c_api::guarded([&] {
    c_api::non_null(accumulator, "accumulator")->stream.add(c_api::to_view(piece, "piece"));
  });
}

tilefft_status tilefft_accumulator_describe(const tilefft_accumulator* accumulator,
                                            tilefft_spectrum_info* info) {
  return c_api::guarded([&] {
    *c_api::non_null(info, "info") =
        c_api::from_info(c_api::non_null(accumulator, "accumulator")->stream.info());
  });
}

tilefft_status tilefft_accumulator_result(tilefft_accumulator* accumulator,
                                          const tilefft_view* output) {
  return c_api::guarded([&] {
    c_api::non_null(accumulator, "accumulator")->stream.result(c_api::to_view(output, "output"));
  });
}

tilefft_status tilefft_accumulator_save(tilefft_accumulator* accumulator, double* saved,
                                        size_t capacity, size_t* count) {
  return c_api::guarded([&] {
    const std::vector<double> state = c_api::non_null(accumulator, "accumulator")->stream.save();
    *c_api::non_null(count, "count") = state.size();
    if (capacity >= state.size()) std::ranges::copy(state, c_api::non_null(saved, "saved"));
  });
}

tilefft_status tilefft_accumulator_restore(tilefft_accumulator* accumulator, const double* saved,
                                           size_t count) {
  return c_api::guarded([&] {
    c_api::non_null(accumulator, "accumulator")
        ->stream.restore({c_api::non_null(saved, "saved"), count});
  });
}

void tilefft_accumulator_destroy(tilefft_accumulator* accumulator) { delete accumulator; }
