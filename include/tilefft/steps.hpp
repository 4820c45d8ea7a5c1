// Element-wise work, fused into a job's first pass (`Options::load`) or its last (`store`).
// Steps run in the order listed. Load steps see each element of the input view, never the padding;
// store steps see each element of the output view, after the norm and before any `reduce`.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "tilefft/view.hpp"

namespace tilefft {

/// An element's index in the input view, for a load, or in the output view, for a store.
using Index = std::span<const std::int64_t>;

/// A user's own step, with a body for each device that it should run on.
/// A store callback runs exactly once per element. A load callback may run again for an element.
struct Callback {
  /// CUDA C++ that defines `V callback(V value, const long long* index, void* user)`, where V is
  /// float2 or double2, or float or double where the values are real. It is compiled into the
  /// kernel.
  std::string cuda{};
  /// A real value has an imaginary part of 0, and that of its result is ignored.
  std::function<std::complex<double>(std::complex<double> value, Index index, void* user)> cpu{};
  void* user = nullptr;
  /// The callback does the reading or the writing, in buffers of any size. The view then gives
  /// only a shape and a type: a load gets zeros, and a store's result is dropped (or is `void`).
  bool addresses_itself = false;
};

/// What is fitted to a line by least squares, and subtracted from it.
enum class Detrend { none, constant, linear };

/// Made by the functions in `steps`.
struct Step {
  enum class Type {
    scale,
    conjugate,
    multiply,
    magnitude,
    squared_magnitude,
    add_to_output,
    callback,
    fftshift,
    ifftshift,
    real_part,
    angle,
    detrend,
    sign
  };

  Type type = Type::scale;
  std::complex<double> factor = 1;
  View array{};
  std::shared_ptr<const Callback> callback{};
  Detrend trend = Detrend::none;

  bool operator==(const Step&) const = default;
};

namespace steps {

[[nodiscard]] inline Step scale(std::complex<double> factor) { return {Step::Type::scale, factor}; }
[[nodiscard]] inline Step conjugate() { return {Step::Type::conjugate}; }

/// By a real or complex array that broadcasts to the view's shape, as in NumPy. Each run reads it
/// afresh, so it must outlive the plan's runs.
[[nodiscard]] inline Step multiply(const View& array) { return {Step::Type::multiply, 1, array}; }

/// These four make the value real.
[[nodiscard]] inline Step magnitude() { return {Step::Type::magnitude}; }
[[nodiscard]] inline Step squared_magnitude() { return {Step::Type::squared_magnitude}; }
[[nodiscard]] inline Step real_part() { return {Step::Type::real_part}; }
[[nodiscard]] inline Step angle() { return {Step::Type::angle}; }

/// Divides each value by its magnitude, and leaves 0 as it is.
[[nodiscard]] inline Step sign() { return {Step::Type::sign}; }

/// Subtracts its mean or its straight line from each line of a job with one axis. It is the first
/// step of `load`.
[[nodiscard]] inline Step detrend(Detrend trend = Detrend::constant) {
  return {Step::Type::detrend, 1, {}, {}, trend};
}

/// Adds what the output held before. For `store` only, and with `reduce` it is last and runs once.
[[nodiscard]] inline Step add_to_output() { return {Step::Type::add_to_output}; }

/// As NumPy's, along the transformed axes but a halved one. Wherever it is in the list, a load
/// shifts the padded array, and a store shifts the whole result before the crop.
[[nodiscard]] inline Step fftshift() { return {Step::Type::fftshift}; }
[[nodiscard]] inline Step ifftshift() { return {Step::Type::ifftshift}; }

[[nodiscard]] inline Step callback(Callback body) {
  return {Step::Type::callback, 1, {}, std::make_shared<const Callback>(std::move(body))};
}

}  // namespace steps
}  // namespace tilefft
