#include "cpu/pipelines.hpp"

#include <cstring>

#include "cpu/team.hpp"

namespace tilefft::bench::on_cpu {
namespace {

View corner(View view, const Dims& shape) {
  view.shape = shape;
  return view;
}

Dims with_length(Dims shape, int axis, std::int64_t length) {
  shape[axis] = length;
  return shape;
}

/// The steps of one way to transform a cube: a view of shape {1, planes, rows, columns}.
class Pipeline {
 public:
  Pipeline(const Peer& peer, int threads) : peer_(peer), threads_(threads) {}

  View allocate(DType type, const Dims& shape) {
    View view(nullptr, type, shape);
    scratch_ = std::make_shared<Memory>(packed_bytes(view), cpu());
    view.data = scratch_->data();
    return view;
  }

  void transform(const View& from, const View& to, const Dims& axes) {
    steps_.push_back(peer_.plan({from, to, axes, threads_}));
  }

  /// Fills `to` in one pass, from `from` and with zeros beyond it. A corner of `to` stays in place.
  void copy(const View& from, const View& to) {
    const std::int64_t size = size_of(to.dtype);
    const Share rows = [=](int, std::int64_t first, std::int64_t stop) {
      for (std::int64_t plane = first; plane < stop; ++plane) {
        for (std::int64_t row = 0; row < to.shape[2]; ++row) {
          const auto start = [&](const View& view) {
            return static_cast<char*>(view.data) +
                   size * (plane * view.strides[1] + row * view.strides[2]);
          };
          const bool inside = plane < from.shape[1] && row < from.shape[2];
          const std::int64_t kept = inside ? size * std::min(from.shape[3], to.shape[3]) : 0;
          if (inside && from.data != to.data) std::memcpy(start(to), start(from), kept);
          std::memset(start(to) + kept, 0, size * to.shape[3] - kept);
        }
      }
    };
    steps_.emplace_back(
        [=, share = peer_.share, threads = threads_] { share(threads, to.shape[1], rows); });
  }

  Contender contender(const char* method) const {
    return {peer_.name, method, scratch_ ? scratch_->bytes() : 0,
            [steps = steps_, scratch = scratch_] {
              for (const Call& step : steps) step();
            }};
  }

 private:
  const Peer& peer_;
  int threads_;
  std::shared_ptr<Memory> scratch_;
  std::vector<Call> steps_;
};

/// Complex input is padded in the output, and real input in an array of its own.
View padding_space(Pipeline& pipeline, const Job& job, const Dims& shape) {
  return is_complex(job.input.dtype) ? corner(job.output, shape)
                                     : pipeline.allocate(job.input.dtype, shape);
}

Contender full_pad(Pipeline pipeline, const Job& job) {
  const View padded =
      padding_space(pipeline, job, with_length(job.output.shape, 3, job.options.size[2]));
  pipeline.copy(job.input, padded);
  pipeline.transform(padded, job.output, job.options.axes);
  return pipeline.contender("full");
}

Contender pruned_pad(Pipeline pipeline, const Job& job) {
  const View padded =
      padding_space(pipeline, job, with_length(job.input.shape, 3, job.options.size[2]));
  pipeline.copy(job.input, padded);
  View done = corner(job.output, with_length(job.input.shape, 3, job.output.shape[3]));
  pipeline.transform(padded, done, {3});
  for (const int axis : {2, 1}) {
    const View grown = corner(done, with_length(done.shape, axis, job.output.shape[axis]));
    pipeline.copy(done, grown);
    pipeline.transform(grown, grown, {axis});
    done = grown;
  }
  return pipeline.contender("pruned");
}

View whole_spectrum(Pipeline& pipeline, const Job& job) {
  const Dims& shape = job.input.shape;
  return pipeline.allocate(job.output.dtype, is_complex(job.input.dtype)
                                                 ? shape
                                                 : with_length(shape, 3, shape[3] / 2 + 1));
}

Contender full_crop(Pipeline pipeline, const Job& job) {
  const View spectrum = whole_spectrum(pipeline, job);
  pipeline.transform(job.input, spectrum, job.options.axes);
  pipeline.copy(spectrum, job.output);
  return pipeline.contender("full");
}

Contender pruned_crop(Pipeline pipeline, const Job& job) {
  View kept = whole_spectrum(pipeline, job);
  pipeline.transform(job.input, kept, {3});
  for (const int axis : {2, 1}) {
    kept.shape[axis + 1] = job.output.shape[axis + 1];
    pipeline.transform(kept, kept, {axis});
  }
  pipeline.copy(kept, job.output);
  return pipeline.contender("pruned");
}

}  // namespace

std::vector<Contender> transform_contenders(const Peer& peer, const Job& job) {
  const int threads = thread_count(job.options.workers);
  const Pipeline empty(peer, threads);
  if (!job.options.size.empty()) return {full_pad(empty, job), pruned_pad(empty, job)};
  if (!job.options.crop.empty()) return {full_crop(empty, job), pruned_crop(empty, job)};
  const bool is_sine = job.options.kind == Kind::dst;
  const int type = is_sine || job.options.kind == Kind::dct ? job.options.type : 0;
  return {{peer.name, "one call", 0,
           peer.plan({job.input, job.output, job.options.axes, threads, type, is_sine})}};
}

}  // namespace tilefft::bench::on_cpu
