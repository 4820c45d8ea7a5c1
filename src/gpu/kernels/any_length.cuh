// What NVRTC compiles for lengths that are run-time values. TILEFFT_REAL is float or double, and
// one of three more says which kernel: TILEFFT_FORM is the braced value of a class of forms,
// TILEFFT_TRIG is whether a small job is a DCT or DST, and TILEFFT_SUMS stands for the sums of
// small jobs.
#include "gpu/kernels/any_job.hpp"
#include "gpu/kernels/callbacks.cuh"
#include "tilefft/tile/thread_block.hpp"

namespace tilefft::kernels {

using Real = TILEFFT_REAL;
using Block = tile::cuda_block<any_length_threads(sizeof(Real))>;

#ifdef TILEFFT_SUMS
using Arguments = SumArguments<Real>;
#else
using Arguments = AnyLengthArguments<Real>;
#endif

#ifdef TILEFFT_FORM
struct Spec {
  static constexpr LineForm form = TILEFFT_FORM;
};
using Callbacks = UserCallbacks<Real, Spec::form.source.chain, Spec::form.sink.chain>;
#endif

extern "C" __global__ void __launch_bounds__(Block::max_threads)
    tilefft_pass(const __grid_constant__ Arguments arguments) {
  extern __shared__ __align__(16) char shared[];
  const unsigned index = arguments.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
#ifdef TILEFFT_FORM
  AnyLengthLines(Block{}, index, arguments, KnownClass<Spec, Callbacks>{}, shared).run();
#elif defined(TILEFFT_TRIG)
  transform_any_job<TILEFFT_TRIG>(Block{}, index, arguments, shared);
#else
  sum_any_points(Block{}, index, blockDim.x, arguments, shared);
#endif
}

}  // namespace tilefft::kernels
