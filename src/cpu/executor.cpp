// Runs the passes one after another, in one block of scratch.
#include <unistd.h>

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "cpu/group_runner.hpp"
#include "cpu/line_runner.hpp"
#include "cpu/own_scratch.hpp"
#include "planner/factorize.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Linux grants such a request and then kills the process, so it is refused before any table is
/// filled.
void check_fits_in_memory(const Pass& pass) {
  const LineForm& form = pass.legs[0].form;
  const long_index length = form.core_length();
  const double bytes =
      static_cast<double>(length) * pass.complex_bytes() * (rough_part(length) == 1 ? 4 : 13);
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  if (bytes <= memory) return;
  throw OutOfMemory(fmt::format(
      "axis {}: a line of {} points needs about {:.0f} bytes of tables and working space, and this "
      "machine has {:.0f}. Use a shorter transform.",
      pass.slots[0].axis, form.length, bytes, memory));
}

/// A pass gets one thread for each share of this many bytes, which takes longer than waking one.
int workers_for(const Pass& pass, int workers) {
  constexpr std::int64_t share = 128 << 10;
  return static_cast<int>(std::clamp<std::int64_t>(pass.bytes_moved() / share, 1, workers));
}

template <class Real>
class CpuExecutor final : public Executor {
 public:
  explicit CpuExecutor(const Problem& problem)
      : Executor(problem, make_schedule(problem, nullptr)) {
    if (schedule().sweeps.empty()) return;
    for (const Pass& pass : schedule().sweeps[0].passes) check_fits_in_memory(pass);
    const int usable = usable_workers(problem.workers);
    for (const Pass& pass : schedule().sweeps[0].passes) {
      const int workers = workers_for(pass, usable);
      if (const Kernels<Real>* kernels = kernels_for_groups<Real>(pass)) {
        runners_.push_back(std::make_unique<GroupRunner<Real>>(pass, *kernels, workers));
      } else {
        runners_.push_back(std::make_unique<LineRunner<Real>>(pass, workers));
      }
      work_bytes_ =
          std::max(work_bytes_, runners_.back()->work_size() * sizeof(Real) + buffer_alignment);
    }
  }

  std::size_t scratch_bytes() const override { return schedule().scratch_bytes + work_bytes_; }

  std::string describe(std::size_t pass) const override { return runners_[pass]->describe(); }

  void run(PerBuffer<char*> buffers, Stream /*stream*/) const override {
    std::optional<OwnScratch> own;
    if (buffers[Buffer::scratch] == nullptr)
      buffers[Buffer::scratch] = own.emplace(scratch_bytes()).data();
    // Every sweep has the same lines, in different numbers.
    for_each_launch(schedule(), buffers, [&](const Launch& launch) {
      const std::size_t gap = -reinterpret_cast<std::uintptr_t>(launch.spare) % buffer_alignment;
      const std::size_t pass =
          launch.index < runners_.size() ? launch.index : launch.index - runners_.size();
      runners_[pass]->run(problem(), launch, reinterpret_cast<Real*>(launch.spare + gap));
    });
  }

 private:
  std::vector<std::unique_ptr<PassRunner<Real>>> runners_;
  std::size_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Problem& problem) {
  if (problem.is_double) return std::make_unique<CpuExecutor<double>>(problem);
  return std::make_unique<CpuExecutor<float>>(problem);
}

}  // namespace tilefft::cpu_backend
