// The lines of one axis that a block takes in one turn, as the load, the core and the store all see
// them. `Site` says where they are (see line_site.hpp). This adds which of them a thread holds, and
// when it works out that line's place, which decides how early the compiler issues the loads.
#pragma once

#include "gpu/kernels/line_site.hpp"
#include "tilefft/tile/block_fft.hpp"

namespace tilefft::kernels {

template <class GroupSite, tile::thread_block Block>
class LineGroup {
 public:
  using Site = GroupSite;
  using Place = typename Site::Place;
  using Complex = typename Site::Complex;
  using FirstFft = tile::basic_block_fft<typename Site::Real, Site::kernel.fft>;
  using LastFft = tile::basic_block_fft<typename Site::Real, Site::kernel.last_fft()>;
  using Input = typename FirstFft::input_distribution;
  using Output = typename LastFft::output_distribution;

  static constexpr Method method = Site::kernel.method;
  static constexpr int lines = Site::kernel.lines();
  /// The core's.
  static constexpr int length = static_cast<int>(Site::kernel.form.core_length());

  const Block& block;
  const Site& site;
  const LineForm& form;
  Complex* shared;

  TILEFFT_INLINE LineGroup(const Block& threads, const Site& where, const LineForm& what)
      : block(threads), site(where), form(what), shared(where.shared() + shared_at) {}

  /// Bluestein's tiles are longer than the line.
  TILEFFT_INLINE static constexpr bool exists(int k) {
    return method != Method::bluestein || k < length;
  }

  TILEFFT_INLINE const Complex* twiddles() const { return site.table() + table_at; }
  TILEFFT_INLINE const Complex* fold_roots() const { return site.table() + fold_roots_at; }

  TILEFFT_INLINE void before_loads() {
    if constexpr (shares_offsets) {
      if (block.thread() < lines) shared_places()[block.thread()] = site.locate(block.thread());
    }
    if constexpr (keeps_place_early) kept_ = site.locate(own_line<Input>());
  }

  TILEFFT_INLINE void after_loads() {
    site.after_loads();
    if constexpr (keeps_place && !keeps_place_early) kept_ = site.locate(own_line<Input>());
  }

  /// The line that this thread holds in `Distribution`.
  template <class Distribution>
  TILEFFT_INLINE int own_line() const {
    return Distribution::calculate_index(block.thread())[0];
  }

  /// Its place, once the loads are issued.
  template <class Distribution>
  TILEFFT_INLINE Place own_place() const {
    if constexpr (keeps_place) return kept_;
    return site.locate(own_line<Distribution>());
  }

  /// That of the line whose spectrum it holds.
  TILEFFT_INLINE Place filter_place() const {
    using Spectrum = typename Choice<method == Method::bluestein, Output,
                                     typename FirstFft::output_distribution>::type;
    if constexpr (Site::kernel.follows_filter()) return site.locate(own_line<Spectrum>());
    return own_place<Spectrum>();
  }

  TILEFFT_INLINE auto own_reader() const {
    return site.template own_points<Operand::source, Input>(
        form, keeps_place_early ? kept_ : site.locate(own_line<Input>()), fold_roots());
  }

  /// Those of all the lines, for a staged side, whose threads each meet many. They can be read
  /// from the first barrier after `before_loads`.
  static constexpr bool shares_offsets = Site::kernel.shares_offsets();
  TILEFFT_INLINE Place* shared_places() const {
    return reinterpret_cast<Place*>(shared + offsets_at);
  }

  /// Value M - k of a line whose values wait in shared memory, given value k.
  TILEFFT_INLINE Complex mirror_of(tile::multi_index<2> x, const Complex& value) const {
    constexpr tile::shared_layout layout = Site::kernel.mirror;
    return x[1] == 0 ? value : shared[layout.offset(tile::multi_index<2>{x[0], length - x[1]})];
  }

 private:
  static constexpr int shared_at = Site::kernel.shared_at;
  static constexpr int offsets_at = Site::kernel.shared_values();
  static constexpr int table_at = Site::kernel.table_at;
  static constexpr int fold_roots_at = Site::kernel.fold_roots_at();
  static constexpr bool keeps_place = Site::kernel.keeps_place();
  /// Given the place before the loads are issued, the compiler delays them behind the twiddles.
  /// That pays only in the middle pass of a convolution so long that its twiddles miss the cache.
  static constexpr bool keeps_place_early =
      keeps_place && Site::kernel.form.filtered && length >= 4096;

  Place kept_{};
};

}  // namespace tilefft::kernels
