#include <map>
#include <set>
#include <sstream>

#include <gmock/gmock.h>

#include "explain/explain.hpp"
#include "explain/occupancy.hpp"
#include "support/job.hpp"

namespace tilefft::testing {
namespace {

using ::testing::HasSubstr;

/// A transform, then the logical index along each transformed axis.
using Element = std::vector<std::int64_t>;

/// Walks the view forwards, where the picture searches backwards. A dropped element adds its
/// address and nothing else.
std::map<std::int64_t, std::multiset<Element>> elements_by_address(const explaining::Side& side) {
  const Layout& layout = side.layout();
  std::map<std::int64_t, std::multiset<Element>> cells;
  for (std::int64_t flat = 0; flat < layout.elements; ++flat) {
    std::int64_t address = -layout.lowest / size_of(layout.dtype);
    std::int64_t below = layout.elements;
    Element element{0};
    bool dropped = false;
    for (int axis = 0; axis < layout.shape.size(); ++axis) {
      below /= layout.shape[axis];
      const std::int64_t position = flat / below % layout.shape[axis];
      address += position * layout.strides[axis];
      const auto transformed =
          std::find_if(side.problem.axes.begin(), side.problem.axes.end(),
                       [&](const TransformAxis& it) { return it.axis == axis; });
      if (transformed == side.problem.axes.end()) {
        element[0] = element[0] * layout.shape[axis] + position;
        continue;
      }
      const Arc& arc = side.arc(*transformed);
      std::int64_t index = 0;
      while (index < transformed->length &&
             !(arc.contains(index) && arc.position(index) == position))
        ++index;
      dropped = dropped || index == transformed->length;
      element.push_back(index);
    }
    auto& cell = cells[address];
    if (!dropped) cell.insert(element);
  }
  return cells;
}

TEST(Diagrams, PutEveryElementAtItsAddress) {
  int sides = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Job job = random_job(seed, {.windows = true});
    SCOPED_TRACE(to_string(job));
    const Problem problem = make_problem(job.input, job.output, job.options);
    for (const bool is_input : {true, false}) {
      const explaining::Side side{problem, is_input};
      if (side.layout().elements == 0 || side.layout().elements > 200) continue;
      ++sides;
      auto cells = elements_by_address(side);
      const std::int64_t last = std::min<std::int64_t>(cells.rbegin()->first, 300);
      for (std::int64_t address = 0; address <= last; ++address) {
        const explaining::Occupants here = explaining::occupants_at(side, address, 1000);
        std::multiset<Element> found;
        for (const explaining::Occupant& occupant : here.found) {
          Element element(occupant.index.begin(), occupant.index.end());
          element.insert(element.begin(), occupant.transform);
          found.insert(element);
        }
        ASSERT_EQ(here.dropped, cells.contains(address) && cells[address].empty()) << address;
        ASSERT_EQ(found, cells[address]) << address;
      }
    }
  }
  EXPECT_GE(sides, 100);
}

TEST(Diagrams, StaySmallAndPlainOnAnyJob) {
  for (int seed = 0; seed < 100; ++seed) {
    const Job job = random_job(seed, {.any_length = true, .windows = true, .fused = true});
    const std::string text = explain(job.input, job.output, job.options).text();
    SCOPED_TRACE(to_string(job) + "\n" + text);
    std::istringstream lines(text);
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
      ASSERT_LE(line.size(), 100U);
      ASSERT_TRUE(
          std::all_of(line.begin(), line.end(), [](char c) { return c >= ' ' && c <= '~'; }));
    }
    EXPECT_LE(count, 200);
  }
}

std::string text_of(const View& input, const Options& options) {
  const View output(nullptr, DType::complex64, output_shape(input.shape, options));
  return Plan(input, output, options).explain();
}

TEST(Diagrams, MarkGapsDroppedInputAndCrop) {
  const std::string text = text_of({nullptr, DType::complex64, {2, 5}, {7, 1}},
                                   {.axes = {1}, .size = {4}, .crop = {{-1, 1}}});
  EXPECT_THAT(text, HasSubstr("0  A0  A1  A2  A3  x   .   .\n"));
  EXPECT_THAT(text, HasSubstr("0  A3  A0  B3  B0\n"));
  EXPECT_THAT(text, HasSubstr("axis 1  [1] -   -   [0]\n"));
}

TEST(Diagrams, MarkPaddingAroundAnOffset) {
  EXPECT_THAT(text_of({nullptr, DType::complex64, {2}}, {.size = {5}, .offset = {1}}),
              HasSubstr("axis 0  0   [0] [1] 0   0\n"));
}

TEST(Diagrams, StackSegmentsThatShareCells) {
  EXPECT_THAT(text_of({nullptr, DType::complex64, {2, 4}, {2, 1}}, {.axes = {1}}),
              HasSubstr("0  A0  A1  A2* A3*\n"
                        "             B0* B1* B2  B3\n"));
}

TEST(Diagrams, CountAddressesFromTheFirstElement) {
  EXPECT_THAT(text_of({nullptr, DType::complex64, {3}, {-1}}, {}), HasSubstr("-2  A2  A1  A0\n"));
}

TEST(Diagrams, SayWhatTheyLeaveOut) {
  const std::string text =
      text_of({nullptr, DType::complex64, {1'000'000, 1024}, {512, 1}}, {.axes = {1}});
  EXPECT_THAT(text, HasSubstr("999996 rows left out"));
  EXPECT_THAT(text, HasSubstr("#999999:1023"));
}

TEST(Explanations, ShowASumOverSegments) {
  const View segments(nullptr, DType::float32, {5, 8}, {4, 1});
  const View power(nullptr, DType::float32, {1, 5});
  const Explanation job = explain(segments, power,
                                  {.axes = {1},
                                   .load = {steps::detrend()},
                                   .store = {steps::squared_magnitude()},
                                   .reduce = {0},
                                   .reduction = Reduction::mean});
  EXPECT_THAT(job.text(), HasSubstr("0  A0+ A1+ A2+ A3+ A4+\n"));
  EXPECT_THAT(job.text(), HasSubstr("the mean of 5 transforms"));
  EXPECT_THAT(job.text(), HasSubstr("axis 1: 5 lines of 8 points"));
  EXPECT_THAT(job.text(), HasSubstr("sums 5 lines"));
  EXPECT_THAT(job.tilefft_call, HasSubstr(".load = {tilefft::steps::detrend()}"));
  EXPECT_THAT(job.tilefft_call, HasSubstr(".reduce = {0}"));
  EXPECT_THAT(job.cufft.reason, HasSubstr("take the mean over axis 0"));
}

TEST(Explanations, ShowASecondInput) {
  const View first(nullptr, DType::complex64, {2, 4});
  const View second(nullptr, DType::complex64, {2, 4}, {1, 2});
  const std::string text = Plan(first, second, first, {.axes = {1}}).explain();
  EXPECT_THAT(text, HasSubstr("0  A0  B0  A1  B1"));
  EXPECT_THAT(text, HasSubstr("tilefft::Plan(in, other, out, {"));
  EXPECT_THAT(text, HasSubstr("FFTW cannot multiply the spectra of two inputs"));
}

TEST(Explanations, NeedNoTablesForALongLine) {
  const View line(nullptr, DType::complex64, {std::int64_t{1} << 40});
  EXPECT_EQ(explain(line, line).bytes_moved, std::int64_t{16} << 40);

  const View shorter(nullptr, DType::complex64, {100'003});
  EXPECT_FALSE(explain(shorter, shorter).scratch_is_exact);
  EXPECT_LE(explain(shorter, shorter).scratch_bytes, Plan(shorter, shorter).scratch_bytes());
}

TEST(Explanations, ShowAGpusPassesWithoutOne) {
  const View planes(nullptr, DType::complex64, {8, 64, 64});
  EXPECT_EQ(explain(planes, planes, {.axes = {1, 2}}).passes.size(), 2U);
  EXPECT_EQ(explain(planes, planes, {.axes = {1, 2}}, 90).passes.size(), 1U);

  const View vast(nullptr, DType::complex64, {std::int64_t{1} << 45});
  EXPECT_THAT(explain(vast, vast, {}, 90).refusal, HasSubstr("three passes"));
}

}  // namespace
}  // namespace tilefft::testing
