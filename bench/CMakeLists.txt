find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_DOUBLE NAMES libfftw3.a fftw3 REQUIRED)
find_library(FFTW_FLOAT NAMES libfftw3f.a fftw3f REQUIRED)
find_library(FFTW_DOUBLE_THREADS NAMES libfftw3_threads.a fftw3_threads REQUIRED)
find_library(FFTW_FLOAT_THREADS NAMES libfftw3f_threads.a fftw3f_threads REQUIRED)

add_library(bench_machine STATIC machine.cpp)
target_include_directories(bench_machine PUBLIC .)
target_link_libraries(bench_machine PUBLIC
  tilefft_jobs CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# All of it is optimised: the linker may give the library any unit's copy of an inline function.
add_library(bench_common OBJECT
  main.cpp row.cpp scheduler.cpp worker.cpp
  cpu/cases.cpp cpu/contest.cpp cpu/fftw_peer.cpp cpu/mkl_peer.cpp cpu/pipelines.cpp
  cpu/planning.cpp cpu/python_peers.cpp cpu/suites.cpp cpu/team.cpp cpu/timing.cpp
  cpu/welch_loop.cpp)
target_compile_options(bench_common PRIVATE -fopenmp-simd)
target_include_directories(bench_common PUBLIC ${FFTW_INCLUDE_DIR})
target_link_libraries(bench_common PUBLIC bench_machine
  ${FFTW_DOUBLE_THREADS} ${FFTW_FLOAT_THREADS} ${FFTW_DOUBLE} ${FFTW_FLOAT})
configure_file(cpu/peers.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/peers.py COPYONLY)

# The peers link to the GPU's driver, so a machine without one needs a program of its own.
add_executable(tilefft_bench_cpu gpu/absent.cpp)
target_link_libraries(tilefft_bench_cpu PRIVATE bench_common)
add_custom_target(benchmarks DEPENDS tilefft_bench_cpu)

find_library(FFTW_DOUBLE_MPI NAMES libfftw3_mpi.a fftw3_mpi)
find_library(FFTW_FLOAT_MPI NAMES libfftw3f_mpi.a fftw3f_mpi)
if(MPI_CXX_FOUND AND FFTW_DOUBLE_MPI AND FFTW_FLOAT_MPI)
  add_executable(tilefft_bench_ranks ranks/cube.cpp ranks/fftw_peer.cpp ranks/main.cpp
    ranks/solve.cpp)
  target_include_directories(tilefft_bench_ranks PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(tilefft_bench_ranks PRIVATE bench_machine tilefft_objects
    ${FFTW_DOUBLE_MPI} ${FFTW_FLOAT_MPI} ${FFTW_DOUBLE} ${FFTW_FLOAT} MPI::MPI_CXX)
endif()

if(TILEFFT_CUDA)
  find_path(VKFFT_INCLUDE_DIR vkFFT.h REQUIRED)
  add_library(bench_kernels STATIC gpu/helper_kernels.cu gpu/segment_kernels.cu)
  target_include_directories(bench_kernels PRIVATE .)
  target_link_libraries(bench_kernels PRIVATE tilefft::tile)
  # cuFFTDx is compiled for one architecture.
  find_path(CUFFTDX_INCLUDE_DIR cufftdx.hpp REQUIRED)
  add_library(bench_blocks STATIC gpu/block_kernels.cu)
  set_target_properties(bench_blocks PROPERTIES CUDA_ARCHITECTURES 90)
  target_include_directories(bench_blocks PRIVATE .)
  target_include_directories(bench_blocks SYSTEM PRIVATE
    ${CUFFTDX_INCLUDE_DIR} ${CUFFTDX_INCLUDE_DIR}/../external/cutlass/include)
  target_link_libraries(bench_blocks PRIVATE tilefft::tile)
  add_executable(tilefft_bench
    gpu/blocks.cpp gpu/candidates.cpp gpu/cases.cpp gpu/cufft_averages.cpp gpu/cufft_peer.cpp
    gpu/cufft_pipelines.cpp gpu/cufft_plan.cpp gpu/first_calls.cpp gpu/latency.cpp
    gpu/plain_cases.cpp gpu/suites.cpp gpu/throughput.cpp gpu/timing.cpp gpu/vkfft_peer.cpp)
  set_source_files_properties(gpu/vkfft_peer.cpp PROPERTIES COMPILE_OPTIONS -O0)
  add_dependencies(benchmarks tilefft_bench)
  target_include_directories(tilefft_bench SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  target_link_libraries(tilefft_bench PRIVATE
    bench_common bench_blocks bench_kernels
    CUDA::cudart_static CUDA::cufft CUDA::nvrtc CUDA::cuda_driver)
endif()
