// The tile layer: header-only, for host and device code. docs/tile.md is its manual.
#pragma once

#include "tilefft/tile/block_fft.hpp"
#include "tilefft/tile/bluestein.hpp"
#include "tilefft/tile/rader.hpp"
#include "tilefft/tile/redistribute.hpp"
#include "tilefft/tile/static_distributed_tensor.hpp"
#include "tilefft/tile/sweep.hpp"
#include "tilefft/tile/window.hpp"
