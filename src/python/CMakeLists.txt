find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

if(SKBUILD_SABI_COMPONENT)
  set(abi STABLE_ABI)
endif()
nanobind_add_module(tilefft_python ${abi} NOMINSIZE NB_SUPPRESS_WARNINGS
  arrays.cpp distributed.cpp explanation.cpp module.cpp placed_plan.cpp plan.cpp spectra.cpp
  xla.cpp)
set_target_properties(tilefft_python PROPERTIES OUTPUT_NAME _core)
target_include_directories(tilefft_python PRIVATE ..)
target_link_libraries(tilefft_python PRIVATE tilefft::tilefft)
target_compile_definitions(tilefft_python PRIVATE TILEFFT_VERSION="${PROJECT_VERSION}")

# Its types, for mypy and for editors.
nanobind_add_stub(tilefft_python_stub MODULE _core OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/_core.pyi
  PYTHON_PATH $<TARGET_FILE_DIR:tilefft_python> DEPENDS tilefft_python)
