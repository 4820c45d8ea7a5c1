find_package(CLI11 2.1 REQUIRED)

add_executable(tilefft_cli main.cpp commands.cpp npy.cpp output_file.cpp)
set_target_properties(tilefft_cli PROPERTIES OUTPUT_NAME tilefft)
target_include_directories(tilefft_cli PRIVATE ..)
target_compile_definitions(tilefft_cli PRIVATE TILEFFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(tilefft_cli PRIVATE tilefft::tilefft CLI11::CLI11 fmt::fmt)
# Parsing arguments needs no speed, and optimising CLI11 would double the time of a first build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
