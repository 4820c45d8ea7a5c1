#include "cpu/vector_fft.hpp"

#include <algorithm>
#include <cmath>

#include "planner/factorize.hpp"
#include "tilefft/tile/roots.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Per element: a trip through the buffer, the butterfly, and what it spills.
double stage_cost(int radix, int best_radix) {
  double cost = 3;
  for (int prime = 2, rest = radix; rest > 1; ++prime) {
    for (; rest % prime == 0; rest /= prime) cost += prime == 2 ? 0.8 : 0.45 * prime;
  }
  return cost + 0.3 * std::max(radix - best_radix, 0);
}

template <class Real>
double cheapest(std::int64_t length, int largest, const Kernels<Real>& kernels,
                std::vector<int>& radices) {
  double least = length == 1 ? 0 : HUGE_VAL;
  std::vector<int> rest;
  for (int radix = static_cast<int>(std::min<std::int64_t>(largest, length)); radix > 1; --radix) {
    if (length % radix != 0 || kernels.butterflies[radix].first[0] == nullptr) continue;
    rest.clear();
    const double cost =
        stage_cost(radix, kernels.best_radix) + cheapest(length / radix, radix, kernels, rest);
    if (cost >= least) continue;
    least = cost;
    radices = rest;
    radices.push_back(radix);
  }
  return least;
}

}  // namespace

template <class Real>
std::vector<int> VectorFft<Real>::radices_of(std::int64_t length, const Kernels<Real>& kernels) {
  std::vector<int> radices;
  cheapest(length, max_cpu_radix, kernels, radices);
  if (radices.empty()) return {1};
  // The first stage has no twiddles, so it takes the largest.
  std::rotate(radices.begin(), radices.end() - 1, radices.end());
  return radices;
}

template <class Real>
double VectorFft<Real>::cost_of(std::int64_t length, const Kernels<Real>& kernels) {
  std::vector<int> radices;
  return cheapest(length, max_cpu_radix, kernels, radices);
}

template <class Real>
VectorFft<Real>::VectorFft(std::int64_t length, const Kernels<Real>& kernels)
    : kernels_(&kernels), length_(length), radices_(radices_of(length, kernels)), pitch_(length) {
  constexpr std::size_t blocked_bytes = 16 << 10;
  std::size_t inner = radices_.size();
  if (inner > 2 && buffer_size() * sizeof(Real) >= blocked_bytes) {
    blocks_ = radices_[--inner];
    pitch_ = length / blocks_ | 1;
  }
  for (std::size_t i = 0; i < inner; ++i)
    groups_.push_back((i == 0 ? length / blocks_ : groups_.back()) / radices_[i]);
  order_ = {0};
  for (std::size_t i = inner; i-- > 1;) {
    const auto weight = static_cast<std::int32_t>(order_.size());
    std::vector<std::int32_t> longer;
    for (const std::int32_t first : order_) {
      for (int r = 0; r < radices_[i]; ++r) longer.push_back(first + r * weight);
    }
    order_ = std::move(longer);
  }
  std::int64_t done = radices_[0];
  for (std::size_t i = 1; i < radices_.size(); done *= radices_[i++]) {
    for (std::int64_t s = 0; s < done; ++s) {
      for (int r = 1; r < radices_[i]; ++r) {
        const auto root = tile::root_of_unity<Real>(r * s, done * radices_[i]);
        twiddles_.insert(twiddles_.end(), {root.re, root.im});
      }
    }
  }
}

template <class Real>
void VectorFft<Real>::transform(const Place<Real>& from, const Place<Real>& to, Real* work) const {
  const std::ptrdiff_t element = 2 * kernels_->width * sizeof(Real);
  const std::ptrdiff_t in_step = from.stride != 0 ? from.stride : element;
  const std::ptrdiff_t out_step = to.stride != 0 ? to.stride : element;
  const auto& butterflies = kernels_->butterflies;
  const std::size_t stages = radices_.size();
  const int first = radices_[0];
  const std::int64_t groups = groups_[0];
  char* const out = static_cast<char*>(const_cast<void*>(to.first));
  const bool ends_in_first = stages == 1 && to.stride == 0;

  const Real* twiddles = nullptr;
  std::int64_t done = 0;
  for (std::int64_t b = 0; b < blocks_; ++b) {
    char* const block = ends_in_first ? out : reinterpret_cast<char*>(work) + b * pitch_ * element;
    butterflies[first].first[from.stride != 0]({static_cast<const char*>(from.first) + b * in_step,
                                                blocks_ * in_step, blocks_ * groups * in_step,
                                                order_.data(), groups, block, from.weights.im});
    twiddles = twiddles_.data();
    done = first;
    for (std::size_t i = 1; i + 1 < stages; ++i) {
      const int radix = radices_[i];
      butterflies[radix].later[0](
          {block, done * element, block, done * element, groups_[i], done, twiddles, 0, {}});
      twiddles += 2 * done * (radix - 1);
      done *= radix;
    }
  }
  if (ends_in_first) return;
  const int last = stages == 1 ? 1 : radices_.back();
  butterflies[last].later[to.stride != 0](
      {reinterpret_cast<char*>(work), (blocks_ > 1 ? pitch_ : done) * element, out, done * out_step,
       1, done, twiddles, out_step, to.weights});
}

template class VectorFft<float>;
template class VectorFft<double>;

}  // namespace tilefft::cpu_backend
