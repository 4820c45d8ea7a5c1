# Finds what a build by pip lacks, without changing the system.

# The package's folder is an installation prefix like any other.
set(CMAKE_INSTALL_BINDIR tilefft/bin)
set(CMAKE_INSTALL_DOCDIR tilefft/licenses)
set(CMAKE_INSTALL_INCLUDEDIR tilefft/include)
set(CMAKE_INSTALL_LIBDIR tilefft/lib)
set(without_links NAMELINK_SKIP)
set(pkg_config_rpath [[ -Wl,-rpath,${libdir}]])

find_package(Python COMPONENTS Interpreter Development.Module)
if(NOT Python_Development.Module_FOUND)
  message(FATAL_ERROR "The headers of ${Python_EXECUTABLE} are missing. Install python3-dev.")
endif()

set(deps ${PROJECT_BINARY_DIR}/deps)
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env TILEFFT_DEPS_DIR=${deps}
          bash -euo pipefail -c [[source "$0" && install_packages library]]
          ${PROJECT_SOURCE_DIR}/scripts/dependencies.sh
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "The libraries named above are missing and could not be fetched. "
                      "Install them, then run pip again.")
endif()
list(APPEND CMAKE_PREFIX_PATH ${deps}/conda ${deps}/usr)

if(NOT cuda_headers)
  # From NVIDIA's wheels, which pyproject.toml asks for.
  set(in_wheels PATHS ${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH NO_CACHE)
  find_path(driver_headers cuda.h PATH_SUFFIXES nvidia/cuda_runtime/include ${in_wheels})
  find_path(nvrtc_headers nvrtc.h PATH_SUFFIXES nvidia/cuda_nvrtc/include ${in_wheels})
  if(driver_headers AND nvrtc_headers)
    set(cuda_headers ${driver_headers} ${nvrtc_headers})
  endif()
endif()
