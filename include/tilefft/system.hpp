// What this build and this machine offer, the caches, and a way to stop long work.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "tilefft/options.hpp"
#include "tilefft/view.hpp"

namespace tilefft {

struct GpuInfo {
  std::string name;
  int architecture = 0;  ///< 90 for sm_90
  std::size_t memory_bytes = 0;
};

struct SystemInfo {
  std::string version;
  /// The widest that the CPU's kernels use, as `TILEFFT_SIMD` spells it.
  std::string instruction_set;
  /// `gpus[i]` is `cuda(i)`.
  std::vector<GpuInfo> gpus;
  /// Why `gpus` is empty.
  std::string no_gpu_reason;
  /// NVRTC's version, or why it is not available.
  std::string compiler;
  /// Empty if there is no cache on disk.
  std::string cache_directory;
};

TILEFFT_API SystemInfo system_info();

/// The GPUs that can be used: 0 without a driver, or in a build for the CPU alone.
TILEFFT_API int gpu_count();

/// The GPU that this thread last chose with `cudaSetDevice`, or else the first. Throws without one.
TILEFFT_API Device current_gpu();

/// Compiles a job's kernels into the cache on disk, for GPUs of `architecture` (90 for sm_90).
/// It needs NVRTC but no GPU. The views' devices are ignored and their pointers may be null.
TILEFFT_API void precompile(const View& input, const View& output, const Options& options,
                            int architecture);

/// Forgets the plans behind the one-call functions, and gives their memory back. The library does
/// this itself before it reports that memory has run out.
TILEFFT_API void clear_plan_cache();

/// While it lives, this thread's planning and its work on the CPU call `poll` about once a
/// `period`. An exception from that stops the work on every thread, and reaches the caller. The
/// output is then partly written.
class TILEFFT_API InterruptScope {
 public:
  static constexpr std::chrono::milliseconds period{100};

  [[nodiscard]] explicit InterruptScope(void (*poll)());
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  friend void poll_for_interrupt();

  void (*poll_)();
  InterruptScope* outer_;
  std::chrono::steady_clock::time_point due_{};
};

}  // namespace tilefft
