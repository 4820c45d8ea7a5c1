#include "cpu/fft/direct_dft.hpp"

#include <cstring>

#include <fmt/format.h>

namespace tilefft::cpu_backend {
namespace {

template <class Real>
class DirectDft final : public LineFft<Real> {
 public:
  DirectDft(const LineJob<Real>& job, bool is_complex)
      : kernels_(kernels_within<Real>(job.length / 2)),
        line_bytes_(job.length * value_bytes<Real> / (is_complex ? 1 : 2)),
        roots_((job.length / 2 + 1) * (job.length / 2 + kernels_.width)) {
    const std::int64_t half = job.length / 2;
    const std::int64_t vectors = kernels_.vectors_in(half);
    const std::int64_t blocks = (vectors - 1) / max_sum_vectors[is_complex ? 1 : 0] + 1;
    const auto bin_of = [&](std::int64_t vector) {
      return 1 + std::min(vector * kernels_.width, half - kernels_.width);
    };
    const Weights<Real> weights{job.factors.write_real, job.factors.write_imaginary};
    const Weights<double> scale =
        is_complex ? Weights<double>{} : Weights<double>{weights.re, weights.im};
    const Roots roots(job.length);
    for (std::int64_t block = 0, at = 0; block < blocks; ++block) {
      const std::int64_t first = vectors * block / blocks;
      const std::int64_t end = vectors * (block + 1) / blocks;
      blocks_.push_back(
          {kernels_.sums[is_complex ? 1 : 0][end - first],
           {job.length, roots_.from(at), bin_of(first) * value_bytes<Real>,
            bin_of(end - 1) * value_bytes<Real>, job.factors.read_imaginary, weights}});
      for (std::int64_t j = 0; j <= half; ++j) {
        for (std::int64_t lane = first * kernels_.width; lane < end * kernels_.width; ++lane) {
          const std::int64_t bin = bin_of(lane / kernels_.width) + lane % kernels_.width;
          const auto root = roots.at<double>(j * bin % job.length);
          roots_.set(
              at++, {static_cast<Real>(root.re * scale.re), static_cast<Real>(root.im * scale.im)});
        }
      }
    }
  }

  std::ptrdiff_t work_bytes(int /*workers*/) const override { return aligned(line_bytes_); }
  std::int64_t vectors_stored() const override {
    return std::ssize(blocks_) * blocks_[0].sums.length / 2;
  }
  std::string describe() const override {
    return fmt::format("sums, {} across the bins", kernels_.name);
  }
  Direct lone_line() const override {
    return blocks_.size() == 1 ? Direct{blocks_[0].kernel, &blocks_[0].sums} : Direct{};
  }

  void transform(Rows in, Rows out, std::int64_t lines, const Work& work) const override {
    // Every block reads the whole line.
    const bool copies = blocks_.size() > 1 && in.first == out.first;
    const bool is_one_call = blocks_.size() == 1 && work.ahead == nullptr;
    const std::int64_t together = is_one_call ? lines : (copies ? 1 : run_bytes / line_bytes_ + 1);
    for (std::int64_t line = 0; line < lines; line += together) {
      const void* from = copies ? std::memcpy(work.space, in[line], line_bytes_) : in[line];
      for (const Block& block : blocks_) {
        Sums<Real> sums = block.sums;
        sums.lines = std::min(together, lines - line);
        sums.in_stride = in.stride;
        sums.out_stride = out.stride;
        if (work.ahead != nullptr)
          work.ahead->advance(static_cast<int>(sums.lines * sums.length / 2));
        block.kernel(&sums, static_cast<const char*>(from), out[line]);
      }
    }
  }

 private:
  /// Of the lines that one call takes.
  static constexpr std::ptrdiff_t run_bytes = 512;

  /// As many bins as the registers hold.
  struct Block {
    decltype(Direct::run) kernel;
    Sums<Real> sums;
  };

  const Kernels<Real>& kernels_;
  std::ptrdiff_t line_bytes_;
  Table<Real> roots_;
  std::vector<Block> blocks_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineFft<Real>> make_direct_dft(const LineJob<Real>& job, bool is_complex) {
  return std::make_unique<DirectDft<Real>>(job, is_complex);
}

template std::unique_ptr<LineFft<float>> make_direct_dft(const LineJob<float>&, bool);
template std::unique_ptr<LineFft<double>> make_direct_dft(const LineJob<double>&, bool);

}  // namespace tilefft::cpu_backend
