#include "cli/spectrum/average.hpp"

#include "cli/spectrum/read_ahead.hpp"

namespace tilefft::cli {
namespace {

/// The rate is left at 1, since a time column gives it only at the end.
SpectrumAccumulator make_accumulator(const SpectrumRequest& request, View first_piece,
                                     Device device) {
  const std::int64_t segment = request.segment;
  const std::int64_t hop = request.hop.value_or(segment - segment / 2);
  first_piece.device = device;
  if (request.of) {
    return {first_piece, MeanSpectrumOptions{.segment = segment,
                                             .hop = hop,
                                             .window = request.window,
                                             .of = *request.of,
                                             .axis = 0,
                                             .detrend = request.detrend.value_or(Detrend::none),
                                             .nfft = request.nfft}};
  }
  return {first_piece, WelchOptions{.window = request.window,
                                    .nperseg = segment,
                                    .noverlap = segment - hop,
                                    .nfft = request.nfft,
                                    .detrend = request.detrend.value_or(Detrend::constant),
                                    .scaling = request.scaling.value_or(Scaling::density),
                                    .axis = 0}};
}

void take_result(SpectrumAccumulator& accumulator, Spectrum& spectrum) {
  spectrum.samples = accumulator.samples();
  spectrum.info = accumulator.info();
  spectrum.values.resize(spectrum.bins() * spectrum.channels() * spectrum.parts());
  accumulator.result({spectrum.values.data(),
                      spectrum.parts() == 2 ? DType::complex128 : DType::float64,
                      spectrum.info.shape});
}

void apply_rate(Spectrum& spectrum) {
  const SpectrumRequest& request = spectrum.request;
  if (request.rate) spectrum.signal.rate = request.rate;
  spectrum.info.fs = spectrum.signal.rate.value_or(1);
  if (request.of || request.scaling == Scaling::spectrum) return;
  for (double& value : spectrum.values) value /= spectrum.info.fs;
}

}  // namespace

Spectrum average_spectrum(Source& source, const std::filesystem::path& input,
                          const SpectrumRequest& request, DeviceChoice device) {
  const std::int64_t channels = std::ssize(source.signal.channels);
  if (const std::int64_t length = request.nfft.value_or(request.segment);
      length * channels > most_points) {
    throw InvalidArgument(fmt::format(
        "{} is {}, and {} channels of that pass the limit of {} points. Give {} or less.",
        request.nfft ? "--nfft" : "--segment", length, channels, most_points,
        most_points / channels));
  }

  ReadAhead reader(source, request.segment, request.samples.value_or(INT64_MAX));
  const auto next_piece = [&] { return naming_errors(input, [&] { return reader.next(); }); };
  View piece = next_piece();
  if (piece.shape[0] == 0) {
    const std::vector<std::string>& causes = source.signal.warnings;
    throw Error(fmt::format("{}: it holds no samples{}", display_name(input),
                            causes.empty() ? ". Give a file that does." : ", since " + causes[0]));
  }

  Spectrum spectrum;
  spectrum.name = display_name(input);
  spectrum.request = request;
  // CUDA alone takes more memory than all the rest, and longer to start than most files take to
  // read.
  spectrum.device = device == DeviceChoice::cuda ? cuda() : cpu();
  SpectrumAccumulator accumulator = make_accumulator(request, piece, spectrum.device);
  for (; piece.shape[0] > 0; piece = next_piece()) accumulator.add(piece);
  take_result(accumulator, spectrum);

  spectrum.signal = source.signal;
  if (!spectrum.info.warning.empty()) {
    spectrum.signal.warnings.push_back(fmt::format(
        "it has only {}, shorter than a segment of {}. As in SciPy, the segment shrinks to {}.",
        counted(spectrum.samples, "sample"), request.segment, spectrum.info.segment));
  }
  apply_rate(spectrum);
  return spectrum;
}

}  // namespace tilefft::cli
