// FFTW, with one measured plan for the whole of a transform and its batch.
#include <fftw3.h>

#include <memory>
#include <vector>

#include "cpu/peers.hpp"
#include "problem/layout.hpp"

namespace tilefft::bench::on_cpu {
namespace {

template <class Real>
constexpr auto in_precision(auto for_float, auto for_double) {
  if constexpr (std::is_same_v<Real, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

#define TILEFFT_FFTW(name) in_precision<Real>(fftwf_##name, fftw_##name)

/// Wisdom is only valid with the solvers that it was made with, so this comes before all else.
void start_fftw() {
  static const bool started = fftwf_init_threads() != 0 && fftw_init_threads() != 0;
  if (!started) throw Error("FFTW cannot start its threads");
}

template <class Real>
Call plan_in_precision(const Transform& transform) {
  const auto& [input, output, axes, threads, type, is_sine] = transform;
  std::vector<fftw_iodim64> lengths;
  std::vector<fftw_iodim64> batch;
  for (int axis = 0; axis < input.shape.size(); ++axis) {
    (std::ranges::count(axes, axis) > 0 ? lengths : batch)
        .push_back({input.shape[axis], input.strides[axis], output.strides[axis]});
  }
  TILEFFT_FFTW(plan_with_nthreads)(threads);
  auto* const spectrum = static_cast<Real(*)[2]>(output.data);
  constexpr fftw_r2r_kind by_type[2][5] = {
      {{}, FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11},
      {{}, FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11}};
  const std::vector<fftw_r2r_kind> kinds(lengths.size(), by_type[is_sine][type]);
  const auto made =
      type != 0 ? TILEFFT_FFTW(plan_guru64_r2r)(lengths.size(), lengths.data(), batch.size(),
                                                batch.data(), static_cast<Real*>(input.data),
                                                static_cast<Real*>(output.data), kinds.data(),
                                                FFTW_MEASURE)
      : is_complex(input.dtype)
          ? TILEFFT_FFTW(plan_guru64_dft)(lengths.size(), lengths.data(), batch.size(),
                                          batch.data(), static_cast<Real(*)[2]>(input.data),
                                          spectrum, FFTW_FORWARD, FFTW_MEASURE)
          : TILEFFT_FFTW(plan_guru64_dft_r2c)(lengths.size(), lengths.data(), batch.size(),
                                              batch.data(), static_cast<Real*>(input.data),
                                              spectrum, FFTW_MEASURE);
  if (made == nullptr) throw Error("has no plan for this job");
  const std::shared_ptr<void> owner(made, TILEFFT_FFTW(destroy_plan));
  return [made, owner] { TILEFFT_FFTW(execute)(made); };
}

#undef TILEFFT_FFTW

bool is_float(DType type) { return real_type_of(type) == DType::float32; }

Call plan_with_fftw(const Transform& transform) {
  start_fftw();
  return is_float(transform.input.dtype) ? plan_in_precision<float>(transform)
                                         : plan_in_precision<double>(transform);
}

}  // namespace

const Peer fftw_peer{"FFTW", [] { return std::string(fftw_version + sizeof("fftw")); },
                     plan_with_fftw};

void load_wisdom(DType type, const std::filesystem::path& file) {
  start_fftw();
  (is_float(type) ? fftwf_forget_wisdom : fftw_forget_wisdom)();
  (is_float(type) ? fftwf_import_wisdom_from_filename
                  : fftw_import_wisdom_from_filename)(file.c_str());
}

void save_wisdom(DType type, const std::filesystem::path& file) {
  std::filesystem::create_directories(file.parent_path());
  (is_float(type) ? fftwf_export_wisdom_to_filename : fftw_export_wisdom_to_filename)(file.c_str());
}

}  // namespace tilefft::bench::on_cpu
