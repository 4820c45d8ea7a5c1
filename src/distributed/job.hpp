// A distributed job as every rank knows it, with its defaults filled in. Nothing here communicates.
#pragma once

#include "distributed/geometry.hpp"
#include "tilefft/distributed/plan.hpp"

namespace tilefft::distributed {

/// The input or the output.
struct Spread {
  DType dtype = DType::complex64;
  Dims shape;
  /// From 0, and `origin` is where the user's boxes start.
  Tiling boxes;
  Dims origin;
  bool pads_rows = false;

  /// With no pointer.
  View view_of(int rank, Device device) const;
  Local local(int rank, Device device) const;
};

struct Job {
  Spread input;
  Spread output;
  Device device;
  /// Of the whole transform, with `axes`, `size`, `kind` and `direction` set. No axes mean a move,
  /// which is out of place. Its arrays are this rank's.
  tilefft::Options transform;
  std::size_t buffer_bytes = 0;
  std::size_t round_bytes = 0;
  /// With a filter. Its boxes are those that it should have if it can, and none where any will do.
  Spread spectrum{};

  bool is_move() const { return transform.axes.empty(); }
  bool has_filter() const { return transform.filter.has_value(); }
  /// Of the results, before any step makes them real.
  DType result_type() const;
  /// Without the spectrum, which is the route's to choose.
  Placement placement(int rank) const {
    return {input.local(rank, device), output.local(rank, device), buffer_bytes};
  }
};

/// Checks what one rank can, and fills in `axes`, `kind` and `direction`.
Options resolved_options(DType type, int rank, Options options);

/// These take resolved options, and tilings with no overlap.
Job slab_job(DType type, const Dims& global_shape, Device device, Slab slab, int ranks,
             const Options& options);
Job box_job(DType type, const Tiling& inputs, const Tiling& outputs, Device device,
            const Options& options);
Job move_job(DType type, const Tiling& inputs, const Tiling& outputs, Device device);

}  // namespace tilefft::distributed
