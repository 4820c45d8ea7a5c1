# The library's objects. Tests and benchmarks link them to reach what the shared library hides.
add_library(tilefft_objects OBJECT)
foreach(layer support line problem planner runtime cpu gpu explain api signal distributed)
  add_subdirectory(${layer})
endforeach()
target_include_directories(tilefft_objects PUBLIC .)
target_compile_definitions(tilefft_objects PRIVATE TILEFFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(tilefft_objects PUBLIC
  tilefft::tile fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

if(TILEFFT_CUDA)
  # NVRTC compiles the headers of these three folders.
  file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ../include/tilefft/tile/*.hpp line/*.hpp gpu/kernels/*)
  list(TRANSFORM kernel_headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE kernel_paths)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake)
  add_custom_command(OUTPUT embedded_headers.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${kernel_headers}"
            -DOUTPUT=embedded_headers.cpp -P ${embed}
    DEPENDS ${kernel_paths} ${embed}
    VERBATIM)
  target_sources(tilefft_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
endif()

add_library(tilefft SHARED)
add_library(tilefft::tilefft ALIAS tilefft)
set_target_properties(tilefft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(tilefft PUBLIC tilefft::tile PRIVATE $<BUILD_INTERFACE:tilefft_objects>)

if(TILEFFT_COMPAT)
  add_subdirectory(compat)
endif()
if(TILEFFT_CLI)
  add_subdirectory(cli)
endif()
if(TILEFFT_PYTHON)
  add_subdirectory(python)
endif()
