target_sources(library_tests PRIVATE route_test.cpp scatter_test.cpp tilings.cpp)

if(NOT MPI_CXX_FOUND)
  tilefft_skipped_test(Ranks "no MPI")
  return()
endif()

add_executable(rank_tests main.cpp cuda_aware_test.cpp errors_test.cpp operand_test.cpp tilings.cpp
                          transform_test.cpp)
target_link_libraries(rank_tests PRIVATE test_support tilefft_objects MPI::MPI_CXX)
target_compile_options(rank_tests PRIVATE -O0)
foreach(ranks 1 2 3 4 7)
  tilefft_mpi_test(Ranks.${ranks}.cpu ${ranks} $<TARGET_FILE:rank_tests> --gtest_filter=-*cuda*)
endforeach()
foreach(ranks 1 2 4)
  tilefft_mpi_test(Ranks.${ranks}.cuda ${ranks} $<TARGET_FILE:rank_tests> --gtest_filter=*cuda*)
  set_tests_properties(Ranks.${ranks}.cuda PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU\n")
endforeach()
