#include "gpu/plan/any_length.hpp"

#include <bit>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpu/plan/kernel_search.hpp"
#include "line/tables/chirp.hpp"
#include "line/tables/factorize.hpp"
#include "line/tables/twiddles.hpp"

namespace tilefft {
namespace {

/// What a `Divisor` can divide.
constexpr long_index longest_padded = 1 << 15;
/// This many threads, and this many blocks, keep a large GPU busy.
constexpr long_index resident_threads = 1 << 15;
constexpr int most_line_bits = 6;
/// For the gap after a line, and its offsets.
constexpr int spare_values = 32 + sizeof(Offsets) / 8;
constexpr long_index resident_blocks = 256;

int bits_for(long_index count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

/// The last keeps its threads in different banks if it is the largest, or is odd.
std::vector<int> radices_of(int length) {
  if (length == 1) return {};
  const auto choices = radix_choices(length, any_length_radix, 0);
  std::vector<int> radices = *std::ranges::max_element(choices, {}, [](const auto& choice) {
    return std::pair{choice[0] == any_length_radix, choice.back()};
  });
  const auto last = std::ranges::max_element(radices, {}, [](int radix) {
    return std::tuple{radix == any_length_radix, radix % 2, radix};
  });
  std::rotate(last, last + 1, radices.end());
  return radices;
}

long_index padded_length(const LineForm& form) {
  const long_index length = form.core_length();
  if (rough_part(length) == 1 || length > longest_padded) return length;
  const auto cost = [](long_index padded) { return padded * (2 + (bits_for(padded) + 3) / 4); };
  return std::ranges::min(padded_lengths(least_padded_length(form), 15), {}, cost);
}

/// With its gaps, at the most.
long_index line_bytes(long_index padded, int value_bytes) {
  return (padded + padded / 8 + 272) * value_bytes;
}

/// Where each bin lies on the way up: its digits are reversed.
int reversed_index(const AnyLengthShape& shape, int k) {
  int index = 0;
  for (const AnyLengthStage& stage : shape.stages) {
    index += k % stage.radix * stage.span;
    k /= stage.radix;
  }
  return index;
}

void choose_gaps(AnyLengthShape& shape, int value_bytes) {
  const int banks = 128 / value_bytes;
  if (shape.stages.size > 1) {
    const int last = shape.stages[shape.stages.size - 1].radix;
    shape.by_last_radix = Divisor::of(last);
    shape.run_gap = last % 2 == 0 ? 1 : 0;
    // Neighbouring threads read neighbouring bins.
    const auto conflicts = [&](int gap) {
      shape.span_gap = gap;
      std::vector<int> hits(banks);
      for (int k = 0; k < banks; ++k) ++hits[shape.place_of(reversed_index(shape, k)) % banks];
      return std::ranges::max(hits);
    };
    std::pair best{conflicts(0), 0};
    for (int gap = 1; gap < banks && 8 * gap <= shape.stages[0].span; ++gap)
      best = std::min(best, {conflicts(gap), gap});
    shape.span_gap = best.second;
  }
  for (int i = 0; i < shape.stages.size; ++i)
    shape.stages[i].pitch = shape.place_of(shape.stages[i].span);
}

void choose_stages(AnyLengthShape& shape, const LineForm& form, int value_bytes) {
  auto at = static_cast<int>(form.root_count());
  int done = 1;
  for (const int radix : radices_of(shape.padded)) {
    const int span = shape.padded / done / radix;
    AnyLengthStage stage{radix, span, Divisor::of(span), 1, {}, {done, span}};
    for (int up = 0; up < (shape.chirped || form.filtered ? 2 : 1); ++up) {
      stage.twiddles_at[up] = at;
      for (int power = 1; power < radix; power = tile::next_twiddle_power(radix, power))
        at += stage.row_lengths[up];
    }
    shape.stages.push_back(stage);
    done *= radix;
  }
  choose_gaps(shape, value_bytes);
  shape.chirp_spectrum_at = at;
  shape.chirp_at = at + (shape.chirped ? shape.place_of(shape.padded - 1) + 1 : 0);
  const long_index chirp = std::max(form.core_inputs(), form.core_results());
  shape.places_at = shape.chirp_at + (shape.chirped ? static_cast<int>(chirp) : 0);
}

/// For the sums of every thread of a block.
int trend_bytes(const LineForm& form) {
  return form.source.chain.trend_terms > 0 ? 4 * 4 * any_length_threads(4) : 0;
}

/// The values of a line's plain copy, or 0 if the kernel for every small job cannot take the line.
int copy_pitch(const Pass& pass, const AnyLengthShape& shape, const Hardware& hardware) {
  const LineForm& form = pass.legs[0].form;
  if (form.source.map.step > 1 || form.sink.map.step > 1 || form.is_twiddled() || form.fits_trend)
    return 0;
  const long_index pitch = (form.source.map.is_used() ? form.source.map.circle : form.length) | 1;
  const long_index bytes =
      (shape.place_of(shape.padded) + spare_values + pitch) * pass.complex_bytes();
  return bytes + trend_bytes(form) <= hardware.shared_bytes_for(1) ? static_cast<int>(pitch) : 0;
}

/// A small job takes fewer values to a thread and fewer lines to a block, to fill the GPU.
void choose_threads(AnyLengthShape& shape, const Pass& pass, const Hardware& hardware) {
  const auto [source, sink, filter] = pattern_of(pass, 0);
  const int value_bytes = pass.complex_bytes();
  const long_index count = pass.batch.count;
  const int most_bits = bits_for(any_length_threads(value_bytes / 2));
  const long_index points = pass.legs[0].form.fits_trend ? pass.legs[0].form.length : shape.padded;
  const long_index values =
      std::clamp<long_index>(count * points / resident_threads, shape.copy_pitch > 0 ? 1 : 4, 16);
  shape.thread_bits = std::min(bits_for((3 * points / 4 + values) / values), most_bits);

  // Neighbours move in runs of a cache line if there is room, and of a sector if there is not.
  const int adjacent = bits_for(std::max(source.adjacent, sink.adjacent));
  const int sector = std::min(adjacent, bits_for(32 / value_bytes));
  const int run = std::min(adjacent, bits_for(128 / value_bytes));
  const int reserved = shape.copy_pitch > 0 ? trend_bytes(pass.legs[0].form) : 0;
  const auto fits = [&](int bits, int blocks) {
    const int values = shape.place_of(shape.padded) + spare_values + shape.copy_pitch;
    return values * value_bytes << bits <= hardware.shared_bytes_for(blocks) - reserved;
  };
  int bits = std::min({std::max(7 - shape.thread_bits, run), bits_for(count), most_line_bits});
  while (bits > sector && bits + shape.thread_bits > 6 &&
         (count >> bits < resident_blocks || !fits(bits, 2)))
    --bits;
  while (bits > 0 && !fits(bits, 1)) --bits;
  shape.line_bits = bits;
  shape.thread_bits = std::min(shape.thread_bits, most_bits - bits);
  shape.source.interleave_bits =
      std::min(bits, source.adjacent < max_adjacent ? bits_for(source.adjacent) : bits);
  shape.sink.interleave_bits =
      std::min(bits, sink.adjacent < max_adjacent ? bits_for(sink.adjacent) : bits);

  // In a stage, a few lines side by side and a few points of each fill the banks.
  const int apart = std::max(128 / value_bytes >> bits, 1);
  shape.line_pitch = shape.place_of(shape.padded - 1) + 1;
  while (bits > 0 && shape.line_pitch % (2 * apart) != apart) ++shape.line_pitch;
}

/// A line is a sum here, and its threads are the adders.
AnyLengthShape shape_of_sums(const Pass& pass) {
  constexpr int bits = 9;
  AnyLengthShape shape;
  shape.thread_bits = std::min(bits_for((pass.terms.count + 3) / 4),
                               pass.batch.count >= resident_blocks ? bits - 2 : bits);
  shape.line_bits = bits - shape.thread_bits;
  return shape;
}

LineForm class_of(const LineForm& form) {
  LineForm known = form;
  for_each_number(known, LineForm{}, [](long_index& number, long_index) {
    number = number == 0 ? is_zero : (number < long_number ? is_short : is_long);
  });
  for (const auto& [side, actual] :
       {std::pair{&known.source, &form.source}, {&known.sink, &form.sink}}) {
    if (actual->arc.head.count == form.length) side->arc.head.count = is_all;
    if (actual->map.is_used() && actual->map.arc.head.count == actual->map.all())
      side->map.arc.head.count = is_all;
  }
  return known;
}

}  // namespace

bool fits_any_length(const LineForm& form, bool strided, int value_bytes,
                     const Hardware& hardware) {
  const long_index padded = padded_length(form);
  // Past this a block has its multiprocessor to itself, and two passes are quicker.
  const long_index most = std::min(hardware.block_shared_bytes, 160 << 10);
  return padded <= longest_padded &&
         line_bytes(padded, value_bytes) * (strided && padded > 1024 ? 32 / value_bytes : 1) <=
             most;
}

AnyLengthKernel any_length_kernel(const Pass& pass, bool takes_any_form, const Hardware& hardware) {
  LineForm form = pass.legs[0].form;
  AnyLengthShape shape{.trend_pieces = pass.trend_pieces};
  if (form.sum.used) {
    shape = shape_of_sums(pass);
  } else {
    for (const auto& [side, order] :
         {std::pair{&form.source, &shape.source}, {&form.sink, &shape.sink}}) {
      if (!side->is_twiddled()) continue;
      order->reciprocal = reciprocal_of(side->roots.period);
      side->roots = {1, 1};
    }
    if (!form.fits_trend) shape.padded = static_cast<int>(padded_length(form));
    shape.chirped = shape.padded > form.core_length();
    shape.length = static_cast<int>(form.core_length());
    shape.inputs = static_cast<int>(form.core_inputs());
    shape.results = static_cast<int>(form.result_count());
    choose_stages(shape, form, pass.complex_bytes());
    if (takes_any_form) shape.copy_pitch = copy_pitch(pass, shape, hardware);
    takes_any_form = shape.copy_pitch > 0;
    for (LineSide* side : {&form.source, &form.sink})
      side->paired &= !takes_any_form || !side->real;
    choose_threads(shape, pass, hardware);
  }
  const int sums =
      (form.source.chain.trend_terms > 0 ? 2 : (form.sum.used ? 1 : 0)) * shape.threads();
  const int lines = shape.lines() * (shape.line_pitch + shape.copy_pitch);
  shape.offsets_at = shape.copy_pitch > 0 ? lines + sums : std::max(lines, sums);
  const int offsets = form.sum.used ? 0 : shape.lines() * static_cast<int>(sizeof(Offsets));
  return {pass.compute,
          form,
          shape,
          takes_any_form ? std::nullopt : std::optional(class_of(form)),
          (pass.batch.count + shape.lines() - 1) / shape.lines() * shape.trend_pieces.blocks(),
          shape.offsets_at * pass.complex_bytes() + offsets};
}

std::string describe(const AnyLengthKernel& kernel) {
  const AnyLengthShape& shape = kernel.shape;
  if (kernel.form.fits_trend)
    return shape.trend_pieces.reads_line() ? "sums for the trends" : "fits the trends";
  std::vector<int> radices;
  for (const AnyLengthStage& stage : shape.stages) radices.push_back(stage.radix);
  if (radices.empty()) radices = {1};
  return fmt::format(
      "{}radices {} on {} lines, in {} kernel for any length; {} threads, {} bytes shared",
      shape.chirped ? fmt::format("Bluestein at {}, ", shape.padded) : "",
      fmt::join(radices, " x "), shape.lines(), kernel.form_class ? "a" : "the", shape.threads(),
      kernel.shared_bytes);
}

template <class Real>
std::vector<tile::complex<Real>> any_length_table(const AnyLengthKernel& kernel) {
  const LineForm& form = kernel.form;
  const AnyLengthShape& shape = kernel.shape;
  std::vector<tile::complex<Real>> table;
  const auto append_bytes = [&](const void* data, std::size_t bytes) {
    const std::size_t at = table.size();
    table.resize(at + bytes / sizeof(table[0]) + 1);
    std::memcpy(static_cast<void*>(&table[at]), data, bytes);
  };
  if (form.sum.used) append_bytes(&form, sizeof(form));
  if (form.sum.used || form.fits_trend) return table;

  append_line_roots(form, table);
  std::vector<int> places(shape.padded);
  std::vector<int> bins(shape.padded);
  for (int k = 0; k < shape.padded; ++k) {
    const int reversed = reversed_index(shape, k);
    bins[reversed] = k;
    places[k] = shape.place_of(shape.chirped ? k : reversed);
  }
  const Roots roots(shape.padded);
  for (const AnyLengthStage& stage : shape.stages) {
    const int done = stage.row_lengths[0];
    for (int up = 0; up < (shape.chirped || form.filtered ? 2 : 1); ++up) {
      for (int power = 1; power < stage.radix;
           power = tile::next_twiddle_power(stage.radix, power)) {
        for (int i = 0; i < stage.row_lengths[up]; ++i) {
          const int first = up == 1 ? i * done : bins[i * stage.radix * stage.span] * stage.span;
          table.push_back(roots.at<Real>(long_index{power} * first));
        }
      }
    }
  }
  if (shape.chirped) {
    std::vector<tile::complex<Real>> chirp;
    append_chirp_tables({form.core_length(), form.core_inputs(), form.core_results(), shape.padded},
                        chirp);
    table.resize(shape.chirp_at);
    for (int i = 0; i < shape.padded; ++i)
      table[shape.chirp_spectrum_at + shape.place_of(i)] = chirp[bins[i]];
    table.insert(table.end(), chirp.begin() + shape.padded, chirp.end());
  }
  append_bytes(places.data(), places.size() * sizeof(int));
  return table;
}

template std::vector<tile::complex<float>> any_length_table(const AnyLengthKernel&);
template std::vector<tile::complex<double>> any_length_table(const AnyLengthKernel&);

}  // namespace tilefft
