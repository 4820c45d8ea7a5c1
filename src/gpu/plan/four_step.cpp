#include "gpu/plan/four_step.hpp"

#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "gpu/plan/any_length.hpp"
#include "gpu/plan/kernel_search.hpp"
#include "line/tables/factorize.hpp"

namespace tilefft {
namespace {

constexpr long_index longest_factor = 16384;

/// Whether some shape keeps so many lines of a length with butterflies in registers.
bool fits_registers(long_index length, int value_bytes, const Hardware& hardware, int lines = 1) {
  if (lines * (length + 1) * value_bytes > hardware.block_shared_bytes) return false;
  const auto order = tile::thread_order::along_lines;
  const auto shapes = line_shapes(static_cast<int>(length), order, order);
  return std::any_of(shapes.begin(), shapes.end(), [&](const tile::fft_shape& fft) {
    int values = 0;
    for (const tile::fft_stage& stage : fft.stages)
      values = std::max(values, stage.radix * stage.butterflies);
    const int data = values * value_bytes / 4;
    const int threads = lines * fft.thread_count();
    return threads <= Hardware::max_block_threads && data <= 128 &&
           data + 20 <= registers_allowed(threads, 1);
  });
}

/// Weighs factors in copies of the data, as measured on an H100.
class Factoring {
 public:
  /// With a `longest_sum` the last pass sums, and can take lines of so many points.
  explicit Factoring(const LegKernels& kernels, long_index longest_sum = 0)
      : kernels_(kernels),
        value_bytes_(kernels.value_bytes),
        hardware_(kernels.hardware),
        longest_sum_(longest_sum) {}

  struct Choice {
    Dims factors;
    double cost = HUGE_VAL;
  };

  /// A real line's first factor is half as long, if it is even. A convolution takes its last factor
  /// once and the others twice.
  Choice best(long_index length, bool real, bool convolves, bool chirped = false) const {
    std::vector<std::pair<long_index, double>> divisors;
    for (long_index factor = 2; factor <= std::min(longest_factor, length / 2); ++factor) {
      if (length % factor == 0) divisors.emplace_back(factor, strided_cost(factor));
    }
    Choice best;
    const auto consider = [&](Dims factors, double cost, long_index last) {
      if (last > longest_factor || last < 2) return;
      if (longest_sum_ > 0) {
        cost += summing_cost(last);
      } else {
        cost = convolves ? 2 * cost + middle_cost(last)
                         : cost + strided_cost(last, real) - relay_gain(factors, real);
      }
      // Lines lie side by side along the outer factors, and too few of them waste sectors.
      cost +=
          (real ? 4.0 : 2.0) / static_cast<double>(factors[0]) + 2.0 / static_cast<double>(last);
      factors.push_back(last);
      if (cost < best.cost) best = {factors, cost};
    };
    for (const auto& [first, own_cost] : divisors) {
      double cost = chirped ? chirping_cost(first) : own_cost;
      if (real) cost = first % 2 == 0 ? (own_cost + strided_cost(first / 2)) / 2 : own_cost + 0.15;
      consider({first}, cost, length / first);
      for (const auto& [second, second_cost] : divisors) {
        if (length / first % second == 0 && cost + second_cost + 0.5 < best.cost)
          consider({first, second}, cost + second_cost, length / first / second);
      }
    }
    return best;
  }

  /// Of the smooth lengths from `least` up that are rich in twos.
  std::pair<long_index, Choice> best_padded(long_index least) const {
    std::pair<long_index, Choice> found;
    // The odd part goes to the first factor, whose passes have arithmetic to spare.
    for (const long_index padded : padded_lengths(least, 135)) {
      Choice choice = best(padded, false, true, true);
      // Its first and last passes move less, and it reads a filter as long as itself.
      choice.cost = (choice.cost - 0.3) * static_cast<double>(padded);
      if (choice.cost < found.second.cost) found = {padded, choice};
    }
    return found;
  }

  /// Whether a cluster can keep both factors on chip, in blocks that share a multiprocessor.
  bool fits_cluster(const Dims& factors, bool real) const {
    if (kernels_.take_any_length || factors.size() != 2 ||
        !has_butterflies(factors[0] * factors[1]))
      return false;
    const int blocks = hardware_.max_cluster;
    const long_index share = cluster_share(factors[1], blocks);
    const long_index rows = real ? factors[0] / 2 + 1 : factors[0];
    const long_index values = (rows | 1) * share + 16 * std::max(factors[0], factors[1]);
    return blocks > 1 && share > 0 && 2 * values * value_bytes_ <= hardware_.block_shared_bytes;
  }

 private:
  bool takes_rader(long_index factor, bool filtered) const {
    return !filtered && !kernels_.take_any_length && rader_prime(factor) > 0;
  }

  /// The fraction of a block's shared memory that one line takes.
  double fraction_of(long_index factor, bool filtered = false) const {
    const double padding =
        kernels_.have_butterflies(factor) || takes_rader(factor, filtered) ? 1 : 2.2;
    return padding * static_cast<double>(factor * value_bytes_) / hardware_.block_shared_bytes;
  }

  double arithmetic_cost(long_index factor, bool filtered = false) const {
    if (std::has_single_bit(static_cast<std::uint64_t>(factor))) return 0;
    if (!kernels_.have_butterflies(factor)) return takes_rader(factor, filtered) ? 0.45 : 0.7;
    return next_smooth(factor, 7) == factor ? 0.04 : 0.15;
  }

  /// `ragged` runs do not start on a sector, and need twice as many lines side by side.
  double strided_cost(long_index factor, bool ragged = false) const {
    if (fraction_of(factor) > 0.3) return HUGE_VAL;
    const double fraction = fraction_of(factor) * (ragged ? 2.2 : 1);
    return (1 + 1.5 * fraction + 15 * fraction * fraction) * (1 + arithmetic_cost(factor));
  }

  /// What the first two of three passes save as a relay. Its slices are a cache line wide.
  double relay_gain(const Dims& factors, bool real) const {
    if (factors.size() < 2 || !has_butterflies(factors[0] * factors[1])) return 0;
    const double slice_bytes = 128.0 * static_cast<double>(factors[0] * factors[1]);
    const double filled = slice_bytes / std::max(hardware_.size.l2_bytes, 1);
    return filled > 0.2 ? 0 : (real ? 0.35 : 0.48) - 0.5 * filled;
  }

  /// Of the first or last pass of a convolution with a chirp.
  double chirping_cost(long_index factor) const {
    const double fraction = fraction_of(factor);
    if (fraction > 0.3) return HUGE_VAL;
    return (0.85 + 2 * std::sqrt(std::max(fraction, 0.01))) * (1 + arithmetic_cost(factor) / 2);
  }

  /// Of the middle pass of a convolution, which has the product between two FFTs.
  double middle_cost(long_index factor) const {
    const double fraction = fraction_of(factor, true);
    if (fraction > (arithmetic_cost(factor) == 0 ? 0.6 : 0.3)) return HUGE_VAL;
    return (1.12 + 1.4 * fraction) * (1 + 3 * arithmetic_cost(factor, true));
  }

  /// Of a last pass that sums, and so only reads.
  double summing_cost(long_index factor) const {
    const double fraction = static_cast<double>(factor) / static_cast<double>(longest_sum_);
    return fraction > 1 ? HUGE_VAL : (0.6 + 0.3 * fraction) * (1 + 3 * arithmetic_cost(factor));
  }

  const LegKernels& kernels_;
  int value_bytes_;
  const Hardware& hardware_;
  long_index longest_sum_;
};

Mapping outer_mapping(const LineForm& form, const LineSide& side) {
  if (side.map.is_used()) return side.map;
  return {.circle = form.length, .arc = side.arc, .length = form.length};
}

/// Whether a relay beats a cluster. Lengths other than powers of two fill a large cluster's shares
/// and warps unevenly, while real lines and small batches gain too little from a relay.
bool prefers_relay(const Leg& leg, const LegKernels& kernels) {
  const long_index length = leg.form.length;
  double bytes = kernels.value_bytes;
  for (const long_index extent : leg.before) bytes *= static_cast<double>(extent);
  return !leg.real_in && !std::has_single_bit(static_cast<std::uint64_t>(length)) &&
         length * kernels.value_bytes > kernels.hardware.block_shared_bytes &&
         bytes > 2.0 * kernels.hardware.size.l2_bytes;
}

/// The legs of one line, by the factor that they transform.
class FourStep {
 public:
  FourStep(const Leg& leg, const Dims& factors, const Chirp& chirp)
      : leg_(leg),
        factors_(factors),
        chirp_(chirp),
        length_(chirp.padded > 0 ? chirp.padded : leg.form.length),
        real_(chirp.padded == 0 && (leg.real_in || leg.real_out)) {}

  Route route() const {
    const int last = factors_.size() - 1;
    const bool convolves = leg_.form.filtered || chirp_.padded > 0;
    const bool backwards = !convolves && leg_.real_out;
    Route route;
    for (int i = 0; i <= last && !backwards; ++i)
      route.push_back({part(i, true, convolves && i == last)});
    for (int i = backwards ? last : last - 1; i >= 0 && (convolves || backwards); --i)
      route.push_back({part(i, false, true)});
    for (std::vector<Leg>& pass : route) pass[0].part.last_is_fastest = convolves || backwards;

    Leg& first = route.front()[0];
    Leg& final = route.back()[0];
    first.part.begins = final.part.ends = true;
    Mapping& source = first.form.source.map = outer_mapping(leg_.form, leg_.form.source);
    Mapping& sink = final.form.sink.map = outer_mapping(leg_.form, leg_.form.sink);
    first.form.source.roots = leg_.form.source.roots;
    final.form.sink.roots = leg_.form.sink.roots;
    source.step = length_ / first.form.length;
    sink.step = length_ / final.form.length;
    if (leg_.real_out && !leg_.real_in) source.halved = factors_[0];
    if (leg_.real_in && !leg_.real_out) sink.halved = factors_[0];
    source.chirped = chirp_.inputs;
    sink.chirped = chirp_.results;
    if (chirp_.padded > 0)
      source.half_reciprocal = sink.half_reciprocal = reciprocal_of(2 * chirp_.length);
    sink.real = leg_.real_out;
    return route;
  }

 private:
  /// A leg on the way to the spectrum has its twiddle on load, and one on the way back on store.
  Leg part(int index, bool there, bool back) const {
    Leg leg = leg_;
    const long_index factor = factors_[index];
    const bool real = real_ && index == 0;
    const Arc half = whole_arc(real ? factor / 2 + 1 : factor);
    leg.form = form_of(factor, there ? whole_arc(factor) : half, there ? half : whole_arc(factor),
                       real && there, real && back);
    leg.part = {.factors = factors_,
                .extents = factors_,
                .index = index,
                .starts = factors_,
                .chirp = chirp_};
    if (real_) leg.part.extents[0] = factors_[0] / 2 + 1;

    long_index before = 1;
    for (int i = 0; i < factors_.size(); ++i) {
      const long_index after = length_ / before / factors_[i];
      leg.part.starts[i] = index == 0 ? (i > 0 ? after : 0) : (i < index ? before : 0);
      before *= factors_[i];
      if (i != index || index == 0) continue;
      // A chirp pads the line, up to four times.
      const RootTable twiddles = root_table(before, has_butterflies(factor) ? before : 4 * before);
      if (there) leg.form.source.roots = twiddles;
      if (back) leg.form.sink.roots = twiddles;
    }
    leg.form.filtered = there && back;
    if (leg.form.filtered && leg_.form.filtered)
      leg.form.filter_map = {length_ / factor, real_ ? length_ : 0};
    return leg;
  }

  const Leg& leg_;
  Dims factors_;
  Chirp chirp_;
  long_index length_;
  bool real_;
};

}  // namespace

bool LegKernels::have_butterflies(long_index length) const {
  return take_any_length ? rough_part(length) == 1 : has_butterflies(length);
}

bool fits_one_block(const LineForm& form, bool strided, const LegKernels& kernels) {
  const int value_bytes = kernels.value_bytes;
  const Hardware& hardware = kernels.hardware;
  if (kernels.take_any_length) return fits_any_length(form, strided, value_bytes, hardware);
  const long_index length = form.core_length();
  if (has_butterflies(length)) {
    const long_index sector_values = strided ? 32 / value_bytes : 1;
    if (length * sector_values * value_bytes > hardware.block_shared_bytes) return false;
    if (length <= 1024 || fits_registers(length, value_bytes, hardware)) return true;
    if (rough_part(length) == 1) return false;
  }
  if (const int prime = strided ? 0 : rader_prime(form);
      prime > 0 &&
      fits_registers(prime - 1, value_bytes, hardware, static_cast<int>(length / prime)))
    return true;
  const auto lengths = padded_lengths(least_padded_length(form));
  return std::any_of(lengths.begin(), lengths.end(), [&](long_index padded) {
    return fits_registers(padded, value_bytes, hardware);
  });
}

bool has_short_factors(long_index length, const LegKernels& kernels) {
  return !Factoring(kernels).best(length, false, true).factors.empty();
}

Route four_step_route(const Leg& leg, bool strided, const LegKernels& kernels) {
  const Factoring factoring(kernels);
  const LineForm& form = leg.form;
  const bool real = leg.real_in || leg.real_out;
  Factoring::Choice choice = factoring.best(form.length, real, form.filtered);
  Chirp chirp;
  if (!form.filtered && (!kernels.have_butterflies(form.length) || choice.factors.empty())) {
    constexpr long_index shortest_padded = 1024;
    const long_index inputs = std::max<long_index>(form.source.arc.index_end(), 1);
    const long_index results = form.sink.arc.index_end();
    const auto [padded, other] =
        factoring.best_padded(std::max(inputs + results - 1, shortest_padded));
    if (other.cost < choice.cost * static_cast<double>(form.length) / (real ? 2 : 1)) {
      chirp = {form.length, inputs, results, padded};
      choice = other;
    }
  }
  if (choice.factors.empty()) {
    throw Unsupported(
        fmt::format("axis {}: a line of {} points is more than three passes of sm_{} can "
                    "transform. Use a shorter one.",
                    leg.axis, form.length, kernels.hardware.architecture));
  }
  if (leg.before.size() + choice.factors.size() > wide_batch_axes + 2) {
    throw Unsupported(
        fmt::format("axis {}: a line of {} points is split into {} axes, so an array of {} has too "
                    "many. Merge batch axes until it has {}.",
                    leg.axis, form.length, choice.factors.size(), leg.before.size(),
                    wide_batch_axes + 2 - choice.factors.size()));
  }
  Route route = FourStep(leg, choice.factors, chirp).route();
  if (route.size() == 2 && !strided && !leg.real_out && !prefers_relay(leg, kernels) &&
      factoring.fits_cluster(choice.factors, real))
    return {{route[0][0], route[1][0]}};
  return route;
}

Route summing_four_step_route(const Leg& leg, long_index longest, const LegKernels& kernels) {
  const Dims factors =
      Factoring(kernels, longest).best(leg.form.length, leg.real_in, false).factors;
  if (factors.empty() || leg.before.size() + factors.size() > wide_batch_axes + 1) return {};
  Route route = FourStep(leg, factors, {}).route();
  for (std::vector<Leg>& pass : route) pass[0].part.last_is_fastest = true;
  return route;
}

}  // namespace tilefft
