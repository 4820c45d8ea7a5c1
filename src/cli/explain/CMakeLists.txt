target_sources(tilefft_cli PRIVATE command.cpp)
tilefft_cli_unoptimised(command.cpp)
