// Whether GPU memory is handed to MPI, with substitutes for the answers of one built with CUDA.
#include <cstring>

#include "distributed/group_state.hpp"
#include "distributed/on_ranks.hpp"

namespace {
const char* pretended_mpi = nullptr;
}

#ifdef MPIX_CUDA_AWARE_SUPPORT
int MPIX_Query_cuda_support() { return pretended_mpi != nullptr ? 1 : 0; }

int MPI_Get_library_version(char* version, int* length) {
  if (pretended_mpi == nullptr) return PMPI_Get_library_version(version, length);
  *length = static_cast<int>(std::strlen(pretended_mpi));
  std::memcpy(version, pretended_mpi, *length + 1);
  return MPI_SUCCESS;
}
#endif

namespace tilefft::testing {
namespace {

bool takes_gpu_memory(const char* mpi, const char* setting, std::optional<bool> said = {}) {
  if (setting != nullptr) setenv("OMPI_MCA_opal_cuda_support", setting, 1);
  pretended_mpi = mpi;
  const dist::Group group = dist::mpi_group(MPI_COMM_WORLD, {.cuda_aware = said});
  const bool answer = group.state()->ranks.reaches_gpu();
  pretended_mpi = nullptr;
  unsetenv("OMPI_MCA_opal_cuda_support");
  return answer;
}

TEST(GpuMessages, GoThroughTheHostUnlessMpiOrTheUserVouchesForThem) {
#ifndef MPIX_CUDA_AWARE_SUPPORT
  GTEST_SKIP() << "not Open MPI";
#endif
  EXPECT_FALSE(takes_gpu_memory("Open MPI v4.1.6, package", "0"));
  EXPECT_FALSE(takes_gpu_memory("Open MPI v4.1.6, package", nullptr));
  EXPECT_TRUE(takes_gpu_memory("Open MPI v4.1.6, package", "true"));
  EXPECT_TRUE(takes_gpu_memory("Open MPI v4.1.6, package", nullptr, true));
  EXPECT_TRUE(takes_gpu_memory("Open MPI v5.0.3, package", nullptr));
  EXPECT_FALSE(takes_gpu_memory("Open MPI v5.0.3, package", nullptr, false));
  EXPECT_FALSE(takes_gpu_memory(nullptr, "1"));
}

}  // namespace
}  // namespace tilefft::testing
