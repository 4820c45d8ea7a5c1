target_sources(tilefft_objects PRIVATE
  executor.cpp
  group_runner.cpp
  kernels.cpp
  line_fft.cpp
  line_runner.cpp
  line_sides.cpp
  own_scratch.cpp
  split_fft.cpp
  thread_pool.cpp
  vector_fft.cpp)

# Optimised in every build: a function left out of line could run its instructions on a processor
# that lacks them.
function(tilefft_instruction_set name)
  target_sources(tilefft_objects PRIVATE kernels/${name}.cpp)
  set_source_files_properties(kernels/${name}.cpp TARGET_DIRECTORY tilefft_objects PROPERTIES
    COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-tree-vectorize;${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

tilefft_instruction_set(scalar)
tilefft_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tilefft_instruction_set(avx2 -mavx2 -mfma)
  tilefft_instruction_set(avx512 -mfma -mavx512f -mavx512dq -mavx512vl)
endif()
