#include "api/c/plan.hpp"

#include <cstdio>

namespace c_api = tilefft::c_api;

tilefft_status tilefft_plan_create(const tilefft_view* input, const tilefft_view* output,
                                   const tilefft_options* options, tilefft_plan** plan) {
  return c_api::create(plan, "plan", [&] {
    return tilefft_plan{{c_api::to_view(input, "input"), c_api::to_view(output, "output"),
                         c_api::to_options(options)}};
  });
}

tilefft_status tilefft_plan_create_pair(const tilefft_view* input, const tilefft_view* second,
                                        const tilefft_view* output, const tilefft_options* options,
                                        tilefft_plan** plan) {
  return c_api::create(plan, "plan", [&] {
    return tilefft_plan{{c_api::to_view(input, "input"), c_api::to_view(second, "second"),
                         c_api::to_view(output, "output"), c_api::to_options(options)},
                        true};
  });
}

tilefft_status tilefft_plan_create_convolution(const tilefft_view* signal,
                                               const tilefft_view* kernel,
                                               const tilefft_view* output,
                                               const tilefft_convolution_options* options,
                                               void* stream, tilefft_plan** plan) {
  return c_api::create(plan, "plan", [&] {
    const tilefft::View from = c_api::to_view(signal, "signal");
    const tilefft::View to = c_api::to_view(output, "output");
    const tilefft::Convolution convolution(from, c_api::to_view(kernel, "kernel"), to,
                                           c_api::to_options(options), c_api::to_stream(stream));
    return tilefft_plan{convolution.plan(), false,
                        [=](const void* in, const void* /*second*/, void* out, auto... rest) {
                          convolution(c_api::placed(from, in), c_api::placed(to, out), rest...);
                        }};
  });
}

tilefft_status tilefft_execute(const tilefft_plan* plan, const void* input, void* output,
                               const tilefft_run* run) {
  return c_api::guarded([&] {
    const tilefft_run& given = c_api::or_defaults(run, "run");
    if (c_api::non_null(plan, "plan")->has_second) {
      c_api::non_null(given.second, "run.second");
    } else if (given.second != nullptr) {
      throw tilefft::InvalidArgument("run.second: the plan has one input. Leave this NULL.");
    }
    const tilefft::Stream stream = c_api::to_stream(given.stream);
    const tilefft::Scratch scratch{given.scratch, given.scratch_bytes};
    if (plan->whole && given.arrays != nullptr) {
      throw tilefft::InvalidArgument(
          "run.arrays: a convolution or a spectrum keeps its own. Leave this NULL.");
    }
    if (plan->whole) return plan->whole(input, given.second, output, stream, scratch);
    const auto execute = [&](const tilefft::Plan& bound) {
      if (!plan->has_second) return bound.execute(input, output, stream, scratch);
      bound.execute_pair(input, given.second, output, stream, scratch);
    };
    if (given.arrays == nullptr) return execute(plan->plan);
    execute(plan->plan.with(c_api::to_arrays(given.arrays)));
  });
}

tilefft_status tilefft_plan_scratch_bytes(const tilefft_plan* plan, size_t* bytes) {
  return c_api::guarded([&] {
    *c_api::non_null(bytes, "bytes") = c_api::non_null(plan, "plan")->plan.scratch_bytes();
  });
}

tilefft_status tilefft_plan_explain(const tilefft_plan* plan, char* text, size_t capacity,
                                    size_t* length) {
  return c_api::guarded([&] {
    const std::string whole = c_api::non_null(plan, "plan")->plan.explain();
    if (capacity > 0) std::snprintf(c_api::non_null(text, "text"), capacity, "%s", whole.c_str());
    if (length != nullptr) *length = whole.size();
  });
}

void tilefft_plan_destroy(tilefft_plan* plan) { delete plan; }
