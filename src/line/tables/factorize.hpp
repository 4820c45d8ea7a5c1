// Splits a length into the radices of its stages.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tilefft {

/// The largest prime with a butterfly of its own on the CPU. Past it, a GPU tries a chirp too.
inline constexpr int largest_radix_prime = 13;

/// What is left of `length` once its primes up to `largest_radix_prime` are divided out.
std::int64_t rough_part(std::int64_t length);

/// Whether a GPU has a butterfly for each prime of `length`.
bool has_butterflies(std::int64_t length);

/// Whether the lengths of a job's axes look chosen, such as 4096, 1000 or 1080 x 1920, and not like
/// those that data happens to have. Few do, so each may have GPU kernels of its own.
bool are_round(std::span<const std::int64_t> lengths);

/// So may a job of more points than this.
inline constexpr double most_shared_points = 1 << 25;

/// Smooth lengths that are rich in twos, from `least` up to the next power of two.
std::vector<std::int64_t> padded_lengths(std::int64_t least, int largest_odd_part = 45);

/// The smallest length from `least` up with no prime factor above `largest_prime`.
std::int64_t next_smooth(std::int64_t least, int largest_prime);
/// The greatest such length up to `most`.
std::int64_t previous_smooth(std::int64_t most, int largest_prime);

/// Every way to write a smooth `length` as falling radices of at most `max_radix`, in the fewest
/// stages or up to `extra_stages` more.
std::vector<std::vector<int>> radix_choices(int length, int max_radix, int extra_stages);

}  // namespace tilefft
