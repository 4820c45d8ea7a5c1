#include <tilefft/tile.hpp>

namespace tile = tilefft::tile;
using Shape = tile::block_fft<float, 1000, 2>;

__global__ void first_block(Shape::value_type* rows, const Shape::value_type* twiddles) {
  const tile::tensor_view<Shape::value_type, 2> view{rows, {2, 1000}, {1000, 1}};
  const auto window =
      tile::make_tile_window(view, tile::sequence<2, 1000>{}, {0, 0}, Shape::input_distribution{});
#include "tile_1.inc"
  static_cast<void>(spectrum);
}

#include "tile_2.inc"

// A kernel's parameters can name each part's value type.
using Any = tile::bluestein_fft<float, 47>;
__global__ void names_values(Any::value_type*, tile::fft_pair<Shape>::value_type*) {}

template <class Part>
__global__ void there_and_back(tile::complex<double>* rows, const tile::complex<double>* twiddles) {
  __shared__ tile::complex<double> shared[Part::shared_size];
  const tile::cuda_block<Part::thread_count> block;
  using Input = typename Part::input_distribution;
  const auto values =
      tile::generate_tile<tile::complex<double>, Input>(block, [&](auto x) { return rows[x[1]]; });
  const auto spectrum = Part::forward(block, values, shared, twiddles);
  tile::visit_tile(
      block,
      Part::inverse(block, tile::redistribute<Input>(block, spectrum, shared), shared, twiddles),
      [&](auto x, auto value) { rows[x[1]] = value; });
}

// Named structs, since nvcc cannot spell a shape among a kernel's template arguments.
struct Rader : tile::rader_fft<double, 97> {};
struct Bluestein : tile::bluestein_fft<double, 47> {};

void run_both_parts(tile::complex<double>* rows, tile::complex<double>* twiddles) {
  Rader::fill_twiddles(twiddles);
  there_and_back<Rader><<<1, Rader::thread_count>>>(rows, twiddles);
  Bluestein::fill_twiddles(twiddles);
  there_and_back<Bluestein><<<1, Bluestein::thread_count>>>(rows, twiddles);
}

#include "tile_3.inc"
static_assert(Layout::thread_count == 4);

#include "tile_4.inc"

struct Powers {
  using distribution = Samples::distribution;
  float* first;

  __device__ void prepare(tile::multi_index<2>, Shape::value_type& value) const {
    value = value * conj(value);
  }
  __device__ void store(tile::multi_index<2> x, Shape::value_type value) const {
    first[x[0] * 1000 + x[1]] = value.re;
  }
};

__global__ void own_windows(const short* samples, float* powers) {
  const tile::cuda_block<> block;
  tile::store_tile(block, Powers{powers}, tile::load_tile(block, Samples{samples}));
}
