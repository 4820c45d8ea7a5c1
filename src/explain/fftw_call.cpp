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
  const char* prefix = problem.compute == Scalar::float64 ? "fftw" : "fftwf";
  const char* kind =
      problem.kind == Kind::c2c ? "dft" : (problem.kind == Kind::r2c ? "dft_r2c" : "dft_c2r");
  const std::vector<PlainAxis> batch = job.merged_batch();
  // `arrays` declares any more that the kind needs.
  const auto guru = [&](bool wide, const char* name, const std::string& arrays) {
    return fmt::format(
        "{0}_iodim{1} dims[] = {2};  /*n,is,os*/\n{0}_iodim{1} batch[] = {3};\n{4}"
        "plan = {0}_plan_guru{1}_{5}({6}, dims, {7}, batch, {8}, {9},\n    ",
        prefix, wide ? "64" : "", iodims(job.axes), iodims(batch), arrays, name, job.axes.size(),
        batch.size(), job.pointer(0), job.pointer(1));
  };

  if (problem.is_trig()) {
    const std::string type =
        fmt::format("FFTW_R{}DFT{}", problem.trig.sine ? 'O' : 'E',
                    std::array{"00", "10", "01", "11"}.at(problem.trig.type - 1));
    const std::string kinds = braced(std::vector(job.axes.size(), type));
    call.code =
        guru(true, "r2r", fmt::format("{}_r2r_kind kinds[] = {};\n", prefix, kinds)) + "kinds, ";
    if (problem.trig.orthogonal)
      call.notes.emplace_back("FFTW does not scale the ends to make it orthogonal.");
  } else if (batch.size() == 1 && job.misfit(0).empty() && job.misfit(1).empty() &&
             !job.is_wide()) {
    const PlanMany many = job.arguments(batch[0]);
    call.arguments = many;
    call.code = declare_arrays(many, "int") +
                fmt::format(
                    "plan = {}_plan_many_{}(/*rank*/ {}, n, /*howmany*/ {},\n"
                    "    {}, {},\n    {}, {},\n    ",
                    prefix, kind, many.n.size(), many.howmany, job.pointer(0),
                    side_arguments(many, 0), job.pointer(1), side_arguments(many, 1));
  } else {
    call.code = guru(job.is_wide(), kind, "");
  }
  if (problem.kind == Kind::c2c)
    call.code += problem.direction == Direction::forward ? "FFTW_FORWARD, " : "FFTW_BACKWARD, ";
  call.code += fmt::format("FFTW_ESTIMATE);\n{}_execute(plan);\n", prefix);
  return call;
}

}  // namespace tilefft::explaining
