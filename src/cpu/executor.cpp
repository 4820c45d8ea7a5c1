// Runs the passes one after another, in one block of scratch.
#include <unistd.h>

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "cpu/line_runner.hpp"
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

template <class Real>
class CpuExecutor final : public Executor {
 public:
  using Complex = tile::complex<Real>;

  explicit CpuExecutor(const Problem& problem)
      : Executor(problem, make_schedule(problem, nullptr)) {
    if (schedule().sweeps.empty()) return;
    for (const Pass& pass : schedule().sweeps[0].passes) check_fits_in_memory(pass);
    for (const Pass& pass : schedule().sweeps[0].passes) {
      runners_.emplace_back(without_pairing(pass).legs[0].form);
      work_bytes_ = std::max(work_bytes_, runners_.back().work_size() * sizeof(Complex));
    }
  }

  std::size_t scratch_bytes() const override { return schedule().scratch_bytes + work_bytes_; }

  std::string describe(std::size_t pass) const override { return runners_[pass].describe(); }

  void run(PerBuffer<char*> buffers, Stream /*stream*/) const override {
    std::unique_ptr<Complex[]> owned;
    if (buffers[Buffer::scratch] == nullptr) {
      owned.reset(new (std::nothrow) Complex[scratch_bytes() / sizeof(Complex)]);
      if (!owned) {
        throw OutOfMemory(fmt::format(
            "scratch: cannot allocate {} bytes on the CPU. Free some memory.", scratch_bytes()));
      }
      buffers[Buffer::scratch] = reinterpret_cast<char*>(owned.get());
    }

    // Every sweep has the same lines, in different numbers.
    for_each_launch(schedule(), buffers, [&](const Launch& launch) {
      runners_[launch.index % runners_.size()].run(problem(), launch,
                                                   reinterpret_cast<Complex*>(launch.spare));
    });
  }

 private:
  std::vector<LineRunner<Real>> runners_;
  std::size_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Problem& problem) {
  if (problem.is_double) return std::make_unique<CpuExecutor<double>>(problem);
  return std::make_unique<CpuExecutor<float>>(problem);
}

}  // namespace tilefft::cpu_backend
