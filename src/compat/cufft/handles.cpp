#include "compat/cufft/handles.hpp"

#include <limits>
#include <map>

#include <fmt/format.h>

#include "compat/cufft/device.hpp"
#include "compat/report.hpp"
#include "support/plan_tally.hpp"

namespace tilefft::compat::cufft {
namespace {

struct Table {
  std::mutex mutex;
  std::map<int, std::shared_ptr<Handle>> handles;
  int last = 0;
};

Table& table() {
  // Never destroyed: programs destroy plans as they exit, and the driver may have gone first.
  static auto& all = *new Table;
  return all;
}

[[noreturn]] void refuse_handle(int number) {
  throw Failure(invalid_plan,
                fmt::format("plan: there is no handle {}. Use one from cufftCreate or cufftPlan "
                            "that has not been destroyed.",
                            number));
}

}  // namespace

Settings& Handle::unplanned() {
  if (transform)
    throw Failure(invalid_plan, "plan: it is planned already. Use a new handle from cufftCreate.");
  return settings;
}

Transform& Handle::planned() {
  if (!transform) throw Failure(invalid_plan, "plan: it is not planned yet. Call cufftMakePlan.");
  return *transform;
}

std::size_t Handle::plan(const Job& job, const Settings& chosen) {
  const Device where = transform ? transform->device() : device_for_new_plans();
  Transform made(job, chosen, where);
  own_work_area = Memory(chosen.allocates ? made.work_bytes() : 0, where);
  work_area = own_work_area.data();
  settings = chosen;
  transform.emplace(std::move(made));
  tally_plan(Tallied::cufft);
  if (is_logging()) report("cufftPlan", transform->job().describe());
  return transform->work_bytes();
}

int create_handle() {
  device_for_new_plans();
  auto handle = std::make_shared<Handle>();
  Table& all = table();
  const std::lock_guard lock(all.mutex);
  // A number comes round again as late as it can, so that a stale handle is refused.
  do {
    all.last = all.last % std::numeric_limits<int>::max() + 1;
  } while (!all.handles.try_emplace(all.last, handle).second);
  return all.last;
}

void destroy_handle(int number) {
  Table& all = table();
  std::unique_lock lock(all.mutex);
  const auto entry = all.handles.extract(number);
  lock.unlock();  // Freeing the work area waits for the GPU.
  if (entry.empty()) refuse_handle(number);
}

std::shared_ptr<Handle> find_handle(int number) {
  Table& all = table();
  const std::lock_guard lock(all.mutex);
  const auto entry = all.handles.find(number);
  if (entry == all.handles.end()) refuse_handle(number);
  return entry->second;
}

}  // namespace tilefft::compat::cufft
