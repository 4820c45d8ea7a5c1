set(sources
  calls.cpp
  cufft_call.cpp
  diagram.cpp
  explain.cpp
  fftw_call.cpp
  figures.cpp
  mistakes.cpp
  occupancy.cpp
  page.cpp
  page_svg.cpp
  page_text.cpp
  plan_many.cpp
  side_mistakes.cpp
  tilefft_call.cpp)
target_sources(tilefft_objects PRIVATE ${sources})
# This is formatting, which needs no speed and is slow to optimise.
set_source_files_properties(${sources} TARGET_DIRECTORY tilefft_objects
                            PROPERTIES COMPILE_OPTIONS -O0)
