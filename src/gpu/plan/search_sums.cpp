// Tries every way to share a line out, accumulators per block, and blocks per multiprocessor.
// Such a kernel writes almost nothing, so arithmetic and the wait for loads decide its time.
#include "gpu/plan/kernel_search.hpp"

namespace tilefft {

void search_sums(const Pass& pass, const Hardware& hardware, Ranking& ranking) {
  const SidePattern source = pattern_of(pass, 0).source;
  PassKernel kernel{pass.compute, true, {LineKernel{pass.legs[0].form, {}}}};
  LineKernel& line = kernel.lines[0];
  const auto consider = [&] {
    const int bytes = least_shared_values(line) * kernel.complex_bytes();
    if (bytes > hardware.block_shared_bytes) return;
    const Work work = summing_work(line, source, pass.compute, hardware);
    int blocks = blocks_that_can_fit(work, bytes + bytes / line.fft.stages[0].radix, hardware);
    while (blocks > 1 && registers_allowed(work.threads, blocks) < work.registers) --blocks;
    kernel.resident_blocks = std::max(blocks, 1);
    const double cost = cycles_of(work, kernel.resident_blocks) / kernel.items;
    ranking.offer(cost, kernel, work, bytes);
  };

  const int length = static_cast<int>(line.form.length);
  for (const tile::fft_shape& shape : line_shapes(length, source.order, source.order)) {
    line.fft = shape;
    for (const int lines : line_counts({source, source})) {
      const int threads = lines * shape.thread_count();
      if (threads > Hardware::max_block_threads) break;
      if (2 * threads <= Hardware::warp) continue;
      kernel.items = line.fft.lines = lines;
      for (const int ahead : {0, 1, 2}) {
        line.loads_ahead = ahead == 2;
        line.prefetches = ahead == 1;
        if (!line.prefetches ||
            (line.form.source.contiguous && line.form.source.chain.touches_memory))
          consider();
      }
    }
  }
}

}  // namespace tilefft
