// A group on an MPI communicator. It is compiled with the program, against that program's MPI.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "tilefft/distributed/group.hpp"

namespace tilefft::distributed {

/// Works on a duplicate of the communicator, so its messages never meet the program's.
class MpiTransport : public Transport {
 public:
  explicit MpiTransport(MPI_Comm communicator) {
    if (!is_running())
      throw InvalidArgument("communicator: MPI is not running. Call MPI_Init first.");
    int joins_two = 0;
    if (communicator != MPI_COMM_NULL) check(MPI_Comm_test_inter(communicator, &joins_two));
    if (communicator == MPI_COMM_NULL || joins_two != 0) {
      throw InvalidArgument(
          "communicator: it is null or an intercommunicator. Pass one that holds this rank.");
    }
    check(MPI_Comm_dup(communicator, &communicator_));
    check(MPI_Comm_rank(communicator_, &rank_));
    check(MPI_Comm_size(communicator_, &size_));
  }
  ~MpiTransport() override {
    if (is_running()) MPI_Comm_free(&communicator_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool reaches_gpu() const override {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
    if (MPIX_Query_cuda_support() != 1) return false;
    // Before version 5, Open MPI tells how it was built, even if its CUDA support is switched off
    // or its UCX has none. So the user must have switched it on.
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
    int length = 0;
    check(MPI_Get_library_version(version.data(), &length));
    int major = 0;
    if (std::sscanf(version.data(), "Open MPI v%d", &major) != 1 || major >= 5) return true;
    const char* setting = std::getenv("OMPI_MCA_opal_cuda_support");
    const std::string_view value = setting == nullptr ? "" : setting;
    return value == "1" || value == "true";
#else
    return false;
#endif
  }

  void all_gather(const void* own, void* all, int bytes) override {
    check(MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, communicator_));
  }
  void maximum(std::span<std::int64_t> values) override {
    check(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                        MPI_MAX, communicator_));
  }

  void send(const void* data, int bytes, int to, int batch) override {
    check(MPI_Isend(data, bytes, MPI_BYTE, to, 0, communicator_, &batches_[batch].emplace_back()));
  }
  void receive(void* data, int bytes, int from, int batch) override {
    check(
        MPI_Irecv(data, bytes, MPI_BYTE, from, 0, communicator_, &batches_[batch].emplace_back()));
  }
  void poll() override {
    for (auto& requests : batches_) {
      int done = 0;
      check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done,
                        MPI_STATUSES_IGNORE));
      if (done != 0) requests.clear();
    }
  }
  void wait(int batch) override {
    auto& requests = batches_[batch];
    check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
    requests.clear();
  }

 private:
  static bool is_running() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
  }

  static void check(int status) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw Error(std::string("MPI failed: ") + text.data());
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::array<std::vector<MPI_Request>, 2> batches_;
};

inline Group mpi_group(MPI_Comm communicator, const GroupOptions& options = {}) {
  return Group(std::make_shared<MpiTransport>(communicator), options);
}

}  // namespace tilefft::distributed
