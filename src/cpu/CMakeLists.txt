target_sources(tilefft_objects PRIVATE
  backend.cpp
  fft/chirp_fft.cpp
  fft/column_fft.cpp
  fft/direct_dft.cpp
  fft/four_step_fft.cpp
  fft/line_fft.cpp
  fft/matrix_fft.cpp
  fft/odd_real_fft.cpp
  kernels/kernels.cpp
  plan/caches.cpp
  plan/radices.cpp
  run/direct_sum.cpp
  run/executor.cpp
  run/group_runner.cpp
  run/line_pipeline.cpp
  run/line_runner.cpp
  run/line_sides.cpp
  run/own_scratch.cpp
  run/slices.cpp
  run/sum_runner.cpp
  run/tile_moves.cpp)

# Optimised in every build: a function left out of line could run its instructions on a processor
# that lacks them.
function(tilefft_instruction_set name)
  target_sources(tilefft_objects PRIVATE kernels/${name}.cpp)
  set(options -O2 -ffp-contract=fast -fno-tree-vectorize ${ARGN})
  if(TILEFFT_SANITIZE)
    # These checks would put every vector in memory, and take ten minutes to compile.
    list(APPEND options -fno-sanitize=undefined -fno-sanitize-address-use-after-scope
         --param=asan-stack=0)
  endif()
  set_source_files_properties(kernels/${name}.cpp TARGET_DIRECTORY tilefft_objects PROPERTIES
    COMPILE_OPTIONS "${options}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

tilefft_instruction_set(scalar)
tilefft_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tilefft_instruction_set(avx2 -mavx2 -mfma -mprfchw)
  tilefft_instruction_set(avx512 -mfma -mprfchw -mavx512f -mavx512dq -mavx512vl)
endif()
