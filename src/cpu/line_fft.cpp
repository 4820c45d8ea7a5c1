#include "cpu/line_fft.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "planner/chirp.hpp"
#include "planner/factorize.hpp"

namespace tilefft::cpu_backend {
namespace {

template <class Real>
std::vector<tile::complex<Real>> tables_for(std::int64_t length, std::int64_t padded) {
  std::vector<tile::complex<Real>> tables;
  if (padded != length) append_chirp_tables({length, length, length, padded}, tables);
  return tables;
}

std::string chirp_words(std::int64_t length, std::int64_t padded) {
  return padded == length ? "" : fmt::format("Bluestein at {}, ", padded);
}

}  // namespace

std::int64_t smooth_length_for(std::int64_t length) {
  if (rough_part(length) == 1) return length;
  const auto cost = [](std::int64_t padded) {
    return static_cast<double>(padded) *
           (6 + VectorFft<float>::cost_of(padded, *available_kernels<float>()[0]));
  };
  std::vector<std::pair<double, std::int64_t>> costs;
  for (const std::int64_t padded : padded_lengths(2 * length - 1))
    costs.emplace_back(cost(padded), padded);
  return std::min_element(costs.begin(), costs.end())->second;
}

template <class Real>
LineFft<Real>::LineFft(std::int64_t length)
    : smooth_(smooth_length_for(length)),
      length_(length),
      chirp_tables_(tables_for<Real>(length, smooth_.length())) {}

template <class Real>
void LineFft<Real>::transform(const Real* in, Real sign, Real* out, Weights<Real> weights,
                              Real* work, int workers) const {
  if (chirp_tables_.empty()) return smooth_.transform(in, sign, out, weights, work, workers);
  const std::int64_t padded = smooth_.length();
  const Real* filter = &chirp_tables_[0].re;
  const Real* chirp = filter + 2 * padded;
  const auto multiply = [&](const Real* from, Real* to, std::int64_t count, const Real* factors,
                            Real before, Weights<Real> after) {
    // Whole runs, so that rounding does not depend on where threads' spans end.
    constexpr std::int64_t run = 4096;
    share_out(workers, (count + run - 1) / run, [&](int, Span span) {
      const std::int64_t at = 2 * run * span.first;
      available_kernels<Real>()[0]->multiply_line(from + at, to + at,
                                                  std::min(run * span.end, count) - at / 2,
                                                  factors + at, {1, before}, after);
    });
  };
  multiply(in, work, length_, chirp, sign, {});
  std::fill(work + 2 * length_, work + 2 * padded, Real{0});
  smooth_.transform(work, 1, work, {}, work + padded_size(), workers);
  multiply(work, work, padded, filter, 1, {1, -1});
  smooth_.transform(work, 1, work, {}, work + padded_size(), workers);
  multiply(work, out, length_, chirp, -1, weights);
}

template <class Real>
std::string LineFft<Real>::describe() const {
  return length_ == 1 ? "a copy" : chirp_words(length_, smooth_.length()) + smooth_.describe();
}

template <class Real>
GroupFft<Real>::GroupFft(std::int64_t length, const Kernels<Real>& kernels)
    : kernels_(&kernels),
      smooth_(smooth_length_for(length), kernels),
      length_(length),
      chirp_tables_(tables_for<Real>(length, smooth_.length())) {}

template <class Real>
void GroupFft<Real>::transform(const Place<Real>& from, const Place<Real>& to, Real* work) const {
  if (is_smooth()) return smooth_.transform(from, to, work);
  auto* buffer = static_cast<Real*>(const_cast<void*>(to.first));
  const Real* filter = &chirp_tables_[0].re;
  const Real* chirp = filter + 2 * smooth_.length();
  kernels_->multiply_buffer(buffer, length_, chirp, {}, {});
  std::fill(buffer + 2 * kernels_->width * length_, buffer + smooth_.buffer_size(), Real{0});
  smooth_.transform(to, to, work);
  kernels_->multiply_buffer(buffer, smooth_.length(), filter, {}, {1, -1});
  smooth_.transform(to, to, work);
  kernels_->multiply_buffer(buffer, length_, chirp, {1, -1}, {});
}

template <class Real>
std::string GroupFft<Real>::describe() const {
  return fmt::format("{}radices {}, {} across {} lines", chirp_words(length_, smooth_.length()),
                     fmt::join(smooth_.radices(), " x "), kernels_->name, kernels_->width);
}

template class LineFft<float>;
template class LineFft<double>;
template class GroupFft<float>;
template class GroupFft<double>;

}  // namespace tilefft::cpu_backend
