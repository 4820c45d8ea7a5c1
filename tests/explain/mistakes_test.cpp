// Each mistake is tested through the command, in tests/cli/test_explain.py. This checks the
// reverse.
#include <gmock/gmock.h>

#include "support/random.hpp"
#include "tilefft/tilefft.hpp"

namespace tilefft::testing {
namespace {

/// Rows, interleaved channels or a sub-array, in a buffer of just the right length.
PlanMany::Side sound_side(Random& random, Dims embed, std::int64_t howmany) {
  std::int64_t points = 1;
  const bool is_sub_array = random.one_in(2);
  for (std::int64_t& length : embed) points *= length += is_sub_array ? random.between(0, 3) : 0;
  if (random.one_in(3)) return {embed, howmany, 1, points * howmany};
  return {embed, 1, points, points * howmany};
}

TEST(PlanManyMistakes, AreNotFoundInSoundArguments) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    PlanMany many{.howmany = random.pick({1, 2, 3, 8, 32}),
                  .kind = random.pick({Kind::c2c, Kind::r2c, Kind::c2r})};
    for (std::int64_t rank = random.between(1, 3); rank > 0; --rank) {
      many.n.push_back(random.pick({2, 4, 6, 7, 8, 32}));
    }
    Dims halved = many.n;
    halved[halved.size() - 1] = halved.back() / 2 + 1;
    many.input = sound_side(random, many.kind == Kind::c2r ? halved : many.n, many.howmany);
    many.output = sound_side(random, many.kind == Kind::r2c ? halved : many.n, many.howmany);
    const Explanation explanation = explain(many);
    EXPECT_TRUE(explanation.mistakes.empty()) << "seed " << seed << "\n" << explanation.text();
    EXPECT_EQ(explanation.cufft.reason, "");
  }
}

}  // namespace
}  // namespace tilefft::testing
