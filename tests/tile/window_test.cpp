#include <gmock/gmock.h>

#include <numeric>
#include <string>

#include "support/random.hpp"
#include "tile/distributions.hpp"

namespace tilefft::testing {
namespace {

using tile::long_index;

/// Loads a window that hangs over a random view, and stores it back negated.
template <class Distribution, int UnitAxis>
void check_random_window(int seed) {
  SCOPED_TRACE(seed);
  Random random(seed);
  const long_index rows = random.between(1, 6);
  const long_index columns = random.between(1, 12);
  const long_index step = UnitAxis == 1 ? 1 : random.pick({-2, -1, 1, 3});
  const long_index pitch = random.pick({-1, 1}) * (columns * std::abs(step) + random.between(0, 3));
  std::vector<int> memory(1000);
  std::iota(memory.begin(), memory.end(), 1);
  const long_index first = 500 + random.between(0, 3);
  const tile::tensor_view<int, 2, UnitAxis> view{&memory[first], {rows, columns}, {pitch, step}};
  const long_index top = random.between(-2, 3);
  const long_index left = random.between(-4, 6);
  auto window = make_tile_window(view, tile::sequence<4, 8>{}, {top - 1, left + 2}, Distribution{});
  window.move({1, -2});

  std::vector<int> expected = memory;
  const auto element = [&](auto x) -> int* {
    const long_index row = top + x[0];
    const long_index column = left + x[1];
    const bool inside = row >= 0 && row < rows && column >= 0 && column < columns;
    return inside ? &expected[first + row * pitch + column * step] : nullptr;
  };
  for (int thread = 0; thread < Distribution::thread_count; ++thread) {
    auto values = load_tile(Thread{thread}, window);
    visit_tile(Thread{thread}, values, [&](auto x, int value) {
      EXPECT_EQ(value, element(x) == nullptr ? 0 : *element(x));
      if (element(x) != nullptr) *element(x) = -value;
    });
    for (int& value : values.thread_buf_.data) value = -value;
    store_tile(Thread{thread}, window, values);
  }
  EXPECT_EQ(memory, expected);
}

TEST(Window, ReadsZerosOutsideTheViewAndWritesOnlyInside) {
  for (int seed = 0; seed < 100; ++seed) {
    check_random_window<Interleaved, tile::no_unit_axis>(seed);
    check_random_window<ColumnPerThread, tile::no_unit_axis>(seed);
  }
}

TEST(Window, VectorAccessesAgreeAtAnyAlignmentAndEdge) {
  for (int seed = 0; seed < 100; ++seed) {
    check_random_window<RowPerThread, 1>(seed);
    check_random_window<Reordered, 1>(seed);
  }
}

TEST(Window, OnlyTheFirstReplicaStoresAndSpareThreadsDoNothing) {
  std::vector<int> memory(32, -1);
  const auto window = make_tile_window(tile::tensor_view<int, 2>{memory.data(), {4, 8}, {8, 1}},
                                       tile::sequence<4, 8>{}, {0, 0}, Replicated{});
  for (int thread = 0; thread < 12; ++thread) {
    auto values = tile::make_static_distributed_tensor<int>(Replicated{});
    values.initialize(thread);
    store_tile(Thread{thread}, window, values);
  }
  EXPECT_THAT(memory, ::testing::Each(::testing::AllOf(::testing::Ge(0), ::testing::Lt(4))));
  EXPECT_THAT(load_tile(Thread{11}, window).thread_buf_.data, ::testing::Each(0));
}

/// Reads 10 * row + column, doubles each value on its way out, and notes the calls.
struct NotingWindow {
  using distribution = Replicated;

  std::string& calls;
  std::vector<int>& memory;

  static int load(tile::multi_index<2> x) { return 10 * x[0] + x[1]; }
  void prepare(tile::multi_index<2> /*x*/, int& value) const {
    calls += 'p';
    value *= 2;
  }
  void store(tile::multi_index<2> x, int value) const {
    calls += 's';
    memory[8 * x[0] + x[1]] += value;
  }
};

TEST(Window, OfOnesOwnPreparesEachElementOnceBeforeAnyIsStored) {
  std::vector<int> memory(32);
  for (int thread = 0; thread < 12; ++thread) {
    std::string calls;
    const NotingWindow window{calls, memory};
    tile::store_tile(Thread{thread}, window, tile::load_tile(Thread{thread}, window));
    EXPECT_EQ(calls, thread < 4 ? "ppppppppssssssss" : "") << thread;
  }
  for (int i = 0; i < 32; ++i) EXPECT_EQ(memory[i], 2 * (i / 8 * 10 + i % 8)) << i;
}

TEST(Window, OriginsAreSixtyFourBits) {
  const int value = 7;
  constexpr long_index far = long_index{1} << 40;
  const auto window = make_tile_window(tile::tensor_view<const int, 2>{&value, {far, far}, {0, 0}},
                                       tile::sequence<4, 8>{}, {far - 1, far - 2}, RowPerThread{});
  EXPECT_THAT(load_tile(Thread{0}, window).thread_buf_.data,
              ::testing::ElementsAre(7, 7, 0, 0, 0, 0, 0, 0));
}

}  // namespace
}  // namespace tilefft::testing
