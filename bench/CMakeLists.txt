find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_DOUBLE NAMES libfftw3.a fftw3 REQUIRED)
find_library(FFTW_FLOAT NAMES libfftw3f.a fftw3f REQUIRED)

add_executable(tilefft_bench main.cpp cpu_suite.cpp row.cpp)
set_source_files_properties(main.cpp row.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(tilefft_bench PRIVATE . ${FFTW_INCLUDE_DIR})
target_link_libraries(tilefft_bench PRIVATE
  tilefft_jobs tilefft_objects CLI11::CLI11 nlohmann_json::nlohmann_json ${FFTW_DOUBLE} ${FFTW_FLOAT})

if(TILEFFT_CUDA)
  find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES VkFFT vkFFT REQUIRED)
  add_library(bench_kernels STATIC gpu/helper_kernels.cu)
  target_include_directories(bench_kernels PRIVATE .)
  target_link_libraries(bench_kernels PRIVATE tilefft::tile)
  target_sources(tilefft_bench PRIVATE
    gpu/candidates.cpp gpu/cufft_peer.cpp gpu/latency.cpp gpu/throughput.cpp gpu/timing.cpp
    gpu/vkfft_peer.cpp)
  set_source_files_properties(gpu/vkfft_peer.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_compile_definitions(tilefft_bench PRIVATE TILEFFT_BENCH_GPU)
  target_include_directories(tilefft_bench SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  target_link_libraries(tilefft_bench PRIVATE
    bench_kernels CUDA::cudart_static CUDA::cufft CUDA::nvrtc CUDA::cuda_driver)
endif()
