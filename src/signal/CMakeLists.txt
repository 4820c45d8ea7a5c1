target_sources(tilefft_objects PRIVATE
  accumulator.cpp
  convolution.cpp
  convolution_sizes.cpp
  direct_convolution.cpp
  fir_filter.cpp
  host_statistics.cpp
  segments.cpp
  spectra.cpp
  spectrum_runner.cpp
  window_function.cpp)
