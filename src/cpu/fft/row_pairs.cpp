#include "cpu/fft/row_pairs.hpp"

#include <numbers>

#include "cpu/fft/work.hpp"

namespace tilefft::cpu_backend {
namespace {

/// A real element times a complex factor, as a share of a value. As a result, the element is the
/// real part of the value times that factor.
struct Share {
  long_index index = -1;
  tile::complex<double> factor{};
};

Share times(Share share, const tile::complex<double>& factor) {
  return {share.index, share.factor * factor};
}

/// The definitions of line/mapping.hpp, and a plain real line as type 0.
class Shares {
 public:
  using Two = std::array<Share, 2>;

  explicit Shares(const LineTask& task)
      : trig_(task.trig),
        fft_(fft_behind(task)),
        gain_(task.factors.write_real),
        count_(task.length),
        length_(fft_.length),
        roots_(trig_.type > 1 ? 8 * count_ : 1) {}

  /// Of the FFT's input, or of its results.
  long_index rows(bool is_input) const {
    const Domain domain = is_input ? fft_.from : fft_.to;
    return has_pairs(domain) ? length_ / 2 : fft_.count(domain);
  }

  Two input(long_index k) const {
    if (has_pairs(fft_.from)) return {real_input(2 * k), times(real_input(2 * k + 1), {0, 1})};
    return fft_.from == Domain::real ? Two{real_input(k)} : complex_input(k);
  }

  /// The values of an inverse come out conjugated, and an odd one's are half of each real.
  Two output(long_index k) const {
    if (has_pairs(fft_.to))
      return {times(real_output(2 * k), {gain_, 0}), times(real_output(2 * k + 1), {0, gain_})};
    if (fft_.to == Domain::real) return {times(real_output(k), {2 * gain_, 0})};
    const auto [first, second] = complex_output(k);
    return {times(first, {gain_, 0}), times(second, {gain_, 0})};
  }

 private:
  bool has_pairs(Domain domain) const { return domain == Domain::real && length_ % 2 == 0; }

  /// Real `k` of a real FFT's input.
  Share real_input(long_index k) const {
    if (trig_.type == 0) return {k, {1, 0}};
    if (trig_.type == 2) return alternating(unfolded(k));
    const long_index n = 2 * k > length_ ? length_ - k : k;
    if (!trig_.sine) return {n, {weight(is_own_mirror(k)), 0}};
    return is_own_mirror(k) ? Share{} : Share{n - 1, {n == k ? 1.0 : -1.0, 0}};
  }

  /// Real `k` of a real result.
  Share real_output(long_index k) const {
    return trig_.type == 0 ? Share{k, {1, 0}} : alternating(unfolded(k));
  }

  /// Value `k` of types 3 and 4.
  Two complex_input(long_index k) const {
    if (trig_.type == 3) {
      return {times({reversed(k), root(2 * k)}, {weight(k == 0), 0}),
              k == 0 ? Share{} : times({reversed(count_ - k), root(2 * k)}, {0, 1})};
    }
    if (count_ % 2 == 1)
      return {times({reversed(unfolded(k)), root(4 * k)}, {2 * k < count_ ? 1.0 : -1.0, 0})};
    return {Share{reversed(2 * k), root(4 * k + 1)},
            times({reversed(count_ - 1 - 2 * k), root(4 * k + 1)}, {0, 1})};
  }

  /// Result `k` of types 1, 2 and 4.
  Two complex_output(long_index k) const {
    if (trig_.type == 1 && trig_.sine) return {is_own_mirror(k) ? Share{} : Share{k - 1, {0, 1}}};
    if (trig_.type == 1) return {Share{k, {1 / weight(is_own_mirror(k)), 0}}};
    if (trig_.type == 2) {
      return {times({reversed(k), root(2 * k)}, {2 / weight(k == 0), 0}),
              is_own_mirror(k) ? Share{} : times({reversed(count_ - k), root(2 * k)}, {0, 2})};
    }
    if (count_ % 2 == 1) return {times(times(alternating(k), root(2 * k + 1)), {2, 0})};
    return {times(times(alternating(2 * k), root(4 * k)), {2, 0}),
            times(times(alternating(count_ - 1 - 2 * k), root(4 * k)), {0, 2})};
  }

  tile::complex<double> root(long_index power) const { return roots_.at<double>(power); }
  bool is_own_mirror(long_index k) const { return k == 0 || 2 * k == length_; }
  double weight(bool at_edge) const {
    return at_edge && trig_.orthogonal ? std::numbers::sqrt2 : 1;
  }
  long_index unfolded(long_index k) const { return 2 * k < count_ ? 2 * k : 2 * (count_ - k) - 1; }
  long_index reversed(long_index n) const { return trig_.sine ? count_ - 1 - n : n; }
  Share alternating(long_index n) const { return {n, {trig_.sine && n % 2 == 1 ? -1.0 : 1.0, 0}}; }

  Trig trig_;
  LineTask fft_;
  double gain_;
  long_index count_;
  long_index length_;
  Roots roots_;
};

template <class Real>
std::vector<RowPair<Real>> tabulate(const LineTask& task, bool joins) {
  const Shares all(task);
  const Arc& arc = joins ? task.input : task.output;
  std::vector<RowPair<Real>> table(all.rows(joins));
  table_bytes_made += table.size() * sizeof(RowPair<Real>);
  for (long_index k = 0; k < std::ssize(table); ++k) {
    const Shares::Two shares = joins ? all.input(k) : all.output(k);
    for (int i = 0; i < 2; ++i) {
      const auto& [index, factor] = shares[i];
      (i == 0 ? table[k].first : table[k].second) =
          index >= 0 && arc.contains(index) ? static_cast<std::int32_t>(index) : -1;
      (joins ? table[k].matrix[0][i] : table[k].matrix[i][0]) = static_cast<Real>(factor.re);
      (joins ? table[k].matrix[1][i] : table[k].matrix[i][1]) =
          static_cast<Real>(joins ? factor.im : -factor.im);
    }
  }
  return table;
}

}  // namespace

LineTask fft_behind(const LineTask& task) {
  const int type = task.trig.type;
  if (type == 0) return task;
  const bool is_halved = type == 4 && task.length % 2 == 0;
  LineTask fft{is_halved ? task.length / 2 : task.trig.fft_length(task.length),
               std::array{Domain::real, Domain::real, Domain::half, Domain::complex}[type - 1],
               std::array{Domain::half, Domain::half, Domain::real, Domain::complex}[type - 1],
               {},
               {}};
  fft.input.head.count = fft.count(fft.from);
  fft.output.head.count = fft.count(fft.to);
  return fft;
}

template <class Real>
std::vector<RowPair<Real>> rows_to_join(const LineTask& task) {
  return task.from == Domain::real ? tabulate<Real>(task, true) : std::vector<RowPair<Real>>{};
}

template <class Real>
std::vector<RowPair<Real>> rows_to_part(const LineTask& task) {
  return task.to == Domain::real ? tabulate<Real>(task, false) : std::vector<RowPair<Real>>{};
}

template std::vector<RowPair<float>> rows_to_join(const LineTask&);
template std::vector<RowPair<double>> rows_to_join(const LineTask&);
template std::vector<RowPair<float>> rows_to_part(const LineTask&);
template std::vector<RowPair<double>> rows_to_part(const LineTask&);

}  // namespace tilefft::cpu_backend
