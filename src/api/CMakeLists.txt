target_sources(tilefft_objects PRIVATE
  c/convert.cpp
  c/devices.cpp
  c/helpers.cpp
  c/plan.cpp
  c/spectra.cpp
  c/status.cpp
  c/transforms.cpp
  copy.cpp
  functions.cpp
  helpers.cpp
  memory.cpp
  plan.cpp
  plan_state.cpp
  system.cpp)
