// The store that a GPU's exchange uses, run on the CPU.
#include "distributed/scatter.hpp"

#include <list>

#include "distributed/tilings.hpp"
#include "support/check.hpp"

namespace tilefft::testing {
namespace {

TEST(FusedScatter, PutsEachResultInItsTargetAndNowhereElse) {
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    Random random(trial);
    Dims shape;
    for (int axis = random.between(1, 4); axis > 0; --axis) shape.push_back(random.between(1, 9));
    const Job job =
        packed_job(DType::complex128, shape, {.axes = {random.between(0, shape.size() - 1)}});
    const Values values = random_values(job.input, trial);
    GuardedBuffer input({job.input}, cpu());
    input.write(job.input, values);

    distributed::Round round{distributed::whole_box(shape), {}};
    std::list<GuardedBuffer> buffers;
    for (const distributed::Box& box : random_tiling(random, shape, random.between(1, 8))) {
      if (distributed::is_empty(box)) continue;
      // With the strides of the whole array, which leave gaps.
      const View layout(nullptr, DType::complex128, box.shape(), job.output.strides);
      round.targets.push_back({box, buffers.emplace_back(std::vector{layout}, cpu()).view(layout)});
    }
    const distributed::LocalStage stage{job.options, job.input, round.results, DType::complex128};
    distributed::make_fused_scatter(stage, {&round, 1})
        ->run(round, input.view(job.input).data, {nullptr, {}, [] {}, {}});

    const Values expected = reference(job, values).values;
    auto buffer = buffers.begin();
    for (const auto& [box, view] : round.targets) {
      expect_values(buffer->read(view), values_in(box, expected, shape));
      EXPECT_TRUE((buffer++)->unchanged_outside({view}));
    }
  }
}

#ifdef TILEFFT_TESTS_HAVE_CUDA
TEST(FusedScatter, ItsStoreCompilesForAGpu) {
  for (Job job : {packed_job(DType::complex64, {4, 6, 8}, {.axes = {1, 2}}),
                  packed_job(DType::complex128, {4, 5}, {.axes = {1}, .kind = Kind::c2r})}) {
    job.options.store = {
        distributed::scattering_store(job.output.dtype, job.output.shape.size(), 2, nullptr)};
    EXPECT_NO_THROW(precompile(job.input, job.output, job.options, 90));
  }
}
#endif

}  // namespace
}  // namespace tilefft::testing
