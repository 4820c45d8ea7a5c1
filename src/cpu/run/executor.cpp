// Runs the passes in one block of scratch.
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "cpu/plan/radices.hpp"
#include "cpu/run/own_scratch.hpp"
#include "cpu/run/runner_choice.hpp"
#include "cpu/run/slices.hpp"
#include "support/host.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Working space up to this size is on the stack.
constexpr std::ptrdiff_t stack_bytes = 20 << 10;

void check_tables_fit(const Pass& pass) {
  const LineForm& form = pass.legs[0].form;
  const long_index length = form.core_length();
  if (length < 1 << 20) return;
  check_fits_in_memory(
      static_cast<double>(length) * pass.complex_bytes() * (has_stages(length) ? 4 : 13),
      fmt::format("axis {}: a line of {} points", pass.slots[0].axis, form.length),
      "Use a shorter transform");
}

/// A pass gets one thread for each share of this many bytes, which takes longer than waking one.
int workers_for(const Pass& pass, int workers) {
  constexpr std::int64_t share = 128 << 10;
  return static_cast<int>(std::clamp<std::int64_t>(pass.bytes_moved() / share, 1, workers));
}

Crew make_crew(const std::vector<Pass>& passes, int workers) {
  Crew crew;
  for (const Pass& pass : passes) {
    crew.runners.push_back(
        with_real(pass.compute, [&]<class Real>() { return make_runner<Real>(pass); }));
    crew.workers.push_back(workers_for(pass, workers));
  }
  return crew;
}

class CpuExecutor final : public Executor {
 public:
  explicit CpuExecutor(const Problem& problem)
      : Executor(problem, make_schedule(problem, linewise_model())) {
    if (schedule().loops.empty()) return;
    const std::vector<Pass>& passes = schedule().loops[0].passes;
    for (const Pass& pass : passes) check_tables_fit(pass);
    const std::size_t made_before = table_bytes_made;
    const int usable = usable_workers(problem.workers);
    for (const ChunkLoop& loop : schedule().loops) {
      const Slices& slices = loops_.emplace_back(loop.passes, make_crew(loop.passes, usable));
      work_bytes_ = std::max(work_bytes_, slices.work_bytes());
    }
    table_bytes_ = table_bytes_made - made_before;
    find_shortcuts(passes);
    if (shortcuts_.empty() || work_bytes_ > stack_bytes) return;
    if (passes.size() == 1) direct = crew().runners[0]->lone_line();
    if (direct.run == nullptr) direct = {run_on_stack, this};
  }

  std::size_t scratch_bytes() const override {
    return schedule().scratch_bytes +
           (work_bytes_ > stack_bytes ? work_bytes_ + buffer_alignment : 0);
  }

  std::size_t table_bytes() const override { return table_bytes_; }

  std::string describe(std::size_t pass) const override { return crew().runners[pass]->describe(); }

  void run(RunArrays& arrays, Stream /*stream*/) const override {
    alignas(buffer_alignment) char stack[stack_bytes];
    std::optional<OwnScratch> own;
    if (arrays[Buffer::scratch] == nullptr && scratch_bytes() > 0)
      arrays[Buffer::scratch] = own.emplace(scratch_bytes()).data();
    char* space = stack;
    if (work_bytes_ > stack_bytes) {
      space = arrays[Buffer::scratch] + schedule().scratch_bytes;
      space += -reinterpret_cast<std::uintptr_t>(space) % buffer_alignment;
    }
    if (!shortcuts_.empty())
      return take_shortcuts(arrays[Buffer::input], arrays[Buffer::output], space);
    for_each_chunk(schedule(), arrays,
                   [&](const Chunk& chunk) { loops_[chunk.loop].run(problem(), chunk, space); });
  }

 private:
  const Crew& crew() const { return loops_[0].crew(); }

  /// A small job takes them if every pass has one, and writes the output.
  void find_shortcuts(const std::vector<Pass>& passes) {
    for (std::size_t i = 0; i < passes.size(); ++i) {
      const PassRunner::Shortcut shortcut = crew().runners[i]->shortcut();
      if (shortcut == nullptr || crew().workers[i] > 1 || passes[i].sink != Buffer::output ||
          passes[i].is_empty() || schedule().chunk_count() > 1 || problem().has_blocks()) {
        return shortcuts_.clear();
      }
      shortcuts_.emplace_back(shortcut, crew().runners[i].get());
    }
  }

  void take_shortcuts(const char* input, char* output, char* space) const {
    for (const auto& [shortcut, runner] : shortcuts_)
      shortcut(*runner, std::exchange(input, output), output, space);
  }

  static void run_on_stack(const void* executor, const char* input, char* output) {
    alignas(buffer_alignment) char stack[stack_bytes];
    static_cast<const CpuExecutor*>(executor)->take_shortcuts(input, output, stack);
  }

  std::vector<Slices> loops_;
  std::vector<std::pair<PassRunner::Shortcut, const PassRunner*>> shortcuts_;
  std::ptrdiff_t work_bytes_ = 0;
  std::size_t table_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Problem& problem) {
  return std::make_unique<CpuExecutor>(problem);
}

const char* instruction_set() { return available_kernels<float>()[0]->name; }

}  // namespace tilefft::cpu_backend
