// Each line is gathered into working space, transformed there and scattered to its place.
#include <unistd.h>

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "cpu/line_fft.hpp"
#include "planner/factorize.hpp"
#include "planner/twiddles.hpp"

namespace tilefft::cpu_backend {
namespace {

/// Linux grants such a request and then kills the process, so it is refused before any table is
/// filled.
void check_fits_in_memory(const Pass& pass) {
  const long_index length = pass.form.core_length();
  const double bytes = static_cast<double>(length) * static_cast<double>(pass.complex_bytes()) *
                       (rough_part(length) == 1 ? 3 : 12);
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  if (bytes <= memory) return;
  throw OutOfMemory(fmt::format(
      "axis {}: a line of {} points needs about {:.0f} bytes of tables and working space, and this "
      "machine has {:.0f}. Use a shorter transform.",
      pass.axis, pass.form.length, bytes, memory));
}

template <class Real>
class LineRunner {
 public:
  using Complex = tile::complex<Real>;

  explicit LineRunner(const LineForm& form) : fft_(form.core_length()) {
    append_fold_roots(form, fold_roots_);
  }

  const LineFft<Real>& fft() const { return fft_; }

  void run(const Pass& pass, const char* source, char* sink, Complex* work) const {
    const LineForm form = without_pairing(pass).form;
    for (long_index line = 0; line < pass.batch.count; ++line) {
      const Offsets offsets = pass.batch.offsets_of(line);
      const LineReader<Real> reader{form, source + offsets.source, pass.stride.source, pass.factors,
                                    fold_roots_.data()};
      const LineWriter<Real> writer{form, sink + offsets.sink, pass.stride.sink, pass.factors};
      for (long_index k = 0; k < form.core_length(); ++k) work[k] = reader(k);
      const auto core = [results = fft_.transform(work)](long_index k) { return results[k]; };
      for (long_index k = 0; k < form.result_count(); ++k) {
        writer.write(k, line_result(form, fold_roots_.data(), k, core));
      }
    }
  }

 private:
  LineFft<Real> fft_;
  std::vector<Complex> fold_roots_;
};

template <class Real>
class CpuExecutor final : public Executor {
 public:
  using Complex = tile::complex<Real>;

  explicit CpuExecutor(const Schedule& schedule) : schedule_(schedule) {
    if (schedule.sweeps.empty()) return;
    for (const Pass& pass : schedule.sweeps[0].passes) check_fits_in_memory(pass);
    for (const Pass& pass : schedule.sweeps[0].passes) {
      runners_.emplace_back(pass.form);
      work_bytes_ = std::max(work_bytes_, runners_.back().fft().work_size() * sizeof(Complex));
    }
  }

  std::size_t scratch_bytes() const override { return schedule_.scratch_bytes + work_bytes_; }

  std::string describe(std::size_t pass) const override { return runners_[pass].fft().describe(); }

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
    auto* work = reinterpret_cast<Complex*>(buffers[Buffer::scratch] + schedule_.scratch_bytes);
    // Every sweep has the same lines, in different numbers.
    for_each_pass(schedule_, buffers,
                  [&](std::size_t index, const Pass& pass, const char* source, char* sink) {
                    runners_[index % runners_.size()].run(pass, source, sink, work);
                  });
  }

 private:
  const Schedule& schedule_;
  std::vector<LineRunner<Real>> runners_;
  std::size_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Problem& problem, const Schedule& schedule) {
  if (problem.is_double()) return std::make_unique<CpuExecutor<double>>(schedule);
  return std::make_unique<CpuExecutor<float>>(schedule);
}

}  // namespace tilefft::cpu_backend
