target_sources(tilefft_objects PRIVATE
  tables/chirp.cpp
  tables/factorize.cpp
  tables/stockham.cpp)
