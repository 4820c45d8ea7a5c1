#include "compat/fftw/planner.hpp"

#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "compat/report.hpp"
#include "support/output_file.hpp"
#include "support/plan_tally.hpp"
#include "support/printable.hpp"

namespace tilefft::compat::fftw {
namespace {

/// For the failures that FFTW's caller sees as a null or a 0.
template <class Body>
auto or_nothing(const char* function, const Body& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (const std::exception& error) {
    if (is_logging()) report(function, error.what());
    return {};
  }
}

std::string summary_of(const Transform& transform) {
  return transform.request().describe() + (transform.is_in_place() ? " in place" : "");
}

const char* checked_path(const char* path) {
  if (path == nullptr) throw InvalidArgument("filename: it is NULL. Name a file.");
  return path;
}

}  // namespace

const Handle* checked(const Handle* plan, const char* function) noexcept {
  if (plan != nullptr && plan->mark == Handle::ours) return plan;
  report(function, plan == nullptr
                       ? "plan: it is NULL, so nothing was done. TILEFFT_LOG=1 shows why."
                       : "plan: tilefft did not make it, so nothing was done. Run a program that "
                         "uses FFTW-MPI without libtilefft_fftw.");
  return nullptr;
}

void report_failed_run() noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    report("fftw_execute failed, and its output is not valid", error.what());
  }
}

Handle* copy_plan(const Handle* plan) noexcept {
  if (plan == nullptr || checked(plan, "fftw_copy_plan") == nullptr) return nullptr;
  return new (std::nothrow) Handle(*plan);
}

void destroy_plan(Handle* plan) noexcept {
  if (plan != nullptr) delete checked(plan, "fftw_destroy_plan");
}

double operations(const Handle* plan) noexcept {
  if (checked(plan, "fftw_flops") == nullptr) return 0;
  const Request& request = plan->transform->request();
  double points = 1;
  for (const Axis& axis : request.axes) points *= static_cast<double>(axis.length);
  double count = (request.type == Type::c2c ? 5 : 2.5) * points * std::log2(points);
  for (const Axis& axis : request.batch) count *= static_cast<double>(axis.length);
  return count;
}

char* plan_text(const Handle* plan) noexcept {
  return or_nothing("fftw_sprint_plan", [&] {
    const bool is_valid = checked(plan, "fftw_sprint_plan") != nullptr;
    return strdup(is_valid ? fmt::format("(tilefft {})", summary_of(*plan->transform)).c_str()
                           : "(null)");
  });
}

char* wisdom_text(const Wisdom& wisdom) noexcept {
  return or_nothing("fftw_export_wisdom", [&] { return strdup(wisdom.text().c_str()); });
}

int import_wisdom(Wisdom& wisdom, const std::function<int()>& next) noexcept {
  return or_nothing("fftw_import_wisdom", [&] {
    wisdom.read(next);
    return 1;
  });
}

int import_wisdom_file(Wisdom& wisdom, const char* path) noexcept {
  return or_nothing("fftw_import_wisdom", [&] {
    std::FILE* const file = std::fopen(checked_path(path), "r");
    if (file == nullptr)
      throw Error(fmt::format("{}: cannot read it: {}.", printable(path), std::strerror(errno)));
    const int imported = import_wisdom(wisdom, [&] { return std::fgetc(file); });
    std::fclose(file);
    return imported;
  });
}

int export_wisdom_file(const Wisdom& wisdom, const char* path) noexcept {
  return or_nothing("fftw_export_wisdom", [&] {
    write_file(std::filesystem::absolute(checked_path(path)), {wisdom.text()});
    return 1;
  });
}

Handle* Planner::plan(Request request, Parts input, Parts output,
                      const std::function<void(Request&)>& describe) noexcept {
  return or_nothing("fftw_plan", [&] {
    request.real_bytes = real_bytes;
    request.workers = threads;
    describe(request);
    request.check_and_simplify();
    const bool in_place = input.re == output.re;
    if ((request.flags & wisdom_only) != 0 && !wisdom.covers(request, in_place))
      throw Error("flags: FFTW_WISDOM_ONLY, but there is no wisdom for " + request.describe());
    auto transform = std::make_shared<const Transform>(std::move(request), input, output);
    wisdom.remember(transform->request(), in_place);
    tally_plan(Tallied::fftw);
    if (is_logging()) report("fftw_plan", summary_of(*transform));
    Handle handle{.transform = std::move(transform), .input = input, .output = output};
    return std::make_unique<Handle>(std::move(handle)).release();
  });
}

Planner& planner_for(int real_bytes) {
  // Never destroyed: programs export wisdom and destroy plans as they exit.
  static auto& single = *new Planner{sizeof(float), Wisdom("fftwf")};
  static auto& twice = *new Planner{sizeof(double), Wisdom("fftw")};
  return real_bytes == sizeof(float) ? single : twice;
}

}  // namespace tilefft::compat::fftw
