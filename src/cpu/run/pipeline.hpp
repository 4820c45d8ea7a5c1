// Takes a few lines of a pass from its source, through its steps, transforms and filter.
#pragma once

#include <string>

#include "cpu/run/pass_runner.hpp"
#include "cpu/run/sides.hpp"

namespace tilefft::cpu_backend {

template <class Real>
class Pipeline {
 public:
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  virtual ~Pipeline() = default;

  const LineTask& task() const { return tasks_.last(); }
  virtual std::string describe() const = 0;
  /// For one line, as `LineFft::vectors_stored`.
  virtual std::int64_t vectors_stored() const = 0;
  /// How many lines it takes in one call.
  virtual Pace pace() const = 0;
  /// Whether its results have the lines side by side, and not each in one piece.
  bool is_across() const { return is_across_; }

  /// For threads that share each line.
  virtual std::ptrdiff_t work_bytes(int workers) const = 0;
  virtual bool shares_lines(int /*workers*/) const { return false; }

  /// Of lines of the source or the second input. They lie in `work`, with a row for each line.
  virtual Grid results(const Lines& lines, int operand, const Work& work) const = 0;
  /// Adds the square of each real of the results without storing them, if it has a way to.
  virtual bool add_squares(const Lines& /*lines*/, Rows /*sums*/, const Work& /*work*/) const {
    return false;
  }

 protected:
  Pipeline(const Pass& pass, bool across)
      : is_across_(across), tasks_(tasks_of(pass)), reader_(pass, tasks_.first, across) {
    if (tasks_.second) filter_.emplace(tasks_.first, pass.legs[0].form.filter_map.real);
  }

  const LineTasks& tasks() const { return tasks_; }
  const SourceReader<Real>& reader() const { return reader_; }
  void filter(const Lines& lines, const Grid& spectra, int workers) const {
    if (filter_) filter_->run(lines, spectra, workers);
  }

 private:
  bool is_across_;
  LineTasks tasks_;
  SourceReader<Real> reader_;
  std::optional<FilterProduct<Real>> filter_;
};

}  // namespace tilefft::cpu_backend
