# What a wheel holds besides the Python sources:
#   tilefft/_core.*.so  tilefft/bin/tilefft  tilefft/lib/*.so.N  tilefft/licenses/

# A wheel has no symbolic links, so the library's one file is named as the loader asks for it.
set_property(TARGET tilefft PROPERTY VERSION)

set(binaries "")
function(install_in_wheel target folder rpath)
  # Only through an absolute path does the linker find codecs that were unpacked beside libsndfile.
  set_target_properties(${target} PROPERTIES BUILD_RPATH_USE_ORIGIN OFF INSTALL_RPATH ${rpath})
  # RPATH, unlike RUNPATH, also serves the libraries that a library needs, such as libsndfile's
  # codecs, and comes before LD_LIBRARY_PATH.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS ${target} RUNTIME DESTINATION ${folder}
          LIBRARY DESTINATION ${folder} NAMELINK_SKIP)
  set(binaries ${binaries} $<TARGET_FILE:${target}> PARENT_SCOPE)
endfunction()

install_in_wheel(tilefft tilefft/lib $ORIGIN)
install_in_wheel(tilefft_python tilefft $ORIGIN/lib)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/_core.pyi DESTINATION tilefft)
set(header_libraries ${fmt_DIR}/fmt ${nanobind_DIR}/nanobind)
if(TILEFFT_CLI)
  install_in_wheel(tilefft_cli tilefft/bin $ORIGIN/../lib)
  list(APPEND header_libraries ${CLI11_DIR}/cli11 ${nlohmann_json_DIR}/nlohmann_json)
endif()

install(CODE "
  set(BINARIES [[${binaries}]])
  set(HEADER_LIBRARIES [[${header_libraries}]])
  set(PYTHON [[${Python_EXECUTABLE}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/bundle_libraries.cmake]])")
