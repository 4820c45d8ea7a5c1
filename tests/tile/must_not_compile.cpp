// Each FAULT is a misuse that the compiler must refuse in words. With none, the file compiles.
#include "tile/distributions.hpp"

namespace tilefft::testing {

using tile::sequence;

/// A user's block that states its size.
template <int Threads>
struct Team : Thread {
  static constexpr int max_threads = Threads;
};

template <class Fft, class Block>
void transform(const Block& block) {
  Fft::forward(block, {}, nullptr, nullptr);
}

template <class T>
auto window_on(T* data) {
  return make_tile_window(tile::tensor_view<T, 2>{data, {4, 8}, {8, 1}}, sequence<4, 8>{}, {0, 0},
                          Interleaved{});
}

int misuse(int* memory) {
  [[maybe_unused]] const tile::single_thread alone;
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
#elif FAULT == 7
  transform<tile::block_fft<float, 64, 1>>(alone);
#elif FAULT == 8
  transform<tile::block_fft<float, 16, 4>>(Team<3>{});
#elif FAULT == 9
  labelled_tile<Interleaved>(alone);
#elif FAULT == 10
  update_tile(alone, tensor, [](auto, int&) {});
#elif FAULT == 11
  visit_tile(alone, tensor, [](auto, int) {});
#elif FAULT == 12
  load_tile(alone, window_on(memory));
#elif FAULT == 13
  store_tile(alone, window_on(memory), tensor);
#elif FAULT == 14
  tile::redistribute<OneThread>(alone, tensor, memory);
#elif FAULT == 15
  tile::redistribute<Interleaved>(alone, labelled_tile<OneThread>(alone), memory);
#elif FAULT == 16
  tile::redistribute<Reordered>(alone, tensor, memory);
#elif FAULT == 17
  get_x_indices_from_distributed_indices(alone, Interleaved{},
                                         tile::make_tuple(sequence<0>{}, sequence<0, 0>{}));
#elif FAULT == 18
  return tile::block_fft<float, 0>::length;
#elif FAULT == 19
  return tile::block_fft<float, 64, -1>::length;
#elif FAULT == 20
  return tile::block_fft<float, 64, 1, 0>::length;
#elif FAULT == 21
  return tile::block_fft<float, 1 << 20, 1 << 20>::length;
#elif FAULT == 22
  return tile::block_fft<float, 512, 1, 2>::length;
#elif FAULT == 23
  return tile::block_fft<int, 64>::length;
#elif FAULT == 24
  return tile::basic_block_fft<float, tile::fft_shape{1, {{8, 3}, {8, 1}}}>::length;
#elif FAULT == 25
  transform<tile::basic_block_fft<float, tile::fft_shape{1, {{8, 1}, {8, 1}}}>>(Thread{0});
#elif FAULT == 26
  tile::redistribute<RowPerThread, tile::shared_layout{{7, 1}}>(Thread{0}, tensor, memory);
#elif FAULT == 27
  return tile::tensor_view<int, 2, 2>::rank;
#elif FAULT == 28
  store_tile(Thread{0}, window_on<const int>(memory), tensor);
#elif FAULT == 29
  return tile::rader_fft<float, 91>::length;
#elif FAULT == 30
  return tile::basic_bluestein_fft<tile::block_fft<float, 64>, 33>::length;
#elif FAULT == 31
  return tile::basic_bluestein_fft<tile::block_fft<float, 64>, 20, 21>::length;
#elif FAULT == 32
  transform<tile::rader_fft<float, 97>>(alone);
#elif FAULT == 33
  transform<tile::bluestein_fft<float, 47>>(alone);
#elif FAULT == 101
  transform<tile::block_fft<float, 1024>>(tile::cuda_block<32>{});
#elif FAULT == 102
  return tile::cuda_block<tile::block_fft<float, 4096, 8>::thread_count>::max_threads;
#endif
  transform<tile::block_fft<float, 64, 1, 64>>(alone);
  transform<tile::block_fft<float, 16, 4>>(Team<4>{});
  store_tile(Thread{0}, window_on(memory), tensor);
  return tensor.get_y_sliced_thread_data(sequence<0, 1, 0>{}, sequence<2, 1, 2>{})[0];
}

}  // namespace tilefft::testing
