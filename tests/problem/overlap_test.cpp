#include "problem/overlap.hpp"

#include <set>

#include "support/check.hpp"
#include "support/random.hpp"

namespace tilefft::testing {
namespace {

View random_layout(Random& random) {
  View view(nullptr, random.pick({DType::float32, DType::complex64}), {});
  for (std::int64_t rank = random.between(1, 4); rank > 0; --rank) {
    view.shape.push_back(random.between(1, 4));
    view.strides.push_back(random.between(-25, 25));
  }
  return view;
}

/// The 4-byte words that a view touches, with repeats.
std::multiset<std::int64_t> words_of(const View& view, std::int64_t start) {
  std::multiset<std::int64_t> words;
  for (const std::int64_t offset : element_offsets(view)) {
    for (std::int64_t byte = 0; byte < size_of(view.dtype); byte += 4)
      words.insert(start + offset + byte);
  }
  return words;
}

TEST(Overlap, AgreesWithListingEveryAddress) {
  for (int seed = 0; seed < 4000; ++seed) {
    Random random(seed);
    const View first = random_layout(random);
    const View second = random_layout(random);
    const std::int64_t distance = 4 * random.between(-40, 40);
    const auto words = words_of(first, 0);
    const auto others = words_of(second, distance);
    const bool repeats = std::adjacent_find(words.begin(), words.end()) != words.end();
    const bool shares =
        std::any_of(others.begin(), others.end(), [&](auto word) { return words.contains(word); });

    const Layout layout = checked_layout(first, "first");
    ASSERT_EQ(self_overlap(layout), repeats ? Overlap::found : Overlap::none) << seed;
    ASSERT_EQ(mutual_overlap(layout, checked_layout(second, "second"), distance),
              shares ? Overlap::found : Overlap::none)
        << seed;
  }
}

TEST(Overlap, DecidesHugeInterleavedViews) {
  const auto layout = [](const Dims& shape, const Dims& strides) {
    return checked_layout(View(nullptr, DType::complex64, shape, strides), "view");
  };
  const Layout even_elements = layout({1 << 20, 1 << 20}, {1 << 21, 2});
  EXPECT_EQ(mutual_overlap(even_elements, even_elements, 8), Overlap::none);
  EXPECT_EQ(mutual_overlap(even_elements, even_elements, 16), Overlap::found);
  const Layout left_half = layout({1000003, 999, 500}, {1000 * 1001, 1001, 1});
  EXPECT_EQ(mutual_overlap(left_half, left_half, std::int64_t{8} * 500), Overlap::none);
  EXPECT_EQ(mutual_overlap(left_half, left_half, std::int64_t{8} * 499), Overlap::found);
  EXPECT_EQ(self_overlap(layout({1000003, 1000033}, {1000033, 1000003})), Overlap::none);
}

}  // namespace
}  // namespace tilefft::testing
