#include "gpu/plan/kernel_search.hpp"

#include "gpu/plan/banks.hpp"
#include "line/access.hpp"
#include "line/tables/factorize.hpp"
#include "tilefft/tile/modular.hpp"

namespace tilefft {
namespace {

constexpr int max_radix = 32;

/// For each thread. The longest lines would otherwise need more threads than have enough registers.
int max_values(int length) { return length > 16384 ? 48 : 32; }

/// The stages of a line on at most `threads` threads, each doing as few butterflies as it can.
tile::fft_shape share_out(const std::vector<int>& radices, int length, int threads) {
  tile::fft_shape fft;
  for (const int radix : radices) {
    int butterflies = (length / radix + threads - 1) / threads;
    while (length / radix % butterflies != 0) ++butterflies;
    fft.stages.push_back({radix, butterflies});
  }
  return fft;
}

}  // namespace

std::vector<tile::fft_shape> line_shapes(int length, tile::thread_order first,
                                         tile::thread_order last) {
  std::vector<tile::fft_shape> shapes;
  for (const std::vector<int>& radices : radix_choices(length, max_radix, 1)) {
    std::set<int> thread_counts{std::min(length / radices.back(), Hardware::max_block_threads)};
    for (const int radix : radices) {
      for (int butterflies = 1; radix * butterflies <= max_values(length); ++butterflies) {
        if (length / radix % butterflies == 0) thread_counts.insert(length / radix / butterflies);
      }
    }
    for (const int threads : thread_counts) {
      if (threads > Hardware::max_block_threads) break;
      shapes.push_back(share_out(radices, length, threads));
      auto& stages = shapes.back().stages;
      for (int i = 0; i < stages.size; ++i) stages[i].order = i == 0 ? first : last;
    }
  }
  return shapes;
}

std::set<int> line_counts(const LegPattern& pattern) {
  std::set<int> counts;
  for (const int unit : {1, pattern.source.adjacent, pattern.sink.adjacent}) {
    for (int lines = unit; lines <= 256; lines *= 2) counts.insert(lines);
  }
  return counts;
}

int rader_prime(long_index length) {
  constexpr long_index longest = 1 << 15;
  if (length >= longest) return 0;
  long_index prime = rough_part(length);
  if (prime == 1) return 0;
  for (int factor = largest_radix_prime; factor <= max_radix; ++factor) {
    while (prime % factor == 0 && prime > factor) prime /= factor;
  }
  const auto cofactor = static_cast<int>(length / prime);
  const bool suits = tile::is_prime(prime) && has_butterflies(prime - 1) &&
                     radix_choices(cofactor, max_radix, 0)[0].size() <= 2;
  return suits ? static_cast<int>(prime) : 0;
}

int rader_prime(const LineForm& form) {
  const bool suits = !form.filtered && form.source.chain.trend_terms == 0 && !form.finish.is_used();
  return suits ? rader_prime(form.core_length()) : 0;
}

std::vector<Cofactor> cofactors_of(const LineForm& form) {
  const auto length = static_cast<int>(form.core_length() / rader_prime(form));
  if (length == 1) return {{}};
  std::vector<Cofactor> cofactors;
  for (const std::vector<int>& radices : radix_choices(length, max_radix, 1)) {
    if (radices.size() <= 2)
      cofactors.push_back({radices[0], length / radices[0], starts_with_real_sum(form)});
  }
  return cofactors;
}

long_index least_padded_length(const LineForm& form) {
  return std::max(form.core_inputs() + form.core_results() - 1, form.core_length() + 1);
}

int least_shared_values(const LineKernel& line) {
  if (line.form.finish.is_used())
    return std::max(line.fft.lines * line.fft.length(), line.kept_values());
  const bool exchanges =
      line.fft.stages.size > 1 || line.load.used || line.store.used || line.uses_mirror();
  if (line.method == Method::rader) return line.lines() * line.load.layout.strides[0];
  return exchanges ? line.fft.lines * line.fft.length() : 0;
}

Ranking search(const Pass& pass, const Hardware& hardware, std::size_t count) {
  Ranking ranking(count);
  (pass.sum().used         ? search_sums
   : pass.legs.size() == 1 ? search_lines
                           : search_bricks)(pass, hardware, ranking);
  return ranking;
}

void lay_out(PassKernel& kernel, const Hardware& hardware) {
  int table_at = 0;
  for (int i = 0; i < kernel.lines.size; ++i) {
    LineKernel& line = kernel.lines[i];
    if (line.fft_count() > 1 && line.second_fft.stages.size == 0)
      line.second_fft = reversed(line.fft);
    const int bytes = hardware.shared_bytes_for(kernel.resident_blocks) -
                      (line.shares_offsets() ? line.lines() * kernel.offsets_bytes() : 0);
    const int values = line.fft.lines * line.fft.length();
    choose_shared_layouts(line, kernel.complex_bytes(),
                          std::clamp(bytes / kernel.complex_bytes() - line.shared_at, values,
                                     values + values / 2 + 16));
    line.table_at = table_at;
    table_at = line.fold_roots_at() + static_cast<int>(line.form.root_count());
  }
}

}  // namespace tilefft
