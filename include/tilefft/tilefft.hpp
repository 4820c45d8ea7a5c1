// The C++ API. The tile layer, for users' own kernels, is <tilefft/tile.hpp>.
#pragma once

#include "tilefft/analysis.hpp"
#include "tilefft/audio.hpp"
#include "tilefft/convolution.hpp"
#include "tilefft/error.hpp"
#include "tilefft/frames.hpp"
#include "tilefft/functions.hpp"
#include "tilefft/helpers.hpp"
#include "tilefft/memory.hpp"
#include "tilefft/options.hpp"
#include "tilefft/plan.hpp"
#include "tilefft/spectra.hpp"
#include "tilefft/steps.hpp"
#include "tilefft/system.hpp"
#include "tilefft/view.hpp"
