// The limits of a GPU that decide how a pass is laid out on it. On a whole GPU they follow from the
// architecture, so a plan made without the GPU asks for the same kernels as one made with it.
#pragma once

namespace tilefft {

struct Hardware {
  static constexpr int warp = 32;
  static constexpr int max_block_threads = 1024;
  static constexpr int registers = 65536;  ///< per multiprocessor
  static constexpr int max_thread_registers = 255;

  int architecture = 0;  ///< 90 for sm_90
  int block_shared_bytes = 0;
  /// These are per multiprocessor.
  int shared_bytes = 0;
  int threads = 0;
  int blocks = 0;
  /// How many times slower double arithmetic is than float.
  int double_slowdown = 0;
  /// These differ within an architecture. They only decide where passes run as a relay, and without
  /// the GPU they are those of a usual model.
  struct Size {
    int multiprocessors = 0;
    int l2_bytes = 0;
    /// What memory can move at most, for each multiprocessor.
    double memory_bytes_per_cycle = 0;

    bool operator==(const Size&) const = default;
  } size{};
  /// The blocks of a cluster, which can read each other's shared memory. Part of a GPU may hold
  /// fewer.
  int max_cluster = architecture >= 90 ? 8 : 1;

  /// What the driver takes of `shared_bytes` for each block.
  int reserved_shared_bytes() const { return shared_bytes - block_shared_bytes; }

  /// The shared memory that each of `count` blocks can have.
  int shared_bytes_for(int count) const {
    return shared_bytes / count / 128 * 128 - reserved_shared_bytes();
  }

  bool operator==(const Hardware&) const = default;
};

/// Throws for an architecture that is not in the table.
Hardware hardware_of(int architecture);

}  // namespace tilefft
