#include "cpu/fft/matrix_fft.hpp"

#include <fmt/format.h>

namespace tilefft::cpu_backend {
namespace {

template <class Real>
class WholeFft final : public LineFft<Real> {
 public:
  WholeFft(const LineJob<Real>& job, const Kernels<Real>& kernels)
      : kernels_(kernels),
        length_(job.length),
        kernel_(kernels.butterflies[job.length].whole),
        stage_{
            .in = {}, .out = {}, .sign = sign_of(job.factors), .weights = weights_of(job.factors)} {
    if (job.lines == 1 && length_ <= max_lone_radix)
      lone_ = {available_kernels<Real>()[0]->lone[length_], &stage_};
  }

  Direct lone_line() const override { return lone_; }

  std::ptrdiff_t work_bytes(int /*workers*/) const override { return 0; }
  std::int64_t vectors_stored() const override { return kernels_.vectors_in(length_); }
  std::string describe() const override {
    if (length_ == 1) return "a copy";
    if (lone_.run != nullptr) return fmt::format("radix {}", length_);
    return fmt::format("radix {}, {} across {} lines", length_, kernels_.name, kernels_.width);
  }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    if (lone_.run != nullptr) {
      for (std::int64_t line = 0; line < lines; ++line) lone_.run(&stage_, in[line], out[line]);
      return;
    }
    Stage<Real> stage = stage_;
    stage.in.group = in.stride;
    stage.out.group = out.stride;
    stage.groups = lines;
    stage.ahead = work.ahead;
    kernel_(stage, in.first, out.first);
  }

 private:
  const Kernels<Real>& kernels_;
  std::int64_t length_;
  typename Kernels<Real>::Run kernel_;
  Stage<Real> stage_;
  Direct lone_;
};

template <class Real>
class MatrixFft final : public LineFft<Real> {
 public:
  MatrixFft(const LineJob<Real>& job, const Kernels<Real>& kernels, int first,
            const std::vector<int>& rest)
      : kernels_(kernels),
        radix_(first),
        rest_(kernels, rest, first, sign_of(job.factors), weights_of(job.factors)),
        places_(rest_.places()),
        twiddles_(kernels.vectors_in(rest_.length()) * kernels.width * (first - 1)),
        source_bytes_(clip_of(job.inputs, rest_.length(), kernels.can_clip(first))),
        sink_bytes_(clip_of(job.results, first, rest_.can_clip_sink())),
        transposing_stage_(
            (clips_source() ? kernels.clipped : kernels.butterflies)[first].transposing) {
    const std::int64_t columns = rest_.length();
    const Real sign = job.factors.read_imaginary;
    const Roots roots(job.length);
    for (std::int64_t next = 0, at = 0; next < columns; next += kernels.width) {
      const std::int64_t column = std::min(next, columns - kernels.width);
      for (int k = 1; k < first; ++k) {
        for (int l = 0; l < kernels.width; ++l)
          twiddles_.set(at++, roots.at<Real>(k * (column + l)), sign);
      }
    }
    const std::ptrdiff_t vector = kernels.vector_bytes();
    const std::ptrdiff_t in_row = columns * value_bytes<Real>;
    first_ = {.in = {in_row, 0, 0, in_row - vector},
              .out = {0, 0, rest_.work_bytes(), 0},
              .sign = sign,
              .twiddles = twiddles_.from(0),
              .places = places_.data(),
              .claims = rest_.work_bytes() > near_bytes / 2};
    if (rest.size() > 1 || !kernels.has_butterfly(columns)) return;
    finish_ = (clips_sink() ? kernels.clipped : kernels.butterflies)[columns].plain;
    const std::ptrdiff_t out_row = first * value_bytes<Real>;
    second_ = {.in = {rest_.row_bytes(), 0, rest_.work_bytes(), rest_.row_bytes() - vector},
               .out = {out_row, 0, 0, out_row - vector},
               .sign = sign_of(job.factors),
               .weights = weights_of(job.factors)};
    together_ = std::clamp<std::int64_t>(near_bytes / 8 / rest_.work_bytes(), 1, job.lines);
  }

  std::ptrdiff_t work_bytes(int /*workers*/) const override {
    return together_ * rest_.work_bytes();
  }
  std::int64_t vectors_stored() const override {
    return (1 + rest_.stages()) * kernels_.vectors_in(radix_) * rest_.length();
  }
  std::string describe() const override {
    return fmt::format("radices {} x {}, {} within the line", radix_, rest_.describe(),
                       kernels_.name);
  }

  bool clips_source() const override { return source_bytes_ > 0; }
  bool clips_sink() const override { return sink_bytes_ > 0; }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    if (lines > 1 || finish_ == nullptr || work.ahead != nullptr ||
        (source_bytes_ | sink_bytes_) != 0)
      return transform_many(in, out, lines, work);
    transposing_stage_(first_, in.first, work.space);
    finish_(second_, work.space, out.first);
  }

 private:
  /// The bytes of the first `count` values, if they end with a vector of the line's rows, or 0.
  std::size_t clip_of(std::int64_t count, std::int64_t row, bool has_kernel) const {
    const std::int64_t over = count % row;
    const bool fits = over % kernels_.width == 0 && over <= row - kernels_.width;
    return has_kernel && fits && count < radix_ * rest_.length() ? count * value_bytes<Real> : 0;
  }

  [[gnu::noinline]] void transform_many(Rows in, Rows out, std::int64_t lines,
                                        const Work& work) const {
    Stage<Real> first = first_;
    Stage<Real> second = second_;
    first.in.group = in.stride;
    second.out.group = out.stride;
    second.claims = lines > 1;
    first.ahead = second.ahead = work.ahead;
    for (std::int64_t line = 0; line < lines; line += together_) {
      first.groups = second.groups = std::min(together_, lines - line);
      const Clip source{in[line], source_bytes_, in.stride};
      const Clip sink{out[line], sink_bytes_, finish_ != nullptr ? out.stride : 0};
      first.in_clip = &source;
      second.out_clip = clips_sink() ? &sink : nullptr;
      transposing_stage_(first, in[line], work.space);
      if (finish_ != nullptr) {
        finish_(second, work.space, out[line]);
      } else {
        rest_.transform_placed({{out[line], radix_ * value_bytes<Real>}, second.out_clip}, radix_,
                               work);
      }
    }
  }

  const Kernels<Real>& kernels_;
  int radix_;
  ColumnFft<Real> rest_;
  std::vector<std::int32_t> places_;
  Table<Real> twiddles_;
  /// Of a line, if it is clipped.
  std::size_t source_bytes_;
  std::size_t sink_bytes_;
  typename Kernels<Real>::Run transposing_stage_;
  Stage<Real> first_;
  /// If one stage is left it is called from here, for several lines `together_`.
  typename Kernels<Real>::Run finish_ = nullptr;
  Stage<Real> second_;
  std::int64_t together_ = 1;
};

}  // namespace

template <class Real>
std::unique_ptr<LineFft<Real>> make_whole_fft(const LineJob<Real>& job,
                                              const Kernels<Real>& kernels) {
  return std::make_unique<WholeFft<Real>>(job, kernels);
}

template <class Real>
std::unique_ptr<LineFft<Real>> make_matrix_fft(const LineJob<Real>& job,
                                               const Kernels<Real>& kernels, int first,
                                               const std::vector<int>& rest) {
  return std::make_unique<MatrixFft<Real>>(job, kernels, first, rest);
}

template std::unique_ptr<LineFft<float>> make_whole_fft(const LineJob<float>&,
                                                        const Kernels<float>&);
template std::unique_ptr<LineFft<double>> make_whole_fft(const LineJob<double>&,
                                                         const Kernels<double>&);
template std::unique_ptr<LineFft<float>> make_matrix_fft(const LineJob<float>&,
                                                         const Kernels<float>&, int,
                                                         const std::vector<int>&);
template std::unique_ptr<LineFft<double>> make_matrix_fft(const LineJob<double>&,
                                                          const Kernels<double>&, int,
                                                          const std::vector<int>&);

}  // namespace tilefft::cpu_backend
