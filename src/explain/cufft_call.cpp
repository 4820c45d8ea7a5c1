// Spells a problem for cufftPlanMany, which takes up to three nested axes, one batch axis and
// positive strides. More batch axes become a loop, and other strides are staged.
#include "explain/calls.hpp"
#include "explain/words.hpp"

namespace tilefft::explaining {
namespace {

void stage_what_does_not_fit(PlainJob& job) {
  for (const int side : {0, 1}) {
    std::string why;
    for (const std::vector<PlainAxis>* group : {&job.batch, &job.axes}) {
      for (const PlainAxis& axis : *group) {
        if (axis.stride[side] > 0) continue;
        why = fmt::format("take the {}'s stride of {} on axis {}, which is not positive",
                          side == 0 ? "input" : "output", axis.stride[side], axis.axis);
      }
    }
    if (why.empty()) why = job.misfit(side);
    if (!why.empty()) job.stage(side, why);
  }
}

std::string type_of(const Problem& problem) {
  if (problem.compute == Scalar::float32) return name_of(problem.kind);
  return problem.kind == Kind::c2c ? "Z2Z" : (problem.kind == Kind::r2c ? "D2Z" : "Z2D");
}

std::string planning(const PlainJob& job, const PlanMany& many) {
  const bool wide = job.is_wide();
  return declare_arrays(many, wide ? "long long" : "int") +
         fmt::format("{}, /*rank*/ {}, n,\n    {},\n    {},\n    CUFFT_{}, /*batch*/ {}{});\n",
                     wide ? "cufftCreate(&plan);\ncufftMakePlanMany64(plan" : "cufftPlanMany(&plan",
                     many.n.size(), side_arguments(many, 0), side_arguments(many, 1),
                     type_of(job.problem), many.howmany, wide ? ", &work_bytes" : "");
}

std::string running(const PlainJob& job, const std::vector<PlainAxis>& loops) {
  std::string code;
  std::string indent;
  std::array<std::string, 2> pointers{job.pointer(0), job.pointer(1)};
  char counter = 'a';
  for (const PlainAxis& loop : loops) {
    // The letter n is taken.
    const char name = counter == 'n' ? 'p' : counter;
    code += fmt::format("{0}for ({1} {2} = 0; {2} < {3}; ++{2})\n", indent,
                        job.is_wide() ? "long long" : "int", name, loop.n);
    for (const int side : {0, 1})
      pointers[side] += fmt::format(" + {} * {}", loop.stride[side], name);
    indent += "  ";
    ++counter;
  }
  const char* direction =
      job.problem.direction == Direction::forward ? ", CUFFT_FORWARD" : ", CUFFT_INVERSE";
  return code + fmt::format("{}cufftExec{}(plan, {}, {}{});\n", indent, type_of(job.problem),
                            pointers[0], pointers[1],
                            job.problem.kind == Kind::c2c ? direction : "");
}

std::string why_it_loops(std::vector<PlainAxis> batch, const LibraryCall& call,
                         const PlanMany& many) {
  std::array<Dims, 2> strides;
  std::ranges::sort(batch, {}, &PlainAxis::axis);
  for (const PlainAxis& axis : batch) {
    for (const int side : {0, 1}) strides[side].push_back(axis.stride[side]);
  }
  return fmt::format(
      "One cufftPlanMany call cannot express this: it has one batch distance, and the batch "
      "strides {}{} do not merge into one. It takes {} calls with batch {}, stride {}, distance "
      "{}.",
      listed(strides[0]),
      strides[0] == strides[1] ? "" : fmt::format(" ({} in the output)", listed(strides[1])),
      call.calls, many.howmany, many.input.stride.value_or(1), many.input.distance.value_or(0));
}

}  // namespace

LibraryCall cufft_call(const Problem& problem) {
  LibraryCall call;
  PlainJob job(problem);
  if (problem.is_trig()) {
    call.reason = "cuFFT has no cosine or sine transforms.";
  } else if (transform_count(problem) == 0) {
    call.reason = "cufftPlanMany cannot take a batch of 0. Skip the call.";
  } else if (job.axes.size() > 3) {
    call.reason = fmt::format(
        "cufftPlanMany cannot transform {} axes: its rank is at most 3. Run one plan after "
        "another, each on up to 3 of the axes with the rest as its batch.",
        job.axes.size());
  }
  if (!call.reason.empty()) return call;
  stage_what_does_not_fit(job);
  call = job.begin_call("cufftPlanMany");
  const std::vector<PlainAxis> batch = job.merged_batch();
  const std::vector<PlainAxis> loops(batch.begin(), batch.end() - 1);
  const PlanMany many = job.arguments(batch.back());
  call.arguments = many;
  call.calls = transform_count(problem) / many.howmany;
  call.code = planning(job, many) + running(job, loops);
  if (loops.empty()) return call;

  call.reason += (call.reason.empty() ? "" : " ") + why_it_loops(batch, call, many);
  const auto is_odd = [&](const PlainAxis& loop) {
    return loop.stride[problem.kind == Kind::r2c ? 0 : 1] % 2 != 0;
  };
  if (problem.kind != Kind::c2c && std::any_of(loops.begin(), loops.end(), is_odd)) {
    call.notes.emplace_back(
        "A real pointer must be aligned like a complex one, so the calls at odd offsets need an "
        "aligned copy.");
  }
  return call;
}

}  // namespace tilefft::explaining
