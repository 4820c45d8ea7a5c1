#include "explain/plan_many.hpp"

#include "explain/explain.hpp"
#include "explain/words.hpp"

namespace tilefft {
namespace explaining {
namespace {

void check_range(const std::string& name, std::int64_t value, std::int64_t least) {
  if (value >= least && value <= size_limit) return;
  throw InvalidArgument(fmt::format("{}: {} is out of range. Use {} to 2^56.", name, value,
                                    least == -size_limit ? "-2^56" : std::to_string(least)));
}

void check_side(const PlanMany::Side& side, char letter, const Dims& n) {
  const Dims embed = side.embed.value_or(Dims{});
  if (!embed.empty() && embed.size() != n.size()) {
    throw InvalidArgument(fmt::format("{}nembed: {} does not match n={}. Give it {}, or NULL.",
                                      letter, braced(embed), braced(n),
                                      counted(n.size(), "number")));
  }
  for (const std::int64_t length : embed) check_range(fmt::format("{}nembed", letter), length, 0);
  check_range(fmt::format("{}stride", letter), side.stride.value_or(0), -size_limit);
  check_range(fmt::format("{}dist", letter), side.distance.value_or(0), -size_limit);
  check_range(fmt::format("{}length", letter), side.length.value_or(0), 0);
}

const PlanMany& checked(const PlanMany& arguments) {
  if (arguments.n.empty() || arguments.n.size() == max_rank) {
    throw InvalidArgument(fmt::format("n: it has {}. Give 1 to {}, like n=1024 or n=4,6.",
                                      counted(arguments.n.size(), "length"), max_rank - 1));
  }
  for (const std::int64_t length : arguments.n) check_range("n", length, 1);
  check_range("howmany", arguments.howmany, 0);
  check_side(arguments.input, 'i', arguments.n);
  check_side(arguments.output, 'o', arguments.n);
  return arguments;
}

bool has_embed(const PlanMany::Side& side) { return side.embed && !side.embed->empty(); }

bool is_unsaid(const PlanMany::Side& side) { return !side.embed && !side.stride && !side.distance; }

bool are_placeholders(const PlanMany& given) {
  if (given.library == PlanMany::Library::fftw ||
      (!given.input.distance && !given.output.distance)) {
    return false;
  }
  // A distance of 1 could be meant, unless the call is known to be cuFFT's.
  const std::int64_t most = given.library == PlanMany::Library::cufft ? 1 : 0;
  const auto is_one = [&](const PlanMany::Side& side) {
    const auto is_between = [](std::int64_t value, std::int64_t high) {
      return value >= 0 && value <= high;
    };
    return !has_embed(side) && is_between(side.stride.value_or(1), 1) &&
           is_between(side.distance.value_or(0), most);
  };
  return is_one(given.input) && is_one(given.output);
}

ManySide resolve_side(const PlanMany& given, bool is_input, bool has_placeholders) {
  const PlanMany::Side& other = is_input ? given.output : given.input;
  const PlanMany::Side& stated = is_input ? given.input : given.output;
  // A side that is not mentioned is taken to follow the other's lead.
  PlanMany::Side own =
      given.in_place && given.kind == Kind::c2c && is_unsaid(stated) ? other : stated;
  if (has_placeholders) own = {};

  ManySide side(given.n, given.kind, is_input, given.in_place, own.embed.value_or(Dims{}),
                own.stride.value_or(1));
  side.is_null = !has_embed(stated) && !(is_unsaid(stated) && has_embed(other));
  side.length = stated.length;
  side.distance = own.distance ? *own.distance : side.usual_distance();
  const DType real = given.is_double ? DType::float64 : DType::float32;
  side.layout = checked_layout(
      side.view(side.is_real ? real : complex_type_of(real), given.howmany, side.distance),
      side.name);
  return side;
}

PlanMany with_defaults(const ManyJob& job) {
  const auto filled = [](const ManySide& side) {
    return PlanMany::Side{side.is_null ? Dims{} : side.embed, side.stride, side.distance,
                          side.length};
  };
  PlanMany arguments = job.given;
  arguments.input = filled(job.input);
  arguments.output = filled(job.output);
  return arguments;
}

Explanation explain_job(const ManyJob& job, Device device, int architecture) {
  const auto view_of = [&](const Layout& layout) {
    return View(nullptr, layout.dtype, layout.shape, layout.strides, device);
  };
  const Kind kind = job.given.kind;
  const bool inverse =
      kind == Kind::c2c ? job.given.direction == Direction::inverse : kind == Kind::c2r;
  Options options = unscaled_options(kind, inverse, 1, job.given.n.size());
  options.in_place = job.given.in_place;
  const View input = view_of(job.input.layout);
  const View output = view_of(job.output.layout);
  std::string refusal;
  try {
    make_problem(input, output, options);
  } catch (const InvalidArgument& error) {
    refusal = error.what();
  }
  if (refusal.empty()) return explain(input, output, options, architecture);

  // It can still be drawn, as a sound job whose output is then swapped for the faulty one.
  options.in_place = false;
  Problem problem = make_problem(input, {nullptr, output.dtype, output.shape, {}, device}, options);
  problem.output = job.output.layout;
  problem.in_place = job.given.in_place;
  Explanation explanation = explain_layout(problem, device, architecture);
  explanation.refusal = "tilefft refuses this layout. " + refusal;
  explanation.cufft = explanation.fftw = {};
  return explanation;
}

}  // namespace

ManyJob::ManyJob(const PlanMany& arguments)
    : given(checked(arguments)),
      has_placeholders(are_placeholders(given)),
      input(resolve_side(given, true, has_placeholders)),
      output(resolve_side(given, false, has_placeholders)) {}

}  // namespace explaining

Explanation explain(const PlanMany& arguments, Device device, int architecture) {
  const explaining::ManyJob job(arguments);
  Explanation explanation = explaining::explain_job(job, device, architecture);
  explanation.plan_many = explaining::with_defaults(job);
  add_findings(job, explanation);
  return explanation;
}

}  // namespace tilefft
