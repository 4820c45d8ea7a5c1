# The tests of explanations, as sources of library_tests.
