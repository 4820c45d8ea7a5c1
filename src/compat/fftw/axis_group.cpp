#include "compat/fftw/axis_group.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "problem/plan_many.hpp"
#include "tilefft/memory.hpp"

namespace tilefft::compat::fftw {
namespace {

using What = Move::What;

/// Of one buffer, so that both stay in the nearest cache, and fit on the stack.
constexpr std::int64_t chunk_bytes = 8 << 10;
/// For each worker, where several must be worth waking or lines are strided.
constexpr std::int64_t large_chunk_bytes = 128 << 10;
/// Strided lines move together in at least this number, to use whole cache lines.
constexpr std::int64_t neighbours = 16;
/// The engine keeps two axes to split a long line.
constexpr std::size_t most_direct_axes = max_rank - 2;
constexpr std::int64_t buffer_alignment = 64;

bool is_kind(const Request& request, int kind) {
  return !request.kinds.empty() && request.kinds[0] == kind;
}

/// Halfcomplex and Hartley transforms are real FFTs, with their bins laid out another way.
Request as_the_engine_runs(Request request) {
  if (is_kind(request, r2hc) || is_kind(request, dht)) request.type = Type::r2c;
  if (is_kind(request, hc2r)) request.type = Type::c2r;
  return request;
}

Options options_of(const Request& job) {
  Options options = unscaled_options(job.fourier_kind(), job.type == Type::c2r || job.inverse, 0,
                                     static_cast<int>(job.axes.size()));
  if (job.type == Type::r2r) {
    constexpr std::array types{1, 3, 2, 4};
    options.kind = job.kinds[0] < rodft00 ? Kind::dct : Kind::dst;
    options.type = types.at((job.kinds[0] - redft00) % types.size());
  }
  options.workers = job.workers;
  return options;
}

View side_of(const Request& job, bool is_input) {
  const bool is_complex = is_input ? job.has_complex_input() : job.has_complex_output();
  const DType real = job.real_bytes == 8 ? DType::float64 : DType::float32;
  const DType complex = job.real_bytes == 8 ? DType::complex128 : DType::complex64;
  Dims shape;
  Dims strides;
  const auto add = [&](std::int64_t length, const Axis& axis) {
    shape.push_back(length);
    strides.push_back((is_input ? axis.in : axis.out) / (is_complex ? 2 : 1));
  };
  for (std::size_t i = 0; i < job.axes.size(); ++i) add(job.length_of(i, is_input), job.axes[i]);
  for (const Axis& axis : strided::merged(job.batch)) add(axis.length, axis);
  return {nullptr, is_complex ? complex : real, shape, strides};
}

/// The transformed axes and then the batch.
Axis& axis_at(Request& job, std::size_t i) {
  return i < job.axes.size() ? job.axes[i] : job.batch[i - job.axes.size()];
}

/// The axes from the fastest to the slowest, on one side.
std::vector<std::size_t> order_of(Request job, bool is_input) {
  std::vector<std::size_t> order(job.axes.size() + job.batch.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::abs(is_input ? axis_at(job, i).in : axis_at(job, i).out);
  });
  return order;
}

struct Packed {
  /// Of the copy between the user's array and the buffer.
  Axes copy;
  std::int64_t bytes;
};

/// Gives one side of `job` the strides of a buffer.
Packed pack(Request& job, bool is_input, const std::vector<std::size_t>& order) {
  std::int64_t reals = (is_input ? job.has_complex_input() : job.has_complex_output()) ? 2 : 1;
  Axes copy(order.size());
  for (const std::size_t i : order) {
    Axis& axis = axis_at(job, i);
    const std::int64_t length = i < job.axes.size() ? job.length_of(i, is_input) : axis.length;
    copy[i] = is_input ? Axis{length, axis.in, reals} : Axis{length, reals, axis.out};
    (is_input ? axis.in : axis.out) = reals;
    reals *= length;
  }
  const std::int64_t blocks = (reals * job.real_bytes + buffer_alignment - 1) / buffer_alignment;
  return {copy, blocks * buffer_alignment};
}

/// `copy`, with only `count` indices of its first axis, and these strides.
Axes along(Axes copy, std::int64_t count, std::int64_t in, std::int64_t out) {
  copy[0] = {count, in, out};
  return copy;
}

// A halfcomplex line of n holds Re X[k] at k, and Im X[k] at n - k for 0 < k < n / 2.
std::vector<Move> gather_moves(const Request& request, const Axes& copy) {
  if (!is_kind(request, hc2r))
    return {{request.has_complex_input() ? What::both : What::real, copy}};
  const std::int64_t n = request.axes[0].length;
  const auto [bins, user, buffer] = copy[0];
  return {{What::real, copy},
          {What::real, along(copy, (n - 1) / 2, -user, buffer), (n - 1) * user, buffer + 1},
          {What::zero, along(copy, 2 - n % 2, 0, (bins - 1) * buffer), 0, 1}};
}

// Hartley's H[k] is Re X[k] - Im X[k], and so H[n - k] is their sum.
std::vector<Move> scatter_moves(const Request& request, const Axes& copy) {
  if (!is_kind(request, r2hc) && !is_kind(request, dht))
    return {{request.has_complex_output() ? What::both : What::real, copy}};
  const std::int64_t n = request.axes[0].length;
  const auto [bins, buffer, user] = copy[0];
  const Axes mirrored = along(copy, (n - 1) / 2, buffer, -user);
  if (is_kind(request, dht))
    return {{What::difference, copy}, {What::sum, mirrored, buffer, (n - 1) * user}};
  return {{What::real, copy}, {What::real, mirrored, buffer + 1, (n - 1) * user}};
}

bool have_same_strides(const Axes& axes) {
  return std::ranges::all_of(axes, [](const Axis& axis) { return axis.in == axis.out; });
}

}  // namespace

AxisGroup::AxisGroup(const Request& request, Placement placement)
    : real_bytes_(request.real_bytes) {
  const bool lines_coincide = placement == Placement::same && !request.halves() &&
                              have_same_strides(request.axes) && have_same_strides(request.batch);
  const bool is_orderly = placement == Placement::apart || lines_coincide;
  if (request.axes.empty()) {
    if (!lines_coincide) chunks_ = {make_chunks(request, {.input = !is_orderly})};
    return;
  }

  const Request job = as_the_engine_runs(request);
  const bool has_too_many = job.axes.size() + strided::merged(job.batch).size() > most_direct_axes;
  const bool is_repacked = request.split || job.type != request.type;
  Staging staging{has_too_many || (is_repacked && job.has_complex_input()),
                  has_too_many || (is_repacked && job.has_complex_output())};
  if (staging.input || staging.output) {
    if (is_orderly) {
      cut_into_chunks(request, staging);
      return;
    }
  } else if (placement != Placement::tangled) {
    try {
      chunks_ = {make_chunks(request, staging, placement == Placement::same)};
      return;
    } catch (const InvalidArgument&) {
      if (placement == Placement::apart) throw;
    }
  }
  // A result may land on any input, so all of one side waits in a buffer.
  staging.input |= !staging.output;
  chunks_ = {make_chunks(request, staging)};
}

AxisGroup::Chunks AxisGroup::make_chunks(const Request& chunk, Staging staging, bool in_place) {
  Chunks made{{}};
  Request job = as_the_engine_runs(chunk);
  const auto order = order_of(job, staging.input);
  if (staging.input) {
    const Packed packed = pack(job, true, order);
    made.gather = gather_moves(chunk, packed.copy);
    made.input_bytes = packed.bytes;
  }
  if (job.axes.empty()) {
    made.scatter = scatter_moves(chunk, job.batch);
    return made;
  }
  if (staging.output) {
    const Packed packed = pack(job, false, order);
    made.scatter = scatter_moves(chunk, packed.copy);
    made.output_bytes = packed.bytes;
  }
  Options options = options_of(job);
  options.in_place = in_place;
  made.plan.emplace(side_of(job, true), side_of(job, false), options);
  return made;
}

void AxisGroup::cut_into_chunks(Request request, Staging staging) {
  Axes outer = strided::merged(std::exchange(request.batch, {}));
  std::int64_t item_bytes = 2 * real_bytes_;
  for (const Axis& axis : request.axes) item_bytes *= axis.length;
  const bool is_strided =
      !outer.empty() && std::ranges::all_of(request.axes, [&](const Axis& axis) {
        return std::abs(outer[0].out) < std::abs(axis.out);
      });
  const std::int64_t bytes =
      request.workers > 1 || is_strided ? large_chunk_bytes * request.workers : chunk_bytes;
  std::int64_t items = std::max(bytes / item_bytes, is_strided ? neighbours : 1);
  while (!outer.empty() && outer[0].length <= items) {
    items /= outer[0].length;
    request.batch.push_back(outer[0]);
    outer.erase(outer.begin());
  }
  if (outer.empty()) outer = {Axis{}};

  const Axis cut = outer[0];
  items = std::min(items, cut.length);
  const auto add = [&](std::int64_t first, std::int64_t size, std::int64_t count) {
    if (size == 0) return;
    Request chunk = request;
    chunk.batch.push_back({size, cut.in, cut.out});
    Chunks& made = chunks_.emplace_back(make_chunks(chunk, staging));
    made.outer = along(outer, count, size * cut.in, size * cut.out);
    made.first_in = first * cut.in;
    made.first_out = first * cut.out;
  };
  add(0, items, cut.length / items);
  add(cut.length / items * items, cut.length % items, 1);
}

void AxisGroup::run(Parts input, Parts output) const {
  if (chunks_.empty()) return;
  // Threads may run one plan at once, so the buffers belong to the run. The first is the largest.
  const std::int64_t bytes = chunks_[0].input_bytes + chunks_[0].output_bytes;
  alignas(buffer_alignment) char on_stack[2 * chunk_bytes];
  std::optional<Memory> memory;
  if (bytes > std::ssize(on_stack)) memory.emplace(bytes, cpu());
  const auto buffer_at = [&](std::int64_t offset) {
    char* const start = (memory ? static_cast<char*>(memory->data()) : on_stack) + offset;
    return Parts{start, start + real_bytes_};
  };
  for (const Chunks& chunks : chunks_) {
    const auto run_one = [&](std::int64_t in, std::int64_t out) {
      const Parts from = input.plus(in * real_bytes_);
      const Parts to = output.plus(out * real_bytes_);
      const Parts source = chunks.input_bytes > 0 ? buffer_at(0) : from;
      const Parts sink = chunks.output_bytes > 0 ? buffer_at(chunks.input_bytes) : to;
      for (const Move& move : chunks.gather) move.run(from, source, real_bytes_);
      if (chunks.plan) chunks.plan->execute(source.re, sink.re);
      for (const Move& move : chunks.scatter)
        move.run(chunks.plan ? sink : source, to, real_bytes_);
    };
    strided::for_each_offset(chunks.outer, chunks.first_in, chunks.first_out, run_one);
  }
}

const Plan* AxisGroup::direct_plan() const {
  if (chunks_.empty() || !chunks_[0].gather.empty() || !chunks_[0].scatter.empty()) return nullptr;
  return &*chunks_[0].plan;
}

}  // namespace tilefft::compat::fftw
