#include "signal/frame_stage.hpp"

#include "api/copy.hpp"
#include "api/devices.hpp"
#include "support/thread_pool.hpp"

namespace tilefft {
namespace {

/// Of a chunk's results: half of a small L2 cache, and on a GPU enough to be worth its launches.
constexpr std::int64_t cpu_chunk_bytes = 128 << 10;
constexpr std::int64_t gpu_chunk_bytes = 64 << 20;

/// A kernel has the hop as a constant, and counts frames and signals in 32 bits.
constexpr std::int64_t longest_fused_hop = 1 << 16;
constexpr std::int64_t most_fused_lines = 1 << 30;

}  // namespace

FrameStage::FrameStage(const FrameJob& job, const View& source, const View& results,
                       const View& sink)
    : job_(job), source_(source), sink_(sink), backend_(backend_of(source.device)) {
  if (job.finish == Finish::Kind::none) {
    executor_ = backend_.make_executor(problem_of(source, sink), true);
  } else if (!fuse(results)) {
    cut_into_chunks(results);
  }
}

/// The arrays of the steps shrink to as many frames as `source` has.
Problem FrameStage::problem_of(const View& source, const View& sink) const {
  Options options = job_.options;
  for (auto* side : {&options.load, &options.store}) {
    for (Step& step : *side) {
      for (int axis = 0; axis < step.array.shape.size(); ++axis) {
        if (axis != job_.axis())
          step.array.shape[axis] = std::min(step.array.shape[axis], source.shape[axis]);
      }
    }
  }
  return make_problem(without_data(source), without_data(sink), options);
}

bool FrameStage::fuse(const View& results) {
  const int axis = job_.axis();
  const bool overlaps = job_.finish == Finish::Kind::overlap;
  if (job_.hop > longest_fused_hop ||
      checked_product(results.shape, "input") / results.shape[axis] > most_fused_lines)
    return false;
  Problem problem = problem_of(source_, results);
  problem.finish = {job_.finish, static_cast<int>(job_.hop)};
  problem.finish_numbers = job_.numbers;
  const Dims shape = problem.output.shape;
  problem.output = checked_layout(sink_, "output");
  problem.output.shape = shape;
  problem.allows_in_place = false;
  // Measuring runs a pass on buffers of its own, which have no weights.
  if (problem.effort == Effort::measure) problem.effort = Effort::compile;
  if (overlaps) {
    problem.output.strides[axis] = sink_.strides[axis];
    problem.output.strides[axis - 1] = job_.hop * sink_.strides[axis];
    OperandArray& index = problem.operands[Operand::start];
    index = {"frames", {}, packed_lines(sink_, axis, 1).strides};
    for (std::int64_t& stride : index.strides) stride <<= 32;
    index.strides[axis] = 0;
    index.strides[axis - 1] = 1;
  }
  if (!backend_.can_finish(problem)) return false;
  executor_ = backend_.make_executor(problem, true);
  return true;
}

std::int64_t FrameStage::halo() const {
  return job_.finish == Finish::Kind::overlap ? (chunk_->shape[job_.axis()] - 1) / job_.hop : 0;
}

/// A chunk takes frames first, and then signals.
void FrameStage::cut_into_chunks(const View& results) {
  const int axis = job_.axis();
  const bool is_on_cpu = source_.device == cpu();
  operands_ = problem_of(source_, results).operands;
  chunk_ = results;
  Dims shape = results.shape;
  std::int64_t room =
      (is_on_cpu ? cpu_chunk_bytes : gpu_chunk_bytes) / (shape[axis] * size_of(results.dtype));
  // The halo is transformed twice, so it should be a small part.
  shape[axis - 1] =
      std::min(shape[axis - 1], std::max({room, (is_on_cpu ? 8 : 4) * halo(), halo() + 1}));
  room /= shape[axis - 1];
  for (int other = shape.size() - 1; other >= 0; --other) {
    if (other == axis || other == axis - 1) continue;
    shape[other] = std::clamp<std::int64_t>(room, 1, shape[other]);
    room /= shape[other];
  }
  // Each signal's frames lie end to end.
  chunk_->shape = shape;
  std::int64_t stride = shape[axis] * shape[axis - 1];
  for (int other = shape.size() - 1; other >= 0; --other) {
    if (other != axis && other != axis - 1)
      chunk_->strides[other] = std::exchange(stride, stride * shape[other]);
  }
  chunk_->strides[axis] = 1;
  chunk_->strides[axis - 1] = shape[axis];
  chunk_bytes_ = whole_lines(stride * size_of(results.dtype));

  View source = source_;
  for (int other = 0; other < shape.size(); ++other) {
    if (other != axis) source.shape[other] = shape[other];
  }
  Problem problem = problem_of(source, *chunk_);
  // The threads take a chunk each, unless there is only one.
  if (source.shape != source_.shape) problem.workers = 1;
  executor_ = backend_.make_executor(problem, true);
}

std::size_t FrameStage::scratch_bytes() const {
  return source_.device == cpu() ? 0 : chunk_bytes_ + whole_lines(executor_->scratch_bytes());
}

std::int64_t FrameStage::step(int axis) const {
  return chunk_->shape[axis] - (axis == job_.axis() - 1 ? halo() : 0);
}

std::int64_t FrameStage::chunks_along(int axis) const {
  const std::int64_t rest = source_.shape[axis] - chunk_->shape[axis];
  return axis == job_.axis() || rest == 0 ? 1 : (rest - 1) / step(axis) + 2;
}

void FrameStage::run(const FrameArrays& arrays, Stream stream) const {
  if (!chunk_) {
    RunArrays run;
    run.steps = arrays.steps;
    run[Buffer::input] = arrays.source;
    run[Buffer::output] = arrays.sink;
    run[Buffer::second] = arrays.spare;
    run[Buffer::scratch] = scratch_bytes() > 0 ? arrays.scratch : nullptr;
    return executor_->run(run, stream);
  }
  std::int64_t chunks = 1;
  for (int axis = 0; axis < source_.shape.size(); ++axis) chunks *= chunks_along(axis);
  const bool is_on_cpu = source_.device == cpu();
  share_out(is_on_cpu ? usable_workers(job_.options.workers) : 1, chunks, [&](int, Span span) {
    const Memory own(is_on_cpu ? chunk_bytes_ : 0, cpu());
    char* room = is_on_cpu ? static_cast<char*>(own.data()) : arrays.scratch;
    for (std::int64_t index = span.first; index < span.end; ++index)
      run_chunk(arrays, index, room, stream);
  });
}

/// All chunks have one shape. So the last along an axis starts early, and skips what is done.
void FrameStage::run_chunk(const FrameArrays& arrays, std::int64_t index, char* room,
                           Stream stream) const {
  const int frames = job_.axis() - 1;
  const bool overlaps = job_.finish == Finish::Kind::overlap;
  RunArrays run;
  run.steps = arrays.steps;
  run[Buffer::input] = arrays.source;
  run[Buffer::output] = room;
  if (scratch_bytes() > chunk_bytes_) run[Buffer::scratch] = room + chunk_bytes_;
  View chunk = *chunk_;
  View sink = sink_;
  chunk.data = room;
  sink.data = arrays.sink;
  Dims firsts = source_.shape;
  std::int64_t skipped_frames = 0;
  for (int axis = source_.shape.size() - 1; axis >= 0; --axis) {
    firsts[axis] = index % chunks_along(axis) * step(axis);
    index /= chunks_along(axis);
    if (axis == job_.axis()) continue;
    const std::int64_t start = std::min(firsts[axis], source_.shape[axis] - chunk_->shape[axis]);
    const std::int64_t skipped = firsts[axis] - start;
    run[Buffer::input] += start * source_.strides[axis] * size_of(source_.dtype);
    run.steps.advance(operands_, axis, start);
    if (overlaps && axis == frames) {
      skipped_frames = skipped;
    } else {
      chunk = slice(chunk, axis, skipped, chunk.shape[axis] - skipped);
      sink = slice(sink, axis, firsts[axis], chunk.shape[axis]);
    }
  }
  executor_->run(run, stream);
  if (overlaps) return overlap(arrays, chunk, sink, firsts, skipped_frames, stream);
  const Banding& numbers = job_.numbers.banding;
  backend_.run_routine(SumBands{routine_lines(chunk, sink, {job_.axis()}, numbers.bands), numbers,
                                static_cast<const char*>(arrays.steps.operands[Operand::filter]),
                                reinterpret_cast<const BandRange*>(arrays.spare)},
                       problem().compute, 1, stream);
}

void FrameStage::overlap(const FrameArrays& arrays, const View& chunk, const View& sink,
                         const Dims& firsts, std::int64_t skipped, Stream stream) const {
  const int axis = job_.axis();
  const Overlapping& numbers = job_.numbers.overlapping;
  const std::int64_t first_frame = firsts[axis - 1] - skipped;
  const std::int64_t end_frame = first_frame + chunk.shape[axis - 1];
  const long_index first =
      firsts[axis - 1] == 0
          ? numbers.first_position()
          : std::max<long_index>((firsts[axis - 1] + halo()) * job_.hop, numbers.first_position());
  const long_index end = end_frame == numbers.frames
                             ? numbers.end_position()
                             : std::min<long_index>(end_frame * job_.hop, numbers.end_position());
  if (end <= first) return;
  View edges = packed_lines(sink_, axis, numbers.kept_before + numbers.kept_after, arrays.spare);
  for (int other = 0; other < firsts.size(); ++other) {
    if (other != axis - 1) edges = slice(edges, other, firsts[other], 1);
  }
  backend_.run_routine(
      OverlapAdd{routine_lines(chunk, sink, {axis}, end - first, &edges), numbers,
                 chunk.shape[axis], job_.hop, first_frame, first, is_complex(sink.dtype) ? 2 : 1,
                 static_cast<const char*>(arrays.steps.operands[Operand::filter]),
                 static_cast<char*>(edges.data)},
      problem().compute, 1, stream);
}

View packed_lines(const View& like, int axis, std::int64_t length, void* data) {
  View lines = like;
  lines.data = data;
  lines.read_only = false;
  lines.shape[axis] = length;
  lines.strides[axis] = 1;
  for (int other = like.shape.size() - 1; other >= 0; --other) {
    if (other != axis) lines.strides[other] = std::exchange(length, length * like.shape[other]);
  }
  return lines;
}

}  // namespace tilefft
