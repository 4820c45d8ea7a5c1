// Seeded plan-many calls, against the layout rules of cuFFT's manual and, on a GPU, against cuFFT.
#include <fmt/ranges.h>

#include "compat/cufft.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

using Longs = std::vector<long long>;

enum class Door { plan_many, make_plan_many, make_plan_many_64, xt };

struct ManySide {
  /// Empty is NULL.
  Longs embed;
  long long stride = 1;
  long long distance = 0;
};

struct ManyCall {
  Door door;
  Kind kind;
  bool is_double;
  Longs n{};
  long long batch = 1;
  ManySide in{};
  ManySide out{};
  int direction = CUFFT_FORWARD;
  bool in_place = false;
  cufftResult fault = CUFFT_SUCCESS;

  bool is_real(bool is_input) const { return kind == (is_input ? Kind::r2c : Kind::c2r); }

  Longs lengths(bool is_input) const {
    Longs stored = n;
    if (is_real(!is_input)) stored.back() = n.back() / 2 + 1;
    return stored;
  }

  /// What NULL stands for.
  Longs packed(bool is_input) const {
    Longs embed = lengths(is_input);
    if (in_place && is_real(is_input)) embed.back() = 2 * (n.back() / 2 + 1);
    return embed;
  }

  View layout(bool is_input) const {
    const bool is_packed = in.embed.empty();
    const ManySide side = is_packed ? ManySide{packed(is_input)} : (is_input ? in : out);
    Longs shape = lengths(is_input);
    Longs strides(n.size());
    long long stride = side.stride;
    for (auto axis = std::ssize(n) - 1; axis >= 0; --axis)
      strides[axis] = std::exchange(stride, stride * side.embed[axis]);
    shape.insert(shape.begin(), batch);
    strides.insert(strides.begin(), is_packed ? stride : side.distance);
    const DType real = is_double ? DType::float64 : DType::float32;
    const DType complex = is_double ? DType::complex128 : DType::complex64;
    return {nullptr, is_real(is_input) ? real : complex, shape, strides};
  }

  Job job() const {
    const bool inverse = direction == CUFFT_INVERSE;
    Options options{.norm = inverse ? Norm::forward : Norm::backward,
                    .direction = inverse ? Direction::inverse : Direction::forward,
                    .kind = kind};
    for (std::size_t axis = 1; axis <= n.size(); ++axis) options.axes.push_back(axis);
    return {layout(true), layout(false), options, in_place};
  }
};

ManySide random_side(Longs embed, long long batch, Random& random) {
  long long span = 1;
  for (long long& length : embed) span *= length += random.pick({0, 0, 2, 6});
  if (random.one_in(3)) return {embed, batch, 1};
  const long long stride = random.pick({1, 1, 2, 3});
  return {embed, stride, span * stride + random.pick({0, 0, 4})};
}

ManyCall random_many_call(int seed) {
  Random random(seed);
  ManyCall call{static_cast<Door>(random.between(0, 3)),
                random.pick({Kind::c2c, Kind::r2c, Kind::c2r}), random.one_in(2)};
  const int rank = random.pick({1, 1, 2, 3});
  for (int axis = 0; axis < rank; ++axis)
    call.n.push_back(random.between(1, rank == 1 ? 200 : 36 / rank));
  call.batch = random.between(1, 4);
  call.direction = random.pick({CUFFT_FORWARD, CUFFT_INVERSE});
  if (call.kind != Kind::c2c)
    call.direction = call.kind == Kind::r2c ? CUFFT_FORWARD : CUFFT_INVERSE;
  call.in_place = random.one_in(3);
  call.in = random_side(call.packed(true), call.batch, random);
  call.out = random_side(call.packed(false), call.batch, random);
  if (call.in_place && call.kind == Kind::c2c && !random.one_in(3)) call.out = call.in;
  if (rank == 1 && call.kind != Kind::c2r && !call.in_place && random.one_in(5))
    call.in = {call.n, 1, random.between(1, call.n[0])};
  if (random.one_in(3)) call.in.embed = call.out.embed = {};

  switch (random.between(0, 60)) {
    case 0:
      call.n[random.between(0, rank - 1)] = random.pick({0, -5});
      call.fault = CUFFT_INVALID_SIZE;
      break;
    case 1:
      call.batch = random.pick({0, -1});
      call.fault = CUFFT_INVALID_SIZE;
      break;
    case 2:
      call.n.resize(random.pick({0, 4}), 2);
      call.in.embed = call.out.embed = {};
      call.fault = CUFFT_INVALID_VALUE;
      break;
    case 3:
      call.in = {call.n, random.pick({0, -1}), 1};
      call.out.embed = call.n;
      call.fault = CUFFT_INVALID_VALUE;
      break;
    case 4:
      call.in.embed = call.out.embed = call.n;
      (random.one_in(2) ? call.in : call.out).embed = {};
      call.fault = CUFFT_INVALID_VALUE;
      break;
    default:
      break;
  }
  return call;
}

cufftResult plan_call(const Library& cufft, ManyCall call, cufftHandle& plan) {
  const int single =
      call.kind == Kind::c2c ? CUFFT_C2C : (call.kind == Kind::r2c ? CUFFT_R2C : CUFFT_C2R);
  const auto type = static_cast<cufftType>(single + (call.is_double ? CUFFT_Z2Z - CUFFT_C2C : 0));
  const auto rank = static_cast<int>(call.n.size());
  call.n.push_back(0);
  const auto or_null = [](auto& list) { return list.empty() ? nullptr : list.data(); };
  const auto with_ints = [&](auto function, auto first, auto... last) {
    std::vector<int> n(call.n.begin(), call.n.end());
    std::vector<int> in(call.in.embed.begin(), call.in.embed.end());
    std::vector<int> out(call.out.embed.begin(), call.out.embed.end());
    return function(first, rank, n.data(), or_null(in), call.in.stride, call.in.distance,
                    or_null(out), call.out.stride, call.out.distance, type, call.batch, last...);
  };
  if (call.door == Door::plan_many) return with_ints(IN(cufft, cufftPlanMany), &plan);

  std::size_t size = 0;
  if (const cufftResult status = IN(cufft, cufftCreate)(&plan)) return status;
  if (call.door == Door::make_plan_many)
    return with_ints(IN(cufft, cufftMakePlanMany), plan, &size);
  if (call.door == Door::make_plan_many_64) {
    return IN(cufft, cufftMakePlanMany64)(
        plan, rank, call.n.data(), or_null(call.in.embed), call.in.stride, call.in.distance,
        or_null(call.out.embed), call.out.stride, call.out.distance, type, call.batch, &size);
  }
  const cudaDataType real = call.is_double ? CUDA_R_64F : CUDA_R_32F;
  const cudaDataType complex = call.is_double ? CUDA_C_64F : CUDA_C_32F;
  return IN(cufft, cufftXtMakePlanMany)(
      plan, rank, call.n.data(), or_null(call.in.embed), call.in.stride, call.in.distance,
      call.is_real(true) ? real : complex, or_null(call.out.embed), call.out.stride,
      call.out.distance, call.is_real(false) ? real : complex, call.batch, &size, complex);
}

cufftResult execute_call(const Library& cufft, const ManyCall& call, cufftHandle plan, void* in,
                         void* out) {
  const auto run = [&]<class In, class Out, class... Direction>(
                       cufftResult (*function)(cufftHandle, In*, Out*, Direction...)) {
    return function(plan, static_cast<In*>(in), static_cast<Out*>(out),
                    static_cast<Direction>(call.direction)...);
  };
  if (call.door == Door::xt) return run(IN(cufft, cufftXtExec));
  if (call.kind == Kind::c2c)
    return call.is_double ? run(IN(cufft, cufftExecZ2Z)) : run(IN(cufft, cufftExecC2C));
  if (call.kind == Kind::r2c)
    return call.is_double ? run(IN(cufft, cufftExecD2Z)) : run(IN(cufft, cufftExecR2C));
  return call.is_double ? run(IN(cufft, cufftExecZ2D)) : run(IN(cufft, cufftExecC2R));
}

/// cuFFT's C2R is defined only on the spectra of real signals.
Values input_for(const ManyCall& call, const Job& job, Device device) {
  if (call.kind != Kind::c2r) {
    GuardedBuffer overlapping({job.input}, device);
    overlapping.write(job.input, random_values(job.input, 0));
    return overlapping.read(job.input);
  }
  const Job forward =
      packed_job(job.output.dtype, job.output.shape, {.axes = job.options.axes, .kind = Kind::r2c});
  return reference(forward, random_values(forward.input, 0)).values;
}

struct Outcome {
  cufftResult status;
  Values values{};
};

Outcome outcome_of(const Library& cufft, const ManyCall& call, Device device) {
  cufftHandle plan = -1;
  Outcome outcome{plan_call(cufft, call, plan)};
  if (outcome.status == CUFFT_SUCCESS && call.fault == CUFFT_SUCCESS) {
    const Job job = call.job();
    GuardedBuffer input({job.input, job.output}, device);
    GuardedBuffer apart({job.output}, device);
    const GuardedBuffer& output = call.in_place ? input : apart;
    input.write(job.input, input_for(call, job, device));
    outcome.status =
        execute_call(cufft, call, plan, input.view(job.input).data, output.view(job.output).data);
    outcome.values = output.read(job.output);
  }
  IN(cufft, cufftDestroy)(plan);
  return outcome;
}

std::string spelled(const ManyCall& call) {
  return fmt::format("door {}, kind {}, n {} x {}, in {} {} {}, out {} {} {}{}",
                     static_cast<int>(call.door), static_cast<int>(call.kind), call.n, call.batch,
                     call.in.embed, call.in.stride, call.in.distance, call.out.embed,
                     call.out.stride, call.out.distance, call.in_place ? ", in place" : "");
}

long double tolerance_of(const ManyCall& call) { return call.is_double ? 2e-14 : 1e-5; }

TEST_P(Cufft, RandomCallsFollowTheManualsLayouts) {
  for (int seed = 0; seed < 1000; ++seed) {
    const ManyCall call = random_many_call(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, spelled(call)));
    const Outcome outcome = outcome_of(ours(), call, device());
    ASSERT_EQ(outcome.status, call.fault) << IN(ours(), tilefft_cufft_last_error)();
    if (call.fault != CUFFT_SUCCESS) continue;
    const Job job = call.job();
    expect_values(outcome.values, reference(job, input_for(call, job, cpu())).values,
                  tolerance_of(call));
  }
}

/// Leaves out the differences that docs/migration.md lists.
bool is_defined(const ManyCall& call) {
  if (call.n.size() > 1 && *std::min_element(call.n.begin() + 1, call.n.end()) < 1) return false;
  if (call.fault != CUFFT_SUCCESS) return true;
  if (call.kind == Kind::c2r && call.n.size() > 1 && call.n.back() == 1) return false;
  // In place, each line of the input must lie on that of the output.
  if (!call.in_place || call.in.embed.empty()) return true;
  return call.kind == Kind::c2c && call.layout(true) == call.layout(false);
}

TEST_F(RealCufft, GivesOurValuesAndStatuses) {
  const Library ours(OUR_CUFFT);
  const Library real(REAL_CUFFT);
  for (int seed = 0, compared = 0; compared < 1000; ++seed) {
    const ManyCall call = random_many_call(seed);
    if (!is_defined(call)) continue;
    ++compared;
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, spelled(call)));
    const Outcome actual = outcome_of(ours, call, cuda());
    const Outcome expected = outcome_of(real, call, cuda());
    EXPECT_EQ(actual.status, expected.status);
    if (actual.status == expected.status)
      expect_values(actual.values, expected.values, tolerance_of(call));
  }
}

}  // namespace
}  // namespace tilefft::testing
