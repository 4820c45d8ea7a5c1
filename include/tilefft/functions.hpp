// One-call transforms. They keep their most recent plans; a `Plan` of your own saves finding one.
#pragma once

#include "tilefft/plan.hpp"

namespace tilefft {

/// The input may be real or complex.
TILEFFT_API void fft(const View& input, const View& output, const Options& options = {},
                     Stream stream = nullptr);
TILEFFT_API void ifft(const View& input, const View& output, const Options& options = {},
                      Stream stream = nullptr);

/// The last axis listed keeps N / 2 + 1 of its N results.
TILEFFT_API void rfft(const View& input, const View& output, const Options& options = {},
                      Stream stream = nullptr);
TILEFFT_API void irfft(const View& input, const View& output, const Options& options = {},
                       Stream stream = nullptr);

/// `options.type` says which of the four. The two parts of complex data are transformed alike, if
/// there are no steps.
TILEFFT_API void dct(const View& input, const View& output, const Options& options = {},
                     Stream stream = nullptr);
TILEFFT_API void idct(const View& input, const View& output, const Options& options = {},
                      Stream stream = nullptr);
TILEFFT_API void dst(const View& input, const View& output, const Options& options = {},
                     Stream stream = nullptr);
TILEFFT_API void idst(const View& input, const View& output, const Options& options = {},
                      Stream stream = nullptr);

/// Throws what a `Plan` would for a job that is wrong in itself. It plans nothing, and needs no
/// GPU.
TILEFFT_API void validate(const View& input, const View& output, const Options& options = {});

/// The shape that the output of this job must have. Set `options.kind` for a real transform; C2R
/// without a `size` takes the even length, 2 (n - 1).
TILEFFT_API Dims output_shape(const Dims& input_shape, const Options& options = {});

/// The natural type for that output: real where the results are, and in the input's precision,
/// which is single for a narrow type.
TILEFFT_API DType output_type(const View& input, const Options& options = {});

}  // namespace tilefft
