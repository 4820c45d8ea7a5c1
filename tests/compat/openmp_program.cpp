// Asks FFTW for two threads, and prints the CPUs that each thread of the process may then run on.
// Arguments: a CPU to pin the first thread to, if any.
#include <fftw3.h>
#include <omp.h>
#include <sched.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

int main(int argc, char** argv) {
  omp_get_max_threads();
  cpu_set_t cpus{};
  if (argc > 1) {
    CPU_SET(std::atoi(argv[1]), &cpus);
    sched_setaffinity(0, sizeof(cpus), &cpus);
  }
  std::vector<double> values(2 << 20);
  auto* data = reinterpret_cast<fftw_complex*>(values.data());
  fftw_init_threads();
  fftw_plan_with_nthreads(2);
  fftw_execute(fftw_plan_dft_2d(1024, 1024, data, data, FFTW_FORWARD, FFTW_ESTIMATE));
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    sched_getaffinity(std::stoi(thread.path().filename()), sizeof(cpus), &cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &cpus)) std::printf("%d ", cpu);
    }
    std::puts("");
  }
}
