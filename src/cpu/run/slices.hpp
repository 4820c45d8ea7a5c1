// The order in which a chunk's passes meet its memory.
//
// Passes that share slices of the array take them one after another, so that a plane is finished
// while it is in cache, and the next is called in meanwhile. Slices nest: the planes of a volume
// within the volumes of a batch.
#pragma once

#include <memory>
#include <vector>

#include "cpu/run/pass_runner.hpp"

namespace tilefft::cpu_backend {

/// For each pass: how to run it, and on how many threads.
struct Crew {
  std::vector<std::unique_ptr<PassRunner>> runners;
  std::vector<int> workers;
};

class Slices {
 public:
  Slices(const std::vector<Pass>& passes, Crew crew);

  const Crew& crew() const { return crew_; }
  std::ptrdiff_t work_bytes() const { return work_bytes_; }
  void run(const Problem& problem, const Chunk& chunk, char* space) const;

 private:
  /// The passes from `first` to `last`. Each part takes `grain` of the slices before the next part
  /// does. Without parts it is one pass, which takes all its items at once.
  struct Nest {
    std::size_t first;
    std::size_t last;
    std::vector<Nest> parts{};
    std::int64_t slices = 1;
    std::int64_t grain = 1;
    /// The threads that share out the slices.
    int workers = 1;
    /// The vectors that one slice stores, if the nest looks ahead, and otherwise 0.
    std::int64_t pace = 0;
    /// Whether its two passes meet in working space, which stays in cache, and not in the scratch.
    bool is_passed = false;
  };
  /// What the nests around one have settled.
  struct Outer {
    std::int64_t slices = 1;
    bool has_threads = false;
    bool looks_ahead = false;
  };

  Nest make_nest(const std::vector<Pass>& passes, std::size_t first, std::size_t last, Outer outer);
  /// On `span` of `outer` slices. `work.workers` is 1 once threads have shared them out.
  void run_nest(const Problem& problem, const Chunk& chunk, const Nest& nest, Span span,
                std::int64_t outer, const Work& work) const;
  /// Runs a nest that `is_passed` on some slices, unless they do not fit.
  bool pass_on(const Problem& problem, const Chunk& chunk, const Nest& nest, Span slices,
               const Work& work) const;

  Crew crew_;
  std::ptrdiff_t passing_bytes_ = 0;
  int most_workers_ = 1;
  /// For one thread's slice, and for a whole run.
  std::ptrdiff_t own_bytes_ = 0;
  std::ptrdiff_t work_bytes_ = 0;
  Nest whole_;
};

}  // namespace tilefft::cpu_backend
