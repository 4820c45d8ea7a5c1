target_sources(tilefft_objects PRIVATE explain.cpp)
