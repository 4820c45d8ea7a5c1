// The functions of cufft.h and cufftXt.h for one GPU. Their enumerations are ints here, so that one
// library serves programs built against any version of those headers.
#include <fmt/format.h>

#include "compat/cufft/device.hpp"
#include "compat/cufft/handles.hpp"
#include "tilefft/cufft_extensions.h"

namespace tilefft::compat::cufft {
namespace {

using Long = long long;

constexpr int null_plan = -1;
constexpr int forward = -1;
constexpr int inverse = 1;
/// The cuFFT whose interface this is: major, minor and patch.
constexpr std::array version{12, 5, 0};

enum WorkAreaPolicy : int { minimal_work_area, limited_work_area, fastest_work_area };
enum Property : int { patient_jit = 1, host_threads, bluestein_only, disable_fma };

template <class Describe>
Status make_plan(const char* function, int plan, std::size_t* size, const Describe& job) {
  return with_handle(function, plan, [&](Handle& handle) {
    const Settings settings = handle.unplanned();
    std::size_t& bytes = *non_null(size, "workSize");
    bytes = handle.plan(job(), settings);
  });
}

template <class Describe>
Status create_plan(const char* function, int* plan, const Describe& job) {
  return guarded(function, [&] {
    *non_null(plan, "plan") = null_plan;
    const int number = create_handle();
    try {
      find_handle(number)->plan(job(), {});
    } catch (...) {
      destroy_handle(number);
      throw;
    }
    *plan = number;
  });
}

template <class Describe>
Status get_size(const char* function, int plan, std::size_t* size, const Describe& job) {
  return with_handle(function, plan, [&](const Handle& handle) {
    *non_null(size, "workSize") =
        Transform(job(), handle.settings, device_for_new_plans()).work_bytes();
  });
}

template <class Describe>
Status estimate(const char* function, std::size_t* size, const Describe& job) {
  return guarded(function, [&] {
    *non_null(size, "workSize") = Transform(job(), {}, device_for_new_plans()).work_bytes();
  });
}

/// As in cuFFT, the plan alone gives the types, whichever function is called.
Status execute(const char* function, int plan, void* input, void* output, int direction) {
  const auto run = [&](Handle& handle) {
    Transform& transform = handle.planned();
    const Job& job = transform.job();
    const bool is_valid = direction == forward ? job.kind() != Kind::c2r
                                               : direction == inverse && job.kind() != Kind::r2c;
    if (!is_valid) {
      throw Failure(invalid_value,
                    fmt::format("direction: it is {}, for {}. Use CUFFT_FORWARD for R2C, "
                                "CUFFT_INVERSE for C2R, or either for C2C.",
                                direction, job.describe()));
    }
    transform.run(non_null(input, "idata"), non_null(output, "odata"), direction == inverse,
                  handle.stream, handle.work_area);
  };
  return with_handle(function, plan, run, exec_failed);
}

void set_work_area(Handle& handle, void* area) {
  handle.own_work_area = {};
  handle.work_area = area;
}

Long& property_of(Settings& settings, int property) {
  if (property == patient_jit) return settings.patient_jit;
  if (property == bluestein_only) return settings.bluestein_only;
  if (property == disable_fma) return settings.disable_fma;
  if (property == host_threads)
    throw Unsupported("property: host threads are for plans over several GPUs. Leave it unset.");
  throw Failure(invalid_value, fmt::format("property: there is no {}. Use 1, 3 or 4.", property));
}

Status set_property(const char* function, int plan, int property, Long value) {
  return with_handle(function, plan, [&](Handle& handle) {
    if (handle.transform)
      throw Unsupported("plan: it is planned already. Set its properties before cufftMakePlan.");
    property_of(handle.settings, property) = value;
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.

/// `...` makes a `Job` of `PARAMETERS`.
#define TILEFFT_ON_A_HANDLE(suffix, PARAMETERS, ...)                      \
  Status cufftMakePlan##suffix(int plan, PARAMETERS, std::size_t* size) { \
    return make_plan(__func__, plan, size, [&] { return __VA_ARGS__; });  \
  }                                                                       \
  Status cufftGetSize##suffix(int plan, PARAMETERS, std::size_t* size) {  \
    return get_size(__func__, plan, size, [&] { return __VA_ARGS__; });   \
  }

#define TILEFFT_WITH_NO_HANDLE(suffix, PARAMETERS, ...)              \
  Status cufftPlan##suffix(int* plan, PARAMETERS) {                  \
    return create_plan(__func__, plan, [&] { return __VA_ARGS__; }); \
  }                                                                  \
  Status cufftEstimate##suffix(PARAMETERS, std::size_t* size) {      \
    return estimate(__func__, size, [&] { return __VA_ARGS__; });    \
  }

#define TILEFFT_1D int nx, int type, int batch
#define TILEFFT_2D int nx, int ny, int type
#define TILEFFT_3D int nx, int ny, int nz, int type
#define TILEFFT_MANY(Int)                                                                 \
  int rank, const Int *n, const Int *inembed, Int istride, Int idist, const Int *onembed, \
      Int ostride, Int odist, int type, Int batch
#define TILEFFT_MANY_JOB(types) \
  many(rank, n, inembed, istride, idist, onembed, ostride, odist, types, batch)
#define TILEFFT_XT_MANY                                                                       \
  int plan, int rank, const Long *n, const Long *inembed, Long istride, Long idist, int from, \
      const Long *onembed, Long ostride, Long odist, int to, Long batch, std::size_t *size,   \
      int execution

// NOLINTEND(bugprone-macro-parentheses)

TILEFFT_ON_A_HANDLE(1d, TILEFFT_1D, Job{{nx}, types_of(type), batch})
TILEFFT_ON_A_HANDLE(2d, TILEFFT_2D, Job{{nx, ny}, types_of(type)})
TILEFFT_ON_A_HANDLE(3d, TILEFFT_3D, Job{{nx, ny, nz}, types_of(type)})
TILEFFT_ON_A_HANDLE(Many, TILEFFT_MANY(int), TILEFFT_MANY_JOB(types_of(type)))
TILEFFT_ON_A_HANDLE(Many64, TILEFFT_MANY(Long), TILEFFT_MANY_JOB(types_of(type)))
TILEFFT_WITH_NO_HANDLE(1d, TILEFFT_1D, Job{{nx}, types_of(type), batch})
TILEFFT_WITH_NO_HANDLE(2d, TILEFFT_2D, Job{{nx, ny}, types_of(type)})
TILEFFT_WITH_NO_HANDLE(3d, TILEFFT_3D, Job{{nx, ny, nz}, types_of(type)})
TILEFFT_WITH_NO_HANDLE(Many, TILEFFT_MANY(int), TILEFFT_MANY_JOB(types_of(type)))

Status cufftXtMakePlanMany(TILEFFT_XT_MANY) {
  return make_plan(__func__, plan, size,
                   [&] { return TILEFFT_MANY_JOB(types_of(from, to, execution)); });
}

Status cufftXtGetSizeMany(TILEFFT_XT_MANY) {
  return get_size(__func__, plan, size,
                  [&] { return TILEFFT_MANY_JOB(types_of(from, to, execution)); });
}

Status cufftCreate(int* plan) {
  return guarded(__func__, [&] {
    *non_null(plan, "plan") = null_plan;
    *plan = create_handle();
  });
}

Status cufftDestroy(int plan) {
  return plan == null_plan ? success : guarded(__func__, [&] { destroy_handle(plan); });
}

Status cufftExecC2C(int plan, void* input, void* output, int direction) {
  return execute(__func__, plan, input, output, direction);
}

Status cufftExecR2C(int plan, void* input, void* output) {
  return execute(__func__, plan, input, output, forward);
}

Status cufftExecC2R(int plan, void* input, void* output) {
  return execute(__func__, plan, input, output, inverse);
}

Status cufftExecZ2Z(int plan, void* input, void* output, int direction) {
  return execute(__func__, plan, input, output, direction);
}

Status cufftExecD2Z(int plan, void* input, void* output) {
  return execute(__func__, plan, input, output, forward);
}

Status cufftExecZ2D(int plan, void* input, void* output) {
  return execute(__func__, plan, input, output, inverse);
}

Status cufftXtExec(int plan, void* input, void* output, int direction) {
  return execute(__func__, plan, input, output, direction);
}

Status cufftSetStream(int plan, Stream stream) {
  return with_handle(__func__, plan, [&](Handle& handle) { handle.stream = stream; });
}

Status cufftSetAutoAllocation(int plan, int allocates) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { handle.settings.allocates = allocates != 0; });
}

Status cufftGetSize(int plan, std::size_t* size) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    *non_null(size, "workSize") = handle.planned().work_bytes();
  });
}

Status cufftSetWorkArea(int plan, void* area) {
  return with_handle(__func__, plan, [&](Handle& handle) { set_work_area(handle, area); });
}

Status cufftXtSetWorkArea(int plan, void** areas) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { set_work_area(handle, *non_null(areas, "workArea")); });
}

Status cufftXtSetWorkAreaPolicy(int plan, int policy, std::size_t* size) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    const Job job = handle.planned().job();
    if (policy < minimal_work_area || policy > fastest_work_area)
      throw Failure(invalid_value, fmt::format("policy: there is no {}. Use 0 to 2.", policy));
    Settings settings = handle.settings;
    settings.scratch_limit = policy == minimal_work_area ? 0 : automatic_scratch;
    if (policy == limited_work_area) settings.scratch_limit = *non_null(size, "workSize");
    const std::size_t bytes = handle.plan(job, settings);
    if (size != nullptr) *size = bytes;
  });
}

Status cufftSetPlanPropertyInt64(int plan, int property, Long value) {
  return set_property(__func__, plan, property, value);
}

Status cufftGetPlanPropertyInt64(int plan, int property, Long* value) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    non_null(value, "returnPtrValue");
    *value = property_of(handle.settings, property);
  });
}

Status cufftResetPlanProperty(int plan, int property) {
  return set_property(__func__, plan, property, 0);
}

Status cufftGetVersion(int* number) {
  if (number != nullptr) *number = 1000 * version[0] + 100 * version[1] + version[2];
  return success;
}

Status cufftGetProperty(int which, int* value) {
  return guarded(__func__, [&] {
    if (which < 0 || which >= std::ssize(version))
      throw Failure(invalid_type, fmt::format("type: there is no property {}. Use 0 to 2.", which));
    *non_null(value, "value") = version[which];
  });
}

int tilefft_cufft_pad_and_crop(int plan, int enable) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { handle.unplanned().pads_and_crops = enable != 0; });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilefft::compat::cufft
