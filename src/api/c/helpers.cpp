// The C API's fast lengths, frequencies and shifts.
#include "api/c/convert.hpp"

namespace c_api = tilefft::c_api;

#define TILEFFT_DEFINE_FAST_LENGTH(name)                                                 \
  tilefft_status tilefft_##name(int64_t target, int32_t real, int64_t* length) {         \
    return c_api::guarded(                                                               \
        [&] { *c_api::non_null(length, "length") = tilefft::name(target, real != 0); }); \
  }

#define TILEFFT_DEFINE_FREQUENCIES(name)                                                         \
  tilefft_status tilefft_##name(int64_t n, double spacing, double* frequencies) {                \
    return c_api::guarded([&] {                                                                  \
      std::ranges::copy(tilefft::name(n, spacing), c_api::non_null(frequencies, "frequencies")); \
    });                                                                                          \
  }

#define TILEFFT_DEFINE_SHIFT(name)                                                     \
  tilefft_status tilefft_##name(const tilefft_view* input, const tilefft_view* output, \
                                const tilefft_dims* axes, void* stream) {              \
    return c_api::guarded([&] {                                                        \
      tilefft::name(c_api::to_view(input, "input"), c_api::to_view(output, "output"),  \
                    axes == nullptr ? tilefft::Dims{} : c_api::to_dims(axes, "axes"),  \
                    c_api::to_stream(stream));                                         \
    });                                                                                \
  }

TILEFFT_DEFINE_FAST_LENGTH(next_fast_len)
TILEFFT_DEFINE_FAST_LENGTH(prev_fast_len)
TILEFFT_DEFINE_FREQUENCIES(fftfreq)
TILEFFT_DEFINE_FREQUENCIES(rfftfreq)
TILEFFT_DEFINE_SHIFT(fftshift)
TILEFFT_DEFINE_SHIFT(ifftshift)
