# Runs when a wheel is installed from the build folder. Copies in the libraries that BINARIES need,
# but for those that every Linux has, with their licence notices and those of HEADER_LIBRARIES.
set(package ${CMAKE_INSTALL_PREFIX}/tilefft)

file(GET_RUNTIME_DEPENDENCIES
  MODULES ${BINARIES}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\\+\\+|tilefft)\\.so")
file(MAKE_DIRECTORY ${package}/lib/bundled)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${package}/lib/bundled/${name})
endforeach()

execute_process(
  COMMAND ${PYTHON} ${CMAKE_CURRENT_LIST_DIR}/../scripts/collect_licenses.py ${package}/licenses
          ${libraries} ${HEADER_LIBRARIES}
  COMMAND_ERROR_IS_FATAL ANY)
