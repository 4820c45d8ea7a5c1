target_sources(tilefft_objects PRIVATE
  axes.cpp
  fusion.cpp
  layout.cpp
  operands.cpp
  overlap.cpp
  problem.cpp)
