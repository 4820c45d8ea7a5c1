// Each FAULT is a misuse that the compiler must refuse in words. With none, the file compiles.
#include "tile/distributions.hpp"

namespace tilefft::testing {

using tile::sequence;

int misuse() {
  auto tensor = labelled_tile<Interleaved>(Thread{0});
#if FAULT == 1
  return tile_distribution<encoding{.h_lengths = {{2, 2}}, .y_majors = {1}, .y_minors = {0}}>::rank;
#elif FAULT == 2
  return tile_distribution<encoding{
      .h_lengths = {{2}}, .y_majors = {1, 1}, .y_minors = {0, 0}}>::rank;
#elif FAULT == 3
  return tile_distribution<encoding{
      .r_lengths = {2}, .h_lengths = {{2}}, .y_majors = {0, 1}, .y_minors = {0, 0}}>::rank;
#elif FAULT == 4
  return tensor[tile::make_tuple(sequence<2>{}, sequence<0, 0>{})];
#elif FAULT == 5
  return tensor.get_y_sliced_thread_data(sequence<0, 1, 0>{}, sequence<2, 2, 2>{})[0];
#elif FAULT == 6
  shuffle_tile(tensor, labelled_tile<RowPerThread>(Thread{0}));
#endif
  return tensor.get_y_sliced_thread_data(sequence<0, 1, 0>{}, sequence<2, 1, 2>{})[0];
}

}  // namespace tilefft::testing
