// Runs a route. The data goes from the operand through one or two alternating workspaces, and back.
#pragma once

#include "distributed/exchange.hpp"
#include "distributed/group_state.hpp"

namespace tilefft::distributed {

class Executor {
 public:
  /// Collective.
  Executor(std::shared_ptr<Group::State> group, Job job);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  const Placement& placement() const { return placement_; }
  Traffic traffic() const { return traffic_; }
  std::size_t workspace_bytes() const;
  std::string explain() const { return describe(job_, route_); }

  /// Collective. The two are the same unless the job is a move. `arrays` has all of the job's.
  View run(Storage input, Storage output, const Arrays& arrays, Stream stream);

 private:
  /// Whether stage `index` reads a workspace, and which.
  bool is_in_workspace(std::size_t index) const;
  bool has_workspace(std::size_t index) const;
  const Block& workspace_of(std::size_t index) const { return *workspaces_[(index - 1) % 2]; }
  /// Of what a stage reads, on one rank.
  View layout_of(std::size_t index, int rank) const;
  View workspace_layout(std::size_t index, int rank) const;
  LocalStage local_stage(std::size_t index) const;
  void check_broadcasts() const;
  void plan_stages(bool is_mapped);

  /// Returns the block that a GPU's storage lies in.
  std::shared_ptr<Block> check_storage(Storage storage, const View& layout, const char* name,
                                       Facts& facts) const;
  std::vector<char*> bases_of(const Block* block, void* own) const;
  void check_arrays(const Arrays& arrays) const;
  void collect(void* output) const;
  void run_last_stage(void* source, void* output, const Arrays& arrays, Stream stream) const;

  std::shared_ptr<Group::State> group_;
  Job job_;
  Placement placement_;
  std::string name_;
  Route route_;
  /// An operand on the CPU is private memory. So in an exchange that ends there, the neighbours
  /// write to a workspace, from which this rank collects their parts.
  bool collects_ = false;
  /// Only where no message lands in them, since one can land at once only on packed memory.
  bool pads_workspaces_ = false;
  std::array<std::shared_ptr<Block>, 2> workspaces_;
  std::vector<Exchange> exchanges_;
  std::optional<LocalStage> last_stage_;
  StagePlans last_plan_;
  std::size_t scratch_bytes_ = 0;
  std::shared_ptr<char> scratch_;
  Traffic traffic_;
};

}  // namespace tilefft::distributed
