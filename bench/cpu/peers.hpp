// The other libraries, behind one interface. FFTW is linked. The rest are loaded at run time, in a
// worker process, and may be missing.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "cpu/team.hpp"
#include "tilefft/view.hpp"

namespace tilefft::bench::on_cpu {

using Call = std::function<void()>;

/// Forward and unscaled: C2C, or R2C if the input is real, unless it is a DCT or DST. Only C2C may
/// be in place.
struct Transform {
  View input;
  View output;
  /// Ascending.
  Dims axes;
  int threads = 1;
  /// Of a DCT or DST, and otherwise 0.
  int type = 0;
  bool is_sine = false;
};

/// What `Peer::version` gives for a library that could not be loaded.
inline constexpr char not_installed[] = "absent";

struct Peer {
  const char* name;
  std::string (*version)();
  /// May overwrite both arrays.
  Call (*plan)(const Transform&);
  /// For its user's loops. Its own threads, if they would spin beside others.
  decltype(&share_out) share = share_out;
};

extern const Peer fftw_peer;
extern const Peer ducc_peer;
extern const Peer mkl_peer;
/// It has no `plan`, only `scipy_welch`.
extern const Peer scipy_peer;

/// Replaces FFTW's wisdom in one precision by that in the file, if there is one.
void load_wisdom(DType type, const std::filesystem::path& file);
void save_wisdom(DType type, const std::filesystem::path& file);

Call scipy_welch(const View& signal, const View& density, std::int64_t segment, int threads);

/// Holds `peers.py` and FFTW's wisdom.
inline std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace tilefft::bench::on_cpu
