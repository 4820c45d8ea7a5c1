# The tests of explanations, as sources of library_tests.
target_sources(library_tests PRIVATE calls_test.cpp diagram_test.cpp mistakes_test.cpp)
