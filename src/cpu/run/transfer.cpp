#include "cpu/run/transfer.hpp"

#include <cstring>

#include "runtime/host_callback.hpp"

namespace tilefft::cpu_backend {
namespace {

constexpr std::ptrdiff_t piece_bytes = 8 << 10;
/// The rows of a piece whose columns are neighbours in memory, so that it takes whole cache lines.
constexpr long_index crossing_rows = 16;

}  // namespace

int parts_after(const Chain& chain, int parts) {
  for (const ElementStep& step : chain.steps) {
    if (step.operation == Operation::scale || step.operation == Operation::multiply) {
      parts = step.real ? parts : 2;
    } else if (step.operation != Operation::conjugate && step.operation != Operation::sign) {
      parts = step.operation == Operation::callback && !step.real ? 2 : 1;
    }
  }
  return parts;
}

template <class Real>
Transfer<Real>::Transfer(Role role, Format from, const Chain& chain, Format to)
    : role_(role),
      from_(from),
      to_(to),
      reads_(chain.touches_memory || role != Role::load),
      writes_(chain.touches_memory || role == Role::load) {
  for (const ElementStep& step : chain.steps) add(step);
  if (role == Role::term) add({Operation::add_to_output});
  if (writes_) make_parts(to.parts);
  int widest = from.parts;
  for (const Loop& loop : loops_) widest = std::max(widest, loop.parts);
  piece_values_ = piece_bytes / own_format<Real>(widest).bytes();
}

template <class Real>
void Transfer<Real>::make_parts(int wanted) {
  if (parts() != wanted)
    loops_.push_back({wanted, wanted == 2 ? kernels_->widen : kernels_->real_part});
}

template <class Real>
void Transfer<Real>::add_product(const ElementStep& step) {
  if (!step.real) make_parts(2);
  const auto& kernels = step.real ? kernels_->multiply : kernels_->multiply_complex;
  const bool is_mixed = step.real && parts() == 2;
  loops_.push_back({parts(), is_mixed ? kernels_->multiply_by_reals : kernels[0],
                    is_mixed ? 1 : parts(),
                    step.operation == Operation::scale ? Other::factor : Other::array, step.operand,
                    step.real ? 1 : 2, kernels[1]});
}

template <class Real>
void Transfer<Real>::add(const ElementStep& step) {
  const bool is_real = parts() == 1;
  switch (step.operation) {
    case Operation::scale:
    case Operation::multiply:
      return add_product(step);
    case Operation::conjugate:
      if (!is_real) loops_.push_back({2, kernels_->conjugate, 2});
      return;
    case Operation::magnitude:
      return loops_.push_back({1, is_real ? kernels_->absolute : kernels_->magnitude});
    case Operation::squared_magnitude:
      return loops_.push_back({1, is_real ? kernels_->square : kernels_->squared_magnitude});
    case Operation::real_part:
      return make_parts(1);
    case Operation::angle:
      make_parts(2);
      return loops_.push_back({1, kernels_->angle});
    case Operation::sign:
      make_parts(2);
      loops_.push_back({2, kernels_->sign});
      return make_parts(is_real ? 1 : 2);
    case Operation::add_to_output:
      make_parts(std::max(parts(), to_.parts));
      return loops_.push_back({parts(), kernels_->add, parts(), Other::destination});
    case Operation::callback:
      return loops_.push_back({step.real ? 1 : 2, nullptr, 1, Other::callback, step.operand});
  }
}

/// Rows and columns of elements, which vectors take along the rows.
template <class Real>
struct Transfer<Real>::Call {
  const Lines& lines;
  long_index position;
  const Offsets& down;
  const Offsets& across;
  Grid from;
  Grid to;

  long_index offset(int operand, long_index row, long_index column) const {
    return lines.first[operand] + position * lines.along()[operand] + row * down[operand] +
           column * across[operand];
  }
  Grid array(int operand, long_index row, long_index column) const {
    const auto* base = static_cast<const char*>(lines.launch.steps.operands[operand]);
    return {const_cast<char*>(base) + offset(operand, row, column), down[operand], across[operand]};
  }
};

template <class Real>
class Transfer<Real>::Piece {
 public:
  Piece(const Transfer& transfer, const Call& call, long_index row, long_index column,
        Extent extent)
      : transfer_(transfer),
        kernels_(*transfer.kernels_),
        call_(call),
        row_(row),
        column_(column),
        extent_(extent),
        to_(call.to.from(row, column)) {}

  void run() {
    const Transfer& self = transfer_;
    const bool ends_there =
        self.writes_ && !self.to_.is_narrow() && is_dense(to_, self.to_.bytes(), extent_);
    const Grid from = call_.from.from(row_, column_);
    if (self.loops_.empty() && ends_there)
      return fetch_elements(kernels_, from, self.from_, to_.rows(), extent_, spare_);

    Plane values = own(0, self.from_.parts);
    if (self.reads_) {
      values = readable(from, self.from_, values);
    } else {
      std::memset(values.rows.first, 0, extent_.rows * values.rows.stride);
    }
    for (const Loop& loop : self.loops_) {
      // Values that keep their size stay where they are.
      Plane results = own(values.rows.first == rooms_[0] ? 1 : 0, loop.parts);
      if (results.bytes == values.bytes && is_own(values)) results = values;
      if (ends_there && &loop == &self.loops_.back()) results.rows = to_.rows();
      run_loop(loop, values, results);
      values = results;
    }
    if (self.writes_ && !ends_there)
      put_elements(kernels_, values.rows, to_, self.to_, extent_, spare_);
  }

 private:
  Plane own(int room, int parts) {
    const std::ptrdiff_t bytes = own_format<Real>(parts).bytes();
    return {{rooms_[room], extent_.columns * bytes}, bytes};
  }
  bool is_own(const Plane& plane) const {
    return plane.rows.first == rooms_[0] || plane.rows.first == rooms_[1];
  }

  /// The elements where they lie if vectors can read them there, and otherwise in `room`.
  Plane readable(const Grid& grid, Format format, const Plane& room) {
    if (!format.is_narrow() && is_dense(grid, room.bytes, extent_))
      return {grid.rows(), room.bytes};
    fetch_elements(kernels_, grid, format, room.rows, extent_, spare_);
    return room;
  }

  const SideSteps& steps() const {
    return transfer_.role_ == Role::load ? call_.lines.problem.load : call_.lines.problem.store;
  }

  void run_loop(const Loop& loop, const Plane& values, const Plane& results) {
    const auto by_row = [&](Rows factors) {
      map_planes(loop.by_row, loop.parts, values, results, extent_, {factors});
    };
    Plane other;
    if (loop.other == Other::callback) return call_back(loop, values, results);
    if (loop.other == Other::factor) {
      const std::complex<Real> factor(steps().factors[loop.operand]);
      return by_row({&factor, 0});
    }
    if (loop.other == Other::array) {
      const Grid factors = call_.array(loop.operand, row_, column_);
      if (factors.column == 0) return by_row(factors.rows());
      other = array_of(factors, loop.other_parts);
    }
    if (loop.other == Other::destination) other = destination(loop.parts);
    map_planes(loop.kernel, loop.unit, values, results, extent_, other);
  }

  Plane array_of(const Grid& factors, int parts) {
    const Plane room = own(2, parts);
    if (factors.row != 0 || is_dense(factors, room.bytes, extent_))
      return readable(factors, own_format<Real>(parts), room);
    fetch_elements(kernels_, factors, own_format<Real>(parts), room.rows, {1, extent_.columns},
                   spare_);
    return {{room.rows.first, 0}, room.bytes};
  }

  Plane destination(int parts) {
    const Plane stored = readable(to_, transfer_.to_, own(2, transfer_.to_.parts));
    if (parts == transfer_.to_.parts) return stored;
    const Plane widened{{spare_, 2 * extent_.columns * stored.bytes}, 2 * stored.bytes};
    map_planes(kernels_.widen, 1, stored, widened, extent_);
    return widened;
  }

  void call_back(const Loop& loop, const Plane& values, const Plane& results) const {
    const Lines& lines = call_.lines;
    const BoundCallback& bound =
        transfer_.role_ == Role::load ? lines.launch.steps.load : lines.launch.steps.store;
    const bool is_complex = values.bytes > std::ptrdiff_t{sizeof(Real)};
    for (long_index row = 0; row < extent_.rows; ++row) {
      const auto* in = reinterpret_cast<const Real*>(values.rows[row]);
      auto* out = reinterpret_cast<Real*>(results.rows[row]);
      for (long_index i = 0; i < extent_.columns; ++i) {
        const long_index fields = call_.offset(loop.operand, row_ + row, column_ + i);
        long_index index[max_rank];
        for (int n = 0; n < bound.rank; ++n) index[n] = steps().index.field(fields, n);
        const auto result =
            HostCallback{bound}(is_complex ? tile::complex<Real>{in[2 * i], in[2 * i + 1]}
                                           : tile::complex<Real>{in[i], 0},
                                index, bound.user);
        out[loop.parts * i] = result.re;
        if (loop.parts == 2) out[2 * i + 1] = result.im;
      }
    }
  }

  const Transfer& transfer_;
  const ElementKernels<Real>& kernels_;
  const Call& call_;
  long_index row_;
  long_index column_;
  Extent extent_;
  Grid to_;
  /// Two for the values, and one for what a loop takes beside them.
  alignas(cache_line) char rooms_[3][piece_bytes];
  alignas(cache_line) char spare_[piece_bytes];
};

template <class Real>
void Transfer<Real>::run(const Lines& lines, const Grid& from, const Grid& to, long_index position,
                         long_index count, int workers) const {
  if (count == 0) return;
  if (lines.rows > 1) {
    // One element of every line at a time, which is a row of the working space.
    const auto element = [](const Grid& grid, long_index i) {
      return Grid{grid.at(0, i), grid.plane, grid.row};
    };
    for (long_index i = 0; i < count; ++i) {
      run({lines, position + i, lines.between_rows(), lines.between(), element(from, i),
           element(to, i)},
          {lines.rows, lines.count}, 1);
    }
    return;
  }
  // Vectors follow the working space, so the arithmetic is the same whatever the memory's layout.
  const Grid& near = role_ == Role::store ? from : to;
  const std::ptrdiff_t bytes = (role_ == Role::store ? from_ : to_).bytes();
  if (near.row == bytes && (count == 1 || near.column != bytes)) {
    return run(
        {lines, position, lines.along(), lines.between(), from.transposed(), to.transposed()},
        {count, lines.count}, workers);
  }
  run({lines, position, lines.between(), lines.along(), from, to}, {lines.count, count}, workers);
}

template <class Real>
void Transfer<Real>::run(const Call& call, Extent all, int workers) const {
  if (all.rows * all.columns <= piece_values_) return Piece(*this, call, 0, 0, all).run();
  const bool crosses =
      !is_dense(call.from, from_.bytes(), all) || !is_dense(call.to, to_.bytes(), all);
  const long_index rows = std::min<long_index>(
      all.rows, std::max(piece_values_ / all.columns, crosses ? crossing_rows : 1));
  const long_index most = piece_values_ / rows;
  const long_index columns =
      all.columns <= most ? all.columns : most / crossing_rows * crossing_rows;
  share_items(workers, {0, all.columns}, columns, [&](int, Span span) {
    for (long_index column = span.first; column < span.end; column += columns) {
      count_work(all.rows * columns / 4);
      for (long_index row = 0; row < all.rows; row += rows) {
        Piece(*this, call, row, column,
              {std::min<long_index>(rows, all.rows - row),
               std::min<long_index>(columns, span.end - column)})
            .run();
      }
    }
  });
}

template class Transfer<float>;
template class Transfer<double>;

}  // namespace tilefft::cpu_backend
