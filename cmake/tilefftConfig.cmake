include("${CMAKE_CURRENT_LIST_DIR}/tilefftTargets.cmake")
