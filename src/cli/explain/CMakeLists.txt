target_sources(tilefft_cli PRIVATE command.cpp json.cpp plan_many_words.cpp)
tilefft_cli_unoptimised(command.cpp json.cpp)
