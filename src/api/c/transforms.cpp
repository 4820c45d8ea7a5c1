// The C API's one-call transforms and convolution.
#include "api/c/convert.hpp"

namespace c_api = tilefft::c_api;

#define TILEFFT_DEFINE_TRANSFORM(name)                                                 \
  tilefft_status tilefft_##name(const tilefft_view* input, const tilefft_view* output, \
                                const tilefft_options* options, void* stream) {        \
    return c_api::guarded([&] {                                                        \
      tilefft::name(c_api::to_view(input, "input"), c_api::to_view(output, "output"),  \
                    c_api::to_options(options), c_api::to_stream(stream));             \
    });                                                                                \
  }

TILEFFT_DEFINE_TRANSFORM(fft)
TILEFFT_DEFINE_TRANSFORM(ifft)
TILEFFT_DEFINE_TRANSFORM(rfft)
TILEFFT_DEFINE_TRANSFORM(irfft)
TILEFFT_DEFINE_TRANSFORM(dct)
TILEFFT_DEFINE_TRANSFORM(idct)
TILEFFT_DEFINE_TRANSFORM(dst)
TILEFFT_DEFINE_TRANSFORM(idst)

tilefft_status tilefft_output_type(const tilefft_view* input, const tilefft_options* options,
                                   int32_t* dtype) {
  return c_api::guarded([&] {
    const tilefft::DType type =
        tilefft::output_type(c_api::to_view(input, "input"), c_api::to_options(options));
    *c_api::non_null(dtype, "dtype") = TILEFFT_FLOAT32 + static_cast<int32_t>(type);
  });
}

tilefft_status tilefft_output_shape(const tilefft_dims* input_shape, const tilefft_options* options,
                                    tilefft_dims* shape) {
  return c_api::guarded([&] {
    *c_api::non_null(shape, "shape") = c_api::from_dims(tilefft::output_shape(
        c_api::to_dims(input_shape, "input_shape"), c_api::to_options(options)));
  });
}

tilefft_status tilefft_convolve(const tilefft_view* signal, const tilefft_view* kernel,
                                const tilefft_view* output,
                                const tilefft_convolution_options* options, void* stream) {
  return c_api::guarded([&] {
    tilefft::convolve(c_api::to_view(signal, "signal"), c_api::to_view(kernel, "kernel"),
                      c_api::to_view(output, "output"), c_api::to_options(options),
                      c_api::to_stream(stream));
  });
}

tilefft_status tilefft_convolution_shape(const tilefft_dims* signal_shape,
                                         const tilefft_dims* kernel_shape,
                                         const tilefft_convolution_options* options,
                                         tilefft_dims* shape) {
  return c_api::guarded([&] {
    *c_api::non_null(shape, "shape") = c_api::from_dims(tilefft::convolution_shape(
        c_api::to_dims(signal_shape, "signal_shape"), c_api::to_dims(kernel_shape, "kernel_shape"),
        c_api::to_options(options)));
  });
}

struct tilefft_fir_filter {
  tilefft::FirFilter filter;
};

tilefft_status tilefft_fir_filter_create(const tilefft_view* taps,
                                         const tilefft_convolution_options* options, void* stream,
                                         tilefft_fir_filter** filter) {
  return c_api::create(filter, "filter", [&] {
    const tilefft::ConvolutionOptions given = c_api::to_options(options);
    if (given.axes.size() > 1 || !given.load.empty() || !given.store.empty() || given.correlate) {
      throw tilefft::InvalidArgument(
          "options: a filter has one axis, no steps and no correlation. Leave those out.");
    }
    const auto axis = given.axes.empty() ? -1 : given.axes[0];
    return tilefft::FirFilter(c_api::to_view(taps, "taps"), {axis, given.method, given.workers},
                              c_api::to_stream(stream));
  });
}

tilefft_status tilefft_fir_filter_run(tilefft_fir_filter* filter, const tilefft_view* piece,
                                      const tilefft_view* output) {
  return c_api::guarded([&] {
    c_api::non_null(filter, "filter")
        ->filter(c_api::to_view(piece, "piece"), c_api::to_view(output, "output"));
  });
}

void tilefft_fir_filter_destroy(tilefft_fir_filter* filter) { delete filter; }
