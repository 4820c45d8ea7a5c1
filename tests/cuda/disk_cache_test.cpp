// The store under the kernel cache: its limit, and what other processes and broken disks do to it.
#include "gpu/cuda/disk_cache.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>

#include <fmt/format.h>

#include "gpu/cuda/embedded_headers.hpp"
#include "support/check.hpp"

namespace tilefft::cuda_backend {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Three of these fit in 1 MiB, and four do not.
std::string large(char letter) {
  std::string text(300000, letter);
  return text;
}

CompileRequest request(int number) { return {{std::to_string(number)}, "", ""}; }

std::string contents(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

void put(const fs::path& file, const std::string& text, std::chrono::hours age = 0h) {
  std::ofstream(file, std::ios::binary) << text;
  fs::last_write_time(file, fs::file_time_type::clock::now() - age);
}

/// Runs `body` in 16 processes at once, and counts those in which it was false or crashed.
int failures_of_16(const std::function<bool(int)>& body) {
  std::vector<pid_t> children;
  for (int i = 0; i < 16; ++i) {
    children.push_back(fork());
    if (children.back() == 0) [&]() noexcept { _exit(body(i) ? 0 : 1); }();
  }
  return static_cast<int>(std::ranges::count_if(children, [](pid_t child) {
    int status = 0;
    return child < 0 || waitpid(child, &status, 0) != child || status != 0;
  }));
}

/// For this process, the disk is full once a file has `bytes`.
void limit_files_to(rlim_t bytes) {
  std::signal(SIGXFSZ, SIG_IGN);
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
}

class DiskCache : public ::testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(folder);
    set("TILEFFT_CACHE_DIR", folder.c_str());
    set("TILEFFT_CACHE_LIMIT", "1");
  }
  void TearDown() override {
    for (const auto& [name, value] : before_)
      assign(name.c_str(), value ? value->c_str() : nullptr);
    fs::permissions(folder, fs::perms::owner_all);
    fs::remove_all(folder);
  }

  /// Until the test ends. Null unsets it.
  void set(const char* name, const char* value) {
    const char* old = std::getenv(name);
    before_.emplace(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
    assign(name, value);
  }

  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  fs::path folder = fs::temp_directory_path() / fmt::format("tilefft-store-test-{}", getpid());

 private:
  static void assign(const char* name, const char* value) {
    value == nullptr ? unsetenv(name) : setenv(name, value, 1);
  }

  std::map<std::string, std::optional<std::string>> before_;
};

TEST_F(DiskCache, ANoteComesBackUnderItsOwnKeyAlone) {
  const std::vector<std::string> texts{"", "a", "a\n", "../b", std::string("\0\xff", 2)};
  for (const std::string& text : texts) {
    EXPECT_EQ(read_note(text), std::nullopt);
    EXPECT_TRUE(write_note(text, text));
  }
  for (const std::string& text : texts) EXPECT_EQ(read_note(text), text);
}

TEST_F(DiskCache, TheLeastRecentlyUsedEntryGoesFirst) {
  write_cached(request(1), large('1'));
  write_note("2", large('2'));
  write_cached(request(3), large('3'));
  ASSERT_TRUE(read_cached(request(1)));
  write_cached(request(4), large('4'));
  EXPECT_FALSE(read_note("2"));
  for (const int kept : {1, 3, 4}) EXPECT_TRUE(read_cached(request(kept))) << kept;
}

TEST_F(DiskCache, ShortNotesCountAsABlockEach) {
  set("TILEFFT_CACHE_LIMIT", "0.0625");
  for (int i = 0; i < 40; ++i) write_note(std::to_string(i), "winner");
  EXPECT_EQ(files().size(), 16);
}

TEST_F(DiskCache, AnEntryOverTheLimitIsRefusedAndEvictsNothing) {
  write_note("small", "kept");
  EXPECT_FALSE(write_cached(request(1), std::string(1 << 20, 'x')));
  EXPECT_EQ(read_note("small"), "kept");
}

TEST_F(DiskCache, ALimitThatIsNoSizeMeansTheDefault) {
  for (const char* limit : {"", "1 GiB", "-1", "nan"}) {
    set("TILEFFT_CACHE_LIMIT", limit);
    EXPECT_TRUE(write_note(limit, std::string(2 << 20, 'x'))) << limit;
  }
  EXPECT_EQ(files().size(), 4);
}

TEST_F(DiskCache, OnlyAbandonedPartialFilesAreDeleted) {
  write_note("first", "text");
  const std::string whole = contents(files().at(0));
  const auto partial = [&](int i) { return folder / fmt::format("tilefft-{:016x}.partial", i); };
  put(partial(0), "", 2h);
  put(partial(1), whole.substr(0, 40), 2h);
  put(partial(2), whole.substr(0, 40));
  write_note("second", "text");
  EXPECT_FALSE(fs::exists(partial(0)));
  EXPECT_FALSE(fs::exists(partial(1)));
  EXPECT_TRUE(fs::exists(partial(2)));
}

TEST_F(DiskCache, TheUsersFilesAreNeverDeleted) {
  write_note("first", "text");
  const std::string ours = contents(files().at(0));
  const std::map<std::string, std::string> theirs{{"thesis.tex", large('t')},
                                                  {"0123456789abcdef", ""},
                                                  {"tilefft-backup.entry", ours},
                                                  {"tilefft-0123456789abcdef.entry.bak", ours},
                                                  {"tilefft-0123456789abcdef.entry", "theirs"},
                                                  {"tilefft-0123456789abcdef.partial", "theirs"}};
  for (const auto& [name, text] : theirs) put(folder / name, text, 48h);
  const fs::path link = folder / "tilefft-1111111111111111.entry";
  const fs::path subfolder = folder / "tilefft-2222222222222222.entry";
  fs::create_symlink("tilefft-backup.entry", link);
  fs::create_directory(subfolder);

  for (int i = 0; i < 8; ++i) write_cached(request(i), large('x'));

  for (const auto& [name, text] : theirs)
    EXPECT_TRUE(fs::exists(folder / name) && contents(folder / name) == text) << name;
  EXPECT_TRUE(fs::is_symlink(link) && fs::is_directory(subfolder));
  EXPECT_EQ(files().size(), theirs.size() + 2 + 3);
}

TEST_F(DiskCache, DamageAnywhereIsAMiss) {
  write_note("key", "some text");
  const fs::path file = files().at(0);
  const std::string whole = contents(file);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, i)}) {
      put(file, damaged);
      EXPECT_EQ(read_note("key"), std::nullopt) << "byte " << i;
    }
  }
  write_note("key", "some text");
  EXPECT_EQ(read_note("key"), "some text");
}

TEST_F(DiskCache, AnotherVersionsEntryIsAMissAndAgesOut) {
  write_cached(request(0), large('0'));
  const fs::path file = files().at(0);
  const std::string whole = contents(file);
  for (const std::string& version : {system_info().version, std::string(embedded_headers_hash())}) {
    put(file, std::string(whole).replace(whole.find(version), 1, "x"));
    EXPECT_FALSE(read_cached(request(0)));
  }
  for (int i = 1; i <= 4; ++i) write_cached(request(i), large('x'));
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(DiskCache, AKernelCompiledAgainForANewDriverReplacesTheOld) {
  write_cached(request(1), "refused by the driver");
  write_cached(request(1), "accepted");
  EXPECT_EQ(read_cached(request(1)), "accepted");
  EXPECT_EQ(files().size(), 1);
}

TEST_F(DiskCache, ProcessesThatRewriteOneEntryAlwaysReadAWholeOne) {
  const auto rewrite = [](int process) {
    for (int round = 0; round < 10; ++round) {
      if (!write_cached(request(1), large(static_cast<char>('a' + process)))) return false;
      const auto found = read_cached(request(1));
      if (!found || *found != large(found->at(0))) return false;
    }
    return true;
  };
  EXPECT_EQ(failures_of_16(rewrite), 0);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(DiskCache, ProcessesThatEvictEachOtherStayWithinTheLimit) {
  const auto crowd = [](int process) {
    for (int key = process; key < process + 10; ++key) {
      const std::string cubin = large(static_cast<char>('a' + key));
      if (!write_cached(request(key), cubin)) return false;
      if (read_cached(request(key)).value_or(cubin) != cubin) return false;
    }
    return true;
  };
  EXPECT_EQ(failures_of_16(crowd), 0);
  // Each of the last writers spares its own entry, so only a later write is sure to settle it.
  write_cached(request(-1), large('z'));
  EXPECT_LE(files().size(), 3);
}

TEST_F(DiskCache, AReadOnlyFolderStillServesWhatItHas) {
  write_cached(request(1), "cubin");
  fs::permissions(files().at(0), fs::perms{0444});
  fs::permissions(folder, fs::perms{0555});
  set("TILEFFT_CACHE_DIR", ".");
  const auto use = [&](int) {
    fs::current_path(folder);
    // Permissions do not bind root. Where there is no other user to become, a full disk stands in.
    if (geteuid() == 0 && setuid(65534) != 0) limit_files_to(0);
    return read_cached(request(1)) == "cubin" && !write_cached(request(2), "other");
  };
  EXPECT_EQ(failures_of_16(use), 0);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(DiskCache, AFullDiskLeavesTheOldEntryAndNoPartialFile) {
  write_cached(request(1), "old");
  const auto overflow = [](int) {
    limit_files_to(1000);
    return !write_cached(request(1), large('n'));
  };
  EXPECT_EQ(failures_of_16(overflow), 0);
  EXPECT_EQ(read_cached(request(1)), "old");
  EXPECT_EQ(files().size(), 1);
}

TEST_F(DiskCache, AHomeThatCannotHoldAFolderIsOnlyAMiss) {
  set("TILEFFT_CACHE_DIR", nullptr);
  set("XDG_CACHE_HOME", nullptr);
  set("HOME", "/dev/null");
  EXPECT_EQ(cache_directory(), "/dev/null/.cache/tilefft");
  EXPECT_FALSE(write_note("key", "text"));
  EXPECT_FALSE(read_note("key"));
}

TEST_F(DiskCache, ItIsTurnedOffByAnEmptyFolderNameOrALimitOfZero) {
  write_note("key", "text");
  const auto is_off = [](int) { return !read_note("key") && !write_note("other", "text"); };
  set("TILEFFT_CACHE_LIMIT", "0");
  EXPECT_EQ(failures_of_16(is_off), 0);
  set("TILEFFT_CACHE_LIMIT", nullptr);
  set("TILEFFT_CACHE_DIR", "");
  EXPECT_EQ(failures_of_16(is_off), 0);
  EXPECT_EQ(files().size(), 1);
}

}  // namespace
}  // namespace tilefft::cuda_backend
