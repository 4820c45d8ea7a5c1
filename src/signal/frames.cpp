// The frames that lie inside a signal are a view of it. Only the few at each end reach into its
// pad, and those are cut from a small copy. An overlap's pad likewise waits in a small buffer.
#include "tilefft/frames.hpp"

#include <cmath>

#include <fmt/format.h>

#include "api/copy.hpp"
#include "api/devices.hpp"
#include "problem/axes.hpp"
#include "problem/operands.hpp"
#include "signal/frame_stage.hpp"
#include "tilefft/functions.hpp"

namespace tilefft {
namespace {

/// A GPU copies signals of up to so many bytes whole, which saves two launches.
constexpr std::int64_t most_copied_bytes = 4 << 20;

void check_frames(const Frames& frames, std::int64_t samples) {
  for (const auto& [name, value] : {std::pair{"length", frames.length}, {"hop", frames.hop}}) {
    if (value < 1 || value > size_limit)
      throw InvalidArgument(fmt::format("frames: the {} is {}. Use 1 to 2^56.", name, value));
  }
  const std::int64_t widest = std::max(frames.before, frames.after);
  if (widest > size_limit || std::min(frames.before, frames.after) < -size_limit)
    throw InvalidArgument(fmt::format("frames: the pad is {} and {}. Keep it within 2^56 of 0.",
                                      frames.before, frames.after));
  const std::int64_t needed = std::array<std::int64_t, 4>{0, widest + 1, 1, widest}.at(
      static_cast<std::size_t>(frames.mode));
  if (widest > 0 && samples < needed) {
    throw InvalidArgument(fmt::format(
        "signal: its {} samples are too few for a pad of {} in this mode, which needs {}. Pad with "
        "a constant, or use shorter frames.",
        samples, widest, needed));
  }
  if (frames.log_floor && (frames.overlaps || !frames.weights || !(*frames.log_floor >= 0)))
    throw InvalidArgument(
        fmt::format("log_floor: it is {}. Give one of 0 or more, for bands.", *frames.log_floor));
}

/// With one axis, and arrays of full rank.
Options checked_options(Options options, const View& input, const Frames& frames) {
  const int rank = input.shape.size();
  options.axes = listed_axes(rank, options);
  if (options.axes.size() != 1 || options.axes[0] == 0 || options.filter ||
      !options.reduce.empty()) {
    throw InvalidArgument(
        "options: a job on frames has one axis, with the frames on the axis before, and no filter "
        "or "
        "reduce. Change them, or use a Plan on a strided view.");
  }
  for (auto* side : {&options.load, &options.store}) {
    for (Step& step : *side) {
      if (step.callback ||
          (step.type == Step::Type::add_to_output && (frames.overlaps || frames.weights)))
        throw InvalidArgument(
            "options: a job on frames takes no callback, and adds to no signal or band. Drop that "
            "step.");
      if (step.type != Step::Type::multiply) continue;
      step.array = with_rank(step.array, rank);
    }
  }
  // The length of a frame does not follow that of the signal.
  if (options.effort == Effort::automatic) options.effort = Effort::compile;
  return options;
}

}  // namespace

class FrameRunner {
 public:
  FrameRunner(const View& input, const View& output, const Options& options, const Frames& frames)
      : frames_(frames),
        job_{checked_options(options, input, frames)},
        axis_(job_.axis()),
        device_(input.device),
        input_(checked_layout(input, "input")),
        output_(checked_layout(output, "output")) {
    check_device(output, "output", device_);
    check_output_is_distinct(output_);
    const View& signal = frames.overlaps ? output : input;
    if (output.shape.size() != input.shape.size() || signal.shape[axis_ - 1] != 1) {
      throw InvalidArgument(fmt::format(
          "signal: shape {} has no room for frames on axis {}. Give that axis length 1, and both "
          "views one rank.",
          to_string(signal.shape), axis_ - 1));
    }
    check_frames(frames, signal.shape[axis_]);
    const View source = frames.overlaps ? input : framed(input, frame_count(input.shape[axis_]));
    const View results = results_of(source, output);
    whole_ = make_problem(without_data(source), without_data(results), job_.options);
    steps_ = {whole_, job_.options};
    if (frames.weights) add_weights(*frames.weights, results, output);
    if (frames.overlaps) add_overlap(results, output);
    if (output_.elements == 0) return;
    if (frames.overlaps) {
      parts_.push_back({0, {}, {job_, source, results, output}});
    } else {
      add_parts(input, results, output);
    }
  }

  std::size_t scratch_bytes() const {
    std::size_t most = 0;
    for (const Part& part : parts_) most = std::max(most, part.stage.scratch_bytes());
    return spare_bytes_ + copy_bytes_ + most;
  }

  std::size_t table_bytes() const {
    std::size_t bytes = 0;
    for (const Part& part : parts_) bytes += part.stage.table_bytes();
    return bytes;
  }

  void run(const View& input, const View& output, Stream stream, Scratch scratch,
           const Arrays& arrays) const {
    const StepArrays steps = checked_arrays(input, output, arrays);
    if (parts_.empty()) return;
    if (scratch.data != nullptr &&
        (scratch.bytes < scratch_bytes() ||
         reinterpret_cast<std::uintptr_t>(scratch.data) % scratch_alignment != 0)) {
      throw InvalidArgument(
          fmt::format("scratch: it has {} bytes at {}. Give it {}, at a multiple of {}.",
                      scratch.bytes, scratch.data, scratch_bytes(), scratch_alignment));
    }
    const Backend& backend = backend_of(device_);
    if (copy_bytes_ > 0) backend.check_reachable(input.data, input_, "input", stream);
    if (job_.finish != Finish::Kind::none)
      backend.check_reachable(output.data, output_, "output", stream);
    if (frames_.weights)
      backend.check_reachable(steps.operands[Operand::filter], weights_, "weights", stream);
    const Memory borrowed(scratch.data == nullptr ? scratch_bytes() : 0, device_, stream);
    char* spare = static_cast<char*>(scratch.data == nullptr ? borrowed.data() : scratch.data);
    const auto run_routine = [&](const Routine& routine) {
      backend.run_routine(routine, whole_.compute, 1, stream);
    };

    if (job_.finish == Finish::Kind::bands) {
      const Banding& numbers = job_.numbers.banding;
      const View weights(const_cast<void*>(steps.operands[Operand::filter]), weights_.dtype,
                         Dims{1});
      run_routine(
          FindBands{routine_lines(weights, View(spare, DType::int8, Dims{1}), {}, numbers.bands),
                    numbers, static_cast<int>(weights_.shape[1])});
    }
    if (copy_bytes_ > 0) {
      Extend extend = extend_;
      static_cast<RoutineLines&>(extend) =
          routine_lines(input, packed_lines(input, axis_, extend_.width, spare + spare_bytes_),
                        {axis_}, extend_.width);
      run_routine(extend);
    }
    for (const Part& part : parts_) {
      FrameArrays own{part.copied ? spare + spare_bytes_ + *part.copied * size_of(input.dtype)
                                  : static_cast<char*>(input.data),
                      static_cast<char*>(output.data) + part.first * output_.byte_stride(axis_ - 1),
                      steps, spare, spare + spare_bytes_ + copy_bytes_};
      if (!part.copied && !frames_.overlaps)
        own.source += start_of(part.first) * input_.byte_stride(axis_);
      own.steps.advance(whole_.operands, axis_ - 1, part.first);
      part.stage.run(own, stream);
    }
    const Overlapping& numbers = job_.numbers.overlapping;
    if (const long_index widest = std::max(numbers.kept_before, numbers.kept_after); widest > 0) {
      const View edges =
          packed_lines(output, axis_, numbers.kept_before + numbers.kept_after, spare);
      run_routine(FoldEdges{
          routine_lines(edges, output, {axis_}, std::min(2 * widest + 2, numbers.length)),
          static_cast<Extension>(frames_.mode), numbers, is_complex(output.dtype) ? 2 : 1});
    }
  }

 private:
  /// Some frames of every signal.
  struct Part {
    std::int64_t first;
    /// Where they start in each signal's copy, if they are cut from that.
    std::optional<std::int64_t> copied;
    FrameStage stage;
  };

  std::int64_t start_of(std::int64_t frame) const { return frame * frames_.hop - frames_.before; }

  std::int64_t frame_count(std::int64_t samples) const {
    const std::int64_t padded = samples + frames_.before + frames_.after;
    if (padded >= frames_.length) return (padded - frames_.length) / frames_.hop + 1;
    throw InvalidArgument(
        fmt::format("signal: its {} samples, {} with the pad, are fewer than a frame of {}. Use "
                    "shorter frames.",
                    samples, padded, frames_.length));
  }

  View framed(View signal, std::int64_t count) const {
    signal.shape[axis_ - 1] = count;
    signal.shape[axis_] = frames_.length;
    signal.strides[axis_ - 1] = count > 1 ? frames_.hop * signal.strides[axis_] : 0;
    return signal;
  }

  View results_of(const View& source, const View& output) const {
    if (!frames_.overlaps && !frames_.weights) return output;
    if (output.dtype != working_type(output.dtype) ||
        (!frames_.overlaps && is_complex(output.dtype))) {
      throw InvalidArgument(fmt::format(
          "output: {} cannot hold these sums. Make it {}.", name_of(output.dtype),
          name_of(working_type(frames_.overlaps ? output.dtype : real_type_of(output.dtype)))));
    }
    View results(nullptr, output.dtype, output_shape(source.shape, job_.options), {}, device_);
    Dims needed = results.shape;
    needed[axis_] = frames_.overlaps || frames_.weights->shape.empty() ? output.shape[axis_]
                                                                       : frames_.weights->shape[0];
    if (frames_.overlaps) needed[axis_ - 1] = 1;
    if (needed == output.shape) return results;
    throw InvalidArgument(
        fmt::format("output: shape {} is wrong for these frames. Give it shape {}.",
                    to_string(output.shape), to_string(needed)));
  }

  void add_weights(const View& weights, const View& results, const View& output) {
    weights_ = checked_layout(weights, "weights");
    check_device(weights, "weights", device_);
    const std::int64_t count = results.shape[axis_];
    const Dims needed = frames_.overlaps ? Dims{count} : Dims{output.shape[axis_], count};
    if (weights.shape != needed || weights.dtype != real_type(whole_.compute) ||
        count > std::numeric_limits<int>::max()) {
      throw InvalidArgument(
          fmt::format("weights: they are {} {}, and a frame has {} values. Make them {} {}.",
                      name_of(weights.dtype), to_string(weights.shape), count,
                      name_of(real_type(whole_.compute)), to_string(needed)));
    }
    steps_.operands[Operand::filter] = weights.data;
    if (frames_.overlaps) return;
    job_.finish = Finish::Kind::bands;
    job_.numbers.banding = {needed[0],
                            output_.byte_stride(axis_),
                            weights_.byte_stride(0),
                            weights_.byte_stride(1),
                            frames_.log_floor.has_value(),
                            frames_.log_floor.value_or(0)};
    spare_bytes_ = whole_lines(needed[0] * sizeof(BandRange));
  }

  void add_overlap(const View& results, const View& output) {
    if (results.shape[axis_] != frames_.length || results.shape[axis_ - 1] == 0) {
      throw InvalidArgument(
          fmt::format("frames: their length is {}, but the job makes {} of {} values. Make the "
                      "lengths equal, with a frame or more.",
                      frames_.length, results.shape[axis_ - 1], results.shape[axis_]));
    }
    const auto kept = [&](std::int64_t pad) {
      return frames_.mode == PadMode::constant ? 0 : std::max<std::int64_t>(pad, 0);
    };
    job_.finish = Finish::Kind::overlap;
    job_.hop = frames_.hop;
    job_.numbers.overlapping = {results.shape[axis_ - 1],
                                frames_.before,
                                output.shape[axis_],
                                kept(frames_.before),
                                kept(frames_.after),
                                output_.byte_stride(axis_),
                                frames_.weights ? weights_.byte_stride(0) : 0,
                                frames_.weights.has_value()};
    spare_bytes_ = bytes_of_lines(output, kept(frames_.before) + kept(frames_.after));
  }

  std::size_t bytes_of_lines(const View& like, std::int64_t length) const {
    return whole_lines(checked_layout(packed_lines(like, axis_, length), "signal").end);
  }

  void add_parts(const View& input, const View& results, const View& output) {
    const std::int64_t count = results.shape[axis_ - 1];
    const std::int64_t samples = input.shape[axis_];
    const std::int64_t room = samples + frames_.before - frames_.length;
    // The frames that lie inside.
    std::int64_t first =
        std::clamp<std::int64_t>((frames_.before + frames_.hop - 1) / frames_.hop, 0, count);
    std::int64_t end = room < 0 ? 0 : std::min(room / frames_.hop + 1, count);
    const bool is_small =
        device_ != cpu() && input_.elements * size_of(input.dtype) <= most_copied_bytes;
    if (end <= first || (is_small && end - first < count)) first = end = count;

    // Each stretch is even, so that reals can move in pairs.
    const auto stretch = [&](std::int64_t frames) {
      return frames == 0 ? 0 : ((frames - 1) * frames_.hop + frames_.length + 1) / 2 * 2;
    };
    extend_ = {{{}, stretch(first) + stretch(count - end)},
               static_cast<Extension>(frames_.mode),
               samples,
               input_.byte_stride(axis_),
               start_of(0),
               stretch(first),
               start_of(end),
               static_cast<int>(size_of(input.dtype))};
    copy_bytes_ = bytes_of_lines(input, extend_.width);
    const auto add = [&](std::int64_t from, std::int64_t to, std::optional<std::int64_t> copied) {
      if (from == to) return;
      const View source =
          framed(copied ? packed_lines(input, axis_, extend_.width) : input, to - from);
      const auto own = [&](View view) {
        view.shape[axis_ - 1] = to - from;
        return view;
      };
      parts_.push_back({from, copied, {job_, source, own(results), own(output)}});
    };
    add(0, first, 0);
    add(first, end, {});
    add(end, count, stretch(first));
  }

  StepArrays checked_arrays(const View& input, const View& output, const Arrays& arrays) const {
    check_view(input_, input, "input", device_);
    check_view(output_, output, "output", device_);
    check_writable(output);
    StepArrays steps = steps_;
    for (const auto& [views, first] :
         {std::pair{&arrays.load, Operand::load_index}, {&arrays.store, Operand::store_index}}) {
      for (int i = 0; i < std::ssize(*views); ++i) {
        if (i >= Operand::arrays_per_side || whole_.operands[first + 1 + i].name == nullptr)
          throw InvalidArgument(
              "arrays: there are more than the plan's steps multiply by. Pass as many.");
        check_device((*views)[i], "arrays", device_);
        steps.bind(whole_, first + 1 + i, with_rank((*views)[i], input.shape.size()));
      }
    }
    if (arrays.filter) {
      check_view(weights_, *arrays.filter, "weights", device_);
      steps.operands[Operand::filter] = arrays.filter->data;
    }
    const auto check_apart = [&](const Layout& layout, const void* data, const char* name) {
      if (layout.elements == 0 || output_.elements == 0 ||
          (data != nullptr && !overlap(layout, data, output_, output.data)))
        return;
      throw InvalidArgument(fmt::format(
          "{}: the array at {} is null or overlaps the output. Use separate memory.", name, data));
    };
    check_apart(input_, input.data, "input");
    check_apart(weights_, steps.operands[Operand::filter], "weights");
    for (int i = 0; i < Operand::count; ++i)
      check_apart(whole_.operands[i].layout, steps.operands[i], whole_.operands[i].name);
    return steps;
  }

  Frames frames_;
  FrameJob job_;
  int axis_;
  Device device_;
  Layout input_;
  Layout output_;
  Layout weights_;
  /// On all the frames, as if they were one view. It is never run.
  Problem whole_;
  StepArrays steps_;
  Extend extend_;
  std::size_t spare_bytes_ = 0;
  std::size_t copy_bytes_ = 0;
  std::vector<Part> parts_;
};

FramePlan::FramePlan(const View& input, const View& output, const Options& options,
                     const Frames& frames)
    : runner_(std::make_shared<const FrameRunner>(input, output, options, frames)) {}

std::size_t FramePlan::scratch_bytes() const { return runner_->scratch_bytes(); }

std::size_t FramePlan::table_bytes() const { return runner_->table_bytes(); }

void FramePlan::operator()(const View& input, const View& output, Stream stream, Scratch scratch,
                           const Arrays& arrays) const {
  runner_->run(input, output, stream, scratch, arrays);
}

}  // namespace tilefft
