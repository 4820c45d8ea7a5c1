// Spells a problem in tilefft, cuFFT and FFTW.
//
// The other two do a plain transform between strided arrays. Whatever else the job asks for is left
// to a copy into or out of a packed array, which is called staging here.
#pragma once

#include "explain/side.hpp"
#include "tilefft/explanation.hpp"

namespace tilefft::explaining {

/// The options that give this problem, but for its steps and its filter. A shift step comes back
/// as an offset or a crop.
Options options_of(const Problem& problem);

std::string tilefft_call(const Problem& problem, Device device);
LibraryCall cufft_call(const Problem& problem);
LibraryCall fftw_call(const Problem& problem);

/// An axis of the plain transform. Each array has the input's value and then the output's.
struct PlainAxis {
  int axis = 0;
  std::int64_t n = 0;
  std::array<std::int64_t, 2> length{};
  std::array<std::int64_t, 2> stride{};
};

struct PlainJob {
  /// Stages the sides that need it in any library.
  explicit PlainJob(const Problem& job);

  const Problem& problem;
  /// Slowest first, but a halved one last. Those of length 1 are left out.
  std::vector<PlainAxis> axes;
  /// Slowest first.
  std::vector<PlainAxis> batch;
  /// For each side, why it is staged.
  std::array<std::vector<std::string>, 2> obstacles;

  void stage(int side, std::string why);
  /// The batch in as few axes as its strides allow, the longest last. There is at least one.
  std::vector<PlainAxis> merged_batch() const;
  /// Why no embed gives the side's strides, or nothing if one does.
  std::string misfit(int side) const;
  /// For sides that fit.
  PlanMany arguments(const PlainAxis& howmany) const;
  /// Whether a length, a stride or an address passes `int`.
  bool is_wide() const;
  const char* pointer(int side) const;
  /// The reason and the notes that both libraries have in common.
  LibraryCall begin_call(std::string_view library) const;

 private:
  void pack(int side);
};

/// "int n[] = {4}, inembed[] = {4}, onembed[] = {4};"
std::string declare_arrays(const PlanMany& arguments, std::string_view type);
/// "inembed, /*istride*/ 1, /*idist*/ 4"
std::string side_arguments(const PlanMany& arguments, int side);

}  // namespace tilefft::explaining
