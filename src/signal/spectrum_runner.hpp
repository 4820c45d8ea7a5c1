// A spectrum as an ordinary job: the segments are a view whose strides overlap, with a detrend and
// a window on load, a magnitude and a weight for each bin on store, and a reduce.
#pragma once

#include "api/copy.hpp"
#include "runtime/arrays.hpp"
#include "signal/segments.hpp"

namespace tilefft {

/// `second` is null unless the job is a cross spectrum.
class SpectrumRunner {
 public:
  SpectrumRunner(const SpectrumJob& job, const View& signal, const View* second,
                 const View& output);

  const SpectrumInfo& info() const { return info_; }
  const Plan& plan() const { return *plan_; }
  /// The job and its cache's key each have a copy of a window's values.
  std::size_t table_bytes() const {
    return plan_->table_bytes() + tables_->window.bytes() + tables_->weights.bytes() +
           2 * job_.window.values.size() * sizeof(double);
  }

  void run(const View& signal, const View* second, const View& output, Stream stream,
           Scratch scratch) const;

 private:
  /// Every copy of the plan keeps them.
  struct Tables {
    Memory window;
    Memory weights;
  };

  Options make_options();
  void make_plan(const RunViews& views, const Options& options);
  View upload(const std::vector<double>& values, Memory& memory) const;
  /// Whether a signal must be converted or padded to match the other of a cross spectrum.
  bool needs_copy(const View& signal) const;
  View segments_of(const View& signal) const;
  View segments_of(const View& signal, std::optional<Temporary>& copy, Stream stream) const;
  /// What the plan writes. A median needs every segment's spectrum, one after another in `spectra`.
  View sink_of(const View& output, void* spectra) const;
  void take_medians(const View& spectra, const View& output, Stream stream) const;

  SpectrumJob job_;
  /// The type and shape that the plan's signals have.
  View layout_;
  int axis_;
  SpectrumInfo info_;
  /// The layouts that it was made for: the signal, the output, and any second signal.
  std::vector<Layout> planned_;
  std::shared_ptr<Tables> tables_ = std::make_shared<Tables>();
  Memory zero_;
  std::optional<Plan> plan_;
};

/// From a small cache.
std::shared_ptr<const SpectrumRunner> cached_runner(const SpectrumJob& job, const View& signal,
                                                    const View* second, const View& output);

SpectrumInfo run_spectrum(const SpectrumJob& job, const View& signal, const View* second,
                          const View& output, Stream stream);

}  // namespace tilefft
