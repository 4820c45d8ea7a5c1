#include "cli/exec.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/plan_tally.hpp"
#include "tilefft/system.hpp"

namespace tilefft::cli {
namespace {

namespace fs = std::filesystem;

/// A folder that only this user can enter, for as long as the program runs.
class OwnFolder {
 public:
  OwnFolder() {
    std::string name = fs::absolute(fs::temp_directory_path()) / "tilefft-exec-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw Error(fmt::format("TMPDIR: cannot make {}: {}. Set it to a folder that can be written.",
                              name, std::strerror(errno)));
    }
    path_ = name;
  }
  OwnFolder(const OwnFolder&) = delete;
  OwnFolder& operator=(const OwnFolder&) = delete;
  ~OwnFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const char* name) const { return path_ / name; }

 private:
  fs::path path_;
};

/// The stand-ins lie beside the library itself.
std::vector<std::string> stand_ins(const OwnFolder& own) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&system_info), &library);
  const fs::path folder = fs::canonical(library.dli_fname).parent_path();
  // LD_PRELOAD is split at these, and has no way to quote them.
  const bool needs_link = folder.native().find_first_of(" :") != std::string::npos;
  if (needs_link) fs::create_directory_symlink(folder, own / "lib");
  std::vector<std::string> paths;
  for (const char* name : {"libtilefft_fftw.so.0", "libtilefft_cufft.so.0"}) {
    if (fs::exists(folder / name)) paths.push_back((needs_link ? own / "lib" : folder) / name);
  }
  if (paths.empty()) {
    throw Error(fmt::format("exec: {} has no stand-ins. Build tilefft with TILEFFT_COMPAT=ON.",
                            folder.native()));
  }
  return paths;
}

/// Returns an error number, or 0. The program gets the signal mask `usual`.
int start(std::vector<std::string>& command, const sigset_t& usual, pid_t& child) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &usual);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error =
      posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  return error;
}

/// Passes on the signals that a process sends. Those of a terminal reach the program by themselves.
int wait_for(pid_t child, const sigset_t& watched) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t sent{};
    const int number = sigwaitinfo(&watched, &sent);
    if (number > 0 && number != SIGCHLD && sent.si_code != SI_KERNEL) kill(child, number);
  }
  return status;
}

void report_plans(const fs::path& tally, const std::string& program) {
  std::vector<std::string> counts;
  for (const auto& [letter, name] : {std::pair{Tallied::fftw, "FFTW"}, {Tallied::cufft, "cuFFT"}}) {
    std::ifstream file(tally);
    const auto count =
        std::count(std::istreambuf_iterator<char>(file), {}, static_cast<char>(letter));
    if (count > 0)
      counts.push_back(fmt::format("{} {} plan{}", count, name, count == 1 ? "" : "s"));
  }
  if (!counts.empty())
    return fmt::print(stderr, "tilefft: {} made {} on tilefft.\n", program,
                      fmt::join(counts, " and "));
  fmt::print(stderr,
             "tilefft: no transform of {} reached tilefft. It made no plan, or it links FFTW or "
             "cuFFT statically, or finds their functions with dlsym.\n",
             program);
}

/// Returns what `waitpid` gives.
int run_and_report(std::vector<std::string>& command, const sigset_t& watched,
                   const sigset_t& usual) {
  const OwnFolder own;
  std::vector<std::string> preloaded = stand_ins(own);
  if (const char* given = std::getenv("LD_PRELOAD")) preloaded.insert(preloaded.begin(), given);
  setenv("LD_PRELOAD", fmt::format("{}", fmt::join(preloaded, " ")).c_str(), 1);
  const fs::path tally = own / "plans";
  std::ofstream(tally).close();
  setenv(tally_variable, tally.c_str(), 1);

  pid_t child = 0;
  if (const int error = start(command, usual, child)) {
    fmt::print(stderr, "tilefft: PROGRAM: cannot run {}: {}. Give the path of a program.\n",
               command[0], std::strerror(error));
    // As a shell does.
    return W_EXITCODE(error == ENOENT ? 127 : 126, 0);
  }
  const int status = wait_for(child, watched);
  report_plans(tally, command[0]);
  return status;
}

}  // namespace

int run_with_stand_ins(std::vector<std::string> command) {
  std::signal(SIGXFSZ, SIG_DFL);
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t watched;
  sigset_t usual;
  sigemptyset(&watched);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&watched, number);
  sigprocmask(SIG_BLOCK, &watched, &usual);
  const int status = run_and_report(command, watched, usual);
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  // A core of this process would replace the program's.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(WTERMSIG(status), SIG_DFL);
  std::raise(WTERMSIG(status));
  sigprocmask(SIG_SETMASK, &usual, nullptr);
  return 128 + WTERMSIG(status);
}

}  // namespace tilefft::cli
