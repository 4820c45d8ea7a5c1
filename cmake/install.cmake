include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tilefft)
install(TARGETS tilefft tilefft_tile EXPORT tilefftTargets)
install(DIRECTORY include/tilefft TYPE INCLUDE)
install(EXPORT tilefftTargets NAMESPACE tilefft:: DESTINATION ${package_directory})
write_basic_package_version_file(tilefftConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tilefftConfig.cmake ${PROJECT_BINARY_DIR}/tilefftConfigVersion.cmake
        DESTINATION ${package_directory})
install(FILES LICENSE TYPE DOC)

if(TILEFFT_CLI)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(tilefft_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS tilefft_cli)
endif()
