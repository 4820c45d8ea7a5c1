find_package(GTest REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/check.cpp)
target_link_libraries(test_support PUBLIC tilefft_jobs GTest::gmock GTest::gtest_main)

# Test bodies are not optimised: they spend their time in the library and in the reference.
function(tilefft_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support tilefft_objects)
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT TILEFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
endfunction()

tilefft_test(library_tests api/property_test.cpp)

# The tile layer and the GPU kernels, on host fibers under the sanitizers.
add_executable(list_host_kernels cuda/list_host_kernels.cpp)
target_link_libraries(list_host_kernels PRIVATE tilefft_jobs tilefft_objects)
set(host_kernels host_kernels_0.cpp host_kernels_1.cpp host_kernels_2.cpp host_kernels_3.cpp)
add_custom_command(OUTPUT ${host_kernels} COMMAND list_host_kernels ${host_kernels}
                   DEPENDS list_host_kernels)
tilefft_test(fiber_tests support/host_block.cpp cuda/host_kernels_test.cpp ${host_kernels})
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(fiber_tests PRIVATE ${sanitizers})
target_link_options(fiber_tests PRIVATE ${sanitizers})
