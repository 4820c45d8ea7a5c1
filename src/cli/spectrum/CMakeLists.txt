target_sources(tilefft_cli PRIVATE
  read/audio.cpp
  read/audio_bytes.cpp
  read/binary.cpp
  read/demo.cpp
  read/source.cpp
  read/text.cpp
  read/text_cells.cpp
  read/text_table.cpp
  read/time_column.cpp
  write/axis.cpp
  write/levels.cpp
  write/plot.cpp
  write/report.cpp
  write/table.cpp
  average.cpp
  read_ahead.cpp
  run.cpp)
target_sources(cli_unoptimised PRIVATE command.cpp read/sigmf.cpp)
