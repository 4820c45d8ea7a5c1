target_sources(tilefft_objects PRIVATE
  plan/any_length.cpp
  plan/banks.cpp
  plan/effort.cpp
  plan/four_step.cpp
  plan/gpu_model.cpp
  plan/grid.cpp
  plan/hardware.cpp
  plan/kernel_choice.cpp
  plan/kernel_cost.cpp
  plan/kernel_literal.cpp
  plan/kernel_search.cpp
  plan/launch_cost.cpp
  plan/relay_kernel.cpp
  plan/relays.cpp
  plan/search_bricks.cpp
  plan/search_lines.cpp
  plan/search_sums.cpp
  plan/widening.cpp)

if(NOT TILEFFT_CUDA)
  target_sources(tilefft_objects PRIVATE absent.cpp)
  return()
endif()

target_sources(tilefft_objects PRIVATE
  cuda/chirp_table.cpp
  cuda/clusters.cpp
  cuda/compiler.cpp
  cuda/direct_sum.cpp
  cuda/disk_cache.cpp
  cuda/driver.cpp
  cuda/executor.cpp
  cuda/gpu.cpp
  cuda/gpu_executor.cpp
  cuda/loaded_kernel.cpp
  cuda/measure.cpp
  cuda/module.cpp
  cuda/peers.cpp
  cuda/routines.cpp
  cuda/system_info.cpp)
# Headers only: the driver and NVRTC are loaded at run time.
target_include_directories(tilefft_objects SYSTEM PUBLIC ${cuda_headers})
set_source_files_properties(cuda/compiler.cpp TARGET_DIRECTORY tilefft_objects PROPERTIES
  COMPILE_DEFINITIONS TILEFFT_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
