#include <gmock/gmock.h>

#include "tile/distributions.hpp"

namespace tilefft::testing {
namespace {

using ::testing::ElementsAre;
using tile::sequence;
using Tensor = tile::static_distributed_tensor<const int&, const Interleaved>;

static_assert(std::is_same_v<Tensor::DataType, int>);
static_assert(std::is_same_v<Tensor::StaticTileDistribution, Interleaved>);
static_assert(std::is_same_v<decltype(Tensor::get_tile_distribution()), Interleaved>);
static_assert(std::is_same_v<decltype(Tensor::thread_buf_), tile::thread_buffer<int, 8>>);
static_assert(sizeof(Tensor) == 8 * sizeof(int));
static_assert(Tensor::kThreadElementSpaceSize == 8 && Tensor::get_thread_buffer_size() == 8);
static_assert(Tensor::get_num_of_dimension() == 2);
static_assert(std::is_same_v<decltype(Tensor::get_lengths()), sequence<4, 8>>);
static_assert(std::is_same_v<decltype(Tensor::ThreadTensorDesc::get_lengths()), sequence<2, 2, 2>>);
static_assert(Tensor::ThreadTensorDesc::get_element_space_size() == 8);
static_assert(Tensor::ThreadTensorDesc::calculate_offset({1, 1, 0}) == 6);

using Spans = tile::tuple<sequence<2>, sequence<2, 2>>;
static_assert(std::is_same_v<decltype(Tensor::get_distributed_spans()), Spans>);
static_assert(std::is_same_v<decltype(Reordered::get_distributed_spans()), Spans>);
static_assert(
    std::is_same_v<decltype(RowPerThread::get_distributed_spans()[tile::number<0>{}]), sequence<>>);

constexpr auto indices =
    tile::make_tuple(tile::tile_distributed_index<1>{}, tile::tile_distributed_index<1, 0>{});

TEST(DistributedTensor, EachThreadHoldsTheElementsThatTheEncodingNames) {
  EXPECT_THAT(labelled_tile<Interleaved>(Thread{0}).thread_buf_.data,
              ElementsAre(0, 1, 4, 5, 20, 21, 24, 25));
  EXPECT_THAT(labelled_tile<Interleaved>(Thread{1}).thread_buf_.data,
              ElementsAre(2, 3, 6, 7, 22, 23, 26, 27));
  EXPECT_THAT(labelled_tile<Interleaved>(Thread{3}).thread_buf_.data,
              ElementsAre(12, 13, 16, 17, 32, 33, 36, 37));
  EXPECT_THAT(labelled_tile<Reordered>(Thread{0}).thread_buf_.data,
              ElementsAre(0, 4, 20, 24, 1, 5, 21, 25));
  EXPECT_THAT(labelled_tile<Replicated>(Thread{7}).thread_buf_.data,
              ElementsAre(12, 13, 16, 17, 32, 33, 36, 37));
  EXPECT_THAT(Replicated::calculate_index(tile::multi_index<2>{1, 3}).data, ElementsAre(1, 2));
}

TEST(DistributedTensor, ADistributedIndexPicksOneRegisterInEveryThread) {
  auto tensor = tile::make_static_distributed_tensor<int>(Interleaved{});
  tensor(indices) = 9;
  EXPECT_THAT(tensor.get_thread_buffer().data, ElementsAre(0, 0, 0, 0, 0, 0, 9, 0));
  EXPECT_EQ(labelled_tile<Interleaved>(Thread{0})[indices], 24);
  EXPECT_EQ(labelled_tile<Reordered>(Thread{3})[indices], 36);
  EXPECT_THAT(get_x_indices_from_distributed_indices(Thread{3}, Interleaved{}, indices).data,
              ElementsAre(3, 6));
}

TEST(DistributedTensor, ASliceIsACopyOfABoxOfYSpace) {
  auto tensor = tile::make_static_distributed_tensor<int>(Interleaved{}, {0, 1, 2, 3, 4, 5, 6, 7});
  const auto slice = tensor.get_y_sliced_thread_data(sequence<0, 1, 0>{}, sequence<2, 1, 2>{});
  EXPECT_THAT(slice.data, ElementsAre(2, 3, 6, 7));
  tensor.initialize(-1);
  tensor.set_y_sliced_thread_data(sequence<0, 0, 1>{}, sequence<2, 2, 1>{}, slice);
  EXPECT_THAT(tensor.thread_buf_.data, ElementsAre(-1, 2, -1, 3, -1, 6, -1, 7));
}

TEST(Sweep, RunsInTheOrderOfTheTileWhateverTheOrderOfTheYs) {
  const auto tensor = labelled_tile<Reordered>(Thread{0});
  std::vector<int> seen;
  tile::sweep_tile(tensor, [&](auto at) { seen.push_back(tensor[at]); });
  EXPECT_THAT(seen, ElementsAre(0, 1, 4, 5, 20, 21, 24, 25));

  const auto row = labelled_tile<RowPerThread>(Thread{2});
  seen.clear();
  tile::sweep_tile<decltype(row)>([&](auto at) { seen.push_back(row[at]); });
  EXPECT_THAT(seen, ElementsAre(20, 21, 22, 23, 24, 25, 26, 27));
}

TEST(Sweep, TurnsTheLastFactorOfASpanFastest) {
  std::vector<int> seen;
  tile::sweep_tile_span(sequence<2, 3>{}, [&](auto at) { seen.push_back(10 * at[0] + at[1]); });
  tile::sweep_tile_span(sequence<>{}, [&](auto /*at*/) { seen.push_back(-1); });
  EXPECT_THAT(seen, ElementsAre(0, 1, 2, 10, 11, 12, -1));
}

}  // namespace
}  // namespace tilefft::testing
