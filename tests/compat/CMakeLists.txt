# The tests load each library beside the one that it stands in for.
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_SHARED_DOUBLE libfftw3.so REQUIRED)
find_library(FFTW_SHARED_FLOAT libfftw3f.so REQUIRED)
tilefft_test(compat_tests fftw_calls_test.cpp fftw_random_test.cpp fftw_wisdom_test.cpp)
target_include_directories(compat_tests SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
target_compile_definitions(compat_tests PRIVATE OUR_FFTW="$<TARGET_FILE:tilefft_fftw>"
  REAL_FFTW="${FFTW_SHARED_DOUBLE}" REAL_FFTWF="${FFTW_SHARED_FLOAT}")
add_dependencies(compat_tests tilefft_fftw)

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_executable(openmp_program openmp_program.cpp)
  target_include_directories(openmp_program SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(openmp_program PRIVATE tilefft_fftw OpenMP::OpenMP_CXX)
endif()

if(NOT TILEFFT_CUDA OR NOT TARGET CUDA::cufft)
  tilefft_skipped_test(Cufft "no cuFFT")
  return()
endif()
add_library(cufft_on_cpu MODULE cufft_on_cpu.cpp)
target_link_libraries(cufft_on_cpu PRIVATE cufft_core tilefft::tilefft)
target_sources(compat_tests PRIVATE cufft_calls_test.cpp cufft_random_test.cpp cufft_status_test.cpp)
target_compile_definitions(compat_tests PRIVATE OUR_CUFFT="$<TARGET_FILE:tilefft_cufft>"
  OUR_CUFFT_ON_CPU="$<TARGET_FILE:cufft_on_cpu>" REAL_CUFFT="$<TARGET_FILE:CUDA::cufft>")
target_link_libraries(compat_tests PRIVATE CUDA::cudart_static)
add_dependencies(compat_tests tilefft_cufft cufft_on_cpu)
