target_sources(tilefft_objects PRIVATE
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
