// The results of a few lines go to a buffer that stays in cache, and from there to their targets.
// So the exchange adds no trip through memory, and each target is written in long runs.
#include "distributed/box_copy.hpp"
#include "distributed/scatter.hpp"
#include "support/thread_pool.hpp"

namespace tilefft::distributed {
namespace {

class CachedScatter final : public Scatter {
 public:
  CachedScatter(LocalStage stage, std::span<const Round> rounds) : stage_(std::move(stage)) {
    const int workers = usable_workers(stage_.options.workers);
    std::size_t most = 0;
    for (const Round& round : rounds) {
      std::vector<Box>& pieces = pieces_.emplace_back(round.results, std::vector<Box>{}).second;
      if (!is_empty(round.results)) divide(round.results, 0, pieces);
      most = std::max(most, pieces.size());
    }
    // Threads take whole pieces if there are enough, and otherwise share each.
    if (most >= std::size_t{2} * workers)
      std::tie(teams_, stage_.options.workers) = std::pair{workers, 1};
    for (const auto& [results, pieces] : pieces_) {
      for (const Box& piece : pieces) {
        plans_.add(stage_, piece, buffer_of(piece, nullptr));
        buffer_bytes_ = std::max(buffer_bytes_, rounded(span_bytes(buffer_of(piece, nullptr))));
      }
    }
  }

  std::size_t scratch_bytes() const override { return teams_ * own_bytes(); }

  void run(const Round& round, void* source, const RunContext& context) override {
    const std::vector<Box>& pieces =
        std::ranges::find(pieces_, round.results, &Pieces::first)->second;
    share_out(teams_, std::ssize(pieces), [&](int worker, Span span) {
      char* const own = static_cast<char*>(context.scratch.data) + worker * own_bytes();
      for (std::int64_t i = span.first; i < span.end; ++i) {
        const Box& piece = pieces[i];
        const View results = buffer_of(piece, own);
        plans_.run(stage_, piece, source, results, context.arrays, nullptr,
                   {own + buffer_bytes_, plans_.scratch_bytes()});
        for (const Target& target : round.targets) {
          if (shared_count(piece, target.box) == 0) continue;
          const Box part = intersection(piece, target.box);
          copy_box(cut(results, piece, part), cut(target.view, target.box, part), nullptr);
        }
        // Only the caller's thread may use MPI.
        if (worker == 0) context.poll();
      }
    });
  }

 private:
  /// A round's results, and their pieces.
  using Pieces = std::pair<Box, std::vector<Box>>;

  static std::size_t rounded(std::size_t bytes) { return (bytes + 63) / 64 * 64; }
  std::size_t own_bytes() const { return buffer_bytes_ + rounded(plans_.scratch_bytes()); }
  View buffer_of(const Box& piece, void* data) const {
    return {data, stage_.result_type, piece.shape()};
  }

  /// Along the batch axes from `axis` on. Memory is slow in short runs, so the last axis is only
  /// cut for a piece that would fill the cache, and never into runs of under a few cache lines.
  void divide(const Box& box, int axis, std::vector<Box>& pieces) const {
    constexpr std::int64_t least_run = 512;
    const Dims shape = box.shape();
    const bool is_last = axis == shape.size() - 1;
    const std::int64_t piece_bytes = is_last ? 600 << 10 : 256 << 10;
    const std::int64_t element = size_of(stage_.result_type);
    const std::int64_t bytes = box.count() * element;
    if (axis == shape.size() || bytes <= piece_bytes) return pieces.push_back(box);
    std::int64_t parts =
        stage_.is_batch(axis) ? std::min(shape[axis], (bytes - 1) / piece_bytes + 1) : 1;
    if (is_last) parts = std::clamp<std::int64_t>(shape[axis] * element / least_run, 1, parts);
    for (std::int64_t part = 0; part < parts; ++part)
      divide(part_of(box, axis, part, parts), axis + 1, pieces);
  }

  LocalStage stage_;
  std::vector<Pieces> pieces_;
  StagePlans plans_;
  int teams_ = 1;
  std::size_t buffer_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Scatter> make_cached_scatter(const LocalStage& stage,
                                             std::span<const Round> rounds) {
  return std::make_unique<CachedScatter>(stage, rounds);
}

}  // namespace tilefft::distributed
