#include "support/affinity.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

namespace tilefft {
namespace {

/// A function that a loaded library exports, or null. It reads the library's GNU hash table, since
/// dlsym sees a library that a Python module brought in only through dlopen, which a fork can hang.
template <class Function>
Function* exported(const dl_phdr_info& library, std::string_view name) {
  // The loader adds the library's base to some addresses, depending on the system.
  const auto at = [&]<class T>(ElfW(Addr) address, T*& pointer) {
    pointer =
        std::bit_cast<T*>(address < library.dlpi_addr ? library.dlpi_addr + address : address);
  };
  const ElfW(Dyn)* entry = nullptr;
  for (const ElfW(Phdr) & header : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (header.p_type == PT_DYNAMIC) at(header.p_vaddr, entry);
  }
  const ElfW(Sym)* symbols = nullptr;
  const char* names = nullptr;
  const std::uint32_t* table = nullptr;
  for (; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_SYMTAB) at(entry->d_un.d_ptr, symbols);
    if (entry->d_tag == DT_STRTAB) at(entry->d_un.d_ptr, names);
    if (entry->d_tag == DT_GNU_HASH) at(entry->d_un.d_ptr, table);
  }
  if (table == nullptr || symbols == nullptr || names == nullptr) return nullptr;
  // Four counts, a Bloom filter, the buckets, and then chains whose last link is odd.
  const std::uint32_t* buckets = table + 4 + table[2] * sizeof(ElfW(Addr)) / 4;
  const std::uint32_t* chains = buckets + table[0];
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = 33 * hash + letter;
  Function* found = nullptr;
  for (std::uint32_t i = buckets[hash % table[0]]; i != 0;
       i = chains[i - table[1]] % 2 == 1 ? 0 : i + 1) {
    if (symbols[i].st_shndx != SHN_UNDEF && name == names + symbols[i].st_name)
      at(symbols[i].st_value, found);
  }
  return found;
}

/// Empty unless the library is an OpenMP runtime that has started.
std::vector<cpu_set_t> places_of(const dl_phdr_info& library) {
  auto* count_places = exported<int()>(library, "omp_get_num_places");
  auto* count_cpus = exported<int(int)>(library, "omp_get_place_num_procs");
  auto* list_cpus = exported<void(int, int*)>(library, "omp_get_place_proc_ids");
  if (count_places == nullptr || count_cpus == nullptr || list_cpus == nullptr) return {};
  // A question would start LLVM's or Intel's, with this thread's CPUs as the whole program's.
  auto* count_threads = exported<int(void*)>(library, "__kmpc_global_num_threads");
  if (count_threads != nullptr && count_threads(nullptr) == 0) return {};
  std::vector<cpu_set_t> places(count_places());
  for (int place = 0; place < std::ssize(places); ++place) {
    std::vector<int> cpus(count_cpus(place));
    list_cpus(place, cpus.data());
    for (const int cpu : cpus) CPU_SET(cpu, &places[place]);
  }
  return places;
}

}  // namespace

cpu_set_t usable_cpus() {
  cpu_set_t own{};
  if (sched_getaffinity(0, sizeof(own), &own) != 0) return {};
  constexpr std::array settings{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
  if (std::ranges::none_of(settings, [](const char* name) { return std::getenv(name) != nullptr; }))
    return own;

  std::vector<dl_phdr_info> runtimes;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        if (exported<int()>(*library, "omp_get_num_places") != nullptr)
          static_cast<decltype(runtimes)*>(list)->push_back(*library);
        return 0;
      },
      &runtimes);
  cpu_set_t usable = own;
  for (const dl_phdr_info& runtime : runtimes) {
    const std::vector<cpu_set_t> places = places_of(runtime);
    if (places.empty() || !CPU_EQUAL(&own, places.data())) continue;
    for (const cpu_set_t& place : places) CPU_OR(&usable, &usable, &place);
  }
  // LLVM's runtime binds each thread that it meets for the first time.
  if (!runtimes.empty()) sched_setaffinity(0, sizeof(own), &own);
  return usable;
}

}  // namespace tilefft
