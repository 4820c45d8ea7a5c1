target_sources(tilefft_objects PRIVATE
  batch.cpp
  pass_builder.cpp
  route.cpp
  schedule.cpp
  summation.cpp)
