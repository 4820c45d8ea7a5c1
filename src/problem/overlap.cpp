#include "problem/overlap.hpp"

#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

namespace tilefft {
namespace {

using Wide = __int128_t;

/// x with a x = 1 modulo `modulus`, for coprime arguments.
std::int64_t modular_inverse(std::int64_t a, std::int64_t modulus) {
  std::int64_t inverse = 1;
  std::int64_t other = 0;
  for (std::int64_t b = modulus; b != 0;) {
    const std::int64_t quotient = a / b;
    a = std::exchange(b, a - quotient * b);
    inverse = std::exchange(other, inverse - quotient * other);
  }
  return (inverse % modulus + modulus) % modulus;
}

/// A sum of terms `coefficient * x`, each x an integer within its own bounds.
class BoundedSum {
 public:
  void add(std::int64_t coefficient, std::int64_t low, std::int64_t high) {
    if (coefficient == 0) return;
    least_ += coefficient * (coefficient > 0 ? low : high);
    if (high > low) terms_.push_back({std::abs(coefficient), high - low});
  }

  Overlap reaches(std::int64_t target) {
    merge_terms();
    std::int64_t most = 0;
    std::int64_t divisor = 0;
    for (Term& term : terms_) {
      term.most_below = std::exchange(most, most + term.coefficient * term.bound);
      term.divisor_below = std::exchange(divisor, std::gcd(divisor, term.coefficient));
    }
    target -= least_;
    if (target < 0 || target > most) return Overlap::none;
    return terms_.empty() ? Overlap::found : search(terms_.size() - 1, target);
  }

 private:
  struct Term {
    std::int64_t coefficient;  // positive
    std::int64_t bound;        // x runs from 0 to here
    std::int64_t most_below = 0;
    std::int64_t divisor_below = 0;
  };

  /// Sorts the terms, and folds each into a smaller one whose multiples it continues with no gap.
  void merge_terms() {
    std::sort(terms_.begin(), terms_.end(),
              [](const Term& a, const Term& b) { return a.coefficient < b.coefficient; });
    std::vector<Term> merged;
    for (const Term& term : terms_) {
      const auto host = std::find_if(merged.begin(), merged.end(), [&](const Term& small) {
        return term.coefficient % small.coefficient == 0 &&
               term.coefficient / small.coefficient <= small.bound + 1;
      });
      if (host == merged.end()) {
        merged.push_back(term);
      } else {
        host->bound += term.coefficient / host->coefficient * term.bound;
      }
    }
    terms_ = std::move(merged);
  }

  /// Tries each x of term `top` that leaves a rest which the smaller terms could span and divide.
  Overlap search(std::size_t top, std::int64_t target) {
    const Term& term = terms_[top];
    const std::int64_t common = std::gcd(term.coefficient, term.divisor_below);
    if (target % common != 0) return Overlap::none;
    if (top == 0) return Overlap::found;

    const std::int64_t step = term.divisor_below / common;
    const auto residue = static_cast<std::int64_t>(
        Wide{target / common} * modular_inverse(term.coefficient / common, step) % step);
    const std::int64_t largest = std::min(term.bound, target / term.coefficient);
    for (std::int64_t x = largest - ((largest - residue) % step + step) % step;
         x >= 0 && target - x * term.coefficient <= term.most_below; x -= step) {
      if (--budget_ < 0) return Overlap::undecided;
      const Overlap result = search(top - 1, target - x * term.coefficient);
      if (result != Overlap::none) return result;
    }
    return Overlap::none;
  }

  std::vector<Term> terms_;
  std::int64_t least_ = 0;
  int budget_ = 100'000;
};

}  // namespace

Overlap self_overlap(const Layout& layout) {
  if (layout.elements == 0) return Overlap::none;
  // Two indices collide if their difference d has a zero sum of strides[i] * d[i]. By symmetry
  // its first entry that is not zero is positive.
  for (int first = 0; first < layout.shape.size(); ++first) {
    if (layout.shape[first] == 1) continue;
    BoundedSum sum;
    sum.add(layout.strides[first], 1, layout.shape[first] - 1);
    for (int axis = first + 1; axis < layout.shape.size(); ++axis) {
      sum.add(layout.strides[axis], 1 - layout.shape[axis], layout.shape[axis] - 1);
    }
    if (const Overlap result = sum.reaches(0); result != Overlap::none) return result;
  }
  return Overlap::none;
}

Overlap mutual_overlap(const Layout& first, const Layout& second, std::int64_t distance) {
  if (first.elements == 0 || second.elements == 0 || distance >= first.end - second.lowest ||
      distance <= first.lowest - second.end) {
    return Overlap::none;
  }
  BoundedSum sum;
  for (const auto& [layout, sign] : {std::pair{&first, 1}, std::pair{&second, -1}}) {
    sum.add(sign, 0, size_of(layout->dtype) - 1);
    for (int axis = 0; axis < layout->shape.size(); ++axis) {
      sum.add(sign * layout->byte_stride(axis), 0, layout->shape[axis] - 1);
    }
  }
  return sum.reaches(distance);
}

}  // namespace tilefft
