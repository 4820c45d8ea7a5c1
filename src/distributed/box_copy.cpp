#include "distributed/box_copy.hpp"

#include <cstring>

#include "gpu/cuda/peers.hpp"
#include "tilefft/distributed/plan.hpp"

namespace tilefft::distributed {
namespace {

/// Runs of bytes, along axes that go from the fastest up.
class BoxCopy {
 public:
  BoxCopy(const View& from, const View& to, Stream stream)
      : device_(to.device), stream_(stream), run_(size_of(from.dtype)) {
    const std::size_t element = run_;
    for (int axis = from.shape.size() - 1; axis >= 0; --axis) {
      const Loop loop{static_cast<std::size_t>(from.shape[axis]), from.strides[axis] * element,
                      to.strides[axis] * element};
      if (loop.count == 1) continue;
      if (depth_ == 0 && loop.from == run_ && loop.to == run_) {
        run_ *= loop.count;
      } else {
        loops_[depth_++] = loop;
      }
    }
    copy(depth_, static_cast<char*>(from.data), static_cast<char*>(to.data));
  }

 private:
  struct Loop {
    std::size_t count = 1;
    std::size_t from = 0;
    std::size_t to = 0;
  };

  /// Whether a GPU takes the lowest loops in one call.
  bool is_one_call(int depth) const {
    constexpr std::size_t largest_pitch = (std::size_t{1} << 31) - 1;
    const auto& [rows, planes] = std::tie(loops_[0], loops_[1]);
    if (depth == 0 || depth > 2 || std::max(rows.from, rows.to) > largest_pitch) return depth == 0;
    return depth == 1 || (planes.from % rows.from == 0 && planes.to % rows.to == 0);
  }

  void copy(int depth, char* from, char* to) const {
    if (device_ != cpu() && is_one_call(depth)) {
      const auto count = [&](int loop) { return loop < depth ? loops_[loop].count : 1; };
      return cuda_backend::copy_planes(device_.index, {from, loops_[0].from, loops_[1].from},
                                       {to, loops_[0].to, loops_[1].to}, run_, count(0), count(1),
                                       stream_);
    }
    if (depth == 0) return void(std::memcpy(to, from, run_));
    const Loop& loop = loops_[depth - 1];
    for (std::size_t i = 0; i < loop.count; ++i)
      copy(depth - 1, from + i * loop.from, to + i * loop.to);
  }

  Device device_;
  Stream stream_;
  std::size_t run_;
  int depth_ = 0;
  std::array<Loop, max_array_axes> loops_{};
};

}  // namespace

void copy_box(const View& from, const View& to, Stream stream) {
  if (std::ranges::count(from.shape, 0) == 0) const BoxCopy copy(from, to, stream);
}

}  // namespace tilefft::distributed
