// The C API, for C99 and later. Each name means what it does in the C++ API.
// Zero is the default of every field, so start each structure from {0}; options may also be NULL.
// No structure will change its size or layout: new fields take the place of `reserved`.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tilefft/export.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors

typedef int32_t tilefft_status;
enum {
  TILEFFT_SUCCESS = 0,
  TILEFFT_INVALID_ARGUMENT = 1,
  TILEFFT_UNSUPPORTED = 2,
  TILEFFT_DEVICE_ERROR = 3,
  TILEFFT_OUT_OF_MEMORY = 4,
  TILEFFT_OTHER_ERROR = 5
};

/// Why this thread's last failed call failed, or "". It is valid until the next one fails.
TILEFFT_API const char* tilefft_last_error(void);

// ---- Arrays

#define TILEFFT_MAX_RANK 16

typedef struct {
  int32_t count;
  int64_t values[TILEFFT_MAX_RANK];
} tilefft_dims;

// clang-format off
/// An initialiser for `tilefft_dims`, such as `TILEFFT_DIMS(2, 3, 4)`.
#define TILEFFT_DIMS(...) \
  {TILEFFT_17TH(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0), {__VA_ARGS__}}
#define TILEFFT_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, wanted, ...) wanted
// clang-format on

enum {
  TILEFFT_FLOAT32 = 1,
  TILEFFT_FLOAT64 = 2,
  TILEFFT_COMPLEX64 = 3,
  TILEFFT_COMPLEX128 = 4,
  TILEFFT_FLOAT16 = 5,
  TILEFFT_BFLOAT16 = 6,
  TILEFFT_INT8 = 7,
  TILEFFT_INT16 = 8,
  TILEFFT_COMPLEX_FLOAT16 = 9,
  TILEFFT_COMPLEX_BFLOAT16 = 10,
  TILEFFT_COMPLEX_INT8 = 11,
  TILEFFT_COMPLEX_INT16 = 12
};

#define TILEFFT_CPU 0
#define TILEFFT_GPU(index) (1 + (index))

typedef struct {
  /// The element whose indices are all 0. It may be NULL when a plan is made.
  void* data;
  int32_t dtype;
  int32_t device;
  tilefft_dims shape;
  /// In elements. None means packed, with the last axis fastest.
  tilefft_dims strides;
} tilefft_view;

// ---- Steps

enum {
  TILEFFT_STEP_SCALE = 1,
  TILEFFT_STEP_CONJUGATE = 2,
  TILEFFT_STEP_MULTIPLY = 3,
  TILEFFT_STEP_MAGNITUDE = 4,
  TILEFFT_STEP_SQUARED_MAGNITUDE = 5,
  TILEFFT_STEP_ADD_TO_OUTPUT = 6,
  TILEFFT_STEP_CALLBACK = 7,
  TILEFFT_STEP_FFTSHIFT = 8,
  TILEFFT_STEP_IFFTSHIFT = 9,
  TILEFFT_STEP_REAL_PART = 10,
  TILEFFT_STEP_ANGLE = 11,
  TILEFFT_STEP_DETREND = 12,
  TILEFFT_STEP_SIGN = 13
};

enum { TILEFFT_DETREND_NONE = 1, TILEFFT_DETREND_CONSTANT = 2, TILEFFT_DETREND_LINEAR = 3 };

typedef struct {
  /// CUDA C++ that defines `V callback(V value, const long long* index, void* user)`.
  const char* cuda;
  /// Replaces `value`, a real and an imaginary part.
  void (*cpu)(double value[2], const int64_t* index, void* user);
  void* user;
  int32_t addresses_itself;
} tilefft_callback;

/// Each type reads the one field that it needs.
typedef struct {
  int32_t type;
  int32_t detrend;
  double factor[2];
  const tilefft_view* array;
  const tilefft_callback* callback;
  uint64_t reserved[2];
} tilefft_step;

typedef struct {
  const tilefft_step* steps;
  size_t count;
} tilefft_steps;

// ---- Transforms

enum { TILEFFT_C2C = 1, TILEFFT_R2C = 2, TILEFFT_C2R = 3, TILEFFT_DCT = 4, TILEFFT_DST = 5 };
enum { TILEFFT_FORWARD = 1, TILEFFT_INVERSE = 2 };
enum { TILEFFT_NORM_BACKWARD = 0, TILEFFT_NORM_ORTHO = 1, TILEFFT_NORM_FORWARD = 2 };
enum { TILEFFT_REDUCE_SUM = 0, TILEFFT_REDUCE_MEAN = 1 };
enum { TILEFFT_NO = 1, TILEFFT_YES = 2 };
enum {
  TILEFFT_EFFORT_AUTOMATIC = 0,
  TILEFFT_EFFORT_QUICK = 1,
  TILEFFT_EFFORT_COMPILE = 2,
  TILEFFT_EFFORT_MEASURE = 3,
  TILEFFT_EFFORT_SHARED = 4
};

typedef struct {
  tilefft_dims axes;
  tilefft_dims size;
  tilefft_dims offset;
  /// Without starts, each crop starts at 0.
  tilefft_dims crop_start;
  tilefft_dims crop_stop;
  tilefft_dims reduce;
  tilefft_steps load;
  tilefft_steps store;
  const tilefft_view* filter;
  /// 1 asks for the least.
  size_t scratch_limit;
  int32_t kind;
  int32_t direction;
  int32_t norm;
  int32_t fft_order;
  int32_t reduction;
  int32_t effort;
  int32_t type;
  /// TILEFFT_NO or TILEFFT_YES.
  int32_t orthogonalize;
  int32_t workers;
  /// For a filter that takes the input in blocks, or NULL.
  const tilefft_dims* taps;
  uint64_t reserved[7];
} tilefft_options;

/// `stream` is a `cudaStream_t` or `CUstream`, here and below. The CPU ignores it.
typedef tilefft_status tilefft_transform(const tilefft_view* input, const tilefft_view* output,
                                         const tilefft_options* options, void* stream);
TILEFFT_API tilefft_transform tilefft_fft, tilefft_ifft, tilefft_rfft, tilefft_irfft;
TILEFFT_API tilefft_transform tilefft_dct, tilefft_idct, tilefft_dst, tilefft_idst;

TILEFFT_API tilefft_status tilefft_output_shape(const tilefft_dims* input_shape,
                                                const tilefft_options* options,
                                                tilefft_dims* shape);
TILEFFT_API tilefft_status tilefft_output_type(const tilefft_view* input,
                                               const tilefft_options* options, int32_t* dtype);

// ---- Fast lengths, frequencies and shifts, as in <tilefft/helpers.hpp>

TILEFFT_API tilefft_status tilefft_next_fast_len(int64_t target, int32_t real, int64_t* length);
TILEFFT_API tilefft_status tilefft_prev_fast_len(int64_t target, int32_t real, int64_t* length);

/// `frequencies` has room for n values, or n / 2 + 1 for the second.
TILEFFT_API tilefft_status tilefft_fftfreq(int64_t n, double spacing, double* frequencies);
TILEFFT_API tilefft_status tilefft_rfftfreq(int64_t n, double spacing, double* frequencies);

/// `axes` may be NULL, for all.
typedef tilefft_status tilefft_shift(const tilefft_view* input, const tilefft_view* output,
                                     const tilefft_dims* axes, void* stream);
TILEFFT_API tilefft_shift tilefft_fftshift, tilefft_ifftshift;

// ---- Convolution

enum {
  TILEFFT_MODE_FULL = 0,
  TILEFFT_MODE_SAME = 1,
  TILEFFT_MODE_VALID = 2,
  TILEFFT_MODE_CIRCULAR = 3,
  TILEFFT_MODE_CAUSAL = 4
};
enum { TILEFFT_METHOD_AUTOMATIC = 0, TILEFFT_METHOD_DIRECT = 1, TILEFFT_METHOD_FFT = 2 };

typedef struct {
  tilefft_dims axes;
  tilefft_steps load;
  tilefft_steps store;
  size_t scratch_limit;
  int32_t mode;
  int32_t correlate;
  int32_t workers;
  /// 64 bits each, since they lie where reserved words did.
  int64_t method;
  int64_t effort;
  uint64_t reserved[6];
} tilefft_convolution_options;

TILEFFT_API tilefft_status tilefft_convolve(const tilefft_view* signal, const tilefft_view* kernel,
                                            const tilefft_view* output,
                                            const tilefft_convolution_options* options,
                                            void* stream);

TILEFFT_API tilefft_status tilefft_convolution_shape(const tilefft_dims* signal_shape,
                                                     const tilefft_dims* kernel_shape,
                                                     const tilefft_convolution_options* options,
                                                     tilefft_dims* shape);

/// Filters a stream of pieces, as `tilefft::FirFilter`. Of the options it reads `axes`, which has
/// the axis of time or is empty for the last, `method` and `workers`.
typedef struct tilefft_fir_filter tilefft_fir_filter;

TILEFFT_API tilefft_status tilefft_fir_filter_create(const tilefft_view* taps,
                                                     const tilefft_convolution_options* options,
                                                     void* stream, tilefft_fir_filter** filter);
TILEFFT_API tilefft_status tilefft_fir_filter_run(tilefft_fir_filter* filter,
                                                  const tilefft_view* piece,
                                                  const tilefft_view* output);
TILEFFT_API void tilefft_fir_filter_destroy(tilefft_fir_filter* filter);

// ---- Spectra

enum { TILEFFT_WELCH = 0, TILEFFT_MEAN_SPECTRUM = 1, TILEFFT_SPECTROGRAM = 2 };
enum { TILEFFT_SCALING_DENSITY = 0, TILEFFT_SCALING_SPECTRUM = 1 };
enum { TILEFFT_AVERAGE_MEAN = 0, TILEFFT_AVERAGE_MEDIAN = 1 };
enum {
  TILEFFT_OF_POWER = 0,
  TILEFFT_OF_MAGNITUDE = 1,
  TILEFFT_OF_COMPLEX = 2,
  TILEFFT_OF_ANGLE = 3,
  TILEFFT_OF_PHASE = 4
};

/// With a name, `numbers` are its parameters. Without one, they are the window itself.
typedef struct {
  const char* name;
  const double* numbers;
  size_t count;
} tilefft_window;

/// The defaults are those of the method. A field that it has no use for must be 0.
typedef struct {
  tilefft_window window;
  double fs;
  int64_t segment;
  int64_t hop;
  int64_t nfft;
  int32_t method;
  /// The axis of time: the first by default, and -1 for the last.
  int32_t axis;
  int32_t of;
  int32_t detrend;
  int32_t two_sided;
  int32_t scaling;
  int32_t average;
  int32_t workers;
  uint64_t reserved[8];
} tilefft_spectrum_options;

typedef struct {
  tilefft_dims shape;
  int64_t segment;
  int64_t hop;
  int64_t nfft;
  int64_t segments;
  int64_t bins;
  double fs;
  int32_t dtype;
  int32_t one_sided;
  /// Whether the signal was shorter than a segment, which shrank to fit.
  int32_t shrank;
  uint64_t reserved[4];
} tilefft_spectrum_info;

/// `second` is NULL, or makes Welch's method give the cross spectrum.
TILEFFT_API tilefft_status tilefft_spectrum(const tilefft_view* signal, const tilefft_view* second,
                                            const tilefft_view* output,
                                            const tilefft_spectrum_options* options, void* stream);

TILEFFT_API tilefft_status tilefft_spectrum_describe(const tilefft_view* signal,
                                                     const tilefft_view* second,
                                                     const tilefft_spectrum_options* options,
                                                     tilefft_spectrum_info* info);

/// Fills in `info->bins` frequencies and `info->segments` times. Either may be NULL.
TILEFFT_API tilefft_status tilefft_spectrum_axes(const tilefft_spectrum_info* info,
                                                 double* frequencies, double* times);

TILEFFT_API tilefft_status tilefft_get_window(const tilefft_window* window, int64_t length,
                                              double* values);

/// A stream of samples. One thread at a time may use it.
typedef struct tilefft_accumulator tilefft_accumulator;

TILEFFT_API tilefft_status tilefft_accumulator_create(const tilefft_view* layout,
                                                      const tilefft_spectrum_options* options,
                                                      tilefft_accumulator** accumulator);
TILEFFT_API tilefft_status tilefft_accumulator_add(tilefft_accumulator* accumulator,
                                                   const tilefft_view* piece);
TILEFFT_API tilefft_status tilefft_accumulator_describe(const tilefft_accumulator* accumulator,
                                                        tilefft_spectrum_info* info);
TILEFFT_API tilefft_status tilefft_accumulator_result(tilefft_accumulator* accumulator,
                                                      const tilefft_view* output);
/// Gives the `count` of numbers in the stream's state, and writes them if `capacity` has room.
TILEFFT_API tilefft_status tilefft_accumulator_save(tilefft_accumulator* accumulator, double* saved,
                                                    size_t capacity, size_t* count);
TILEFFT_API tilefft_status tilefft_accumulator_restore(tilefft_accumulator* accumulator,
                                                       const double* saved, size_t count);
TILEFFT_API void tilefft_accumulator_destroy(tilefft_accumulator* accumulator);

// ---- Plans

/// A transform, a convolution or a spectrum. Threads and streams can share it.
typedef struct tilefft_plan tilefft_plan;

TILEFFT_API tilefft_status tilefft_plan_create(const tilefft_view* input,
                                               const tilefft_view* output,
                                               const tilefft_options* options, tilefft_plan** plan);

/// The store steps and `reduce` see conj(X) Y, where Y is the spectrum of `second`.
TILEFFT_API tilefft_status tilefft_plan_create_pair(const tilefft_view* input,
                                                    const tilefft_view* second,
                                                    const tilefft_view* output,
                                                    const tilefft_options* options,
                                                    tilefft_plan** plan);

/// Transforms the kernel on `stream`, and keeps its spectrum.
TILEFFT_API tilefft_status tilefft_plan_create_convolution(
    const tilefft_view* signal, const tilefft_view* kernel, const tilefft_view* output,
    const tilefft_convolution_options* options, void* stream, tilefft_plan** plan);

TILEFFT_API tilefft_status tilefft_plan_create_spectrum(const tilefft_view* signal,
                                                        const tilefft_view* second,
                                                        const tilefft_view* output,
                                                        const tilefft_spectrum_options* options,
                                                        tilefft_plan** plan);

/// Other arrays for a transform's steps and filter. Where a field is 0, the planned ones stay.
typedef struct {
  /// One for each multiply step of that side.
  const tilefft_view* load;
  size_t load_count;
  const tilefft_view* store;
  size_t store_count;
  const tilefft_view* filter;
  void* load_user;
  void* store_user;
  uint64_t reserved[4];
} tilefft_arrays;

typedef struct {
  void* stream;
  void* scratch;
  size_t scratch_bytes;
  /// For a plan that was made with two inputs.
  const void* second;
  const tilefft_arrays* arrays;
  uint64_t reserved[3];
} tilefft_run;

/// Runs on data with the planned layouts. `run` may be NULL.
TILEFFT_API tilefft_status tilefft_execute(const tilefft_plan* plan, const void* input,
                                           void* output, const tilefft_run* run);

TILEFFT_API tilefft_status tilefft_plan_scratch_bytes(const tilefft_plan* plan, size_t* bytes);

/// As `snprintf`: writes what fits, and gives the whole `length` unless that is NULL.
TILEFFT_API tilefft_status tilefft_plan_explain(const tilefft_plan* plan, char* text,
                                                size_t capacity, size_t* length);

/// Each `destroy` takes NULL too.
TILEFFT_API void tilefft_plan_destroy(tilefft_plan* plan);

// ---- Devices

TILEFFT_API const char* tilefft_version(void);
TILEFFT_API tilefft_status tilefft_clear_plan_cache(void);
TILEFFT_API tilefft_status tilefft_gpu_count(int32_t* count);
TILEFFT_API tilefft_status tilefft_synchronize(int32_t device, void* stream);
TILEFFT_API tilefft_status tilefft_precompile(const tilefft_view* input, const tilefft_view* output,
                                              const tilefft_options* options, int32_t architecture);

typedef struct tilefft_memory tilefft_memory;

TILEFFT_API tilefft_status tilefft_memory_create(size_t bytes, int32_t device,
                                                 tilefft_memory** memory);
TILEFFT_API void* tilefft_memory_data(const tilefft_memory* memory);
TILEFFT_API tilefft_status tilefft_memory_copy_from_host(tilefft_memory* memory,
                                                         const void* source);
TILEFFT_API tilefft_status tilefft_memory_copy_to_host(const tilefft_memory* memory,
                                                       void* destination);
TILEFFT_API void tilefft_memory_destroy(tilefft_memory* memory);

#ifdef __cplusplus
}
#endif
