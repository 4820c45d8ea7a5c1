// Spells a problem for FFTW: with plan_many where that fits, and otherwise with the guru
// interface, which takes any strides.
#include "explain/calls.hpp"
#include "explain/words.hpp"

namespace tilefft::explaining {
namespace {

std::string iodims(const std::vector<PlainAxis>& axes) {
  std::vector<std::string> entries;
  entries.reserve(axes.size());
  for (const PlainAxis& axis : axes) {
    entries.push_back(braced(Dims{axis.n, axis.stride[0], axis.stride[1]}));
  }
  return braced(entries);
}

}  // namespace

LibraryCall fftw_call(const Problem& problem) {
  const PlainJob job(problem);
  LibraryCall call = job.begin_call("FFTW");
  call.calls = 1;
  const char* prefix = problem.is_double ? "fftw" : "fftwf";
  const char* kind = problem.kind == Kind::c2c ? "" : (problem.kind == Kind::r2c ? "_r2c" : "_c2r");
  const char* sign = problem.direction == Direction::forward ? "FFTW_FORWARD, " : "FFTW_BACKWARD, ";
  const std::vector<PlainAxis> batch = job.merged_batch();

  if (problem.is_trig()) {
    const std::string type =
        fmt::format("FFTW_R{}DFT{}", problem.trig.sine ? 'O' : 'E',
                    std::array{"00", "10", "01", "11"}.at(problem.trig.type - 1));
    call.code = fmt::format(
        "{0}_iodim64 dims[] = {1};  /*n,is,os*/\n{0}_iodim64 batch[] = {2};\n{0}_r2r_kind kinds[] "
        "= {3};\n"
        "plan = {0}_plan_guru64_r2r({4}, dims, {5}, batch, {6}, {7},\n    kinds, "
        "FFTW_ESTIMATE);\n{0}_execute(plan);\n",
        prefix, iodims(job.axes), iodims(batch), braced(std::vector(job.axes.size(), type)),
        job.axes.size(), batch.size(), job.pointer(0), job.pointer(1));
    if (problem.trig.orthogonal)
      call.notes.emplace_back("FFTW does not scale the ends to make it orthogonal.");
    return call;
  }
  if (batch.size() == 1 && job.misfit(0).empty() && job.misfit(1).empty() && !job.is_wide()) {
    const PlanMany many = job.arguments(batch[0]);
    call.arguments = many;
    call.code = declare_arrays(many, "int") +
                fmt::format(
                    "plan = {}_plan_many_dft{}(/*rank*/ {}, n, /*howmany*/ {},\n"
                    "    {}, {},\n    {}, {},\n    ",
                    prefix, kind, many.n.size(), many.howmany, job.pointer(0),
                    side_arguments(many, 0), job.pointer(1), side_arguments(many, 1));
  } else {
    call.code = fmt::format(
        "{0}_iodim{1} dims[] = {2};  /*n,is,os*/\n{0}_iodim{1} batch[] = {3};\n"
        "plan = {0}_plan_guru{1}_dft{4}({5}, dims, {6}, batch, {7}, {8},\n    ",
        prefix, job.is_wide() ? "64" : "", iodims(job.axes), iodims(batch), kind, job.axes.size(),
        batch.size(), job.pointer(0), job.pointer(1));
  }
  call.code += fmt::format("{}FFTW_ESTIMATE);\n{}_execute(plan);\n",
                           problem.kind == Kind::c2c ? sign : "", prefix);
  return call;
}

}  // namespace tilefft::explaining
