#include "distributed/scatter.hpp"

#include "distributed/box_copy.hpp"

namespace tilefft::distributed {
namespace {

class CopyScatter final : public Scatter {
 public:
  explicit CopyScatter(LocalStage stage) : stage_(std::move(stage)) {}

  std::size_t scratch_bytes() const override { return 0; }
  void run(const Round& round, void* source, const RunContext& context) override {
    for (const Target& target : round.targets) {
      copy_box(stage_.source_of(target.box, source), target.view, context.stream);
      context.poll();
    }
  }

 private:
  LocalStage stage_;
};

/// For rounds of one target, which an ordinary plan can write.
class PlainScatter final : public Scatter {
 public:
  PlainScatter(LocalStage stage, std::span<const Round> rounds) : stage_(std::move(stage)) {
    for (const Round& round : rounds) {
      if (!round.targets.empty()) plans_.add(stage_, round.results, round.targets[0].view);
    }
  }

  std::size_t scratch_bytes() const override { return plans_.scratch_bytes(); }
  void run(const Round& round, void* source, const RunContext& context) override {
    plans_.run(stage_, round.results, source, round.targets[0].view, context.arrays, context.stream,
               context.scratch);
  }

 private:
  LocalStage stage_;
  StagePlans plans_;
};

}  // namespace

std::unique_ptr<Scatter> make_scatter(const LocalStage& stage, std::span<const Round> rounds,
                                      bool leaves_the_rank) {
  if (stage.only_copies()) return std::make_unique<CopyScatter>(stage);
  const bool is_on_cpu = stage.source.device == cpu();
  // A plain plan keeps its earlier passes in its output, which must not be across a GPU's link.
  if ((is_on_cpu || !leaves_the_rank) &&
      std::ranges::all_of(rounds, [](const Round& round) { return round.targets.size() <= 1; }))
    return std::make_unique<PlainScatter>(stage, rounds);
  return (is_on_cpu ? make_cached_scatter : make_fused_scatter)(stage, rounds);
}

}  // namespace tilefft::distributed
