// The FFT along the middle axis of a (2, 3, 4) array, which cufftPlanMany cannot describe.
// It runs on the GPU if there is one.
#include <iostream>
#include <numeric>
#include <vector>

#include <tilefft/tilefft.hpp>

int main() try {
  using Complex = std::complex<float>;
  std::vector<Complex> values(24);
  std::iota(values.begin(), values.end(), 0.0F);

  const tilefft::Device device = tilefft::gpu_count() > 0 ? tilefft::cuda(0) : tilefft::cpu();
  tilefft::Memory memory(values.size() * sizeof(Complex), device);
  memory.copy_from_host(values.data());

  const tilefft::View array{static_cast<Complex*>(memory.data()), {2, 3, 4}, {12, 4, 1}, device};
  const tilefft::Plan plan(array, array, {.axes = {1}});
  plan(array, array);

  memory.copy_to_host(values.data());
  std::cout << plan.explain() << "out[0][0][0] = " << values[0] << '\n';
} catch (const tilefft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
