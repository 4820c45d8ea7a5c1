#include "compat/cufft/transform.hpp"

#include <fmt/format.h>

#include "tilefft/memory.hpp"

namespace tilefft::compat::cufft {
namespace {

constexpr std::uintptr_t work_area_alignment = 16;

/// The transform of one point is that point.
Plan plan_copy(View from, View to) {
  for (View* view : {&from, &to}) {
    view->shape.push_back(1);
    view->strides.push_back(0);
  }
  Options options{.axes = {-1}};
  if (!is_complex(to.dtype)) options.store = {steps::real_part()};
  return {from, to, options};
}

}  // namespace

Transform::Transform(const Job& job, const Settings& settings, Device device)
    : job_(job), settings_(settings), device_(device) {
  job.check(settings);
  try {
    work_bytes_ = variant(job.kind() == Kind::c2r, false).plan.scratch_bytes();
  } catch (const InvalidArgument& error) {
    const bool could_crop = !settings.pads_and_crops && !job.output.embed.empty();
    throw Unsupported(fmt::format(
        "{}: {}{}", job.describe(), error.what(),
        could_crop
            ? " If onembed is meant to crop, call tilefft_cufft_pad_and_crop before planning."
            : ""));
  }
}

void Transform::run(void* input, void* output, bool inverse, Stream stream, void* work_area) {
  if (work_area == nullptr && work_bytes_ > 0) {
    throw Failure(
        no_workspace,
        fmt::format("plan: it needs a work area of {} bytes. Call cufftSetWorkArea.", work_bytes_));
  }
  const Variant& chosen = variant(inverse, input == output);
  // Without scratch, a run takes its own from the pool.
  const bool serves = chosen.plan.scratch_bytes() <= work_bytes_ &&
                      reinterpret_cast<std::uintptr_t>(work_area) % work_area_alignment == 0;
  const Scratch scratch = serves ? Scratch{work_area, work_bytes_} : Scratch{};
  if (!chosen.copy) return chosen.plan.execute(input, output, stream, scratch);
  const Memory aside(chosen.copy_bytes, device_, stream);
  chosen.copy->execute(input, aside.data(), stream);
  chosen.plan.execute(aside.data(), output, stream, scratch);
}

const Transform::Variant& Transform::variant(bool inverse, bool in_place) {
  std::optional<Variant>& slot = variants_[(inverse ? 2 : 0) + (in_place ? 1 : 0)];
  if (!slot) slot = make_variant(inverse, in_place);
  return *slot;
}

Transform::Variant Transform::make_variant(bool inverse, bool in_place) const {
  Options options = job_.options(inverse, settings_);
  const View input = job_.layout(true, in_place, settings_, device_);
  const View output = job_.layout(false, in_place, settings_, device_);
  if (!in_place) return {{input, output, options}};
  try {
    options.in_place = true;
    return {{input, output, options}};
  } catch (const InvalidArgument&) {
    options.in_place = false;
    const View packed(nullptr, input.dtype, input.shape, {}, device_);
    std::size_t bytes = size_of(packed.dtype);
    for (const std::int64_t length : packed.shape) bytes *= length;
    return {{packed, output, options}, plan_copy(input, packed), bytes};
  }
}

}  // namespace tilefft::compat::cufft
