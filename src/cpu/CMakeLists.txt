target_sources(tilefft_objects PRIVATE
  backend.cpp
  elements/elements.cpp
  fft/chirp_fft.cpp
  fft/column_fft.cpp
  fft/column_transform.cpp
  fft/direct_dft.cpp
  fft/four_step_fft.cpp
  fft/line_fft.cpp
  fft/matrix_fft.cpp
  fft/odd_real_fft.cpp
  fft/real_fft.cpp
  fft/rough_fft.cpp
  fft/row_pairs.cpp
  fft/trig_fft.cpp
  fft/trig_matrix.cpp
  kernels/kernels.cpp
  plan/caches.cpp
  plan/line_task.cpp
  plan/radices.cpp
  run/column_pipeline.cpp
  run/column_runner.cpp
  run/detrend.cpp
  run/direct_sum.cpp
  run/executor.cpp
  run/line_pipeline.cpp
  run/line_runner.cpp
  run/lines.cpp
  run/own_scratch.cpp
  run/routines.cpp
  run/runner_choice.cpp
  run/sides.cpp
  run/slices.cpp
  run/storage.cpp
  run/sum_runner.cpp
  run/transfer.cpp)

# The runners pass small structs of strides. Reading as one vector what was just written as two
# numbers stalls the processor, which doubles the time of a short call.
target_compile_options(tilefft_objects PRIVATE -fno-tree-slp-vectorize)

# Optimised in every build: a function left out of line could run its instructions on a processor
# that lacks them.
function(tilefft_instruction_set name)
  set(sources kernels/${name}.cpp)
  if(NOT name STREQUAL scalar)
    list(APPEND sources elements/${name}.cpp)
  endif()
  target_sources(tilefft_objects PRIVATE ${sources})
  set(options -O2 -ffp-contract=fast -fno-math-errno -fno-tree-vectorize ${ARGN})
  if(TILEFFT_SANITIZE)
    # These checks would put every vector in memory, and take ten minutes to compile.
    list(APPEND options -fno-sanitize=undefined -fno-sanitize-address-use-after-scope
         --param=asan-stack=0)
  endif()
  set_source_files_properties(${sources} TARGET_DIRECTORY tilefft_objects PROPERTIES
    COMPILE_OPTIONS "${options}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

tilefft_instruction_set(scalar)
tilefft_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tilefft_instruction_set(avx2 -mavx2 -mfma -mf16c -mprfchw)
  tilefft_instruction_set(avx512 -mfma -mf16c -mprfchw -mavx512f -mavx512dq -mavx512vl)
endif()
