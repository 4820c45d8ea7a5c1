# Jobs and their reference results, which the benchmarks use too.
add_library(tilefft_jobs STATIC guarded_buffer.cpp job.cpp reference.cpp)
target_include_directories(tilefft_jobs PUBLIC ..)
target_link_libraries(tilefft_jobs PUBLIC tilefft_objects)
