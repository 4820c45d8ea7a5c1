include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tilefft)
install(TARGETS tilefft tilefft_tile EXPORT tilefftTargets LIBRARY ${without_links})
install(DIRECTORY include/tilefft TYPE INCLUDE)
install(EXPORT tilefftTargets NAMESPACE tilefft:: DESTINATION ${package_directory})
write_basic_package_version_file(tilefftConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tilefftConfig.cmake ${PROJECT_BINARY_DIR}/tilefftConfigVersion.cmake
        DESTINATION ${package_directory})
install(FILES LICENSE TYPE DOC)

# Its paths are relative, so the prefix can be chosen when installing, or moved.
function(tilefft_pkg_config library description)
  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

tilefft_pkg_config(tilefft "FFTs of any layout, for C99 and C++20")
foreach(original FFTW cuFFT)
  string(TOLOWER tilefft_${original} library)
  if(TARGET ${library})
    install(TARGETS ${library} EXPORT tilefftTargets LIBRARY ${without_links})
    tilefft_pkg_config(${library} "tilefft with the interface of ${original}")
  endif()
endforeach()

if(TILEFFT_CLI)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(tilefft_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS tilefft_cli)
endif()
