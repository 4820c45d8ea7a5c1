#include <gmock/gmock.h>

#include "tile/distributions.hpp"

namespace tilefft::testing {
namespace {

/// Returns the number of barriers.
template <class From, class To, tile::shared_layout Layout = packed_layout(From::code)>
int check_move() {
  int barriers = 0;
  for (const FiberOrder order : {FiberOrder::rising, FiberOrder::falling}) {
    std::vector<int> shared(tile::redistribute_shared_size<From, To, Layout>);
    const auto move = [&](const HostBlock& block) {
      const auto moved =
          tile::redistribute<To, Layout>(block, labelled_tile<From>(block), shared.data());
      if (block.thread() >= To::thread_count) return;
      EXPECT_THAT(moved.thread_buf_.data,
                  ::testing::ElementsAreArray(labelled_tile<To>(block).thread_buf_.data));
    };
    barriers = run_block(9, move, order);
  }
  return barriers;
}

template <class From, class... To>
void check_moves_from() {
  (check_move<From, To>(), ...);
}

template <class... All>
void check_every_pair() {
  (check_moves_from<All, All...>(), ...);
}

TEST(Redistribute, KeepsEveryElementBetweenAnyTwoDistributions) {
  check_every_pair<Interleaved, Reordered, Replicated, RowPerThread, ColumnPerThread, OneThread>();
}

TEST(Redistribute, UsesRegistersAloneWhenNoElementChangesThread) {
  static_assert(tile::redistribute_shared_size<Interleaved, Reordered> == 0);
  EXPECT_EQ((check_move<Interleaved, Reordered>()), 0);
  EXPECT_EQ((check_move<Replicated, Interleaved>()), 0);
  EXPECT_EQ((check_move<Interleaved, RowPerThread>()), 2);
  EXPECT_EQ((check_move<Interleaved, Replicated>()), 2);
}

TEST(Redistribute, TakesLayoutsWithGapsAtEvenAndUnevenPlaces) {
  constexpr tile::shared_layout even{{11, 1}, 4, 1};
  constexpr tile::shared_layout uneven{{12, 1}, 3, 2};
  static_assert(is_additive(even, Interleaved::code) && !is_additive(uneven, Interleaved::code));
  EXPECT_EQ((check_move<Interleaved, ColumnPerThread, even>()), 2);
  EXPECT_EQ((check_move<Interleaved, ColumnPerThread, uneven>()), 2);
}

TEST(ShuffleTile, ReordersRegistersAndConvertsElements) {
  tile::static_distributed_tensor<double, Reordered> out{};
  shuffle_tile(out, labelled_tile<Interleaved>(Thread{0}));
  EXPECT_THAT(out.thread_buf_.data, ::testing::ElementsAre(0, 4, 20, 24, 1, 5, 21, 25));
}

}  // namespace
}  // namespace tilefft::testing
