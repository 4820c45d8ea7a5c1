// Tries every size of cluster or count of items per block. Within one, it tries budgets of threads
// and of blocks per multiprocessor, and under a budget each axis picks its own best way.
#include <cmath>
#include <utility>

#include "gpu/plan/kernel_search.hpp"

namespace tilefft {
namespace {

constexpr int most_data_registers = 100;

/// Anything more than a plain load would wait for the value.
bool can_load_ahead(const LineForm& form) {
  return !form.source.changes_values() && form.source.map.trig.type == 0 &&
         (form.source.packing == Packing::plain || form.source.packing == Packing::pairs);
}

/// A way for one axis to get through all the block's lines.
struct Option {
  tile::fft_shape fft;
  Work work;
  int shared_at = 0;
  /// In complex values, with the brick if that must survive.
  int shared_end = 0;
  bool loads_ahead = false;
};

class BrickSearch {
 public:
  BrickSearch(const Pass& pass, const Hardware& hardware)
      : pass_(pass), hardware_(hardware), kernel_{pass.compute, pass.is_wide()} {
    for (std::size_t i = 0; i < pass.legs.size(); ++i) {
      // On chip the fastest axis has an odd pitch, so threads across lines never share a bank.
      const LegPattern pattern = pattern_of(pass, i);
      patterns_.push_back(pattern);
      shapes_.push_back(line_shapes(static_cast<int>(pass.legs[i].form.core_length()),
                                    pattern.source.order, pattern.sink.order));
      for (tile::fft_shape& shape : shapes_.back()) {
        if (shape.stages.size == 1 && i > 0) shape.stages[0].order = pattern.sink.order;
      }
      kernel_.lines.push_back({pass.legs[i].form, {}});
      kernel_.lines[static_cast<int>(i)].slot = pass.legs[i].slot;
    }
  }

  void run(Ranking& ranking) {
    // Bricks are put together up to this size, and a cluster shares one out down to it.
    const int small_brick_bytes = hardware_.block_shared_bytes / 7;
    for (int items = 1; items == 1 || chip_bytes() <= small_brick_bytes / 2; items *= 2) {
      lay_out(items, 1);
      try_budgets(ranking);
    }
    if (pass_.legs.front().slot == pass_.legs.back().slot) return;
    lay_out(1, 1);
    // One block beats a cluster wherever the brick leaves it room to work.
    if (!ranking.best().empty() && chip_bytes() < 0.6 * hardware_.block_shared_bytes) return;
    const long_index extent = pass_.legs.back().form.source.arc.extent();
    for (int cluster = 2; cluster <= hardware_.max_cluster && chip_bytes() > small_brick_bytes;
         cluster *= 2) {
      if (cluster_share(extent, cluster) == 0) break;
      lay_out(1, cluster);
      try_budgets(ranking);
    }
  }

 private:
  int chip_bytes() const { return kernel_.chip_values() * kernel_.complex_bytes(); }

  void lay_out(int items, int cluster) {
    kernel_.items = items;
    kernel_.cluster = cluster;
    const int slots = static_cast<int>(pass_.slots.size());
    const int shared_out = cluster > 1 ? pass_.legs.back().slot : -1;
    int stride = 1;
    for (int slot = 0; slot < slots; ++slot) {
      std::int64_t length = 0;
      for (std::size_t i = 1; i < pass_.legs.size(); ++i)
        length = std::max(length, pass_.legs[i].lengths[slot]);
      if (slot == shared_out) length = kernel_.share_length();
      kernel_.chip_strides[slot] = stride;
      stride *= static_cast<int>(slot == 0 ? length | 1 : length);
    }
    kernel_.chip_strides[max_pass_axes] = stride;

    for (int i = 0; i < kernel_.lines.size; ++i) {
      const PassLeg& leg = pass_.legs[i];
      auto& cross = kernel_.lines[i].cross = {};
      for (const bool slowest : {false, true}) {
        for (int slot = 0; slot < slots; ++slot) {
          if (slot != leg.slot && (slot == shared_out) == slowest)
            cross.push_back({slot, static_cast<int>(leg.lengths[slot])});
        }
      }
    }
  }

  std::vector<Option> options_for(int i) const {
    std::vector<Option> options;
    const int total = kernel_.block_lines(i);
    LineKernel line = kernel_.lines[i];
    for (const tile::fft_shape& shape : shapes_[i]) {
      line.fft = shape;
      const int line_threads = shape.thread_count();
      int previous = 0;
      for (int turns = 1;
           previous != 1 && (previous == 0 || previous * line_threads > 128 || options.empty());
           turns += (turns + 2) / 3) {
        line.fft.lines = (total + turns - 1) / turns;
        if (std::exchange(previous, line.fft.lines) == line.fft.lines) continue;
        if (line.fft.lines * line_threads > Hardware::max_block_threads) continue;
        const int needed = (total + line.fft.lines - 1) / line.fft.lines;
        // With every line in registers at once, the exchanges can overwrite the brick.
        const int at = needed == 1 ? 0 : kernel_.chip_values();
        const int end = std::max(at + least_shared_values(line), kernel_.chip_values());
        if (end * kernel_.complex_bytes() > hardware_.block_shared_bytes) continue;
        Work work = Work{}.then(work_of(line, patterns_[i], pass_.compute, hardware_), needed);
        // Spare lines in the last turn move no memory, and a loop holds some state.
        work.memory *= static_cast<double>(total) / (needed * line.fft.lines);
        if (needed > 1) work.registers += 8;
        // Threads then straddle banks on chip, and cache lines off it.
        if (line.fft.lines % 16 != 0) {
          work.cache *= 1.25;
          work.memory *= needed > 1 || kernel_.cluster > 1 ? 1.12 : 1;
        }
        options.push_back({line.fft, work, at, end});
        if (i == 0 && needed > 1 && can_load_ahead(line.form))
          options.push_back({line.fft, loading_ahead(work, needed), at, end, true});
        if (work.data_registers > most_data_registers) break;
      }
    }
    return options;
  }

  const Option* best_within(const std::vector<Option>& options, int threads, int blocks) const {
    const int most_values = hardware_.shared_bytes_for(blocks) / kernel_.complex_bytes();
    const Option* best = nullptr;
    double least = HUGE_VAL;
    for (const Option& option : options) {
      if (option.work.threads > threads || option.shared_end > most_values) continue;
      Work work = option.work;
      work.threads = threads;
      work.latency +=
          small_cache_cycles(work, blocks, option.shared_end * kernel_.complex_bytes(), hardware_);
      if (const double cost = busy_cycles_of(work, blocks); cost < least) {
        least = cost;
        best = &option;
      }
    }
    return best;
  }

  void try_budgets(Ranking& ranking) {
    if (chip_bytes() > hardware_.block_shared_bytes) return;
    std::vector<std::vector<Option>> options;
    options.reserve(kernel_.lines.size);
    for (int i = 0; i < kernel_.lines.size; ++i) options.push_back(options_for(i));
    std::vector<std::vector<const Option*>> seen;
    for (const int threads : {64, 128, 256, 384, 512, 640, 768, 1024}) {
      for (int blocks = 1; blocks * threads <= 1024; blocks *= 2) {
        std::vector<const Option*> chosen;
        chosen.reserve(options.size());
        for (const auto& ways : options) chosen.push_back(best_within(ways, threads, blocks));
        if (std::count(chosen.begin(), chosen.end(), nullptr) > 0 ||
            std::count(seen.begin(), seen.end(), chosen) > 0) {
          continue;
        }
        seen.push_back(chosen);
        rank(chosen, ranking);
      }
    }
  }

  void rank(const std::vector<const Option*>& chosen, Ranking& ranking) {
    Work work;
    int values = 0;
    for (int i = 0; i < kernel_.lines.size; ++i) {
      work = work.then(chosen[i]->work);
      values = std::max(values, chosen[i]->shared_end);
      kernel_.lines[i].fft = chosen[i]->fft;
      kernel_.lines[i].shared_at = chosen[i]->shared_at;
      kernel_.lines[i].loads_ahead = chosen[i]->loads_ahead;
    }
    if (kernel_.cluster > 1) work = work.then(cluster_work(kernel_));
    kernel_.resident_blocks = blocks_that_fit(work, values * kernel_.complex_bytes(), hardware_);
    work.latency += small_cache_cycles(work, kernel_.resident_blocks,
                                       values * kernel_.complex_bytes(), hardware_);
    const double cost = cycles_of(work, kernel_.resident_blocks) * kernel_.cluster / kernel_.items;
    ranking.offer(cost, kernel_, work, values * kernel_.complex_bytes());
  }

  const Pass& pass_;
  const Hardware& hardware_;
  PassKernel kernel_;
  std::vector<LegPattern> patterns_;
  std::vector<std::vector<tile::fft_shape>> shapes_;
};

}  // namespace

void search_bricks(const Pass& pass, const Hardware& hardware, Ranking& ranking) {
  BrickSearch(pass, hardware).run(ranking);
}

}  // namespace tilefft
