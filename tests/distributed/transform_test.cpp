// Distributed results against those of one rank.
#include <list>

#include <fmt/format.h>

#include "distributed/box_copy.hpp"
#include "distributed/on_ranks.hpp"
#include "problem/layout.hpp"

namespace tilefft::testing {
namespace {

using Spread = EveryBackEnd;
TILEFFT_ON_EVERY_BACK_END(Spread);

/// A packed array on the CPU.
class HostArray {
 public:
  HostArray(DType type, const Dims& shape)
      : layout_(nullptr, type, shape), buffer_({layout_}, cpu()) {}
  View view() const { return buffer_.view(layout_); }
  void write(const Values& values) { buffer_.write(layout_, values); }
  Values read() const { return buffer_.read(layout_); }

 private:
  View layout_;
  GuardedBuffer buffer_;
};

void write_values(const View& view, const Values& values) {
  HostArray host(view.dtype, view.shape);
  host.write(values);
  dist::copy_box(host.view(), view, nullptr);
}

Values read_values(const View& view) {
  const HostArray host(view.dtype, view.shape);
  View sink = host.view();
  sink.device = view.device;
  dist::copy_box(view, sink, nullptr);
  synchronize(view.device);
  return host.read();
}

struct Case {
  DType type;
  Dims shape;
  dist::Options options;
  /// Without one, random boxes.
  std::optional<dist::Slab> slab;
};

Options one_rank_options(const Case& drawn) {
  const dist::Options& given = drawn.options;
  return {.axes = given.axes,
          .size = given.size,
          .offset = given.offset,
          .crop = given.crop,
          .fft_order = given.fft_order,
          .norm = given.norm.value_or(given.direction == Direction::forward ? Norm::backward
                                                                            : Norm::forward),
          .load = given.load,
          .store = given.store,
          .filter = given.filter,
          .direction = given.direction,
          .kind = given.kind};
}

void add_windows(Random& random, Case& drawn) {
  dist::Options& options = drawn.options;
  options.fft_order = random.one_in(2);
  for (int i = 0; i < options.axes.size(); ++i) {
    const std::int64_t length = options.size[i] = random.between(1, 2 * options.size[i]);
    const bool is_last = i + 1 == options.axes.size();
    options.offset.push_back(
        is_last && options.kind == Kind::c2r ? 0 : random.between(-length, length));
    const bool is_halved = is_last && options.kind == Kind::r2c;
    const std::int64_t kept = random.between(1, is_halved ? length / 2 + 1 : length);
    const std::int64_t start = is_halved ? 0 : random.between(-length, length - 1);
    options.crop.push_back({start, start + kept});
  }
}

Case random_case(Random& random) {
  const Kind kind = random.pick({Kind::c2c, Kind::r2c, Kind::c2r});
  const DType real = random.pick({DType::float32, DType::float64});
  Case drawn{kind == Kind::r2c ? real : complex_type_of(real), {}, {}, {}};
  dist::Options& options = drawn.options;
  const int rank = random.pick({2, 2, 3, 3, 3, 4});
  for (int axis = 0; axis < rank; ++axis) drawn.shape.push_back(random.between(1, 13));
  const bool is_usual = !random.one_in(4);
  const Dims order = random.permutation(rank);
  for (int i = is_usual ? std::min(rank, 3) : random.between(1, std::min(rank, 3)); i > 0; --i) {
    options.axes.push_back(is_usual ? rank - i : order[i - 1]);
    options.size.push_back(drawn.shape[options.axes.back()]);
  }
  if (kind == Kind::c2r) drawn.shape[options.axes.back()] = options.size.back() / 2 + 1;
  options.kind = kind;
  options.direction = random.pick({Direction::forward, Direction::inverse});
  if (random.one_in(2)) options.norm = random.pick({Norm::backward, Norm::ortho, Norm::forward});
  options.reshape = random.one_in(2);
  options.round_bytes = random.pick({0, 200, 2000});
  if (random.one_in(3)) add_windows(random, drawn);
  if (random.one_in(2)) drawn.slab = dist::Slab{static_cast<int>(random.between(0, 1))};
  return drawn;
}

/// The arrays of its steps and filter are left for the run to make.
void add_steps(Random& random, Case& drawn) {
  dist::Options& options = drawn.options;
  const auto some_of = [&](const std::vector<Step>& all) {
    std::vector<Step> picked;
    std::ranges::copy_if(all, std::back_inserter(picked),
                         [&](const Step&) { return random.one_in(3); });
    return picked;
  };
  if (options.kind != Kind::c2r && random.one_in(2)) {
    options.filter = View{};
    options.direction = Direction::forward;
  }
  options.fft_order = false;
  const DType real = real_type_of(drawn.type);
  const bool ends_real = options.kind == (options.filter ? Kind::r2c : Kind::c2r);
  const DType factors = !ends_real && random.one_in(2) ? complex_type_of(real) : real;
  options.load = some_of(
      {steps::multiply({nullptr, drawn.type, {1}}), steps::ifftshift(), steps::conjugate()});
  options.store = some_of({steps::scale(0.5), steps::fftshift(),
                           steps::multiply({nullptr, factors, {1}}), steps::magnitude()});
}

/// A whole array for one rank, and this rank's part of it. Some axes may be broadcast.
class SharedOut {
 public:
  SharedOut(Random& random, DType type, const dist::Local& local, const dist::Box& box)
      : shape_(broadcast(random, local.global_shape)),
        box_(part(box)),
        whole(type, shape_, cpu(), random_values({nullptr, type, shape_}, 7)),
        own(type, box_.shape(), local.view.device, values_in(box_, whole.read(), shape_)) {}

 private:
  static Dims broadcast(Random& random, Dims shape) {
    for (std::int64_t& length : shape) length = random.one_in(4) ? 1 : length;
    return shape;
  }
  dist::Box part(dist::Box box) const {
    for (int axis = 0; axis < shape_.size(); ++axis) {
      if (shape_[axis] == 1) std::tie(box.lower[axis], box.upper[axis]) = std::pair{0, 1};
    }
    return box;
  }

  Dims shape_;
  dist::Box box_;

 public:
  Array whole;
  Array own;
};

dist::Box shifted(dist::Box box, std::int64_t by) {
  for (Dims* corner : {&box.lower, &box.upper}) {
    for (std::int64_t& coordinate : *corner) coordinate += by;
  }
  return box;
}

/// Runs it twice, on different values.
void expect_one_ranks_result(const dist::Group& group, Case drawn, Device device, Random& random) {
  Options whole = one_rank_options(drawn);
  const Dims result_shape = output_shape(drawn.shape, whole);
  const std::int64_t origin = drawn.slab ? 0 : random.between(-3, 3);
  const auto own_box = [&](const Dims& shape) {
    return shifted(random_tiling(random, shape, group.size())[group.rank()], origin);
  };
  dist::BoxPair boxes{own_box(drawn.shape), own_box(result_shape)};
  if (drawn.slab) boxes.input = drawn.slab->box(group.rank(), group.size(), drawn.shape);
  const dist::Distribution distribution = drawn.slab ? dist::Distribution(*drawn.slab) : boxes;
  dist::AnyOperand operand(group, {nullptr, drawn.type, boxes.input.shape(), {}, device},
                           distribution, drawn.options);
  const dist::Placement& placement = operand.placement();
  std::list<SharedOut> arrays;
  const auto share_out = [&](View& all, View& own, DType type, const dist::Local& local,
                             std::int64_t first) {
    const SharedOut& array = arrays.emplace_back(random, type, local, shifted(local.box, -first));
    std::tie(all, own) = std::pair{array.whole.view, array.own.view};
  };
  const DType real = real_type_of(drawn.type);
  for (std::size_t i = 0; i < whole.load.size(); ++i) {
    if (whole.load[i].type == Step::Type::multiply)
      share_out(whole.load[i].array, drawn.options.load[i].array, drawn.type, placement.input,
                origin);
  }
  for (std::size_t i = 0; i < whole.store.size(); ++i) {
    if (whole.store[i].type == Step::Type::multiply)
      share_out(whole.store[i].array, drawn.options.store[i].array, whole.store[i].array.dtype,
                placement.output, origin);
  }
  if (whole.filter)
    share_out(*whole.filter, *drawn.options.filter, complex_type_of(real), *placement.spectrum, 0);
  const dist::Plan plan(group, operand.view(), distribution, drawn.options);
  SCOPED_TRACE(plan.explain());

  for (const int seed : {1, 2}) {
    HostArray input(drawn.type, drawn.shape);
    const HostArray output(plan.placement().output.view.dtype, result_shape);
    input.write(random_values(input.view(), seed));
    Plan(input.view(), output.view(), whole)(input.view(), output.view());
    write_values(operand.view(),
                 values_in(shifted(boxes.input, -origin), input.read(), drawn.shape));

    const Values actual = read_values(plan(operand));

    const Values all = output.read();
    const Values expected =
        values_in(shifted(plan.placement().output.box, -origin), all, result_shape);
    long double largest = 1;
    for (const Exact& value : all) largest = std::max(largest, std::abs(value));
    long double worst = actual.size() == expected.size() ? 0 : HUGE_VAL;
    for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
      if (!(std::abs(actual[i] - expected[i]) <= worst)) worst = std::abs(actual[i] - expected[i]);
    }
    EXPECT_LE(worst, largest * (real_type_of(drawn.type) == DType::float32 ? 1e-5 : 2e-14));
    EXPECT_EQ(sum_over_ranks(actual.size()), std::ssize(all));
  }
  operand.free();
}

TEST_P(Spread, RandomJobsGiveTheResultOfOneRank) {
  const std::vector<dist::Group> groups = every_topology();
  for (int trial = 0; trial < (device() == cpu() ? 240 : 24); ++trial) {
    Random random(trial);
    const Case drawn = random_case(random);
    SCOPED_TRACE(
        fmt::format("trial {}: {} {}", trial, name_of(drawn.type), to_string(drawn.shape)));
    expect_one_ranks_result(groups[trial % 3], drawn, device(), random);
  }
}

TEST_P(Spread, RandomJobsWithStepsAndFiltersGiveTheResultOfOneRank) {
  const std::vector<dist::Group> groups = every_topology();
  for (int trial = 0; trial < (device() == cpu() ? 300 : 18); ++trial) {
    Random random(trial);
    Case drawn = random_case(random);
    add_steps(random, drawn);
    SCOPED_TRACE(
        fmt::format("trial {}: {} {}", trial, name_of(drawn.type), to_string(drawn.shape)));
    expect_one_ranks_result(groups[trial % 3], drawn, device(), random);
  }
}

TEST_P(Spread, AFilterSendsWhatItsTwoTransformsWouldAndTakesOtherArrays) {
  const std::int64_t n = 2 * world().size();
  dist::Options options{.filter = View{}};
  const auto operand = dist::allocate_operand<double>(world(), slab_shape({n, n, n}), dist::Slab::X,
                                                      options, device());
  EXPECT_EQ(operand.placement().spectrum->box,
            dist::Slab::Y.box(world().rank(), world().size(), {n, n, n / 2 + 1}));
  const Array two(DType::complex128, {1}, device(), {2});
  const Array three(DType::complex128, {1}, device(), {3});
  const Array longer(DType::complex128, {n / 2 + 1}, device());
  options.filter = two.view;
  const dist::Plan plan(world(), operand.view(), dist::Slab::X, options);
  const Values values = random_values(operand.view(), world().rank());
  write_values(operand.view(), values);

  plan(operand);
  const Values actual = read_values(plan.with({.filter = three.view})(operand));

  Values expected = values;
  for (Exact& value : expected) value = 6 * value.real();
  expect_values(actual, expected);
  EXPECT_EQ(plan.traffic().bytes(), 2 * 2 * 16 * 2 * (n - 2) * (n / 2 + 1));
  const View wrong = world().rank() == 0 ? longer.view : two.view;
  EXPECT_THAT([&] { plan.with({.filter = wrong})(operand); }, refuses("filter: its arrays differ"));
  const Array odd(DType::complex128, {n + 1, 1, 1}, device());
  options.filter = world().rank() == 0 ? odd.view : two.view;
  EXPECT_THAT([&] { dist::Plan(world(), operand.view(), dist::Slab::X, options); },
              refuses("filter: shape", "does not broadcast"));
  EXPECT_THAT(
      [&] {
        dist::Plan(world(), operand.view(), dist::Slab::X, {.store = {steps::add_to_output()}});
      },
      refuses("store", "add_to_output"));
}

/// With several pieces in a round, and on two threads.
TEST_P(Spread, ArraysThatOutgrowTheCacheGiveTheResultOfOneRank) {
  Random random(1);
  const dist::Options plain{.direction = Direction::forward, .kind = Kind::c2c, .workers = 2};
  dist::Options real = plain;
  real.kind = Kind::r2c;
  for (const dist::Group& group : {world(), dist::mpi_group(MPI_COMM_WORLD, {.direct = false})}) {
    expect_one_ranks_result(group, {DType::complex128, {30, 50, 64}, plain, dist::Slab::X},
                            device(), random);
    expect_one_ranks_result(group, {DType::float64, {300, 400}, real, dist::Slab::X}, device(),
                            random);
    dist::Options fused = real;
    fused.load = fused.store = {steps::multiply({nullptr, DType::float64, {1}})};
    fused.filter = View{};
    expect_one_ranks_result(group, {DType::float64, {60, 70, 80}, fused, dist::Slab::X}, device(),
                            random);
    expect_one_ranks_result(group, {DType::float64, {60, 70, 80}, fused, {}}, device(), random);
  }
}

TEST_P(Spread, RanksWithNoPlanesTakePartInARealTransform) {
  const dist::Box box = dist::Slab::X.box(world().rank(), world().size(), {2, 3, 5});
  const auto operand =
      dist::allocate_operand<float>(world(), box.shape(), dist::Slab::X, {}, device());
  const dist::Plan plan(world(), operand.view(), dist::Slab::X);
  Values impulse(30);
  impulse[15] = 1;
  write_values(operand.view(), values_in(box, impulse, {2, 3, 5}));

  const Values actual = read_values(plan(operand));

  Values planes(18, 1);
  std::fill_n(planes.begin() + 9, 9, -1);
  const dist::Local& output = plan.placement().output;
  EXPECT_EQ(output.global_shape, (Dims{2, 3, 3}));
  EXPECT_EQ(output.box.lower[0], std::min(world().rank(), 2));
  EXPECT_EQ(output.box.upper[0], world().size() == 1 ? 2 : std::min(world().rank() + 1, 2));
  expect_values(actual, values_in(output.box, planes, {2, 3, 3}));
}

TEST_P(Spread, AMoveKeepsEveryValue) {
  const std::vector<dist::Group> groups = every_topology();
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const dist::Group& group = groups[trial % 3];
    Random random(trial);
    Dims shape;
    for (int axis = random.between(1, 4); axis > 0; --axis) shape.push_back(random.between(1, 9));
    const DType type = random.pick({DType::float32, DType::complex64, DType::complex128});
    const dist::BoxPair boxes{random_tiling(random, shape, group.size())[group.rank()],
                              random_tiling(random, shape, group.size())[group.rank()]};
    const dist::Redistribution move(group, type, boxes, device());
    const dist::SymmetricMemory input(group, boxes.input.count() * size_of(type), device(), true);
    const dist::SymmetricMemory output(group, move.placement().buffer_bytes, device());
    HostArray whole(type, shape);
    whole.write(random_values(whole.view(), trial));
    const View source = dist::placed(move.placement().input.view, input.data());
    write_values(source, values_in(boxes.input, whole.read(), shape));

    EXPECT_EQ(read_values(move(input, output)), values_in(boxes.output, whole.read(), shape));
    EXPECT_EQ(read_values(source), values_in(boxes.input, whole.read(), shape));
  }
}

TEST_P(Spread, PaddingByTwoSendsAQuarterOfThePaddedTransformsBytes) {
  const std::int64_t ranks = world().size();
  const std::int64_t n = 2 * ranks;
  const auto traffic = [&](const dist::Group& group, std::int64_t side, dist::Options options) {
    options.reshape = false;
    const auto operand = dist::allocate_operand<std::complex<float>>(
        group, slab_shape({side, side, side}), dist::Slab::X, options, device());
    const dist::Plan plan(group, operand.view(), dist::Slab::X, options);
    plan(operand);
    return plan.traffic();
  };
  const std::vector<dist::Group> groups = every_topology();
  const std::int64_t full = 8 * (8 * n * n * n) * (ranks - 1) / ranks;
  for (const dist::Group& group : groups) {
    EXPECT_EQ(sum_over_ranks(traffic(group, 2 * n, {}).bytes()), full);
    EXPECT_EQ(sum_over_ranks(traffic(group, n, {.size = {2 * n, 2 * n, 2 * n}}).bytes()), full / 4);
    EXPECT_EQ(sum_over_ranks(traffic(group, 2 * n, {.crop = {{0, n}, {0, n}, {0, n}}}).bytes()),
              full / 4);
  }
  EXPECT_EQ(traffic(groups[0], n, {}).message_bytes, 0);
  EXPECT_EQ(traffic(groups[1], n, {}).direct_bytes, 0);
}

TEST_P(Spread, AnExchangeThatEndsInTheOperandSendsNoMessagesWithinANode) {
  const dist::Group group = every_topology()[0];
  const std::int64_t n = 4 * world().size();
  const auto operand = dist::allocate_operand<std::complex<float>>(group, slab_shape({n, n, n}),
                                                                   dist::Slab::X, {}, device());
  const dist::Plan plan(group, operand.view(), dist::Slab::X);
  plan(operand);
  EXPECT_EQ(plan.traffic().message_bytes, 0);
  EXPECT_EQ(plan.traffic().direct_bytes, 2 * 8 * 4 * n * (n - 4));
}

TEST(Communicators, TheHalvesOfOneRunDifferentJobsAtOnce) {
  MPI_Comm half = MPI_COMM_NULL;
  const int colour = world().rank() % 2;
  MPI_Comm_split(MPI_COMM_WORLD, colour, -world().rank(), &half);
  const dist::Group group = dist::mpi_group(half);
  MPI_Comm_free(&half);
  const Dims shape = dist::Slab::X.box(group.rank(), group.size(), {6 + colour, 5}).shape();
  const auto operand = dist::allocate_operand<std::complex<double>>(group, shape, dist::Slab::X);
  std::fill_n(operand.data(), shape[0] * shape[1], 1);

  const View result = dist::Plan(group, operand.view(), dist::Slab::X)(operand);

  const double expected = group.rank() == 0 ? 5 * (6 + colour) : 0;
  EXPECT_NEAR(dist::element_at<std::complex<double>>(result, 0, 0).real(), expected, 1e-12);
}

}  // namespace
}  // namespace tilefft::testing
