#include "signal/segments.hpp"

#include <cmath>

#include <fmt/format.h>

#include "problem/layout.hpp"

namespace tilefft {
namespace {

using Value = SpectrumJob::Value;

constexpr std::int64_t default_nperseg = 256;

Value value_of(Of of) {
  return of == Of::power ? Value::power : (of == Of::magnitude ? Value::magnitude : Value::complex);
}

Value value_of(SpectrogramMode mode) {
  constexpr std::array values{Value::power, Value::complex, Value::magnitude, Value::angle,
                              Value::phase};
  return values.at(static_cast<std::size_t>(mode));
}

void check_length(std::string_view name, std::int64_t value) {
  if (value >= 1 && value <= size_limit) return;
  throw InvalidArgument(
      fmt::format("{}: {} is not a number of samples. Use 1 to 2^56.", name, value));
}

/// Shrinks the segment to fit a short signal.
void choose_segment(const SpectrumJob& job, std::int64_t length, SpectrumInfo& info) {
  const auto values = static_cast<std::int64_t>(job.window.values.size());
  info.segment = job.segment.value_or(values > 0 ? values : default_nperseg);
  check_length(job.segment_name, info.segment);
  if (values > 0 && values != info.segment) {
    throw InvalidArgument(fmt::format("window: it has {} values, but {} is {}. Make them equal.",
                                      values, job.segment_name, info.segment));
  }
  if (length >= info.segment || length == 0) return;
  if (values > 0) {
    throw InvalidArgument(fmt::format(
        "window: its {} values are more than the signal's {} samples. Use a shorter one.", values,
        length));
  }
  info.warning = fmt::format(
      "the signal's {0} samples are fewer than a segment of {1}, so the segment shrinks to {0}",
      length, info.segment);
  info.segment = length;
}

std::int64_t choose_hop(const SpectrumJob& job, std::int64_t segment) {
  if (job.hop) {
    check_length("hop", *job.hop);
    return *job.hop;
  }
  const std::int64_t overlap =
      job.overlap.value_or(job.overlap_divisor == 0 ? 0 : segment / job.overlap_divisor);
  if (overlap >= segment || overlap < -size_limit) {
    throw InvalidArgument(
        fmt::format("noverlap: {} leaves no usable hop between segments of {}. Make it less than "
                    "that, and over -2^56.",
                    overlap, segment));
  }
  return segment - overlap;
}

}  // namespace

SpectrumJob::SpectrumJob(const MeanSpectrumOptions& options)
    : segment_name("segment"),
      window(options.window),
      segment(options.segment),
      hop(options.hop),
      nfft(options.nfft),
      detrend(options.detrend),
      axis(options.axis),
      value(value_of(options.of)),
      workers(options.workers) {}

SpectrumJob::SpectrumJob(const WelchOptions& options, Value kind)
    : window(options.window),
      segment(options.nperseg),
      hop(options.hop),
      overlap(options.noverlap),
      overlap_divisor(2),
      nfft(options.nfft),
      detrend(options.detrend),
      one_sided(options.return_onesided),
      scaling(options.scaling),
      fs(options.fs),
      axis(options.axis),
      value(kind),
      over(options.average == Average::median ? Over::median : Over::mean),
      workers(options.workers) {}

SpectrumJob::SpectrumJob(const SpectrogramOptions& options)
    : window(options.window),
      segment(options.nperseg),
      hop(options.hop),
      overlap(options.noverlap),
      overlap_divisor(8),
      nfft(options.nfft),
      detrend(options.detrend),
      one_sided(options.return_onesided),
      scaling(options.scaling),
      fs(options.fs),
      axis(options.axis),
      value(value_of(options.mode)),
      over(Over::each),
      workers(options.workers) {}

int SpectrumJob::axis_of(const View& signal) const {
  const int rank = signal.shape.size();
  if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  throw InvalidArgument(
      fmt::format("axis: {} is out of range for a signal of shape {}. Name the axis of time.", axis,
                  to_string(signal.shape)));
}

SpectrumInfo SpectrumJob::info(const View& signal) const {
  checked_product(signal.shape, "signal");
  const int along = axis_of(signal);
  const std::int64_t length = signal.shape[along];
  if (!(fs > 0) || std::isinf(fs)) {
    throw InvalidArgument(
        fmt::format("fs: {} is not a sample rate. Use a finite one above 0.", fs));
  }
  SpectrumInfo info{
      .shape = signal.shape, .one_sided = one_sided && !is_complex(signal.dtype), .fs = fs};
  const DType working = working_type(signal.dtype);
  info.dtype = value == Value::cross || value == Value::complex ? complex_type_of(working)
                                                                : real_type_of(working);
  choose_segment(*this, length, info);
  info.hop = choose_hop(*this, info.segment);
  info.nfft = nfft.value_or(info.segment);
  if (info.nfft < info.segment || info.nfft > size_limit) {
    throw InvalidArgument(fmt::format(
        "nfft: {} cannot hold a segment of {}. Use from that to 2^56.", info.nfft, info.segment));
  }
  if (length > 0) {
    info.segments = (length - info.segment) / info.hop + 1;
    info.shape[along] = info.one_sided ? info.nfft / 2 + 1 : info.nfft;
  }
  if (over == Over::each) info.shape.push_back(info.segments);
  return info;
}

View common_layout(const View& x, const View& y, const SpectrumJob& job) {
  const int along = job.axis_of(x);
  Dims shape = x.shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (y.shape.size() != shape.size() ||
        (axis != along && shape[axis] != y.shape[axis] && shape[axis] != 1 && y.shape[axis] != 1)) {
      throw InvalidArgument(
          fmt::format("y: shape {} does not go with x's {}. Give both as many axes, and channels "
                      "that match or have length 1.",
                      to_string(y.shape), to_string(x.shape)));
    }
    if (axis == along ? y.shape[axis] > shape[axis] : shape[axis] == 1) shape[axis] = y.shape[axis];
  }
  const bool is_double =
      scalar_of(x.dtype) == Scalar::float64 || scalar_of(y.dtype) == Scalar::float64;
  DType type = is_double ? DType::float64 : DType::float32;
  if (is_complex(x.dtype) || is_complex(y.dtype)) type = complex_type_of(type);
  if (x.dtype == y.dtype && x.shape[along] == y.shape[along]) type = x.dtype;
  return {nullptr, type, shape, {}, x.device};
}

std::vector<double> SpectrumInfo::frequencies() const {
  std::vector<double> result;
  const std::int64_t bins = segments == 0 ? 0 : (one_sided ? nfft / 2 + 1 : nfft);
  for (std::int64_t k = 0; k < bins; ++k) {
    result.push_back(static_cast<double>(one_sided || 2 * k < nfft ? k : k - nfft) * fs /
                     static_cast<double>(nfft));
  }
  return result;
}

std::vector<double> SpectrumInfo::times() const {
  std::vector<double> result;
  for (std::int64_t i = 0; i < segments; ++i)
    result.push_back((static_cast<double>(i * hop) + static_cast<double>(segment) / 2) / fs);
  return result;
}

SpectrumInfo mean_spectrum_info(const View& signal, const MeanSpectrumOptions& options) {
  return SpectrumJob(options).info(signal);
}

SpectrumInfo welch_info(const View& signal, const WelchOptions& options) {
  return SpectrumJob(options).info(signal);
}

SpectrumInfo csd_info(const View& x, const View& y, const WelchOptions& options) {
  const SpectrumJob job(options, Value::cross);
  return job.info(common_layout(x, y, job));
}

SpectrumInfo spectrogram_info(const View& signal, const SpectrogramOptions& options) {
  return SpectrumJob(options).info(signal);
}

}  // namespace tilefft
