target_sources(tilefft_objects PRIVATE
  arguments.cpp
  box_copy.cpp
  cached_scatter.cpp
  exchange.cpp
  executor.cpp
  fence.cpp
  fused_scatter.cpp
  geometry.cpp
  group.cpp
  heap.cpp
  job.cpp
  local_stage.cpp
  operand.cpp
  plan.cpp
  ranks.cpp
  route.cpp
  scatter.cpp)
