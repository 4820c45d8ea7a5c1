#include "distributed/route.hpp"

#include <cmath>

#include <fmt/format.h>

#include "problem/layout.hpp"

namespace tilefft::distributed {
namespace {

/// Costs are in bytes of local memory traffic on the busiest rank.
constexpr double sent_byte_cost = 4;
constexpr double exchange_cost = 1 << 20;
constexpr double peer_cost = 8 << 10;

bool has(unsigned set, int member) { return (set >> member & 1) != 0; }

/// Whether each element stays with its rank.
bool are_alike(const Tiling& from, const Tiling& to) {
  return std::ranges::equal(from, to,
                            [](const Box& a, const Box& b) { return a == b || is_empty(a); });
}

bool is_shift(const Step& step) {
  return step.type == Step::Type::fftshift || step.type == Step::Type::ifftshift;
}

class RouteSearch {
 public:
  explicit RouteSearch(const Job& job)
      : job_(job),
        axes_(job.transform.axes),
        all_((1U << axes_.size()) - 1),
        real_(1U << (axes_.size() - 1)) {}

  Route best() {
    add_first_stages();
    if (runs_in_place()) return {nodes_.back().stage};
    return route_to(ending_in_output(0));
  }

  /// The same, from a first stage of these axes.
  Route best_from(unsigned first) {
    add_first_stages();
    std::erase_if(nodes_, [&](const Node& node) { return node.done != first; });
    return route_to(ending_in_output(0));
  }

  /// One that ends as soon as all axes are transformed: in the output's boxes, if it has some and
  /// that can be.
  Route best_to_spectrum() {
    add_first_stages();
    const Node& whole = nodes_.back();
    if (whole.done == all_ && (job_.output.boxes.empty() || keeps_boxes(whole.stage)))
      return {whole.stage};
    if (const Node last = ending_in_output(1); last.previous >= 0) return route_to(last);
    return route_to(std::ranges::min(
        nodes_, {}, [&](const Node& node) { return node.done == all_ ? node.cost : HUGE_VAL; }));
  }

 private:
  struct Node {
    Stage stage{};
    /// The axes that are transformed by its end.
    unsigned done = 0;
    double cost = HUGE_VAL;
    int previous = -1;
  };

  void add_first_stages() {
    for (unsigned now = 0; now <= all_; ++now) {
      if (is_allowed(0, now) && holds(job_.input, now)) {
        Node node{stage_from(job_.input.boxes, 0, now), now};
        node.cost = pass_cost(node.stage);
        nodes_.push_back(std::move(node));
      }
    }
  }

  /// The cheapest last stage whose set of axes is at least `least`. It adds all middle stages.
  Node ending_in_output(unsigned least) {
    // Sets of axes only grow, so counting up meets every stage after all that can come before it.
    for (unsigned done = 0; done < all_; ++done) add_middle_stages(done);
    Node last;
    for (unsigned done = 0; done <= all_ && !job_.output.boxes.empty(); ++done) {
      const unsigned now = all_ & ~done;
      if (now < least || !is_allowed(done, now) || !holds(job_.output, now)) continue;
      Node node =
          reached(stage_from(resized(job_.output.boxes, now, job_.input.shape), done, now), done);
      if (node.cost < last.cost) last = std::move(node);
    }
    return last;
  }

  Route route_to(const Node& last) const {
    Route route{last.stage};
    for (int at = last.previous; at >= 0; at = nodes_[at].previous)
      route.insert(route.begin(), nodes_[at].stage);
    return route;
  }

  bool keeps_boxes(const Stage& stage) const { return are_alike(stage.after, job_.output.boxes); }

  /// The real axis is the first of an R2C, and the last of a C2R.
  bool is_allowed(unsigned done, unsigned now) const {
    const unsigned after = done | now;
    if (job_.transform.kind == Kind::r2c) return after == 0 || (after & real_) != 0;
    return job_.transform.kind != Kind::c2r || (after & real_) == 0 || after == all_;
  }

  bool holds(const Spread& spread, unsigned set) const {
    for (int i = 0; i < axes_.size(); ++i) {
      if (has(set, i) &&
          !holds_whole(spread.boxes, static_cast<int>(axes_[i]), spread.shape[axes_[i]]))
        return false;
    }
    return true;
  }

  /// Whether no element changes its rank, and the layouts are those of a plain plan in place.
  bool runs_in_place() const {
    const Node& node = nodes_.back();
    if (node.done != all_ || !keeps_boxes(node.stage) || job_.output.dtype != job_.result_type())
      return false;
    if (job_.transform.kind == Kind::c2c) return job_.input.shape == job_.output.shape;
    const bool is_r2c = job_.transform.kind == Kind::r2c;
    const Spread& reals = is_r2c ? job_.input : job_.output;
    Dims halved = reals.shape;
    halved[halved.size() - 1] = halved.back() / 2 + 1;
    return reals.pads_rows && halved == (is_r2c ? job_.output : job_.input).shape;
  }

  DType type_after(unsigned done) const {
    return (done & real_) != 0 ? job_.result_type() : job_.input.dtype;
  }

  Tiling resized(Tiling tiling, unsigned set, const Dims& shape) const {
    for (Box& box : tiling) {
      for (int i = 0; i < axes_.size() && !is_empty(box); ++i) {
        if (has(set, i)) box.upper[axes_[i]] = shape[axes_[i]];
      }
    }
    return tiling;
  }

  Stage stage_from(const Tiling& before, unsigned done, unsigned now) const {
    return {now, type_after(done), type_after(done | now), before,
            resized(before, now, job_.output.shape)};
  }

  static double pass_cost(const Stage& stage) {
    return static_cast<double>(largest_count(stage.before) * size_of(stage.from) +
                               largest_count(stage.after) * size_of(stage.to));
  }

  /// Rank 0's peers stand for everyone's.
  static double cost_between(const Stage& from, const Stage& to) {
    std::int64_t most = 0;
    int peers = 0;
    for (std::size_t rank = 0; rank < from.after.size(); ++rank) {
      const Box& sent = from.after[rank];
      const Box& received = to.before[rank];
      most =
          std::max(most, std::max(sent.count(), received.count()) - shared_count(sent, received));
      if (rank > 0 && shared_count(from.after[0], received) > 0) ++peers;
    }
    return exchange_cost + peer_cost * peers +
           sent_byte_cost * static_cast<double>(most * size_of(from.to));
  }

  /// By the cheapest way. Of equals the later wins, which has done more early.
  Node reached(Stage stage, unsigned done) const {
    Node node{std::move(stage)};
    node.done = done | node.stage.axes;
    const double pass = pass_cost(node.stage);
    for (int at = 0; at < std::ssize(nodes_); ++at) {
      const Node& from = nodes_[at];
      if (from.done != done || from.cost + exchange_cost > node.cost) continue;
      // On the CPU, what neighbours send to the output passes through a workspace.
      const bool is_skipped = node.stage.axes == 0 && from.previous >= 0 && job_.device != cpu();
      const double cost =
          from.cost + cost_between(from.stage, node.stage) + (is_skipped ? 0 : pass);
      if (cost <= node.cost) std::tie(node.cost, node.previous) = std::pair{cost, at};
    }
    // So does a stage that has less left.
    node.cost += 1e-3 * node.stage.axes;
    return node;
  }

  /// Slabs and pencils that leave `whole` uncut: the few that are best balanced.
  std::vector<Tiling> grids(const Dims& shape, unsigned whole) const {
    constexpr std::size_t most_grids = 24;
    const int ranks = static_cast<int>(job_.input.boxes.size());
    const auto can_cut = [&](int axis) {
      const auto* listed = std::ranges::find(axes_, axis);
      return listed == axes_.end() || !has(whole, static_cast<int>(listed - axes_.begin()));
    };
    struct Grid {
      int outer, inner, across;
    };
    const auto box_of = [&](const Grid& grid, int rank) {
      return part_of(part_of(whole_box(shape), grid.outer, rank / grid.across, ranks / grid.across),
                     grid.inner, rank % grid.across, grid.across);
    };
    std::vector<Grid> found;
    for (int outer = 0; outer < shape.size(); ++outer) {
      if (can_cut(outer)) found.push_back({outer, outer, 1});
    }
    for (const Grid slab : std::vector(found)) {
      for (int inner = 0; inner < shape.size(); ++inner) {
        for (int across = 2; across < ranks && inner != slab.outer && can_cut(inner); ++across) {
          if (ranks % across == 0) found.push_back({slab.outer, inner, across});
        }
      }
    }
    std::ranges::stable_sort(found, {}, [&](const Grid& grid) { return box_of(grid, 0).count(); });
    std::vector<Tiling> tilings(std::min(found.size(), most_grids));
    for (std::size_t i = 0; i < tilings.size(); ++i) {
      for (int rank = 0; rank < ranks; ++rank) tilings[i].push_back(box_of(found[i], rank));
    }
    if (tilings.empty()) {
      Box none = whole_box(shape);
      none.upper[0] = 0;
      tilings.emplace_back(ranks, none)[0] = whole_box(shape);
    }
    return tilings;
  }

  void add_middle_stages(unsigned done) {
    const Dims shape = resized({whole_box(job_.input.shape)}, done, job_.output.shape)[0].upper;
    for (unsigned now = 1; now <= all_; ++now) {
      if ((now & done) != 0 || !is_allowed(done, now)) continue;
      for (const Tiling& tiling : grids(shape, now)) {
        Node node = reached(stage_from(tiling, done, now), done);
        // Cuts of the last axis make short runs.
        if (!holds_whole(tiling, shape.size() - 1, shape.back()))
          node.cost += 0.1 * pass_cost(node.stage);
        if (node.previous >= 0) nodes_.push_back(std::move(node));
      }
    }
  }

  const Job& job_;
  const Dims& axes_;
  unsigned all_;
  /// The axis that a real transform halves.
  unsigned real_;
  std::vector<Node> nodes_;
};

/// A forward and an inverse route, which share the stage where they meet.
Route filtered_route(const Job& job) {
  Job there = job;
  there.transform.filter.reset();
  there.output = job.spectrum;
  Route route = RouteSearch(there).best_to_spectrum();

  Job back = there;
  back.input = job.spectrum;
  back.input.boxes = route.back().after;
  back.output = job.output;
  if (job.transform.kind == Kind::r2c) back.transform.kind = Kind::c2r;
  Route rest = RouteSearch(back).best_from(route.back().axes);
  for (Stage& stage : rest) stage.way = Stage::Way::back;
  Stage& middle = route.back();
  middle = {middle.axes, middle.from, rest[0].to, middle.before, rest[0].after, Stage::Way::middle};
  const bool is_in_place = route.size() == 1 && are_alike(middle.after, job.output.boxes) &&
                           job.input.shape == job.output.shape &&
                           job.input.dtype == job.output.dtype;
  if (!is_in_place) route.insert(route.end(), rest.begin() + 1, rest.end());
  return route;
}

}  // namespace

Route choose_route(const Job& job) {
  const auto copy = [](const Spread& side) {
    return Stage{0, side.dtype, side.dtype, side.boxes, side.boxes};
  };
  if (job.is_move()) return {copy(job.input), copy(job.output)};
  Route route = job.has_filter() ? filtered_route(job) : RouteSearch(job).best();
  route.back().to = job.output.dtype;
  return route;
}

bool ends_with_exchange(const Job& job, const Route& route) {
  return route.back().axes == 0 && (route.size() > 2 || job.is_move()) &&
         std::ranges::all_of(job.transform.store, is_shift);
}

Placement placement_on(const Job& job, const Route& route, int rank) {
  Placement placement = job.placement(rank);
  const auto middle = std::ranges::find(route, Stage::Way::middle, &Stage::way);
  if (middle == route.end()) return placement;
  Box box = middle->before[rank];
  for (int i = 0; i < job.transform.axes.size(); ++i) {
    const std::int64_t axis = job.transform.axes[i];
    if (has(middle->axes, i))
      std::tie(box.lower[axis], box.upper[axis]) = std::pair{0, job.spectrum.shape[axis]};
  }
  if (is_empty(middle->before[rank]) && !is_empty(box)) box.upper[0] = box.lower[0];
  placement.spectrum = {
      {nullptr, job.spectrum.dtype, box.shape(), {}, job.device}, box, job.spectrum.shape};
  return placement;
}

tilefft::Options options_of(const Job& job, const Route& route, std::size_t index) {
  const tilefft::Options& whole = job.transform;
  const Stage& stage = route[index];
  const bool pads = stage.way != Stage::Way::back;
  const bool crops = stage.way != Stage::Way::there || !job.has_filter();
  tilefft::Options options = whole;
  options.axes = options.size = options.offset = {};
  options.crop.clear();
  for (int i = 0; i < whole.axes.size(); ++i) {
    if (!has(stage.axes, i)) continue;
    options.axes.push_back(whole.axes[i]);
    options.size.push_back(whole.size[i]);
    if (pads && !whole.offset.empty()) options.offset.push_back(whole.offset[i]);
    if (crops && !whole.crop.empty()) options.crop.push_back(whole.crop[i]);
  }
  // A shift only says where the values of an axis lie, so it goes wherever that is transformed.
  std::erase_if(options.load, [&](const Step& step) {
    return is_shift(step) ? !pads || stage.axes == 0 : index > 0;
  });
  std::erase_if(options.store, [&](const Step& step) {
    return is_shift(step) ? !crops || stage.axes == 0 : index + 1 < route.size();
  });
  if (job.has_filter()) options.norm = Norm::backward;
  if (stage.way != Stage::Way::middle) options.filter.reset();
  if (stage.way == Stage::Way::back) {
    options.direction = Direction::inverse;
    if (whole.kind == Kind::r2c) options.kind = Kind::c2r;
  }
  if (stage.axes == 0 || !has(stage.axes, whole.axes.size() - 1)) options.kind = Kind::c2c;
  return options;
}

std::int64_t bytes_sent(const Stage& from, const Stage& to, int rank) {
  const Box& own = from.after[rank];
  return (own.count() - shared_count(own, to.before[rank])) * size_of(from.to);
}

std::string describe(const Job& job, const Route& route) {
  const auto largest = [](const Tiling& tiling) {
    return tilefft::to_string(std::ranges::max_element(tiling, {}, &Box::count)->shape());
  };
  std::string text;
  for (std::size_t i = 0; i < route.size(); ++i) {
    const Stage& stage = route[i];
    if (i > 0) {
      std::int64_t bytes = 0;
      for (int rank = 0; rank < std::ssize(stage.before); ++rank)
        bytes += bytes_sent(route[i - 1], stage, rank);
      text += fmt::format("exchange {} bytes in all, into boxes of up to {}\n", bytes,
                          largest(stage.before));
    }
    if (stage.axes == 0) continue;
    text += fmt::format("{} axes {} of up to {} {}, to {} {}\n",
                        stage.way == Stage::Way::middle ? "filter along" : "transform",
                        tilefft::to_string(options_of(job, route, i).axes), name_of(stage.from),
                        largest(stage.before), name_of(stage.to), largest(stage.after));
  }
  return text;
}

}  // namespace tilefft::distributed
