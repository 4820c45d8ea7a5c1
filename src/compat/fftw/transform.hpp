// A request as a series of axis groups. It is made for the planned placement of the arrays, and for
// another when a run first brings one: FFTW forbids that, but programs get away with it.
#pragma once

#include <array>
#include <mutex>

#include "compat/fftw/axis_group.hpp"

namespace tilefft::compat::fftw {

class Transform {
 public:
  /// `request` has been checked. The arrays are not touched, and may be null.
  Transform(Request request, Parts input, Parts output);

  const Request& request() const { return request_; }
  bool is_in_place() const { return planned_ == Placement::same; }

  void run(Parts input, Parts output) const {
    const Placement placement = placement_of(input, output);
    if (placement == planned_ && direct_ != nullptr) [[likely]]
      return direct_->execute(input.re, output.re);
    run_groups(placement, input, output);
  }

 private:
  struct Step {
    AxisGroup group;
    bool reads_input;
    bool writes_input;
  };

  /// The bytes that one part of a side touches lie in [lowest, end).
  struct Span {
    std::int64_t lowest = 0;
    std::int64_t end = 0;
  };

  Placement placement_of(Parts input, Parts output) const {
    const auto meet = [&](const char* from, const char* to) {
      const auto distance =
          reinterpret_cast<std::intptr_t>(to) - reinterpret_cast<std::intptr_t>(from);
      return distance > input_.lowest - output_.end && distance < input_.end - output_.lowest;
    };
    if (input.re == output.re && (request_.type != Type::c2c || input.im == output.im))
      return Placement::same;
    const bool overlap =
        meet(input.re, output.re) ||
        (request_.split &&
         (meet(input.re, output.im) || meet(input.im, output.re) || meet(input.im, output.im)));
    return overlap ? Placement::tangled : Placement::apart;
  }

  Span span_of(bool is_input) const;
  const std::vector<Step>& steps_for(Placement placement) const;
  void run_groups(Placement placement, Parts input, Parts output) const;

  Request request_;
  Span input_;
  Span output_;
  Placement planned_;
  mutable std::array<std::once_flag, 3> made_;
  mutable std::array<std::vector<Step>, 3> steps_;
  const Plan* direct_ = nullptr;
};

}  // namespace tilefft::compat::fftw
