add_custom_target(stand_ins)

# Symbols carry no version: the loader skips a preloaded one whose version differs from the original's.
function(tilefft_stand_in name)
  add_library(tilefft_${name} SHARED ${ARGN})
  add_dependencies(stand_ins tilefft_${name})
  add_library(tilefft::${name} ALIAS tilefft_${name})
  set_target_properties(tilefft_${name} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH $ORIGIN)
  target_link_libraries(tilefft_${name} PRIVATE tilefft::tilefft)
  target_include_directories(tilefft_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

function(tilefft_stand_in_part name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ..)
  target_link_libraries(${name} PUBLIC tilefft::tile fmt::fmt Threads::Threads)
  target_compile_definitions(${name} PRIVATE TILEFFT_VERSION="${PROJECT_VERSION}")
endfunction()

tilefft_stand_in_part(fftw_core
  fftw/axis_group.cpp fftw/moves.cpp fftw/planner.cpp fftw/request.cpp fftw/transform.cpp
  fftw/wisdom.cpp)
tilefft_stand_in(fftw $<TARGET_OBJECTS:fftw_core>)
foreach(bytes 4 8)
  tilefft_stand_in_part(fftw_exports_${bytes} fftw/c_exports.cpp fftw/fortran_exports.cpp)
  target_compile_definitions(fftw_exports_${bytes} PRIVATE TILEFFT_REAL_BYTES=${bytes})
  target_sources(tilefft_fftw PRIVATE $<TARGET_OBJECTS:fftw_exports_${bytes}>)
endforeach()
target_link_libraries(tilefft_fftw PRIVATE $<BUILD_INTERFACE:tilefft_output_file>)

# Without cufft/device.cpp, so that the tests can run it on the CPU.
tilefft_stand_in_part(cufft_core
  cufft/exports.cpp cufft/handles.cpp cufft/job.cpp cufft/status.cpp cufft/transform.cpp
  cufft/unsupported.cpp)
if(TILEFFT_CUDA)
  tilefft_stand_in(cufft cufft/device.cpp)
  target_link_libraries(tilefft_cufft PRIVATE $<BUILD_INTERFACE:cufft_core>)
endif()
