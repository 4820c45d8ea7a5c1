// A stream's results are the valid convolution of each piece with the samples before it. A long
// piece is filtered where it lies, and only its start is joined to those.
#include <fmt/format.h>

#include "api/copy.hpp"
#include "problem/axes.hpp"
#include "problem/layout.hpp"
#include "problem/operands.hpp"
#include "tilefft/convolution.hpp"

namespace tilefft {
namespace {

constexpr std::int64_t most_joined_values = 1 << 18;

const View& checked_taps(const View& taps) {
  check_view(checked_layout(taps, "taps"), taps, "taps", taps.device);
  if (taps.shape.size() == 1 && taps.shape[0] > 0) return taps;
  throw InvalidArgument(
      fmt::format("taps: they have shape {}. Pass one axis of 1 or more.", to_string(taps.shape)));
}

Dims with_length(Dims shape, int axis, std::int64_t length) {
  shape[axis] = length;
  return shape;
}

}  // namespace

struct FirFilter::State {
  FirOptions options;
  Stream stream;
  Temporary taps;
  /// The last samples, one fewer than the taps. There are none before the first piece.
  std::optional<Temporary> past{};

  std::int64_t kept() const { return taps.view.shape[0] - 1; }

  void filter(const View& samples, const View& output, int axis, Mode mode) const {
    View kernel = samples;
    std::ranges::fill(kernel.shape, 1);
    kernel = {taps.view.data,
              taps.view.dtype,
              with_length(kernel.shape, axis, kept() + 1),
              {},
              taps.view.device};
    ConvolutionOptions how{.axes = {axis},
                           .mode = mode,
                           .correlate = true,
                           .workers = options.workers,
                           .method = options.method};
    const bool is_direct = convolves_directly(samples.shape, kernel.shape, how);
    how.correlate = false;
    how.method = is_direct ? ConvolutionMethod::direct : ConvolutionMethod::fft;
    convolve(samples, kernel, output, how, stream);
  }

  void copy_past(const View& to) const {
    if (past) return copy_values(past->view, to, stream);
    const double zero = 0;
    View zeros(&zero, to.shape);
    std::ranges::fill(zeros.strides, 0);
    copy_values(zeros, to, stream);
  }
};

FirFilter::FirFilter(const View& taps, const FirOptions& options, Stream stream)
    : state_(new State{options,
                       stream,
                       {working_type(checked_taps(taps).dtype), taps.shape, taps.device, stream}}) {
  copy_values(taps, state_->taps.view, stream);
}

FirFilter::FirFilter(FirFilter&&) noexcept = default;
FirFilter& FirFilter::operator=(FirFilter&&) noexcept = default;
FirFilter::~FirFilter() = default;

void FirFilter::reset() { state_->past.reset(); }

void FirFilter::operator()(const View& piece, const View& output) {
  State& state = *state_;
  const Device device = state.taps.view.device;
  const Layout layout = checked_layout(piece, "piece");
  check_view(layout, piece, "piece", device);
  check_view(checked_layout(output, "output"), output, "output", device);
  const auto axis =
      static_cast<int>(listed_axes(piece.shape.size(), {.axes = {state.options.axis}})[0]);
  const std::int64_t count = piece.shape[axis];
  const std::int64_t kept = state.kept();
  const DType real = real_type_of(state.taps.view.dtype);
  const DType type = is_complex(piece.dtype) ? complex_type_of(real) : real;
  const DType result = is_complex(state.taps.view.dtype) ? complex_type_of(real) : type;
  if (output.shape != piece.shape || output.dtype != result) {
    throw InvalidArgument(fmt::format("output: it is {} {}. For this piece, make it {} {}.",
                                      name_of(output.dtype), to_string(output.shape),
                                      name_of(result), to_string(piece.shape)));
  }
  const Dims past_shape = with_length(piece.shape, axis, kept);
  if (state.past && (state.past->view.shape != past_shape || state.past->view.dtype != type)) {
    throw InvalidArgument(fmt::format(
        "piece: {} {} differs from the earlier ones in more than the length of axis {}. Keep the "
        "channels, or call reset() for another stream.",
        name_of(piece.dtype), to_string(piece.shape), axis));
  }
  if (layout.elements == 0) return;

  const bool is_long =
      layout.elements > most_joined_values && count > 4 * kept && working_type(piece.dtype) == type;
  const std::int64_t start = is_long ? kept : count;
  const Temporary joined(type, with_length(piece.shape, axis, kept + start), device, state.stream);
  state.copy_past(slice(joined.view, axis, 0, kept));
  copy_values(slice(piece, axis, 0, start), slice(joined.view, axis, kept, start), state.stream);
  Temporary last(type, past_shape, device, state.stream);
  copy_values(
      is_long ? slice(piece, axis, count - kept, kept) : slice(joined.view, axis, count, kept),
      last.view, state.stream);
  if (is_long) state.filter(piece, output, axis, Mode::causal);
  if (start > 0) state.filter(joined.view, slice(output, axis, 0, start), axis, Mode::valid);
  state.past = std::move(last);
}

}  // namespace tilefft
