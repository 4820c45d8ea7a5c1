# A project of its own, since libFuzzer needs clang. Only the parsers are instrumented.
cmake_minimum_required(VERSION 3.25)
project(fuzzers LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(src ${PROJECT_SOURCE_DIR}/../../src)
list(APPEND CMAKE_MODULE_PATH ${src}/../cmake)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(SndFile REQUIRED)
find_library(TILEFFT_LIBRARY tilefft REQUIRED)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -g1 ${sanitizers})
add_link_options(${sanitizers})
add_compile_definitions(TILEFFT_VERSION="fuzz")
include_directories(${src} ${src}/../include)
link_libraries(${TILEFFT_LIBRARY} fmt::fmt)

file(GLOB readers ${src}/cli/spectrum/read/*.cpp)
add_executable(fuzz_signal signal.cpp ${readers} ${src}/cli/input_file.cpp ${src}/cli/npy.cpp
               ${src}/cli/sample_type.cpp ${src}/support/output_file.cpp)
target_link_libraries(fuzz_signal PRIVATE nlohmann_json::nlohmann_json SndFile::sndfile)
add_executable(fuzz_wisdom wisdom.cpp ${src}/compat/fftw/request.cpp ${src}/compat/fftw/wisdom.cpp)
add_executable(fuzz_cache cache.cpp ${src}/gpu/cuda/disk_cache.cpp ${src}/support/output_file.cpp)
