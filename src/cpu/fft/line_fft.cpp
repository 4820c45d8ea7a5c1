// Chooses how a line is transformed, by a model of its cycles and without measuring.
#include "cpu/fft/line_fft.hpp"

#include <cmath>

#include "cpu/fft/chirp_fft.hpp"
#include "cpu/fft/direct_dft.hpp"
#include "cpu/fft/four_step_fft.hpp"
#include "cpu/fft/matrix_fft.hpp"
#include "cpu/fft/odd_real_fft.hpp"
#include "cpu/fft/rough_fft.hpp"
#include "cpu/plan/radices.hpp"
#include "line/tables/factorize.hpp"

namespace tilefft::cpu_backend {
namespace {

/// A line that stays in cache. With no `rest` it is one butterfly.
template <class Real>
struct Way {
  /// For the whole line.
  double cost = HUGE_VAL;
  const Kernels<Real>* kernels = nullptr;
  int first = 0;
  std::vector<int> rest{};
};

template <class Real>
Way<Real> best_way(std::int64_t length, std::int64_t lines) {
  constexpr double call_cost = 25;
  Way<Real> best;
  for (const Kernels<Real>* kernels : available_kernels<Real>()) {
    const int width = kernels->width;
    // A narrower set cannot win once a wider one is well filled.
    if (best.kernels != nullptr && length > 256 && best.first % best.kernels->width == 0) break;
    RadixChooser chooser(*kernels, length);
    const double transpose_cost = 0.6 * tile::detail::log2_of(width);
    const auto vectors = [&](std::int64_t count) {
      return static_cast<double>(kernels->vectors_in(count));
    };
    if (kernels->has_butterfly(length) && length >= width) {
      const double cost = static_cast<double>(length) / (lines < width ? 1 : width) *
                          (chooser.stage_cost(static_cast<int>(length)) - 1.3 + 2 * transpose_cost);
      if (cost < best.cost) best = {cost, kernels, static_cast<int>(length)};
    }
    for (const int first : chooser.offered()) {
      const std::int64_t columns = length / first;
      if (!kernels->has_butterfly(first) || first < width || columns < std::max(width, 2)) continue;
      const double first_cost = vectors(columns) * first *
                                (chooser.stage_cost(first) + transpose_cost +
                                 chooser.conflict_cost(first, columns * value_bytes<Real>));
      const double rest_vectors = vectors(first) * static_cast<double>(columns);
      // The rest saves no more than the twiddles of its first stage.
      if (first_cost + rest_vectors * (chooser.cost_of(columns) - 2) > best.cost) continue;
      double rest_cost = 0;
      std::vector<int> rest = chooser.radices_of(columns, 0, first * value_bytes<Real>, &rest_cost);
      const double stages = first_cost + rest_vectors * rest_cost;
      // Stages in the middle work in place, which is slower.
      const double cost = rest.size() > 1 ? 1.15 * stages + 5 * call_cost
                                          : stages + (lines > 1 ? 0.2 : 1) * call_cost;
      if (cost < best.cost) best = {cost, kernels, first, std::move(rest)};
    }
  }
  return best;
}

/// Past this the roots of a transform by its definition crowd the nearest cache, and a chirp wins.
template <class Real>
std::int64_t longest_sum(bool is_complex) {
  return (is_complex ? 100 : 128) * (sizeof(Real) == 4 ? 5 : 4) / 4;
}

template <class Real>
double sum_cost(std::int64_t length, bool is_complex) {
  const std::int64_t vectors = kernels_within<Real>(length / 2).vectors_in(length / 2);
  const double each = std::max(0.55 * static_cast<double>(vectors + 2), 2.5) * (is_complex ? 2 : 1);
  const bool is_cached = (length / 2) * (length / 2) * value_bytes<Real> <= 40 << 10;
  return 10 + (is_cached ? 1 : 1.6) * each * static_cast<double>(length + 1) / 2;
}

/// Of making reals complex or of folding their pairs, and of the calls for that.
template <class Real>
double widening_cost(std::int64_t length) {
  return 50 + 2.0 * static_cast<double>(length) / available_kernels<Real>()[0]->width;
}

/// The factor near the root that makes the cheapest two parts.
template <class Real>
std::int64_t rows_for(std::int64_t length, const Kernels<Real>& kernels) {
  RadixChooser chooser(kernels, length);
  const double root = std::sqrt(static_cast<double>(length));
  std::pair<double, std::int64_t> best{HUGE_VAL, 0};
  for (auto rows = std::max<std::int64_t>(static_cast<std::int64_t>(root / 8), kernels.width);
       rows * rows <= length; ++rows) {
    if (length % rows != 0) continue;
    // Rows that start within a cache line cost a part of another.
    const auto ragged = [](std::int64_t count) {
      return count * value_bytes<Real> % cache_line != 0 ? 1 : 0;
    };
    const double cost = chooser.cost_of(rows) + chooser.cost_of(length / rows) +
                        root / static_cast<double>(rows) + ragged(rows) + ragged(length / rows);
    best = std::min(best, {cost, rows});
  }
  return best.second;
}

/// The set and the rows that make the cheapest matrix of an odd line of reals, if any fits.
template <class Real>
std::unique_ptr<LineFft<Real>> best_odd_real_fft(const LineJob<Real>& job) {
  const std::int64_t length = job.length;
  const Kernels<Real>& kernels = *available_kernels<Real>()[0];
  RadixChooser chooser(kernels, length);
  const auto vectors = [&](std::int64_t count) {
    return static_cast<double>(kernels.vectors_in(count));
  };
  std::pair<double, std::int64_t> best{HUGE_VAL, 0};
  for (std::int64_t factor = 3; factor * factor <= length; factor += 2) {
    if (length % factor != 0 || 64 * factor * factor < length) continue;
    for (const auto& [rows, columns] :
         {std::pair{factor, length / factor}, {length / factor, factor}}) {
      if (rows < 2 * kernels.width - 1 || columns <= 2 * kernels.width) continue;
      const double cost =
          vectors(columns / 2 + 1) * static_cast<double>(rows) * (chooser.cost_of(rows) + 5) +
          vectors(rows / 2 + 1) * static_cast<double>(columns) * (chooser.cost_of(columns) + 1);
      best = std::min(best, {cost, rows});
    }
  }
  return best.second == 0 ? nullptr : make_odd_real_fft(job, kernels, best.second);
}

/// The large primes go apart from the rest where that lets them be summed, or keeps their chirp in
/// cache. A chirp of the whole line gains more from padding or cropping.
template <class Real>
std::unique_ptr<LineFft<Real>> unstaged_fft(const LineJob<Real>& job) {
  const std::int64_t rough = unstaged_part(job.length);
  const std::int64_t convolved = job.inputs + job.results;
  const bool is_quicker =
      rough < longest_sum<Real>(true) || (job.length >= 4 * rough && is_four_step<Real>(convolved));
  if (rough < job.length && is_quicker && 3 * convolved > 4 * job.length)
    return make_rough_fft(job, rough);
  return make_chirp_fft(job, chirp_for(job));
}

}  // namespace

template <class Real>
bool is_four_step(std::int64_t length) {
  // In one piece it is there four times: input, output, twiddles and working space.
  return length * value_bytes<Real> >= cached_bytes() / 4;
}

template <class Real>
std::unique_ptr<LineFft<Real>> make_line_fft(const LineJob<Real>& job) {
  const std::int64_t length = job.length;
  const Kernels<Real>& widest = *available_kernels<Real>()[0];
  if (job.lines == 1 && length <= max_lone_radix && widest.lone[length] != nullptr &&
      (length < 24 || sizeof(Real) == 8))
    return make_whole_fft(job, widest);
  const bool staged = has_stages(length);
  const Way<Real> way =
      staged && !is_four_step<Real>(length) ? best_way<Real>(length, job.lines) : Way<Real>{};
  if (length % 2 == 1 && length > 16 && length < longest_sum<Real>(true) &&
      sum_cost<Real>(length, true) < way.cost) {
    return make_direct_dft(job, true);
  }
  if (!staged) return unstaged_fft(job);
  // A large prime cannot be the first stage, so a line may lack one that fills the vectors.
  const bool is_narrow =
      way.kernels != nullptr && 2 * way.kernels->width <= widest.width && length > 512;
  if (way.kernels == nullptr || is_narrow) {
    if (const std::int64_t rows = rows_for(length, widest); rows > 0)
      return make_four_step_fft(job, widest, rows);
  }
  return way.rest.empty() ? make_whole_fft(job, *way.kernels)
                          : make_matrix_fft(job, *way.kernels, way.first, way.rest);
}

template <class Real>
std::unique_ptr<LineFft<Real>> make_unfolded_real_fft(const LineJob<Real>& job) {
  const std::int64_t length = job.length;
  if (length % 2 == 1 && length >= 200 && has_stages(length)) return best_odd_real_fft(job);
  if (length < 2 || length >= longest_sum<Real>(false)) return nullptr;
  const std::int64_t core = length % 2 == 0 ? length / 2 : length;
  const double other = has_stages(core)
                           ? best_way<Real>(core, job.lines).cost + widening_cost<Real>(length)
                           : HUGE_VAL;
  return sum_cost<Real>(length, false) < other ? make_direct_dft(job, false) : nullptr;
}

template <class Real>
bool is_quicker_across(std::int64_t length, bool is_real, std::int64_t lines) {
  const Kernels<Real>& widest = *available_kernels<Real>()[0];
  const bool is_odd = length % 2 == 1;
  const std::int64_t core = is_real && !is_odd ? length / 2 : length;
  if (core <= 16 || core > 1024 || core % widest.width == 0 || !has_stages(core)) return false;
  double within = best_way<Real>(core, lines).cost;
  const bool is_widened = is_real && is_odd;
  if (is_widened) within += widening_cost<Real>(length);
  if (core % 2 == 1 && core < longest_sum<Real>(!is_widened))
    within = std::min(within, sum_cost<Real>(core, !is_widened));
  // For each vector: the two transposes, and a tile that grows out of the nearest cache.
  const auto points = static_cast<double>(core);
  const double moves =
      (is_real ? (is_odd ? 12 : 8 + widest.width) : 5 + widest.width) + points / 100;
  return points / widest.width * (RadixChooser(widest, core).cost_of(core) + moves) < within;
}

template bool is_quicker_across<float>(std::int64_t, bool, std::int64_t);
template bool is_quicker_across<double>(std::int64_t, bool, std::int64_t);
template std::unique_ptr<LineFft<float>> make_unfolded_real_fft(const LineJob<float>&);
template std::unique_ptr<LineFft<double>> make_unfolded_real_fft(const LineJob<double>&);
template std::unique_ptr<LineFft<float>> make_line_fft(const LineJob<float>&);
template std::unique_ptr<LineFft<double>> make_line_fft(const LineJob<double>&);
template bool is_four_step<float>(std::int64_t);
template bool is_four_step<double>(std::int64_t);

}  // namespace tilefft::cpu_backend
