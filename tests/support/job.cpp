#include "support/job.hpp"

#include <bit>
#include <functional>

#include <fmt/format.h>

#include "line/tables/factorize.hpp"
#include "problem/problem.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

constexpr std::int64_t most_elements = 6000;

bool has_real_result(const Options& options) {
  return options.kind == (options.filter ? Kind::r2c : Kind::c2r) || options.kind >= Kind::dct;
}

DType output_type(DType input, const Options& options) {
  return has_real_result(options) ? real_type_of(input) : complex_type_of(input);
}

std::int64_t random_length(Random& random, std::int64_t room, bool any_length) {
  const std::int64_t limit =
      std::clamp<std::int64_t>(room, 1, random.pick({4, 16, 16, 70, 70, 1100}));
  std::int64_t length = random.between(1, limit);
  if (random.one_in(4)) return static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(length));
  while (!any_length && rough_part(length) != 1) --length;
  return length;
}

/// Strides under which no two elements meet. `fastest`, if given, is a unit-stride axis.
Dims distinct_strides(Random& random, const Dims& shape, std::int64_t fastest = -1) {
  const bool plain = random.one_in(3);
  Dims order = random.permutation(shape.size());
  if (plain) std::sort(order.begin(), order.end(), std::greater{});
  std::stable_partition(order.begin(), order.end(), [&](auto axis) { return axis == fastest; });
  Dims strides = shape;
  std::int64_t step = 1;
  for (const std::int64_t axis : order) {
    const bool free = !plain && axis != fastest;
    if (free && random.one_in(4)) step += random.between(1, std::min<std::int64_t>(step + 1, 5));
    strides[axis] = free && random.one_in(4) ? -step : step;
    step *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

void add_windows(Random& random, Job& job, const Dims& lengths) {
  Options& options = job.options;
  options.fft_order = random.one_in(3);
  for (const std::int64_t axis : options.axes) {
    const std::int64_t length = lengths[axis];
    const bool last = axis == options.axes.back();
    const std::int64_t bins = length / 2 + 1;
    const bool half_in = last && options.kind == Kind::c2r;
    const bool half_out = last && options.kind == Kind::r2c && !options.filter;
    if (!random.one_in(3)) job.input.shape[axis] = random.between(1, (half_in ? bins : length) + 2);
    const std::int64_t offset =
        half_in ? random.between(0, bins - 1) : random.between(-length, length);
    options.offset.push_back(random.one_in(2) ? 0 : offset);

    const std::int64_t results = half_out ? bins : length;
    const std::int64_t start =
        random.one_in(2) ? 0 : random.between(half_out ? 0 : -results, results - 1);
    const std::int64_t most = half_out ? results - start : results;
    options.crop.push_back({start, start + (random.one_in(3) ? most : random.between(1, most))});
  }
}

void place_in_place(Random& random, Job& job) {
  job.in_place = true;
  if (job.input.dtype == job.output.dtype) {
    job.input.strides = job.output.strides;
    return;
  }
  const bool forward = job.options.kind == Kind::r2c;
  View& real = forward ? job.input : job.output;
  View& complex = forward ? job.output : job.input;
  const std::int64_t halved = job.options.axes.back();
  complex.strides = distinct_strides(random, complex.shape, halved);
  for (int axis = 0; axis < real.shape.size(); ++axis) {
    real.strides[axis] = axis == halved ? 1 : 2 * complex.strides[axis];
  }
}

View random_array(Random& random, DType type, const Dims& shape) {
  Dims own;
  for (std::int64_t axis = random.between(0, 1) * random.between(0, shape.size());
       axis < shape.size(); ++axis) {
    own.push_back(random.one_in(4) ? 1 : shape[axis]);
  }
  return {nullptr, type, own, distinct_strides(random, own)};
}

/// `stays_real` allows only the steps that keep real values real.
std::vector<Step> random_steps(Random& random, const Job& job, bool is_store, bool stays_real,
                               DType complex) {
  std::vector<Step> chain;
  const Dims choices = random.permutation(9);
  for (std::int64_t i = random.between(0, 3); i > 0; --i) {
    const bool real = stays_real || random.one_in(2);
    const Step all[] = {steps::scale({0.75, real ? 0 : -0.5}),
                        steps::conjugate(),
                        steps::multiply(random_array(random, real ? real_type_of(complex) : complex,
                                                     (is_store ? job.output : job.input).shape)),
                        steps::magnitude(),
                        steps::squared_magnitude(),
                        is_store ? steps::add_to_output() : steps::scale(2),
                        steps::callback(index_callback()),
                        job.options.fft_order ? steps::conjugate() : steps::fftshift(),
                        job.options.fft_order ? steps::conjugate() : steps::ifftshift()};
    chain.push_back(all[choices[i]]);
  }
  return chain;
}

void add_fusion(Random& random, Job& job, Dims lengths) {
  Options& options = job.options;
  const DType complex = complex_type_of(job.input.dtype);
  options.load = random_steps(random, job, false,
                              options.kind == Kind::r2c || options.kind >= Kind::dct, complex);
  options.store = random_steps(random, job, true, has_real_result(options), complex);
  if (options.filter) {
    if (has_real_result(options))
      lengths[options.axes.back()] = lengths[options.axes.back()] / 2 + 1;
    options.filter =
        random_array(random, job.seed % 3 == 1 ? real_type_of(complex) : complex, lengths);
  }
  if (!options.store.empty() && turns_real({options.store.back()}) && options.kind == Kind::c2c) {
    job.output.dtype = real_type_of(complex);
  }
  const auto narrow = [&](View& view, std::initializer_list<DType> types) {
    const DType real = random.pick(types);
    if (random.one_in(4)) view.dtype = is_complex(view.dtype) ? complex_type_of(real) : real;
  };
  if (complex == DType::complex64) {
    narrow(job.input, {DType::int8, DType::int16, DType::float16, DType::bfloat16});
    // A square would overflow half.
    if (!turns_real(options.store)) narrow(job.output, {DType::float16, DType::bfloat16});
  } else {
    narrow(job.input, {DType::int8, DType::int16});
  }
}

/// Gives the job a new first axis, sums over it and some other batch axes, and keeps the steps
/// legal.
void add_sums(Random& random, Job& job) {
  Options& options = job.options;
  const std::int64_t elements = checked_product(job.input.shape, "input");
  Dims shape{random.between(
      1, std::min<std::int64_t>(random.pick({3, 9, 150}), 4 * most_elements / elements + 2))};
  for (const std::int64_t length : job.input.shape) shape.push_back(length);
  if (options.kind == Kind::c2r && options.size.empty()) {
    for (const std::int64_t axis : options.axes) options.size.push_back(job.output.shape[axis]);
  }
  for (std::int64_t& axis : options.axes) ++axis;
  job.input.shape = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!is_listed(options.axes, axis) && !random.one_in(axis == 0 ? 8 : 2))
      options.reduce.push_back(axis);
  }
  options.reduction = random.pick({Reduction::sum, Reduction::mean});
  job.output.shape = output_shape(shape, options);
  if (!options.filter && random.one_in(3))
    job.second = View(nullptr, job.input.dtype, shape, distinct_strides(random, shape));
  if (options.axes.size() == 1 && options.kind < Kind::c2r && random.one_in(2))
    options.load.insert(options.load.begin(),
                        steps::detrend(random.pick({Detrend::constant, Detrend::linear})));
  if (options.store.empty() && !random.one_in(3))
    options.store = {
        random.pick({steps::magnitude(), steps::squared_magnitude(), steps::squared_magnitude()})};
  std::stable_partition(options.store.begin(), options.store.end(),
                        [](const Step& step) { return step != steps::add_to_output(); });
  // Sums would overflow half.
  job.output.dtype = working_type(job.output.dtype);
}

}  // namespace

Callback index_callback() {
  return {.cuda = R"(
    __device__ float callback(float v, const long long* i, void*) { return v + i[0] % 5 / 8.f; }
    __device__ double callback(double v, const long long* i, void*) { return v + i[0] % 5 / 8.; }
    template <class Pair> __device__ Pair callback(Pair v, const long long* i, void* user) {
      return {callback(v.x, i, user), v.y};
    })",
          .cpu = [](std::complex<double> value, Index index, void* /*user*/) {
            return value + static_cast<double>(index[0] % 5) / 8;
          }};
}

Job packed_job(DType input_type, const Dims& shape, Options options) {
  options.kind = options.kind.value_or(Kind::c2c);
  if (options.effort == Effort::automatic) options.effort = Effort::compile;
  options.direction = options.direction.value_or(options.kind == Kind::c2r ? Direction::inverse
                                                                           : Direction::forward);
  return {View(nullptr, input_type, shape),
          View(nullptr, output_type(input_type, options), output_shape(shape, options)), options};
}

Job random_job(int seed, JobTraits traits) {
  Random random(seed * 4 + (traits.windows ? 1 : 0) + (traits.fused ? 2 : 0));
  Job job;
  job.seed = seed;
  Options& options = job.options;
  const Kind kind = traits.trig ? random.pick({Kind::dct, Kind::dst})
                                : random.pick({Kind::c2c, Kind::r2c, Kind::c2r});
  options.effort = Effort::compile;
  options.kind = kind;
  options.direction = random.pick({Direction::forward, Direction::inverse});
  options.norm = random.pick({Norm::backward, Norm::ortho, Norm::forward});
  if (random.one_in(3)) options.scratch_limit = random.between(0, 4000);
  const DType complex = random.pick({DType::complex64, DType::complex128});
  const bool real_input =
      kind == Kind::r2c || traits.trig || (kind == Kind::c2c && random.one_in(6));
  job.input.dtype = real_input ? real_type_of(complex) : complex;
  if (traits.fused && !traits.trig && kind != Kind::c2r && random.one_in(3)) {
    options.filter = View(nullptr, complex, {});
    options.direction = Direction::forward;
  }
  job.output.dtype = output_type(complex, options);

  const int rank = random.pick({1, 2, 2, 3, 3, 3, 4, 5});
  const std::int64_t transformed = std::min(random.pick({1, 1, 2, 2, 3, 4}), rank);
  Dims lengths = random.permutation(rank);
  std::int64_t room = most_elements;
  for (const std::int64_t axis : random.permutation(rank)) {
    const bool is_batch = options.axes.size() == transformed;
    lengths[axis] = random_length(random, room, traits.any_length || is_batch);
    room /= lengths[axis];
    if (is_batch) continue;
    options.axes.push_back(axis);
    options.size.push_back(lengths[axis]);
  }
  for (const std::int64_t axis : traits.filled_to > 0 ? random.permutation(rank) : Dims{}) {
    if (!is_listed(options.axes, axis))
      lengths[axis] *=
          std::max<std::int64_t>(traits.filled_to / checked_product(lengths, "input"), 1);
  }
  if (traits.trig) {
    const bool has_single_point = std::count(options.size.begin(), options.size.end(), 1) > 0;
    options.type =
        static_cast<int>(random.between(kind == Kind::dct && has_single_point ? 2 : 1, 4));
    if (random.one_in(3)) options.orthogonalize = random.one_in(2);
  }
  job.input.shape = lengths;
  if (kind == Kind::c2r)
    job.input.shape[options.axes.back()] = lengths[options.axes.back()] / 2 + 1;
  if (traits.windows) add_windows(random, job, lengths);
  job.output.shape = output_shape(job.input.shape, options);
  if (!traits.windows) options.size = {};
  if (traits.fused) add_fusion(random, job, lengths);
  if (traits.summed) add_sums(random, job);

  job.input.strides = distinct_strides(random, job.input.shape);
  job.output.strides = distinct_strides(random, job.output.shape);
  job.misaligned = random.one_in(5);
  const bool same_type = job.input.dtype == job.output.dtype;
  const bool may_share =
      kind == Kind::c2c || options.filter || traits.trig
          ? same_type
          : !same_type && real_type_of(job.input.dtype) == real_type_of(job.output.dtype);
  if (!traits.windows && !traits.summed && may_share && random.one_in(4)) {
    place_in_place(random, job);
  } else if (random.one_in(5)) {
    const std::int64_t axis = random.between(0, rank - 1);
    job.input.strides[axis] = random.between(0, 2);
  }
  return job;
}

std::string to_string(const Job& job) {
  const Options& options = job.options;
  const auto types = [](const std::vector<Step>& chain) {
    Dims numbers;
    for (const Step& step : chain) numbers.push_back(static_cast<int>(step.type));
    return tilefft::to_string(numbers);
  };
  std::string crop;
  for (const Crop& window : options.crop) crop += fmt::format("{}:{} ", window.start, window.stop);
  return fmt::format(
      "seed {}: {} {} of {} to {}, axes {}, size {}, offset {}, crop ({}), fft_order {}, norm {}, "
      "in place {}, misaligned {}, scratch limit {}, load {}, store {}, filter {}, reduce {}, "
      "second {}",
      job.seed, name_of(*options.direction), name_of(*options.kind),
      describe(job.input.dtype, job.input.shape, job.input.strides),
      describe(job.output.dtype, job.output.shape, job.output.strides),
      tilefft::to_string(options.axes), tilefft::to_string(options.size),
      tilefft::to_string(options.offset), crop, options.fft_order, static_cast<int>(options.norm),
      job.in_place, job.misaligned, options.scratch_limit, types(options.load),
      types(options.store), options.filter.has_value(), tilefft::to_string(options.reduce),
      job.second ? tilefft::to_string(job.second->strides) : "none");
}

}  // namespace tilefft::testing
