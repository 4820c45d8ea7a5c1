find_package(GTest REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/check.cpp)
target_link_libraries(test_support PUBLIC tilefft_jobs GTest::gmock GTest::gtest_main)

# Test bodies are not optimised: they spend their time in the library and in the reference.
function(tilefft_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support tilefft_objects)
  target_compile_options(${name} PRIVATE -O0)
  set(discovery DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                PROPERTIES ENVIRONMENT TILEFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
  # These read how much of the GPU's memory is in use, by every process.
  set(alone On/Lifetimes.*/cuda)
  gtest_discover_tests(${name} TEST_FILTER -${alone} ${discovery})
  gtest_discover_tests(${name} TEST_FILTER ${alone} ${discovery} RUN_SERIAL ON)
endfunction()

function(tilefft_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo ${reason})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION ${reason})
endfunction()

tilefft_test(library_tests
  api/c_test.cpp
  api/convolution_test.cpp
  api/errors_test.cpp
  api/field_cases_test.cpp
  api/helpers_test.cpp
  api/lifetimes_test.cpp
  api/plan_test.cpp
  api/property_test.cpp
  api/other_arrays_test.cpp
  api/range_test.cpp
  api/signal_test.cpp
  api/spectra_test.cpp
  api/steps_test.cpp
  api/trig_test.cpp
  cpu/allocation_test.cpp
  cpu/elements_test.cpp
  cpu/process_test.cpp
  cpu/short_calls_test.cpp
  cpu/simd_test.cpp
  cpu/threads_test.cpp
  planner/kernel_choice_test.cpp
  planner/relay_test.cpp
  planner/scalars_test.cpp
  planner/schedule_test.cpp
  planner/sharing_test.cpp
  planner/split_test.cpp
  problem/overlap_test.cpp)
add_custom_target(sanitized_tests DEPENDS library_tests)
if(TILEFFT_COMPAT)
  add_subdirectory(compat)
  add_dependencies(sanitized_tests compat_tests)
endif()
add_subdirectory(distributed)
add_subdirectory(explain)
foreach(set scalar sse2 avx2 avx512 neon)
  add_test(NAME Simd.Forced.${set} COMMAND library_tests --gtest_filter=Simd.*)
  set_tests_properties(Simd.Forced.${set} PROPERTIES
    ENVIRONMENT TILEFFT_SIMD=${set} SKIP_REGULAR_EXPRESSION "this processor has no '${set}'")
endforeach()
if(TILEFFT_CUDA)
  target_sources(library_tests PRIVATE
    cuda/disk_cache_test.cpp cuda/gpu_test.cpp cuda/kernel_cache_test.cpp
                 cuda/long_lines_test.cpp cuda/other_gpus_test.cpp cuda/relay_test.cpp
                 tile/nvrtc_test.cpp)
  target_link_libraries(library_tests PRIVATE CUDA::cudart_static)
  target_compile_definitions(library_tests PRIVATE TILEFFT_TESTS_HAVE_CUDA)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/alone.cmake)

  # It has the driver's name, and a folder of its own so that no other program finds it.
  add_library(idle_driver SHARED cuda/idle_driver.cpp)
  target_include_directories(idle_driver PRIVATE
    $<TARGET_PROPERTY:tilefft_objects,INCLUDE_DIRECTORIES>)
  set_target_properties(idle_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/idle_driver)
  tilefft_test(driver_tests cuda/driver_answers_test.cpp)
  target_link_libraries(driver_tests PRIVATE -Wl,--no-as-needed idle_driver)
endif()

# The tile layer and the GPU kernels, on host fibers under the sanitizers.
add_executable(list_host_kernels cuda/list_host_kernels.cpp)
target_link_libraries(list_host_kernels PRIVATE tilefft_jobs tilefft_objects)
set(host_kernels host_kernels_0.cpp host_kernels_1.cpp host_kernels_2.cpp host_kernels_3.cpp)
add_custom_command(OUTPUT ${host_kernels} COMMAND list_host_kernels ${host_kernels}
                   DEPENDS list_host_kernels)
tilefft_test(fiber_tests
  support/host_block.cpp
  cuda/host_kernels_test.cpp
  tile/block_fft_test.cpp
  tile/redistribute_test.cpp
  tile/tensor_test.cpp
  tile/window_test.cpp
  ${host_kernels})
set_source_files_properties(${host_kernels} support/host_block.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(fiber_tests PRIVATE ${sanitizers})
target_link_options(fiber_tests PRIVATE ${sanitizers})

add_library(must_not_compile OBJECT tile/must_not_compile.cpp)
target_link_libraries(must_not_compile PRIVATE tilefft_jobs)
# Faults `first` to `last` must each be refused in those words, by the command in `compile`.
function(tilefft_compile_error words first last)
  string(MAKE_C_IDENTIFIER ${words} name)
  foreach(fault RANGE ${first} ${last})
    add_test(NAME CompileError.${fault}.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND ${compile} -std=c++20 -I. -I../include -DFAULT=${fault} tile/must_not_compile.cpp)
    set_tests_properties(CompileError.${fault}.${name} PROPERTIES
      PASS_REGULAR_EXPRESSION "static.assert[a-z]* failed[^\n]*${words}")
  endforeach()
endfunction()
set(compile ${CMAKE_CXX_COMPILER} -fsyntax-only)
tilefft_compile_error("factor is unused" 1 1)
tilefft_compile_error("factor is used twice" 2 2)
tilefft_compile_error("Y names an R" 3 3)
tilefft_compile_error("index is out of range" 4 4)
tilefft_compile_error("slice is out of range" 5 5)
tilefft_compile_error("never crosses threads" 6 6)
tilefft_compile_error("too few threads" 7 17)
tilefft_compile_error("make it 1 or more" 18 20)
tilefft_compile_error("take fewer Lines" 21 21)
tilefft_compile_error("raise Values" 22 22)
tilefft_compile_error("use float or double" 23 23)
tilefft_compile_error("butterflies that divide" 24 24)
tilefft_compile_error("overwrite each other" 25 26)
tilefft_compile_error("UnitAxis names no axis" 27 27)
tilefft_compile_error("view of const elements" 28 28)
tilefft_compile_error("for a prime length" 29 29)
tilefft_compile_error("would wrap round" 30 30)
tilefft_compile_error("keep them within Length" 31 31)
tilefft_compile_error("too few threads" 32 33)
if(TILEFFT_CUDA)
  set(compile ${CMAKE_CUDA_COMPILER} -x cu -ptx -o ${CMAKE_CURRENT_BINARY_DIR}/must_not_compile.ptx)
  tilefft_compile_error("too few threads" 101 101)
  tilefft_compile_error("1 to 1024 threads" 102 102)
endif()

target_sources(must_not_compile PRIVATE api/must_not_compile.cpp)
set(fault 0)
foreach(words "at most 16 axes" "no length or axis" "unknown element type")
  math(EXPR fault "${fault} + 1")
  string(MAKE_C_IDENTIFIER ${words} name)
  add_test(NAME CompileError.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I../include -DFAULT=${fault}
                   api/must_not_compile.cpp)
  set_tests_properties(CompileError.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "static.assert[a-z]* failed[^\n]*${words}")
endforeach()

add_subdirectory(manual)
add_subdirectory(install)
