#include "scheduler.hpp"

#include <poll.h>

#include <chrono>
#include <list>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "worker.hpp"

namespace tilefft::bench {
namespace {

using Clock = std::chrono::steady_clock;
using nlohmann::json;

struct Attempt {
  std::size_t task = 0;
  std::size_t bytes = 0;
  std::map<std::string, std::string> absent{};
};

enum class State { idle, preparing, waiting, timing };

struct Slot {
  std::unique_ptr<Worker> worker;
  State state = State::idle;
  Attempt attempt;
  /// Empty until the task enters one.
  std::string library;
  Clock::time_point last_heard;

  bool running() const { return state == State::preparing || state == State::timing; }
};

class Scheduler {
 public:
  Scheduler(const std::vector<Task>& tasks, const Limits& limits,
            const std::function<void(const json&)>& publish)
      : tasks_(tasks), limits_(limits), publish_(publish), slots_(limits.jobs) {
    for (std::size_t i = 0; i < tasks.size(); ++i) queue_.push_back({i, tasks[i].bytes});
  }

  bool run() {
    while (!queue_.empty() || count(State::idle) < limits_.jobs) {
      if (count(State::waiting) + count(State::timing) == 0) start_tasks();
      if (count(State::preparing) + count(State::timing) == 0) give_turn();
      listen();
    }
    retire_workers();
    return succeeded_;
  }

 private:
  std::ptrdiff_t count(State state) const {
    return std::ranges::count(slots_, state, &Slot::state);
  }
  Slot& first(State state) { return *std::ranges::find(slots_, state, &Slot::state); }
  bool needs_all(const Attempt& attempt) const { return attempt.bytes >= limits_.bytes; }

  void start_tasks() {
    for (auto next = queue_.begin(); next != queue_.end() && count(State::idle) > 0;) {
      if (count(State::idle) == limits_.jobs && (needs_all(*next) || short_of_memory_))
        retire_workers();
      const std::size_t bytes = std::min(next->bytes, limits_.bytes);
      if (taken_bytes_ + bytes > limits_.bytes) {
        ++next;
        continue;
      }
      Slot& slot = first(State::idle);
      if (!slot.worker) slot.worker = std::make_unique<Worker>(tasks_);
      slot.state = State::preparing;
      slot.attempt = {next->task, bytes, next->absent};
      slot.library.clear();
      slot.worker->send({{"task", next->task}, {"absent", next->absent}});
      taken_bytes_ += bytes;
      next = queue_.erase(next);
    }
  }

  /// An idle worker still holds its context and its caches.
  void retire_workers() {
    for (const Slot& slot : slots_) {
      if (slot.worker) slot.worker->kill();
    }
    for (Slot& slot : slots_) slot.worker.reset();
    short_of_memory_ = false;
  }

  void give_turn() {
    Slot& slot = first(State::waiting);
    slot.state = State::timing;
    slot.last_heard = Clock::now();
    slot.worker->send({{"go", true}});
  }

  void listen() {
    std::vector<pollfd> sockets;
    sockets.reserve(slots_.size());
    for (const Slot& slot : slots_)
      sockets.push_back({slot.running() ? slot.worker->socket() : -1, POLLIN, 0});
    poll(sockets.data(), sockets.size(), 500);
    const auto deadline = Clock::now() - std::chrono::duration<double>(limits_.patience_seconds);
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      Slot& slot = slots_[i];
      if (sockets[i].revents != 0) {
        handle(slot, slot.worker->receive());
      } else if (slot.running() && !slot.library.empty() && slot.last_heard < deadline) {
        handle(slot, {{"error", fmt::format("took over {} s", limits_.patience_seconds)}});
      }
    }
  }

  void handle(Slot& slot, const json& message) {
    slot.last_heard = Clock::now();
    if (message.contains("enter")) {
      slot.library = message["enter"].get<std::string>();
    } else if (message.contains("waiting")) {
      slot.state = State::waiting;
    } else {
      slot.state = State::idle;
      taken_bytes_ -= slot.attempt.bytes;
      if (message.contains("rows")) return finish(slot.attempt, message["rows"]);
      slot.worker.reset();
      recover(slot.attempt, slot.library.empty() ? "tilefft" : slot.library, message);
    }
  }

  void recover(Attempt attempt, const std::string& library, const json& message) {
    const Task& task = tasks_[attempt.task];
    const auto reason = message["error"].get<std::string>();
    const auto say = [&](std::string_view outcome) {
      fmt::print("{:<35}{:<11} {} {}: {}\n", task.name, task.dtype, library, outcome, reason);
    };
    if (message.value("out_of_memory", false) && !needs_all(attempt)) {
      say("will get more memory");
      attempt.bytes = std::max(2 * attempt.bytes, limits_.bytes / 4);
      short_of_memory_ = true;
    } else if (library != "tilefft" && attempt.absent.emplace(library, reason).second) {
      say("is left out");
    } else {
      say("FAILED");
      succeeded_ = false;
      const json row{{"name", task.name}, {"dtype", task.dtype}, {"failed", reason}};
      return finish(attempt, json::array({row}));
    }
    queue_.push_front(attempt);
  }

  void finish(const Attempt& attempt, const json& rows) {
    finished_[attempt.task] = rows;
    json all = json::array();
    for (const auto& task : finished_) {
      for (const json& row : task.second) all.push_back(row);
    }
    publish_(all);
  }

  const std::vector<Task>& tasks_;
  Limits limits_;
  const std::function<void(const json&)>& publish_;
  std::vector<Slot> slots_;
  std::list<Attempt> queue_;
  std::map<std::size_t, json> finished_;
  std::size_t taken_bytes_ = 0;
  bool short_of_memory_ = false;
  bool succeeded_ = true;
};

}  // namespace

bool run_tasks(const std::vector<Task>& tasks, const Limits& limits,
               const std::function<void(const json&)>& publish) {
  return Scheduler(tasks, limits, publish).run();
}

}  // namespace tilefft::bench
