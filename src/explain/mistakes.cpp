// Names the usual mistakes in plan-many arguments: here, those that involve both sides.
#include <cstdlib>
#include <limits>

#include "explain/side_mistakes.hpp"
#include "explain/words.hpp"
#include "problem/overlap.hpp"

namespace tilefft::explaining {
namespace {

using Library = PlanMany::Library;
constexpr std::int64_t int_limit = std::numeric_limits<int>::max();

const ManySide& real_side(const ManyJob& job) { return job.input.is_real ? job.input : job.output; }
const ManySide& halved_side(const ManyJob& job) {
  return job.input.is_real ? job.output : job.input;
}

bool overlaps(const ManySide& side) { return self_overlap(side.layout) == Overlap::found; }

/// Whether cuFFT's reading of NULL embeds gives these addresses anyway.
bool is_packed(const ManySide& side) {
  Dims shape = side.layout.shape;
  std::ranges::copy(side.packed, shape.begin() + 1);
  const Dims strides = View(nullptr, side.layout.dtype, shape).strides;
  return side.layout.describes({nullptr, side.layout.dtype, side.layout.shape, strides});
}

/// Whether the side's numbers imply rows of `row` elements or, if they are plain, its buffer does.
bool suggests_rows_of(const ManyJob& job, const ManySide& side, std::int64_t row) {
  return has_rows_of(job, side, row) || (side.embed == side.packed && is_packed(side) &&
                                         side.length == row_count(side) * job.given.howmany * row);
}

Found null_embeds(const ManyJob& job) {
  if (job.given.library == Library::fftw) return {};
  const bool are_alike = job.input.is_null == job.output.is_null;
  if (are_alike && (!job.input.is_null || (is_packed(job.input) && is_packed(job.output))))
    return {};
  const char* const cause =
      are_alike ? "With NULL embeds, cuFFT ignores the strides and distances and takes both arrays "
                  "as packed. FFTW applies them, as the picture does."
                : "cuFFT refuses a call in which only one embed is NULL. The picture is FFTW's.";
  return Finding{"null_embeds",
                 fmt::format("{} Pass both embeds, even at rank 1: inembed={} onembed={}.", cause,
                             braced(job.input.embed), braced(job.output.embed))};
}

Found wrong_n(const ManyJob& job) {
  const Dims& n = job.given.n;
  const std::int64_t howmany = job.given.howmany;
  const std::int64_t points = checked_product(n, "n");
  const auto found = [&](std::string_view what, const Dims& right) {
    return Finding{"wrong_n",
                   fmt::format("n={} {}. It is the logical size of one transform: use n={}.",
                               braced(n), what, braced(right))};
  };
  const ManySide& samples = job.given.kind == Kind::c2c ? job.input : real_side(job);
  if (howmany > 1 && points % howmany == 0 && points > howmany) {
    const bool is_one_part = samples.stride == 1 && samples.distance == points / howmany;
    if (n.size() > 1 && n[0] == howmany && is_one_part) {
      return found("includes the batch", std::vector(n.begin() + 1, n.end()));
    }
    // Segments may have such a hop, but then their outputs are apart and their signal is longer.
    if (n.size() == 1 && (samples.length == points || (is_one_part && overlaps(job.output)))) {
      return found("is the whole signal", {points / howmany});
    }
  }
  if (job.given.kind == Kind::c2c || n.back() < 5) return {};
  const ManySide& halved = halved_side(job);

  for (const std::int64_t whole : {2 * n.back() - 2, 2 * n.back() - 1}) {
    if (!suggests_rows_of(job, halved, n.back()) || !suggests_rows_of(job, samples, whole))
      continue;
    Dims right = n;
    right[n.size() - 1] = whole;
    return found("is the half spectrum's length", right);
  }
  return {};
}

/// Whether the two sides step by the same bytes along every axis before `end`.
bool coincide(const ManyJob& job, int end) {
  for (int axis = 0; axis < end; ++axis) {
    if (job.input.layout.byte_stride(axis) != job.output.layout.byte_stride(axis)) return false;
  }
  return true;
}

Found real_padding(const ManyJob& job) {
  if (job.given.kind == Kind::c2c) return {};
  const ManySide& real = real_side(job);
  const ManySide& halved = halved_side(job);
  const std::int64_t bins = halved.lengths.back();
  if (!job.given.in_place) {
    const bool is_padded =
        row_count(real) * job.given.howmany > 1 && suggests_rows_of(job, real, 2 * bins);
    const bool distance_is_enough = job.given.library == Library::fftw && job.given.n.size() == 1;
    if (!real.is_null || !is_padded || (distance_is_enough && !is_packed(real)) ||
        real.stride != 1) {
      return {};
    }
    return Finding{
        "real_padding",
        fmt::format("The real rows are padded to {}, but out of place a NULL embed means "
                    "rows of {}. Pass both embeds, with {}. If the call is in place, "
                    "say inplace=1.",
                    2 * bins, real.lengths.back(), with_rows_of(real, 2 * bins))};
  }
  if (real.stride != 1 || halved.stride != 1) return {};
  if (coincide(job, job.given.n.size())) {
    // A side that is left out has been given padded rows, which its buffer may lack.
    const bool is_short = real.length && *real.length < 2 * halved.span() && !overlaps(halved) &&
                          *real.length == checked_product(real.layout.shape, "n");
    if (!is_short) return {};
  } else if (has_rows_of(job, real, 2 * bins) && has_rows_of(job, halved, 2 * bins)) {
    return counted_in_reals(halved);
  }
  return Finding{
      "real_padding",
      fmt::format("In place, each row of {} reals must be padded to 2 (n/2 + 1) = {}, to "
                  "make room for its {} complex values. Use {} and {}, with a buffer "
                  "of {} reals.",
                  real.lengths.back(), 2 * bins, bins, with_rows_of(real, 2 * bins),
                  with_rows_of(halved, bins), 2 * halved.layout.elements)};
}

Found overlapping_output(const ManyJob& job) {
  if (job.given.in_place && overlaps(job.input) && job.given.howmany > 1) {
    return Finding{
        "in_place_overlap",
        fmt::format("The input's transforms overlap, so in place each would overwrite "
                    "what another has yet to read. Use a separate output, with ostride=1 odist={}.",
                    checked_product(job.output.lengths, "n"))};
  }
  if (!overlaps(job.output)) return {};
  return Finding{"overlapping_output",
                 fmt::format("The outputs overlap, so results overwrite each other in the shared "
                             "cells. For packed output, use onembed={} ostride=1 odist={}.",
                             braced(job.output.lengths), checked_product(job.output.lengths, "n"))};
}

Found int_overflow(const ManyJob& job) {
  std::int64_t largest = job.given.howmany;
  for (const std::int64_t length : job.given.n) largest = std::max(largest, length);
  for (const ManySide* side : {&job.input, &job.output}) {
    largest = std::max({largest, std::abs(side->stride),
                        job.given.howmany > 1 ? std::abs(side->distance) : 0,
                        *std::max_element(side->embed.begin(), side->embed.end())});
  }
  if (largest <= int_limit) return {};
  return Finding{"int_overflow",
                 fmt::format("{} does not fit in an int. Use cufftMakePlanMany64, or "
                             "FFTW's guru64 interface.",
                             largest)};
}

Found wrong_precision(const ManyJob& job) {
  const DType planned = job.input.layout.dtype;
  const DType held = job.given.data.value_or(planned);
  if (real_type_of(held) == real_type_of(planned)) return {};
  return Finding{
      "wrong_precision",
      fmt::format("The plan reads {}, but the data is {}. Use {}.", name_of(planned), name_of(held),
                  job.given.is_double ? "C2C, R2C or C2R, or FFTW's fftwf_ functions"
                                      : "Z2Z, D2Z or Z2D, or FFTW's fftw_ functions")};
}

/// The two sides may have the same to say.
void add(std::vector<Finding>& findings, const Found& found) {
  if (found && std::ranges::count(findings, found->message, &Finding::message) == 0)
    findings.push_back(*found);
}

void add_reminders(const ManyJob& job, Explanation& explanation) {
  const PlanMany& given = job.given;
  const auto remind = [&](bool relevant, const char* name, const std::string& message) {
    if (relevant) explanation.reminders.push_back({name, message});
  };
  remind(job.has_placeholders, "null_embeds",
         "cuFFT ignores strides and distances beside NULL embeds, and the picture is its packed "
         "layout. FFTW would apply them.");
  remind(explanation.mistakes.empty() &&
             !std::equal(given.n.begin(), given.n.end(), std::make_reverse_iterator(given.n.end())),
         "reversed_n",
         fmt::format("n starts with the slowest axis, so rows have {} points.", given.n.back()));
  remind(explanation.direction == Direction::inverse, "unscaled",
         fmt::format("The inverse is not scaled: divide by {}.", checked_product(given.n, "n")));
  remind(given.kind == Kind::c2r && !given.in_place, "overwritten_input",
         "C2R overwrites its input in cuFFT, and may in FFTW. Copy it if you need it again.");
  const bool has_segments = explanation.mistakes.empty() && overlaps(job.input);
  remind(has_segments && !job.input.length, "too_many_segments",
         fmt::format("The input must have {} elements. Give ilength to check that.",
                     job.input.span()));
  remind(has_segments, "no_average",
         "Each segment gets its own spectrum: nothing is averaged. tilefft's reduce can sum them.");
  remind(given.in_place && explanation.mistakes.empty() &&
             !coincide(job, given.n.size() + (given.kind == Kind::c2c ? 1 : 0)),
         "in_place_overlap",
         "The two layouts differ, though the call is in place. FFTW allows that, and tilefft does "
         "not.");
  remind(given.library == Library::fftw, "measure",
         "FFTW_MEASURE overwrites both arrays, so fill them after planning.");
  remind(given.library != Library::fftw && !int_overflow(job) &&
             std::max(job.input.span(), job.output.span()) > int_limit,
         "int_overflow", "Addresses pass 2^31, so in cuFFT use cufftMakePlanMany64.");
}

}  // namespace

void add_findings(const ManyJob& job, Explanation& explanation) {
  std::vector<Finding>& mistakes = explanation.mistakes;
  // Either of these upsets both sides.
  Found cause = wrong_n(job);
  if (!cause) cause = real_padding(job);
  add(mistakes, cause);
  for (const ManySide* side : {&job.input, &job.output}) {
    if (cause) break;
    const Found mistake = mistake_of(job, *side);
    add(mistake ? mistakes : explanation.reminders, mistake ? mistake : doubt_about(job, *side));
  }
  for (const auto check : {overlapping_output, null_embeds, int_overflow, wrong_precision}) {
    add(mistakes, check(job));
  }
  add_reminders(job, explanation);
}

}  // namespace tilefft::explaining
