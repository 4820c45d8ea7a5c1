target_sources(tilefft_objects PRIVATE arrays.cpp)
