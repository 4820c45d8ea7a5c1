#include "api/c/convert.hpp"

#include <fmt/format.h>

namespace tilefft::c_api {
namespace {

static_assert(TILEFFT_MAX_RANK == max_rank);
static_assert(TILEFFT_COMPLEX_INT16 - TILEFFT_FLOAT32 == static_cast<int>(DType::complex_int16));
static_assert(TILEFFT_STEP_SIGN - TILEFFT_STEP_SCALE == static_cast<int>(Step::Type::sign));

Callback to_callback(const tilefft_callback& given) {
  Callback callback{.cuda = given.cuda != nullptr ? given.cuda : "",
                    .user = given.user,
                    .addresses_itself = given.addresses_itself != 0};
  if (given.cpu == nullptr) return callback;
  callback.cpu = [body = given.cpu](std::complex<double> value, Index index, void* user) {
    body(reinterpret_cast<double*>(&value), index.data(), user);
    return value;
  };
  return callback;
}

Step to_step(const tilefft_step& given, const std::string& name) {
  check_reserved(given.reserved, name);
  const auto type =
      to_enum<Step::Type>(given.type, TILEFFT_STEP_SCALE, TILEFFT_STEP_SIGN, name + ".type");
  switch (type) {
    case Step::Type::scale:
      return steps::scale({given.factor[0], given.factor[1]});
    case Step::Type::multiply:
      return steps::multiply(to_view(given.array, name + ".array"));
    case Step::Type::callback:
      return steps::callback(to_callback(*non_null(given.callback, name + ".callback")));
    case Step::Type::detrend:
      return steps::detrend(to_detrend(given.detrend, Detrend::constant));
    default:
      return {type};
  }
}

std::vector<Step> to_steps(const tilefft_steps& given, std::string_view name) {
  std::vector<Step> list;
  for (std::size_t i = 0; i < given.count; ++i)
    list.push_back(to_step(non_null(given.steps, name)[i], fmt::format("{}[{}]", name, i)));
  return list;
}

std::vector<Crop> to_crop(const tilefft_options& given) {
  const Dims starts = to_dims(&given.crop_start, "crop_start");
  const Dims stops = to_dims(&given.crop_stop, "crop_stop");
  if (!starts.empty() && starts.size() != stops.size()) {
    throw InvalidArgument(fmt::format(
        "crop_start: it has {} entries, but crop_stop has {}. Give it as many, or none.",
        starts.size(), stops.size()));
  }
  std::vector<Crop> crop(stops.size());
  for (int i = 0; i < stops.size(); ++i) crop[i] = {starts.empty() ? 0 : starts[i], stops[i]};
  return crop;
}

std::size_t to_scratch_limit(std::size_t limit) { return limit == 0 ? automatic_scratch : limit; }

}  // namespace

void check_constant(std::int64_t value, int first, int last, std::string_view name) {
  if (value >= first && value <= last) return;
  throw InvalidArgument(
      fmt::format("{}: {} is not one of its constants here, which are {} to {}. See tilefft.h.",
                  name, value, first, last));
}

void check_reserved(std::span<const std::uint64_t> reserved, std::string_view name) {
  if (std::all_of(reserved.begin(), reserved.end(), [](auto word) { return word == 0; })) return;
  throw InvalidArgument(
      fmt::format("{}: a reserved field is not 0. Start the structure from {{0}}, or use the newer "
                  "tilefft that the program was built for.",
                  name));
}

Dims to_dims(const tilefft_dims* dims, std::string_view name) {
  const std::int32_t count = non_null(dims, name)->count;
  if (count < 0 || count > max_rank) {
    throw InvalidArgument(
        fmt::format("{}: a count of {} is out of range. Use 0 to {}.", name, count, max_rank));
  }
  return std::span(dims->values, count);
}

tilefft_dims from_dims(const Dims& dims) {
  tilefft_dims result{dims.size(), {}};
  std::copy(dims.begin(), dims.end(), result.values);
  return result;
}

Device to_device(std::int32_t device, std::string_view name) {
  if (device >= TILEFFT_CPU) return device == TILEFFT_CPU ? cpu() : cuda(device - TILEFFT_GPU(0));
  throw InvalidArgument(fmt::format(
      "{}: there is no device {}. Use TILEFFT_CPU or TILEFFT_GPU(index).", name, device));
}

View to_view(const tilefft_view* view, std::string_view name) {
  const auto dtype = to_enum<DType>(non_null(view, name)->dtype, TILEFFT_FLOAT32,
                                    TILEFFT_COMPLEX_INT16, fmt::format("{}.dtype", name));
  return {view->data, dtype, to_dims(&view->shape, fmt::format("{}.shape", name)),
          to_dims(&view->strides, fmt::format("{}.strides", name)), to_device(view->device, name)};
}

Detrend to_detrend(std::int32_t detrend, Detrend otherwise) {
  if (detrend == 0) return otherwise;
  return to_enum<Detrend>(detrend, TILEFFT_DETREND_NONE, TILEFFT_DETREND_LINEAR, "detrend");
}

Options to_options(const tilefft_options* options) {
  const tilefft_options& given = or_defaults(options, "options");
  Options result{
      .axes = to_dims(&given.axes, "axes"),
      .size = to_dims(&given.size, "size"),
      .offset = to_dims(&given.offset, "offset"),
      .crop = to_crop(given),
      .fft_order = given.fft_order != 0,
      .norm = to_enum<Norm>(given.norm, 0, TILEFFT_NORM_FORWARD, "norm"),
      .load = to_steps(given.load, "load"),
      .store = to_steps(given.store, "store"),
      .scratch_limit = to_scratch_limit(given.scratch_limit),
      .reduce = to_dims(&given.reduce, "reduce"),
      .reduction = to_enum<Reduction>(given.reduction, 0, TILEFFT_REDUCE_MEAN, "reduction"),
      .effort = to_enum<Effort>(given.effort, 0, TILEFFT_EFFORT_SHARED, "effort"),
      .workers = to_workers(given.workers)};
  if (given.filter != nullptr) result.filter = to_view(given.filter, "filter");
  if (given.taps != nullptr) result.taps = to_dims(given.taps, "taps");
  if (given.direction != 0) {
    result.direction =
        to_enum<Direction>(given.direction, TILEFFT_FORWARD, TILEFFT_INVERSE, "direction");
  }
  if (given.kind != 0) result.kind = to_enum<Kind>(given.kind, TILEFFT_C2C, TILEFFT_DST, "kind");
  if (given.type != 0) result.type = given.type;
  if (given.orthogonalize != 0) {
    result.orthogonalize =
        to_enum<bool>(given.orthogonalize, TILEFFT_NO, TILEFFT_YES, "orthogonalize");
  }
  return result;
}

Arrays to_arrays(const tilefft_arrays* arrays) {
  const tilefft_arrays& given = or_defaults(arrays, "run.arrays");
  Arrays made;
  for (std::size_t i = 0; i < given.load_count; ++i)
    made.load.push_back(to_view(non_null(given.load, "run.arrays.load") + i, "run.arrays.load"));
  for (std::size_t i = 0; i < given.store_count; ++i)
    made.store.push_back(
        to_view(non_null(given.store, "run.arrays.store") + i, "run.arrays.store"));
  if (given.filter != nullptr) made.filter = to_view(given.filter, "run.arrays.filter");
  if (given.load_user != nullptr) made.load_user = given.load_user;
  if (given.store_user != nullptr) made.store_user = given.store_user;
  return made;
}

ConvolutionOptions to_options(const tilefft_convolution_options* options) {
  const tilefft_convolution_options& given = or_defaults(options, "options");
  return {.axes = to_dims(&given.axes, "axes"),
          .mode = to_enum<Mode>(given.mode, 0, TILEFFT_MODE_CAUSAL, "mode"),
          .correlate = given.correlate != 0,
          .load = to_steps(given.load, "load"),
          .store = to_steps(given.store, "store"),
          .scratch_limit = to_scratch_limit(given.scratch_limit),
          .workers = to_workers(given.workers),
          .method = to_enum<ConvolutionMethod>(given.method, 0, TILEFFT_METHOD_FFT, "method"),
          .effort = to_enum<Effort>(given.effort, 0, TILEFFT_EFFORT_SHARED, "effort")};
}

}  // namespace tilefft::c_api
