list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(SndFile REQUIRED)

# Arguments and JSON need no speed, and optimising their libraries would double a first build's time.
add_library(cli_unoptimised OBJECT arguments.cpp main.cpp)
target_compile_options(cli_unoptimised PRIVATE -O0)
target_include_directories(cli_unoptimised PUBLIC ..)
target_compile_definitions(cli_unoptimised PUBLIC TILEFFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(cli_unoptimised PUBLIC
  tilefft::tilefft tilefft_output_file CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(tilefft_cli commands.cpp exec.cpp input_file.cpp npy.cpp sample_type.cpp)
set_target_properties(tilefft_cli PROPERTIES OUTPUT_NAME tilefft)
target_link_libraries(tilefft_cli PRIVATE
  cli_unoptimised tilefft_output_file SndFile::sndfile Threads::Threads ${CMAKE_DL_LIBS})
# Where GNU's libiconv is installed, as in conda, its header takes the place of the C library's.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  target_link_libraries(tilefft_cli PRIVATE ${ICONV_LIBRARY})
endif()
if(TILEFFT_COMPAT)
  add_dependencies(tilefft_cli stand_ins)
endif()

add_subdirectory(explain)
add_subdirectory(spectrum)
