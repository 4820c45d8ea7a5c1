// The arguments of cuFFT's plans, which all come down to those of `cufftXtMakePlanMany`.
#pragma once

#include "compat/cufft/status.hpp"
#include "problem/plan_many.hpp"

namespace tilefft::compat::cufft {

struct Types {
  DType input;
  DType output;
};

/// From a `cufftType`, and from three `cudaDataType`s.
Types types_of(int type);
Types types_of(int input, int output, int execution);

/// What is set on a handle before it is planned.
struct Settings {
  bool allocates = true;
  bool pads_and_crops = false;
  long long patient_jit = 0;
  /// These choose among cuFFT's own kernels, so they are only kept to be read back.
  long long bluestein_only = 0;
  long long disable_fma = 0;
  std::size_t scratch_limit = automatic_scratch;
};

struct Job {
  /// Each side counts in its own elements.
  struct Side {
    /// Empty is NULL.
    Dims embed{};
    std::int64_t stride = 1;
    std::int64_t distance = 0;
  };

  Dims n;
  Types types;
  std::int64_t batch = 1;
  Side input{};
  Side output{};

  Kind kind() const;

  /// Throws what cuFFT would return.
  void check(const Settings& settings) const;

  /// The batch is the first axis. The pointer is null.
  View layout(bool is_input, bool in_place, const Settings& settings, Device device) const;

  Options options(bool inverse, const Settings& settings) const;
  std::string describe() const;

 private:
  /// The strides and distances are then ignored.
  bool is_packed() const { return input.embed.empty(); }
  ManyLayout decoded(bool is_input, bool in_place) const;
};

void check_rank(int rank);

/// Nothing, for a NULL list.
template <class Integer>
Dims list_of(int rank, const Integer* list) {
  check_rank(rank);
  return list != nullptr ? Dims(std::span(list, rank)) : Dims{};
}

template <class Integer>
Job many(int rank, const Integer* n, const Integer* inembed, Integer istride, Integer idist,
         const Integer* onembed, Integer ostride, Integer odist, Types types, Integer batch) {
  return {list_of(rank, non_null(n, "n")),
          types,
          batch,
          {list_of(rank, inembed), istride, idist},
          {list_of(rank, onembed), ostride, odist}};
}

}  // namespace tilefft::compat::cufft
