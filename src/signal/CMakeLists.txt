target_sources(tilefft_objects PRIVATE
  accumulator.cpp
  analysis.cpp
  audio.cpp
  convolution.cpp
  convolution_sizes.cpp
  direct_convolution.cpp
  fir_filter.cpp
  frame_stage.cpp
  frames.cpp
  segments.cpp
  spectra.cpp
  spectrum_runner.cpp
  tables.cpp
  window_function.cpp)
