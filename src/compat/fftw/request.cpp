#include "compat/fftw/request.hpp"

#include <algorithm>
#include <array>

#include "problem/plan_many.hpp"

namespace tilefft::compat::fftw {
namespace {

/// Only axes of length 1 could pass this, within the limit on elements.
constexpr int most_axes = 1024;

void check_lengths(const Axes& axes, std::int64_t least, const char* name) {
  for (const Axis& axis : axes) {
    if (axis.length >= least) continue;
    throw InvalidArgument(
        fmt::format("{}: {} is too small. Use {} or more.", name, axis.length, least));
  }
}

void check_kind(int kind, std::int64_t length) {
  if (kind < 0 || kind >= real_kind_count)
    throw InvalidArgument(
        fmt::format("kind: there is no {}. Use FFTW_R2HC to FFTW_RODFT11.", kind));
  if (kind == redft00 && length == 1)
    throw InvalidArgument("n: FFTW_REDFT00 is not defined for 1 point. Use 2 or more.");
}

std::string spelled(const Axes& axes) {
  std::string text;
  for (const Axis& axis : axes) text += fmt::format(" {}:{}:{}", axis.length, axis.in, axis.out);
  return text;
}

}  // namespace

void Request::check_list(int count, const void* list, const char* name) {
  if (count < 0 || count > most_axes) {
    throw InvalidArgument(
        fmt::format("{}: {} is out of range. Use 0 to {}.", name, count, most_axes));
  }
  if (count > 0 && list == nullptr)
    throw InvalidArgument(
        fmt::format("{}: it is {}, but its list is NULL. Pass one.", name, count));
}

Axis Request::in_reals(Axis axis) const {
  if (axis.length == 1) return {};
  return {axis.length,
          checked_times(axis.in, has_complex_input() && !split ? 2 : 1, "input stride"),
          checked_times(axis.out, has_complex_output() && !split ? 2 : 1, "output stride")};
}

void Request::set_many(int rank, const int* n, int howmany, Side input, Side output,
                       bool in_place) {
  check_list(rank, n, "rank");
  const auto list = [&](const int* first) {
    return std::vector<std::int64_t>(first, first != nullptr ? first + rank : first);
  };
  const ManyLayout from(list(n), fourier_kind(), true, in_place, list(input.embed), input.stride);
  const ManyLayout to(list(n), fourier_kind(), false, in_place, list(output.embed), output.stride);
  for (int axis = 0; axis < rank; ++axis)
    axes.push_back(in_reals({n[axis], from.strides[axis], to.strides[axis]}));
  batch = {in_reals({howmany, input.distance, output.distance})};
}

void Request::set_kinds(const int* given) {
  check_list(static_cast<int>(axes.size()), given, "kind");
  kinds.assign(given, given + axes.size());
}

void Request::check_and_simplify() {
  check_lengths(axes, 1, "n");
  check_lengths(batch, 0, "howmany");
  if (halves() && axes.empty()) axes = {Axis{}};

  Axes kept;
  std::vector<int> kept_kinds;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (type == Type::r2r) check_kind(kinds[i], axes[i].length);
    // The cosine or sine transform of one point scales it.
    const bool scales = type == Type::r2r && kinds[i] >= redft00;
    if (axes[i].length == 1 && !scales && !(halves() && i + 1 == axes.size())) continue;
    kept.push_back(axes[i]);
    if (type == Type::r2r) kept_kinds.push_back(kinds[i]);
  }
  axes = std::move(kept);
  kinds = std::move(kept_kinds);
  std::erase_if(batch, [](const Axis& axis) { return axis.length == 1; });

  std::int64_t bytes = 2 * real_bytes;
  for (const Axes* list : {&axes, &batch}) {
    for (const Axis& axis : *list) {
      bytes = checked_times(bytes, std::max<std::int64_t>(axis.length, 1), "n");
      for (const auto& [stride, name] :
           {std::pair{axis.in, "input stride"}, {axis.out, "output stride"}})
        checked_times(checked_times(stride, axis.length, name), real_bytes, name);
    }
  }
}

bool Request::is_empty() const {
  return std::ranges::any_of(batch, [](const Axis& axis) { return axis.length == 0; });
}

std::int64_t Request::length_of(std::size_t axis, bool is_input) const {
  const bool halved = axis + 1 == axes.size() && type == (is_input ? Type::c2r : Type::r2c);
  return halved ? axes[axis].length / 2 + 1 : axes[axis].length;
}

std::string Request::describe() const {
  constexpr std::array names{"c2c", "r2c", "c2r", "r2r"};
  std::string text = fmt::format("{} {}{}{}", real_bytes == 8 ? "double" : "float",
                                 split ? "split " : "", names.at(static_cast<int>(type)),
                                 type == Type::c2c && inverse ? " backward" : "");
  for (const int kind : kinds) text += fmt::format(" {}", kind);
  return text + " axes" + spelled(axes) + (batch.empty() ? "" : " batch" + spelled(batch));
}

}  // namespace tilefft::compat::fftw
