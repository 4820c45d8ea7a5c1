#include "compat/cufft/job.hpp"

#include <fmt/ranges.h>

namespace tilefft::compat::cufft {
namespace {

/// The parts of a `cufftType`.
enum : int { type_c2c = 0x29, type_r2c = 0x2a, type_c2r = 0x2c, in_double = 0x40 };

struct Precision {
  int real_code;
  int complex_code;
  DType real;
  DType complex;
};

/// The codes are those of `cudaDataType`.
constexpr std::array precisions{Precision{0, 4, DType::float32, DType::complex64},
                                Precision{1, 5, DType::float64, DType::complex128},
                                Precision{2, 6, DType::float16, DType::complex_float16},
                                Precision{14, 15, DType::bfloat16, DType::complex_bfloat16}};

void check_positive(std::int64_t value, const std::string& name, Status status) {
  if (value >= 1 && value <= many_limit) return;
  throw Failure(status, fmt::format("{}: {} is out of range. Use 1 to 2^56.", name, value));
}

}  // namespace

Types types_of(int type) {
  const Precision& precision = precisions[(type & in_double) != 0 ? 1 : 0];
  switch (type & ~in_double) {
    case type_c2c:
      return {precision.complex, precision.complex};
    case type_r2c:
      return {precision.real, precision.complex};
    case type_c2r:
      return {precision.complex, precision.real};
    default:
      throw Failure(invalid_type,
                    fmt::format("type: {:#x} is no cufftType. Use CUFFT_C2C or its kin.", type));
  }
}

Types types_of(int input, int output, int execution) {
  for (const Precision& each : precisions) {
    const auto [real, complex] = std::pair(each.real_code, each.complex_code);
    // cuFFT's manual asks for a complex type of execution, but only its precision is read.
    if (execution != real && execution != complex) continue;
    if (input == complex && output == complex) return {each.complex, each.complex};
    if (input == real && output == complex) return {each.real, each.complex};
    if (input == complex && output == real) return {each.complex, each.real};
  }
  throw Failure(invalid_type,
                fmt::format("types: there is no transform from cudaDataType {} to {} in {}. Give "
                            "all three one precision, and make a side complex.",
                            input, output, execution));
}

void check_rank(int rank) {
  if (rank < 1 || rank > 3)
    throw Failure(invalid_value, fmt::format("rank: {} is out of range. Use 1 to 3.", rank));
}

Kind Job::kind() const {
  if (!is_complex(types.input)) return Kind::r2c;
  return is_complex(types.output) ? Kind::c2c : Kind::c2r;
}

void Job::check(const Settings& settings) const {
  if (input.embed.empty() != output.embed.empty()) {
    throw Failure(invalid_value,
                  fmt::format("{}nembed: it is NULL, and the other is not. Pass both, or neither.",
                              input.embed.empty() ? 'i' : 'o'));
  }
  check_positive(batch, "batch", invalid_size);
  std::int64_t elements = batch;
  for (const std::int64_t length : n) {
    check_positive(length, "n", invalid_size);
    if (elements > many_limit / 16 / length) {
      throw Failure(invalid_size, fmt::format("n: {} times {} passes 2^52. Use a smaller job.",
                                              fmt::join(n, " x "), batch));
    }
    elements *= length;
  }
  if (is_packed()) return;
  for (const Side* side : {&input, &output}) {
    const std::string letter = side == &input ? "i" : "o";
    check_positive(side->stride, letter + "stride", invalid_value);
    check_positive(side->distance, letter + "dist", invalid_value);
    for (int axis = settings.pads_and_crops ? 0 : 1; axis < n.size(); ++axis)
      check_positive(side->embed[axis], letter + "nembed", invalid_size);
  }
}

ManyLayout Job::decoded(bool is_input, bool in_place) const {
  const Side& side = is_input ? input : output;
  return {n, kind(), is_input, in_place, side.embed, is_packed() ? 1 : side.stride};
}

View Job::layout(bool is_input, bool in_place, const Settings& settings, Device device) const {
  ManyLayout side = decoded(is_input, in_place);
  for (int axis = 0; axis < n.size() && settings.pads_and_crops; ++axis)
    side.lengths[axis] = std::min(side.lengths[axis], side.embed[axis]);
  const std::int64_t distance = batch > 1 ? (is_input ? input : output).distance : 0;
  return side.view(is_input ? types.input : types.output, batch,
                   is_packed() ? side.usual_distance() : distance, device);
}

Options Job::options(bool inverse, const Settings& settings) const {
  Options result = unscaled_options(kind(), inverse, 1, n.size());
  result.size = n;
  result.scratch_limit = settings.scratch_limit;
  if (settings.patient_jit != 0) result.effort = Effort::compile;
  const Dims whole = decoded(false, false).lengths;
  const Dims kept = layout(false, false, settings, {}).shape;
  if (std::equal(whole.begin(), whole.end(), kept.begin() + 1)) return result;
  for (int axis = 1; axis <= n.size(); ++axis) result.crop.push_back({0, kept[axis]});
  return result;
}

std::string Job::describe() const {
  std::string text = fmt::format("{} to {}, n {}, batch {}", name_of(types.input),
                                 name_of(types.output), fmt::join(n, "x"), batch);
  if (is_packed()) return text;
  for (const Side* side : {&input, &output}) {
    text += fmt::format(", {0}nembed {1}, {0}stride {2}, {0}dist {3}", side == &input ? 'i' : 'o',
                        fmt::join(side->embed, "x"), side->stride, side->distance);
  }
  return text;
}

}  // namespace tilefft::compat::cufft
