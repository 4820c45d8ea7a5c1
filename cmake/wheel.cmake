# What a wheel holds besides the Python sources and an ordinary installation in tilefft/:
#   tilefft/_core.*.so  tilefft/lib/bundled/*.so.N  tilefft/licenses/
# Other projects' libraries have a folder of their own, so that a user's program never meets them.

set(binaries "")
# `lib` is the way from the target's folder to tilefft/lib.
function(prepare_for_wheel target lib)
  # Only through an absolute path does the linker find codecs that were unpacked beside libsndfile.
  set_target_properties(${target} PROPERTIES
    BUILD_RPATH_USE_ORIGIN OFF INSTALL_RPATH "$ORIGIN${lib};$ORIGIN${lib}/bundled")
  # RPATH, unlike RUNPATH, also serves the libraries that a library needs, such as libsndfile's
  # codecs, and comes before LD_LIBRARY_PATH.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  set(binaries ${binaries} $<TARGET_FILE:${target}> PARENT_SCOPE)
endfunction()

# A wheel has no symbolic links. So a library's one file is named as the loader asks for it, and a
# linker script leads -l to that. It is named as an archive, since abi3audit reads every .so file.
foreach(library tilefft tilefft_fftw tilefft_cufft)
  if(TARGET ${library})
    prepare_for_wheel(${library} "")
    set_property(TARGET ${library} PROPERTY VERSION)
    file(CONFIGURE OUTPUT scripts/lib${library}.a CONTENT "INPUT(lib${library}.so.0)\n")
    install(FILES ${PROJECT_BINARY_DIR}/scripts/lib${library}.a TYPE LIB)
  endif()
endforeach()

prepare_for_wheel(tilefft_python /lib)
install(TARGETS tilefft_python DESTINATION tilefft)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/_core.pyi DESTINATION tilefft)
set(header_libraries ${fmt_DIR}/fmt ${nanobind_DIR}/nanobind)
if(TILEFFT_CLI)
  prepare_for_wheel(tilefft_cli /../lib)
  list(APPEND header_libraries ${CLI11_DIR}/cli11 ${nlohmann_json_DIR}/nlohmann_json)
endif()

install(CODE "
  set(BINARIES [[${binaries}]])
  set(HEADER_LIBRARIES [[${header_libraries}]])
  set(PYTHON [[${Python_EXECUTABLE}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/bundle_libraries.cmake]])")
