// The loops of butterflies that make a stage.
#pragma once

#include "cpu/kernels/butterfly.hpp"

namespace tilefft::cpu_backend {

/// Equally spaced addresses, as a few bases and the three multiples that an instruction can add.
template <int Count, class Byte>
class Points {
 public:
  Points(Byte* first, std::ptrdiff_t stride) : stride_(stride), triple_(3 * stride) {
    TILEFFT_UNROLL
    for (Byte*& base : bases_) first = (base = opaque(first)) + 4 * stride;
  }

  Byte* operator[](int i) const { return bases_[i / 4] + (i % 4 == 3 ? triple_ : i % 4 * stride_); }

 private:
  Byte* bases_[(Count + 3) / 4];
  std::ptrdiff_t stride_;
  std::ptrdiff_t triple_;
};

/// A stage's clip, or for one that has none, nothing to test.
template <class P, bool IsUsed>
class Clipper {
 public:
  explicit Clipper(const Clip* clip) : clip_(IsUsed && clip != nullptr ? *clip : Clip{}) {}

  P load(const char* at) const { return !IsUsed || clip_.holds(at) ? P::load(at) : P{}; }
  void store(const P& value, char* at) const {
    if (!IsUsed || clip_.holds(at)) value.store(at);
  }
  void claim_if_held(const char* at) const {
    if (!IsUsed || clip_.holds(at)) claim(at);
  }
  void next_group() { clip_.begin += clip_.group; }

 private:
  Clip clip_;
};

/// Calls `run(in, out, twiddles)` for each butterfly, and `next_group()` between groups.
template <class P, bool Twiddled, class Run, class NextGroup>
void for_each_butterfly(const Stage<typename P::Real>& stage, int radix, const char* in, char* out,
                        const Run& run, const NextGroup& next_group) {
  for (std::int64_t group = stage.groups;; in += stage.in.group, out += stage.out.group) {
    const auto* twiddles = stage.twiddles;
    const char* in_row = in;
    char* out_row = out;
    for (std::int64_t step = stage.steps;; twiddles += Twiddled ? 2 * (radix - 1) : 0) {
      for (std::ptrdiff_t at = 0;; at += P::bytes) {
        if (stage.ahead != nullptr) [[unlikely]]
          stage.ahead->advance(radix);
        run(in_row + (at < stage.in.last ? at : stage.in.last),
            out_row + (at < stage.out.last ? at : stage.out.last), twiddles);
        if (at >= stage.in.last) break;
      }
      if (--step == 0) break;
      in_row += stage.in.step;
      out_row += stage.out.step;
    }
    if (--group == 0) break;
    next_group();
  }
}

/// A butterfly with weights. On its points they cost least, since they fuse with its first sums. On
/// its results, sums that cancel stay exactly 0, which 1 / N spoils unless N is a power of two.
template <class P, int Radix>
class Weighted {
 public:
  explicit Weighted(const Stage<typename P::Real>& stage)
      : weights_(P::of(stage.weights)),
        // To conjugate the points is to conjugate the results of the other direction.
        signs_(P::of(1, -1) *
               (is_first || stage.weights.re == stage.weights.im ? stage.sign : -stage.sign)) {}

  const P& signs() const { return signs_; }
  P point(const P& value) const { return is_first ? value * weights_ : value; }
  P result(const P& value) const { return is_first ? value : value * weights_; }

 private:
  static constexpr bool is_first = Radix == 8 || Radix == 16 || Radix == 32;

  P weights_;
  P signs_;
};

template <class P, int Radix, bool Twiddled, bool Clipped>
[[gnu::flatten]] void run_stage(const Stage<typename P::Real>& stage, const char* in, char* out) {
  const Weighted<P, Radix> weighted(stage);
  const P signs = Twiddled ? P::of(1, -1) * stage.sign : weighted.signs();
  const std::ptrdiff_t in_point = stage.in.point;
  const std::ptrdiff_t out_point = stage.out.point;
  Clipper<P, Clipped && !Twiddled> source(stage.in_clip);
  Clipper<P, Clipped> sink(stage.out_clip);
  const auto run = [&](const char* first, char* result, const auto* twiddles) {
    const Points<Radix, const char> from(first, in_point);
    const Points<Radix, char> to(result, out_point);
    if (stage.claims) {
      const Points<Radix, char> claimed(result, out_point);
      TILEFFT_UNROLL
      for (int k = 0; k < Radix; ++k) sink.claim_if_held(claimed[k]);
    }
    butterfly<Radix>(
        signs,
        [&](int r) {
          const P value = source.load(from[r]);
          if (!Twiddled) return weighted.point(value);
          return r == 0 ? value : value.times_one(twiddles + 2 * r - 2);
        },
        [&](int k, const P& value) {
          sink.store(Twiddled ? value : weighted.result(value), to[k]);
        });
  };
  for_each_butterfly<P, Twiddled>(stage, Radix, in, out, run, [&] {
    source.next_group();
    sink.next_group();
  });
}

/// Calls `use(tile, index, first)` for the square tiles that cover `Radix` vectors.
template <class P, int Radix, class Use>
void for_each_tile(const Use& use) {
  TILEFFT_UNROLL
  for (int index = 0; index * P::width < Radix; ++index) {
    P tile[P::width];
    use(tile, index, start_of<P>(index, Radix));
  }
}

template <class P, int Radix, bool Clipped>
[[gnu::flatten]] void run_transposing_stage(const Stage<typename P::Real>& stage, const char* in,
                                            char* out) {
  const P signs = P::of(1, -1) * stage.sign;
  const std::ptrdiff_t point = stage.in.point;
  Clipper<P, Clipped> source(stage.in_clip);
  for (std::int64_t group = stage.groups; group > 0; --group) {
    const auto* twiddles = stage.twiddles;
    for (std::ptrdiff_t next = 0;; next += P::bytes, twiddles += 2 * P::width * (Radix - 1)) {
      if (stage.ahead != nullptr) [[unlikely]]
        stage.ahead->advance(Radix);
      const std::size_t at = next < stage.in.last ? next : stage.in.last;
      const Points<Radix, const char> from(in + at, point);
      P results[Radix];
      butterfly<Radix>(
          signs, [&](int r) { return source.load(from[r]); },
          [&](int k, const P& value) { results[k] = value; });
      char* rows[P::width];
      TILEFFT_UNROLL
      for (int l = 0; l < P::width; ++l) rows[l] = out + stage.places[at / P::value_bytes + l];
      if (stage.claims) {
        TILEFFT_UNROLL
        for (int i = 0; i < (Radix + P::width - 1) / P::width * P::width; ++i)
          claim(rows[i % P::width] + i / P::width * P::bytes);
      }
      for_each_tile<P, Radix>([&](P(&tile)[P::width], int index, int first) {
        TILEFFT_UNROLL
        for (int k = first; k < first + P::width; ++k) {
          if (k > 0 && k >= index * P::width)
            results[k] = results[k].times_each(twiddles + 2 * P::width * (k - 1));
          tile[k - first] = results[k];
        }
        P::transpose(tile);
        TILEFFT_UNROLL
        for (int l = 0; l < P::width; ++l) tile[l].store(rows[l] + index * P::bytes);
      });
      if (next >= stage.in.last) break;
    }
    in += stage.in.group;
    out += stage.out.group;
    source.next_group();
  }
}

/// A line that is left over goes in every lane, so that it rounds like the others.
template <class P, int Radix>
[[gnu::flatten]] void run_whole_lines(const Stage<typename P::Real>& stage, const char* in,
                                      char* out) {
  const Weighted<P, Radix> weighted(stage);
  for (std::int64_t left = stage.groups; left > 0;) {
    if (stage.ahead != nullptr) [[unlikely]]
      stage.ahead->advance(Radix);
    const bool full = left >= P::width;
    const Points<P::width, const char> from(in, full ? stage.in.group : 0);
    const Points<P::width, char> to(out, full ? stage.out.group : 0);
    P values[Radix];
    for_each_tile<P, Radix>([&](P(&tile)[P::width], int /*index*/, int first) {
      TILEFFT_UNROLL
      for (int l = 0; l < P::width; ++l) tile[l] = P::load(from[l] + first * P::value_bytes);
      P::transpose(tile);
      TILEFFT_UNROLL
      for (int l = 0; l < P::width; ++l) values[first + l] = tile[l];
    });
    butterfly<Radix>(
        weighted.signs(), [&](int r) { return weighted.point(values[r]); },
        [&](int k, const P& value) { values[k] = weighted.result(value); });
    for_each_tile<P, Radix>([&](P(&tile)[P::width], int /*index*/, int first) {
      TILEFFT_UNROLL
      for (int l = 0; l < P::width; ++l) tile[l] = values[first + l];
      P::transpose(tile);
      TILEFFT_UNROLL
      for (int l = 0; l < P::width; ++l) tile[l].claim_and_store(to[l] + first * P::value_bytes);
    });
    const int done = full ? P::width : 1;
    left -= done;
    in += done * stage.in.group;
    out += done * stage.out.group;
  }
}

}  // namespace tilefft::cpu_backend
