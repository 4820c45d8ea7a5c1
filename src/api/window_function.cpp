#include "tilefft/window_function.hpp"
