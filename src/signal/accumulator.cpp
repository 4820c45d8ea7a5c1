// Samples wait on the host until they fill a block of segments. A piece that is larger than a
// block, and already on the device, is transformed where it lies, and only its two ends wait.
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "api/devices.hpp"
#include "line/sums.hpp"
#include "problem/operands.hpp"
#include "signal/spectrum_runner.hpp"

namespace tilefft {
namespace {

/// A block stays in a CPU's cache, or is worth a GPU's launch.
constexpr std::int64_t cpu_block_bytes = std::int64_t{1} << 20;
constexpr std::int64_t gpu_block_bytes = std::int64_t{16} << 20;

}  // namespace

class SpectrumAccumulator::State {
 public:
  State(const View& layout, SpectrumJob job)
      : job_(std::move(job)), layout_(layout), axis_(job_.axis_of(layout)) {
    if (job_.over == SpectrumJob::Over::median) {
      throw InvalidArgument(
          "average: the median needs every segment, which a stream does not keep. Use the mean, or "
          "welch.");
    }
    const SpectrumInfo cut = job_.info(with_length(0));
    segment_ = cut.segment;
    hop_ = cut.hop;
    // A stream shorter than a segment has only one, whatever the overlap.
    job_.hop = hop_;

    const DType type = working_type(layout.dtype);
    frame_bytes_ = checked_product(with_length(1).shape, "layout") * size_of(type);
    const std::int64_t frames = (layout.device == cpu() ? cpu_block_bytes : gpu_block_bytes) /
                                std::max<std::int64_t>(frame_bytes_, 1);
    // With at least a segment of new samples in each block, moving the overlap costs little.
    const std::int64_t capacity = segment_ + std::max(frames, segment_) / hop_ * hop_;
    block_ =
        View(nullptr, type, with_length(capacity).shape, time_slowest_strides(), layout.device);
    const SpectrumInfo full = job_.info(block_);
    means_ = View(nullptr, full.dtype, full.shape, {}, layout.device);
    // Fails now, not in the middle of a stream, if the device cannot do the job.
    cached_runner(job_, block_, nullptr, means_);
    waiting_ = Memory(checked_layout(block_, "layout").end, cpu());
    if (layout.device != cpu()) on_device_ = Memory(waiting_.bytes(), layout.device);
    sums_.resize(checked_product(full.shape, "layout"));
  }

  void add(const View& piece) {
    check_piece(piece);
    const std::int64_t length = piece.shape[axis_];
    const std::int64_t capacity = block_.shape[axis_];
    const std::int64_t before = samples_;
    // The count stays true if the work is interrupted.
    for (std::int64_t used = 0; used < length; samples_ = before + used) {
      const bool is_direct = piece.device == layout_.device && length - used >= capacity;
      if (held_ < 0) {
        const std::int64_t skipped = std::min(-held_, length - used);
        held_ += skipped;
        used += skipped;
      } else if (is_direct && held_ <= used) {
        const std::int64_t rest = length - used + held_;
        const std::int64_t left = rest - take_segments(slice(piece, axis_, length - rest, rest));
        held_ = std::min<std::int64_t>(left, 0);
        used = length - left + held_;
      } else {
        const std::int64_t count =
            std::min({length - used, capacity - held_, is_direct ? segment_ : capacity});
        copy_values(slice(piece, axis_, used, count), waiting(held_, count), nullptr);
        held_ += count;
        used += count;
        samples_ = before + used;
        if (is_direct || held_ == capacity) take_waiting();
      }
    }
  }

  std::int64_t samples() const { return samples_; }
  SpectrumInfo info() const { return job_.info(with_length(samples_)); }

  void result(const View& output) {
    const SpectrumInfo whole = info();
    const Layout layout = checked_layout(output, "output");
    if (output.shape != whole.shape || output.device != cpu() ||
        output.dtype != working_type(output.dtype) ||
        is_complex(output.dtype) != is_complex(whole.dtype)) {
      throw InvalidArgument(fmt::format(
          "output: it is {} {} on {}. Make it {} {}, or the other precision, on the CPU.",
          name_of(output.dtype), to_string(output.shape), to_string(output.device),
          name_of(whole.dtype), to_string(whole.shape)));
    }
    check_view(layout, output, "output", cpu());
    check_writable(output);
    if (layout.elements == 0) return;
    std::vector<std::complex<double>> means;
    if (samples_ < segment_) {
      means = means_of(held_on_device());
    } else {
      take_waiting();
      for (const auto& sum : sums_)
        means.push_back(std::complex(sum.total.re, sum.total.im) / static_cast<double>(segments_));
    }
    copy_values({means.data(), whole.shape}, output, nullptr);
  }

  /// The version, three counts, the four doubles of each sum, and the waiting samples, packed.
  std::vector<double> save() {
    take_waiting();
    std::vector<double> saved{saved_version, static_cast<double>(samples_),
                              static_cast<double>(segments_), static_cast<double>(held_)};
    for (const auto& [total, rest] : sums_)
      saved.insert(saved.end(), {total.re, total.im, rest.re, rest.im});
    const std::size_t start = saved.size();
    saved.resize(start + saved_samples(held_));
    if (held_ > 0) copy_values(waiting(0, held_), as_samples(&saved[start], held_), nullptr);
    return saved;
  }

  void restore(std::span<const double> saved) {
    if (!saved.empty() && saved[0] > saved_version) {
      throw InvalidArgument(fmt::format(
          "saved: it has version {}, from a later tilefft. Upgrade this one.", saved[0]));
    }
    const auto is_count = [](double value) {
      return std::abs(value) < 0x1p53 && value == std::trunc(value);
    };
    const std::size_t start = 4 + 4 * sums_.size();
    if (saved.size() < start || saved[0] != saved_version ||
        !std::ranges::all_of(saved.first(4), is_count) || std::min(saved[1], saved[2]) < 0 ||
        saved[3] >= static_cast<double>(segment_) || saved[3] > saved[1] ||
        (saved[2] == 0) != (saved[1] < static_cast<double>(segment_)) ||
        saved.size() != start + saved_samples(static_cast<std::int64_t>(saved[3]))) {
      throw InvalidArgument(
          fmt::format("saved: its {} numbers are not a state of this stream. Make the accumulator "
                      "with the layout and options of the one that was saved.",
                      saved.size()));
    }
    samples_ = static_cast<std::int64_t>(saved[1]);
    segments_ = static_cast<std::int64_t>(saved[2]);
    held_ = static_cast<std::int64_t>(saved[3]);
    const double* next = saved.data() + 4;
    for (auto& sum : sums_) {
      sum = {{next[0], next[1]}, {next[2], next[3]}};
      next += 4;
    }
    if (held_ > 0) copy_values(as_samples(next, held_), waiting(0, held_), nullptr);
  }

 private:
  static constexpr double saved_version = 1;

  std::size_t saved_samples(std::int64_t count) const {
    return std::max<std::int64_t>(count, 0) * frame_bytes_ / size_of(real_type_of(block_.dtype));
  }

  View as_samples(const double* values, std::int64_t count) const {
    return {const_cast<double*>(values),
            is_complex(block_.dtype) ? DType::complex128 : DType::float64,
            with_length(count).shape};
  }

  View with_length(std::int64_t length) const {
    Dims shape = layout_.shape;
    shape[axis_] = length;
    return {nullptr, layout_.dtype, shape};
  }

  Dims time_slowest_strides() const {
    const View frame = with_length(1);
    Dims strides = frame.strides;
    strides[axis_] = checked_product(frame.shape, "layout");
    return strides;
  }

  void check_piece(const View& piece) const {
    const Layout layout = checked_layout(piece, "piece");
    if (piece.dtype != layout_.dtype || piece.shape.size() != layout_.shape.size() ||
        piece.shape != with_length(piece.shape[axis_]).shape) {
      throw InvalidArgument(fmt::format(
          "piece: it is {} {}, but the stream is {} {}. Only the length of axis {} may differ.",
          name_of(piece.dtype), to_string(piece.shape), name_of(layout_.dtype),
          to_string(layout_.shape), axis_));
    }
    check_view(layout, piece, "piece", piece.device == cpu() ? cpu() : layout_.device);
    if (piece.device == cpu()) check_host_pointer(piece.data, "piece");
  }

  View waiting(std::int64_t first, std::int64_t count) const {
    View view = block_;
    view.data = waiting_.data();
    view.device = cpu();
    return slice(view, axis_, first, count);
  }

  View held_on_device() const {
    View held = waiting(0, held_);
    if (layout_.device == cpu()) return held;
    backend_of(layout_.device).copy(on_device_.data(), held.data, held_ * frame_bytes_, nullptr);
    held.data = on_device_.data();
    held.device = layout_.device;
    return held;
  }

  std::vector<std::complex<double>> means_of(const View& signal) const {
    const Temporary means(means_.dtype, job_.info(signal).shape, signal.device, nullptr);
    run_spectrum(job_, signal, nullptr, means.view, nullptr);
    std::vector<std::complex<double>> values(checked_product(means.view.shape, "output"));
    copy_values(means.view, {values.data(), means.view.shape}, nullptr);
    return values;
  }

  /// Adds the signal's whole segments to the sums, and returns where the next one starts.
  std::int64_t take_segments(const View& signal) {
    const std::int64_t count = (signal.shape[axis_] - segment_) / hop_ + 1;
    const auto means = means_of(slice(signal, axis_, 0, segment_ + (count - 1) * hop_));
    for (std::size_t i = 0; i < means.size(); ++i)
      sums_[i].add(scaled(tile::complex<double>{means[i].real(), means[i].imag()},
                          static_cast<double>(count)));
    segments_ += count;
    return count * hop_;
  }

  void take_waiting() {
    if (held_ < segment_) return;
    const std::int64_t next = take_segments(held_on_device());
    held_ -= next;
    if (held_ * frame_bytes_ > 0)
      std::memmove(waiting_.data(), waiting(next, held_).data, held_ * frame_bytes_);
  }

  SpectrumJob job_;
  View layout_;
  int axis_;
  std::int64_t segment_ = 0;
  std::int64_t hop_ = 0;
  std::int64_t frame_bytes_ = 0;
  /// The layouts of a full block and of its spectrum.
  View block_;
  View means_;
  Memory waiting_;
  Memory on_device_;
  /// The samples that wait. Below 0, those to skip before the next segment starts.
  std::int64_t held_ = 0;
  std::int64_t samples_ = 0;
  std::int64_t segments_ = 0;
  std::vector<RunningSum<double>> sums_;
};

SpectrumAccumulator::SpectrumAccumulator(const View& layout, const WelchOptions& options)
    : state_(std::make_unique<State>(layout, SpectrumJob(options))) {}

SpectrumAccumulator::SpectrumAccumulator(const View& layout, const MeanSpectrumOptions& options)
    : state_(std::make_unique<State>(layout, SpectrumJob(options))) {}

SpectrumAccumulator::SpectrumAccumulator(SpectrumAccumulator&&) noexcept = default;
SpectrumAccumulator& SpectrumAccumulator::operator=(SpectrumAccumulator&&) noexcept = default;
SpectrumAccumulator::~SpectrumAccumulator() = default;

void SpectrumAccumulator::add(const View& piece) { state_->add(piece); }
std::int64_t SpectrumAccumulator::samples() const { return state_->samples(); }
SpectrumInfo SpectrumAccumulator::info() const { return state_->info(); }
void SpectrumAccumulator::result(const View& output) { state_->result(output); }
std::vector<double> SpectrumAccumulator::save() { return state_->save(); }
void SpectrumAccumulator::restore(std::span<const double> saved) { state_->restore(saved); }

}  // namespace tilefft
