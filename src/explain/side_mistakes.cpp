#include "explain/side_mistakes.hpp"

#include "explain/words.hpp"

namespace tilefft::explaining {
namespace {

/// Products of numbers that are each up to 2^56.
using Wide = __int128_t;

Dims backwards(Dims dims) {
  std::reverse(dims.begin(), dims.end());
  return dims;
}

class SideCheck {
 public:
  SideCheck(const ManyJob& job, const ManySide& side)
      : job_(job),
        side_(side),
        n_(job.given.n),
        howmany_(job.given.howmany),
        row_(side.lengths.back()),
        points_(row_count(side) * row_),
        pitch_(n_.size() > 1 ? side.embed.back() : side.distance),
        bytes_(size_of(side.layout.dtype)),
        fits_(side.length && side.span() <= *side.length),
        overruns_(side.length && side.span() > *side.length) {}

  Found mistake() const {
    for (const auto check :
         {&SideCheck::reversed_n, &SideCheck::wrong_unit, &SideCheck::half_spectrum,
          &SideCheck::misused_embed, &SideCheck::small_embed, &SideCheck::swapped,
          &SideCheck::two_batch_axes, &SideCheck::too_many_segments, &SideCheck::small_buffer}) {
      if (Found found = (this->*check)()) return found;
    }
    return {};
  }

  Found doubt() const {
    if (!fits_ && (n_.size() > 1 || howmany_ > 1) && side_.stride == 1 && is_byte_pitch()) {
      return found("wrong_unit", "If {} is a pitch in bytes, divide it by {}: use {}.", pitch_,
                   bytes_, with_rows_of(side_, pitch_ / bytes_));
    }
    if (howmany_ > 1 && side_.stride > 1 && side_.distance == Wide{points_} * side_.stride) {
      return found("two_batch_axes",
                   "These transforms touch 1 in every {0} {1} elements. If the others are to be "
                   "transformed too, that is a second batch axis: make {0} calls, each one element "
                   "further on.",
                   side_.stride, side_.name);
    }
    return {};
  }

 private:
  template <class... Values>
  static Found found(const char* name, fmt::format_string<Values...> message, Values&&... values) {
    return Finding{name, fmt::format(message, std::forward<Values>(values)...)};
  }

  std::string embed() const {
    return fmt::format("{}nembed={}", side_.letter, braced(side_.embed));
  }

  std::string steps(std::int64_t stride, std::int64_t distance) const {
    return fmt::format("{0}stride={1} {0}dist={2}", side_.letter, stride, distance);
  }

  /// A row's bytes, as they are or rounded up as cudaMallocPitch does.
  bool is_byte_pitch() const {
    const std::int64_t exact = row_ * bytes_;
    return pitch_ == exact || (pitch_ % 512 == 0 && pitch_ > exact && pitch_ - exact < 512);
  }

  Found reversed_n() const {
    const Dims reversed = backwards(n_);
    if (reversed == n_) return {};
    Dims lengths = reversed;
    if (side_.is_halved) lengths[n_.size() - 1] = reversed.back() / 2 + 1;
    const auto holds = [&](const Dims& inner) {
      return std::equal(inner.begin(), inner.end(), side_.embed.begin(), std::less_equal{});
    };
    const std::int64_t points = checked_product(lengths, "n");
    const bool by_distance = points != points_ && howmany_ > 1 && side_.distance == points &&
                             side_.embed == side_.lengths && !fits_;
    if (!by_distance && (holds(side_.lengths) || !holds(lengths))) return {};
    return found(
        "reversed_n",
        "n={} and {} disagree, as if one were given fastest axis first. Both start with "
        "the slowest axis, as (height, width) does: use n={}{}.",
        braced(n_), by_distance ? fmt::format("{}dist={}", side_.letter, side_.distance) : embed(),
        braced(reversed),
        by_distance
            ? ""
            : fmt::format(", or {}nembed={}", side_.letter, braced(backwards(side_.embed))));
  }

  Found wrong_unit() const {
    const bool is_batch = howmany_ > 1;
    if (!fits_ && side_.stride == bytes_ && is_batch && side_.distance == points_ * bytes_) {
      return found("wrong_unit", "{} look like bytes, but they count elements of {} bytes. Use {}.",
                   steps(side_.stride, side_.distance), bytes_, steps(1, points_));
    }
    const auto would_fit = [&](std::int64_t unit) {
      return overruns_ && side_.stride == 1 && pitch_ % unit == 0 && pitch_ / unit >= row_ &&
             side_.length >= (Wide{howmany_} * row_count(side_) - 1) * (pitch_ / unit) + row_;
    };
    if (would_fit(bytes_) &&
        (is_byte_pitch() ||
         *side_.length == Wide{howmany_} * row_count(side_) * (pitch_ / bytes_))) {
      return found("wrong_unit",
                   "The {}'s pitch of {} is in bytes, but it counts elements of {} bytes. Use {}.",
                   side_.name, pitch_, bytes_, with_rows_of(side_, pitch_ / bytes_));
    }
    const bool in_reals = side_.is_halved ? !fits_ && !job_.given.in_place && 2 * row_ != n_.back()
                                          : !side_.is_real && would_fit(2);
    if (!in_reals || !has_rows_of(job_, side_, 2 * row_)) return {};
    return counted_in_reals(side_);
  }

  Found half_spectrum() const {
    if (!side_.is_halved) return {};
    const std::int64_t whole = n_.back();
    const bool is_short = whole > 3 && has_rows_of(job_, side_, whole / 2);
    const bool is_long =
        whole > 2 && !fits_ && !job_.given.in_place && has_rows_of(job_, side_, whole);
    if (!is_short && !is_long) return {};
    return found(
        "half_spectrum",
        "The {} has rows of {}, but the spectrum of {} reals has n/2 + 1 = {} values. Use {}.",
        side_.name, is_short ? whole / 2 : whole, whole, row_, with_rows_of(side_, row_));
  }

  Found misused_embed() const {
    if (n_.size() < 2) return {};
    if (side_.embed.back() == 1 && row_ > 1 && side_.embed[n_.size() - 2] >= row_) {
      Dims lengths{side_.lengths[0]};
      for (int i = 1; i < n_.size(); ++i) {
        lengths.push_back(side_.embed[i - 1] / std::max<std::int64_t>(side_.embed[i], 1));
      }
      return found(
          "misused_embed",
          "{} looks like strides, but an embed is the shape of the whole array. Use {}nembed={}.",
          embed(), side_.letter, braced(lengths));
    }
    const std::int64_t pitch = side_.embed[0];
    const bool by_distance = howmany_ > 1 && pitch != side_.embed[1] &&
                             side_.distance == Wide{n_[0]} * pitch * side_.stride &&
                             side_.distance != Wide{pitch} * side_.embed[1] * side_.stride;
    if (n_.size() > 2 || pitch <= std::max(row_, n_[0]) || (side_.embed[1] >= row_ && !by_distance))
      return {};
    return found("misused_embed",
                 "{0} has the row pitch first, but {1}nembed[0] is never part of an address. Use "
                 "{1}nembed={2}.",
                 embed(), side_.letter, braced(Dims{n_[0], pitch}));
  }

  Found small_embed() const {
    Dims enough = side_.embed;
    // The first is never used, and 0 is a common way to say so.
    for (int i = side_.embed[0] == 0 ? 1 : 0; i < n_.size(); ++i) {
      enough[i] = std::max(enough[i], side_.lengths[i]);
    }
    if (enough == Dims(side_.embed)) return {};
    return found(
        "small_embed",
        "{} is smaller than the transform's {}. An embed neither pads nor crops, and is no "
        "stride: all of n is still {}. Use {}nembed={} with an array that large, or "
        "tilefft's {}.",
        embed(), braced(side_.lengths), side_.letter == 'i' ? "read" : "written", side_.letter,
        braced(enough), side_.letter == 'i' ? "size" : "crop");
  }

  Found swapped() const {
    if (howmany_ < 2 || howmany_ == points_ || points_ == 1) return {};
    if (side_.stride == points_ && side_.distance == 1 && (!fits_ || howmany_ > points_)) {
      return found("swapped_stride", "{} look swapped. For rows that follow each other, use {}.",
                   steps(side_.stride, 1), steps(1, points_));
    }
    if (side_.length && *side_.length != howmany_ * points_) return {};
    if (side_.stride == howmany_ && side_.distance == points_) {
      return found("swapped_stride",
                   "{} mix two layouts. For {} interleaved channels use {}, and for rows {}.",
                   steps(howmany_, points_), howmany_, steps(howmany_, 1), steps(1, points_));
    }
    if (side_.stride != 1 || side_.distance != howmany_ || howmany_ > points_) return {};
    return found("swapped_stride", "{} look swapped. For {} interleaved channels, use {}.",
                 steps(1, howmany_), howmany_, steps(howmany_, 1));
  }

  Found two_batch_axes() const {
    if (side_.distance != 1 || side_.stride < 2 || points_ == 1) return {};
    if (n_.size() > 1 ? side_.embed != side_.lengths : side_.embed[0] > row_) return {};
    const std::int64_t block = side_.stride * points_;
    const bool is_forced = howmany_ > side_.stride && howmany_ % side_.stride == 0;
    const std::int64_t length = side_.length.value_or(0);
    const bool is_left_out = howmany_ == side_.stride && length > block && length % block == 0;
    if (!is_forced && !is_left_out) return {};
    return found("two_batch_axes",
                 "The {} has two batch axes, and one call has only one distance, so part of the "
                 "array is never transformed. Make {} calls with howmany={}, {} elements apart, or "
                 "use FFTW's guru interface or tilefft.",
                 side_.name, is_forced ? howmany_ / side_.stride : length / block, side_.stride,
                 block);
  }

  Found too_many_segments() const {
    if (!overruns_ || side_.letter != 'i' || n_.size() > 1 || side_.distance < side_.stride ||
        side_.stride < 1) {
      return {};
    }
    const std::int64_t length = side_.length.value_or(0);
    const std::int64_t segment = (row_ - 1) * side_.stride + 1;
    if (segment > length) return {};
    return found("too_many_segments",
                 "howmany={} reads {} elements, but the input has {}. They hold ({} - {})/{} + 1 "
                 "segments, rounded down: use howmany={}.",
                 howmany_, side_.span(), length, length, segment, side_.distance,
                 (length - segment) / side_.distance + 1);
  }

  Found small_buffer() const {
    if (!overruns_) return {};
    return found("small_buffer",
                 "The {} has {} elements, but the transforms reach {}. A short buffer neither pads "
                 "nor crops. Make it that long, or use tilefft's {}.",
                 side_.name, side_.length.value_or(0), side_.span(),
                 side_.letter == 'i' ? "size" : "crop");
  }

  const ManyJob& job_;
  const ManySide& side_;
  const Dims& n_;
  std::int64_t howmany_;
  /// The last length and all of them together, on this side.
  std::int64_t row_;
  std::int64_t points_;
  /// From one row to the next.
  std::int64_t pitch_;
  std::int64_t bytes_;
  /// Both are false if the buffer's length is not known.
  bool fits_;
  bool overruns_;
};

}  // namespace

Found mistake_of(const ManyJob& job, const ManySide& side) {
  return SideCheck(job, side).mistake();
}

Found doubt_about(const ManyJob& job, const ManySide& side) { return SideCheck(job, side).doubt(); }

Finding counted_in_reals(const ManySide& side) {
  const std::int64_t row = side.lengths.back();
  return {"wrong_unit",
          fmt::format(
              "The {}'s rows of {} count reals, but a complex side counts complex numbers. Use {}.",
              side.name, 2 * row, with_rows_of(side, row))};
}

std::int64_t row_count(const ManySide& side) {
  return checked_product(side.lengths, "n") / side.lengths.back();
}

std::string with_rows_of(const ManySide& side, std::int64_t row) {
  Dims embed = side.lengths;
  embed[embed.size() - 1] = row;
  const bool is_interleaved = side.distance > 0 && side.distance < side.stride;
  return fmt::format(
      "{0}nembed={1} {0}dist={2}", side.letter, braced(embed),
      is_interleaved ? Wide{side.distance} : Wide{row_count(side)} * row * side.stride);
}

bool has_rows_of(const ManyJob& job, const ManySide& side, std::int64_t row) {
  if (side.embed.size() > 1 && side.embed.back() != side.packed.back())
    return side.embed.back() == row;
  return job.given.howmany > 1 && side.distance == Wide{row_count(side)} * row * side.stride;
}

}  // namespace tilefft::explaining
