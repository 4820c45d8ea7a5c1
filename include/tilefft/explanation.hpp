// What a job does with memory, as data and as pictures, and how other libraries spell it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilefft/options.hpp"

namespace tilefft {

/// The layout arguments of `cufftPlanMany` and `fftw_plan_many_dft`.
struct PlanMany {
  enum class Library { either, cufft, fftw };

  /// Each side counts in its own elements. What is left out is taken as packed.
  struct Side {
    /// Empty is NULL.
    std::optional<Dims> embed{};
    std::optional<std::int64_t> stride{};
    std::optional<std::int64_t> distance{};
    /// Of the buffer. Neither library takes it, but it shows more mistakes.
    std::optional<std::int64_t> length{};
  };

  Dims n{};
  std::int64_t howmany = 1;
  Side input{};
  Side output{};
  Kind kind = Kind::c2c;
  bool is_double = false;
  /// Of C2C.
  Direction direction = Direction::forward;
  bool in_place = false;
  /// What the input buffer really holds.
  std::optional<DType> data{};
  Library library = Library::either;
};

/// A job in cuFFT or FFTW.
struct LibraryCall {
  /// Why one call on the job's own arrays cannot do it, and the way round. Empty if one can.
  std::string reason;
  /// That call, or the way round. Empty if there is neither.
  std::string code;
  /// The arguments in `code`, unless it uses FFTW's guru interface.
  std::optional<PlanMany> arguments;
  /// How many times `code` runs its plan.
  std::int64_t calls = 0;
  /// What else differs from tilefft, such as the scale.
  std::vector<std::string> notes;
};

/// One trip through memory, on one chunk of the batch.
struct PassSummary {
  struct Axis {
    int axis = 0;
    std::int64_t lines = 0;
    std::int64_t points = 0;
    /// The values of a line that are read and written.
    std::int64_t read = 0;
    std::int64_t written = 0;
    bool filtered = false;
  };

  /// "input", "second input", "output" or "scratch"
  std::string source;
  std::string sink;
  std::int64_t bytes = 0;
  /// None for a pass that only sums.
  std::vector<Axis> axes;
  /// How many lines are added into each line that it writes.
  std::int64_t summed = 1;
  /// Its radices or its kernel.
  std::string method;
};

/// Something to say about plan-many arguments. docs/explain.md lists the names.
struct Finding {
  std::string name;
  std::string message;
};

struct ExplanationStyle {
  /// Terminal escapes, in text.
  bool colour = false;
  /// Leaves out the passes, the calls and the findings.
  bool diagram_only = false;
};

struct TILEFFT_API Explanation {
  /// Layouts: the pointers are null.
  View input;
  View output;
  std::optional<View> second;
  Kind kind = Kind::c2c;
  Direction direction = Direction::forward;
  Dims axes;
  /// The logical length of each of `axes`.
  Dims size;
  /// The batch axes that are summed or averaged.
  Dims reduce;
  std::int64_t transforms = 0;
  bool in_place = false;
  /// "cpu", "cuda:0" or "sm_90"
  std::string device;

  /// Why tilefft would not run the job there. It then has no passes.
  std::string refusal;
  std::vector<PassSummary> passes;
  std::int64_t chunks = 0;
  std::int64_t bytes_moved = 0;
  std::size_t scratch_bytes = 0;
  /// False where only a plan can tell, and `scratch_bytes` is a lower bound: for a very long line
  /// on the CPU, and for a sum on a GPU that is known only by its architecture.
  bool scratch_is_exact = true;

  std::string tilefft_call;
  LibraryCall cufft;
  LibraryCall fftw;

  /// Set if the job was read from plan-many arguments, with their defaults filled in.
  std::optional<PlanMany> plan_many;
  std::vector<Finding> mistakes;
  /// What the numbers cannot settle.
  std::vector<Finding> reminders;

  struct Diagram;
  std::shared_ptr<const Diagram> diagram;

  /// Both are bounded in size, whatever the shape. The text is ASCII, and the SVG a whole file.
  std::string text(ExplanationStyle style = {}) const;
  std::string svg(ExplanationStyle style = {}) const;
};

/// What `Plan(input, output, options).explanation()` gives, without the tables of a long line.
/// With an `architecture` (90 for sm_90) the passes are that GPU's, and no GPU is needed.
TILEFFT_API Explanation explain(const View& input, const View& output, const Options& options = {},
                                int architecture = 0);

/// Draws the arguments as they are, even if they are wrong, and names their mistakes.
TILEFFT_API Explanation explain(const PlanMany& arguments, Device device = cpu(),
                                int architecture = 0);

}  // namespace tilefft
