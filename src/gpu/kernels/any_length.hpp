// The kernel whose length is a run-time value. It works as the CPU does, between two buffers, with
// a group of threads to a line. It is compiled once, for small jobs that are not worth their own.
#pragma once

#include "gpu/kernels/any_length_arguments.hpp"
#include "line/access.hpp"
#include "tilefft/tile/butterfly.hpp"

namespace tilefft::kernels {

template <class Real, class Block>
class AnyLengthLine {
  using Complex = tile::complex<Real>;

 public:
  /// `work` has room for two of each of the block's lines.
  TILEFFT_INLINE AnyLengthLine(const Block& block, const AnyLengthArguments<Real>& arguments,
                               Complex* work)
      : block_(block),
        arguments_(arguments),
        shape_(arguments.shape),
        own_(block.thread() % shape_.line_threads),
        data_(work + block.thread() / shape_.line_threads * 2 * shape_.padded),
        spare_(data_ + shape_.padded) {}

  /// Threads with no line still take part in the barriers.
  TILEFFT_INLINE void transform(long_index line) {
    const LineForm& form = arguments_.form;
    const bool exists = line < arguments_.batch.count;
    const auto place = arguments_.batch.offsets_of(exists ? line : 0);
    const auto memory = [&](const LineSide& side, int operand) {
      return PlainMemory<Real>{side, arguments_.bases[operand] + place[operand],
                               arguments_.strides[0][operand]};
    };
    const auto length = static_cast<int>(form.core_length());
    const bool chirped = shape_.padded > length;
    const Complex* roots = arguments_.table + shape_.padded;
    const Complex* filter = roots + form.root_count();
    const Complex* chirp = filter + shape_.padded;

    const LineReader<Real, PlainMemory<Real>> reader{form, memory(form.source, Operand::source),
                                                     arguments_.factors, roots};
    for_each(shape_.padded, [&](int k) {
      const Complex value = exists && k < length ? reader(k) : Complex{};
      data_[k] = chirped && k < length ? value * chirp[k] : value;
    });
    TILEFFT_NO_UNROLL
    for (int round = 0; round < (chirped ? 2 : 1); ++round) {
      run_stages();
      if (chirped && round == 0)
        for_each(shape_.padded, [&](int k) { data_[k] = conj(data_[k] * filter[k]); });
    }
    if (chirped) for_each(length, [&](int k) { data_[k] = conj(data_[k]) * chirp[k]; });
    const LineWriter<Real, PlainMemory<Real>> writer{form, memory(form.sink, Operand::sink),
                                                     arguments_.factors};
    for_each(exists ? static_cast<int>(form.result_count()) : 0, [&](int k) {
      writer.write(
          k, writer.prepare(k, line_result(form, roots, k, [&](int at) { return data_[at]; })));
    });
  }

 private:
  /// Shares the indices out, and waits for all.
  template <class Body>
  TILEFFT_INLINE void for_each(int count, const Body& body) const {
    TILEFFT_NO_UNROLL
    for (int i = own_; i < count; i += shape_.line_threads) body(i);
    block_.sync();
  }

  TILEFFT_INLINE void run_stages() {
    int done = 1;
    TILEFFT_NO_UNROLL
    for (const int radix : shape_.radices) {
      tile::static_for<any_length_radix_count>([&](auto i) {
        if (radix == any_length_radix(decltype(i)::value))
          run_stage<any_length_radix(decltype(i)::value)>(done);
      });
      Complex* const results = spare_;
      spare_ = data_;
      data_ = results;
      done *= radix;
    }
  }

  /// tile/fft_shape.hpp explains the indices.
  template <int Radix>
  TILEFFT_INLINE void run_stage(int done) const {
    const int butterflies = shape_.padded / Radix;
    const int groups = butterflies / done;
    for_each(butterflies, [&](int i) {
      const int s = i % done;
      Complex points[Radix];
      TILEFFT_UNROLL
      for (int r = 0; r < Radix; ++r) {
        points[r] = data_[i + r * butterflies];
        if (r > 0) points[r] = points[r] * tile::load_table(arguments_.table + r * s * groups);
      }
      tile::butterfly<Real>(points);
      TILEFFT_UNROLL
      for (int r = 0; r < Radix; ++r) spare_[(i - s) * Radix + r * done + s] = points[r];
    });
  }

  const Block& block_;
  const AnyLengthArguments<Real>& arguments_;
  const AnyLengthShape& shape_;
  int own_;
  Complex* data_;
  Complex* spare_;
};

template <class Real, class Block>
TILEFFT_INLINE void transform_any_length(const Block& block, int index,
                                         const AnyLengthArguments<Real>& arguments, void* shared) {
  const AnyLengthShape& shape = arguments.shape;
  auto* work = shape.in_shared ? static_cast<tile::complex<Real>*>(shared)
                               : arguments.work + long_index{index} * shape.block_values();
  AnyLengthLine<Real, Block> line(block, arguments, work);
  for (long_index first = long_index{index} * shape.lines; first < arguments.batch.count;
       first += long_index{shape.blocks} * shape.lines) {
    line.transform(first + block.thread() / shape.line_threads);
  }
}

}  // namespace tilefft::kernels
