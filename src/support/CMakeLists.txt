target_sources(tilefft_objects PRIVATE affinity.cpp host.cpp interrupt.cpp recent.cpp shared_pages.cpp
  thread_pool.cpp)

# The command and the stand-ins write files too, and see only the public part of the library.
add_library(tilefft_output_file STATIC output_file.cpp)
target_include_directories(tilefft_output_file PUBLIC ..)
target_link_libraries(tilefft_output_file PUBLIC tilefft::tile fmt::fmt)
target_link_libraries(tilefft_objects PUBLIC tilefft_output_file)
