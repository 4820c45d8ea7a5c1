// Smooths each row of an int16 array with a three-tap kernel, and keeps the rows' length.
#include <cmath>
#include <iostream>
#include <vector>

#include <tilefft/tilefft.hpp>

int main() try {
  const std::vector<std::int16_t> rows{0, 0, 4, 0, 0, 8, 8, 8, 8, 8};
  const std::vector<float> taps{0.25F, 0.5F, 0.25F};
  std::vector<float> smooth(rows.size());

  const tilefft::View signal{rows.data(), {2, 5}};
  const tilefft::View output{smooth.data(), {2, 5}};
  const tilefft::Convolution blur(signal, {taps.data(), {1, 3}}, output,
                                  {.axes = {1}, .mode = tilefft::Mode::same});
  blur(signal, output);

  for (const float value : smooth) std::cout << std::lround(value) << ' ';
  std::cout << '\n' << blur.plan().explain();
} catch (const tilefft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
