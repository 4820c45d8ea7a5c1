// Each FAULT is a misuse that the compiler must refuse in words. With none, the file compiles.
#include "tilefft/tilefft.hpp"

struct Tagged {
  int x;
  float y;
};

tilefft::Dims misuse([[maybe_unused]] Tagged* tagged) {
#if FAULT == 1
  return {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
#elif FAULT == 2
  return {true, false};
#elif FAULT == 3
  return tilefft::View(tagged, {4}).shape;
#endif
  return {2, 3};
}
