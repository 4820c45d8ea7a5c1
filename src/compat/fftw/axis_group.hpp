// A few axes of one kind, transformed by one plan of the engine.
// The plan works on the user's arrays wherever it can. A side that it cannot read or write (split,
// halfcomplex, or overlapping the other) is staged in a packed buffer, a cache's worth at a time.
#pragma once

#include <optional>

#include "compat/fftw/moves.hpp"
#include "tilefft/plan.hpp"

namespace tilefft::compat::fftw {

enum class Placement { apart, same, tangled };

/// With the batch axes between them, more could pass the engine's rank.
inline constexpr std::size_t axes_per_group = 6;

class AxisGroup {
 public:
  /// `request` is not empty. It has one kind, and one axis if that is R2HC, HC2R or DHT.
  AxisGroup(const Request& request, Placement placement);

  void run(Parts input, Parts output) const;

  /// The plan that does all of it, if nothing is staged.
  const Plan* direct_plan() const;

 private:
  struct Staging {
    bool input = false;
    bool output = false;
  };

  /// Chunks of one size.
  struct Chunks {
    /// Where each starts.
    Axes outer;
    std::int64_t first_in = 0;
    std::int64_t first_out = 0;
    std::vector<Move> gather{};
    std::optional<Plan> plan{};
    std::vector<Move> scatter{};
    std::int64_t input_bytes = 0;
    std::int64_t output_bytes = 0;
  };

  static Chunks make_chunks(const Request& chunk, Staging staging, bool in_place = false);
  void cut_into_chunks(Request request, Staging staging);

  int real_bytes_;
  std::vector<Chunks> chunks_;
};

}  // namespace tilefft::compat::fftw
