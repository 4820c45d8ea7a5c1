target_sources(tilefft_objects PRIVATE
  batch.cpp
  blocks.cpp
  linewise_model.cpp
  pass_builder.cpp
  route.cpp
  schedule.cpp
  slicing.cpp
  summation.cpp)
