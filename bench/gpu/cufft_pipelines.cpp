// Pads, crops and convolves with cuFFT: once with helper kernels, and once with callbacks.
// A forward job pads, an inverse job crops, and a filtered job does both.
#include <fmt/format.h>

#include "gpu/cufft_plan.hpp"
#include "gpu/helper_kernels.hpp"
#include "gpu/peers.hpp"

namespace tilefft::bench {
namespace {

/// Declares `inside` and `place`: whether element `at` of `whole` is in `small`, and where.
std::string locate(const View& whole, const View& small) {
  std::string code = "unsigned rest = at, place = 0; bool inside = true;\n";
  for (int axis = whole.shape.size() - 1; axis > 0; --axis) {
    code += fmt::format("inside &= rest % {0} < {1}; place += rest % {0} * {2}; rest /= {0};\n",
                        whole.shape[axis], small.shape[axis], small.strides[axis]);
  }
  return code + fmt::format("place += rest * {};\n", small.strides[0]);
}

const char* value_type(const View& view) { return is_complex(view.dtype) ? "float2" : "float"; }

CufftCallback pad_callback(const View& whole, const View& small) {
  return {is_complex(small.dtype) ? CUFFT_CB_LD_COMPLEX : CUFFT_CB_LD_REAL,
          fmt::format("__device__ {0} load(void*, unsigned long long at, void* user, void*) {{\n"
                      "{1} return inside ? (({0}*)user)[place] : {0}{{}}; }}",
                      value_type(small), locate(whole, small)),
          small.data};
}

CufftCallback crop_callback(const View& whole, const View& small) {
  return {
      is_complex(small.dtype) ? CUFFT_CB_ST_COMPLEX : CUFFT_CB_ST_REAL,
      fmt::format(
          "__device__ void store(void*, unsigned long long at, {0} value, void* user, void*) {{\n"
          "{1} if (inside) (({0}*)user)[place] = value; }}",
          value_type(small), locate(whole, small)),
      small.data};
}

/// Where a convolution multiplies by its filter. Which is faster depends on the length.
enum class Product { own_kernel, on_store, on_load };

CufftCallback product_callback(const View& filter, float scale, Product where) {
  const std::string product = fmt::format(
      "__device__ float2 product(float2 a, unsigned at, void* user) {{\n"
      "const float2 b = __ldg((float2*)user + at % {0});\n"
      "return {{(a.x * b.x - a.y * b.y) * {1:e}f, (a.x * b.y + a.y * b.x) * {1:e}f}}; }}\n",
      filter.strides[0], scale);
  if (where == Product::on_store) {
    return {CUFFT_CB_ST_COMPLEX,
            product +
                "__device__ void store(void* out, unsigned long long at, float2 a, void* user, "
                "void*) { ((float2*)out)[at] = product(a, at, user); }",
            filter.data};
  }
  return {CUFFT_CB_LD_COMPLEX,
          product +
              "__device__ float2 load(void* in, unsigned long long at, void* user, void*) "
              "{ return product(((float2*)in)[at], at, user); }",
          filter.data};
}

class Pipeline {
 public:
  /// Any product but `own_kernel` means callbacks throughout.
  Pipeline(const Job& job, Product product)
      : job_(job),
        callbacks_(product != Product::own_kernel),
        pads_(job.options.direction == Direction::forward),
        crops_(!job.options.crop.empty()) {
    const View& small = pads_ ? job.input : job.output;
    const Dims& lengths = job.options.size;
    Dims shape{small.shape[0]};
    for (const std::int64_t length : lengths) {
      shape.push_back(length);
      scale_ /= static_cast<float>(length);
    }
    signal_ = View(nullptr, small.dtype, shape, {}, cuda());
    if (!is_complex(small.dtype)) shape[shape.size() - 1] = shape.back() / 2 + 1;
    spectrum_ = View(nullptr, DType::complex64, shape, {}, cuda());
    // C2R destroys its input, so it gets a copy of its own, which is not counted as scratch.
    const bool real = !is_complex(small.dtype);
    spectrum_.data =
        !crops_ ? job.output.data : (pads_ || real ? allocate(spectrum_, pads_) : job.input.data);
    signal_.data =
        pads_ && !real && !callbacks_ ? spectrum_.data : allocate(signal_, crops_ || !callbacks_);

    std::vector<CufftCallback> before;
    std::vector<CufftCallback> after;
    if (callbacks_ && pads_) before.push_back(pad_callback(signal_, job.input));
    if (callbacks_ && job.options.filter) {
      (product == Product::on_store ? before : after)
          .push_back(product_callback(*job.options.filter, scale_, product));
    }
    if (callbacks_ && crops_) after.push_back(crop_callback(signal_, job.output));
    if (pads_)
      forward_.emplace(signal_.dtype, spectrum_.dtype, lengths, CufftLayout{shape[0]}, before);
    if (crops_)
      inverse_.emplace(spectrum_.dtype, signal_.dtype, lengths, CufftLayout{shape[0]}, after);
  }

  std::size_t scratch_bytes() const {
    return scratch_bytes_ +
           std::max(forward_ ? forward_->work_bytes() : 0, inverse_ ? inverse_->work_bytes() : 0);
  }

  void prepare() const {
    if (!pads_ && spectrum_.data != job_.input.data) resize(job_.input, spectrum_);
  }

  void run() const {
    if (pads_ && !callbacks_) resize(job_.input, signal_);
    if (forward_) (*forward_)(signal_.data, spectrum_.data);
    if (job_.options.filter && !callbacks_) multiply(spectrum_, *job_.options.filter, scale_);
    if (inverse_) (*inverse_)(spectrum_.data, signal_.data, Direction::inverse);
    if (crops_ && !callbacks_) resize(signal_, job_.output);
  }

 private:
  void* allocate(const View& view, bool counts) {
    if (counts) scratch_bytes_ += packed_bytes(view);
    return buffers_.emplace_back(packed_bytes(view), cuda()).data();
  }

  Job job_;
  bool callbacks_;
  bool pads_;
  bool crops_;
  float scale_ = 1;
  /// Both have the full size.
  View signal_;
  View spectrum_;
  std::vector<Memory> buffers_;
  std::size_t scratch_bytes_ = 0;
  std::optional<CufftPlan> forward_;
  std::optional<CufftPlan> inverse_;
};

}  // namespace

std::vector<Contender> cufft_pipelines(const Job& job) {
  if (job.options.size.empty()) {
    const Dims lengths(std::vector(job.input.shape.begin() + 1, job.input.shape.end()));
    const auto plan = std::make_shared<CufftPlan>(job.input.dtype, job.output.dtype, lengths,
                                                  CufftLayout{job.input.shape[0]});
    return {{"cuFFT", "one call", plan->work_bytes(),
             [=] { (*plan)(job.input.data, job.output.data); }}};
  }
  std::vector<Contender> contenders;
  for (const auto& [product, method] : {std::pair{Product::own_kernel, "helper kernels"},
                                        {Product::on_store, "LTO callbacks"},
                                        {Product::on_load, "LTO callbacks, product on load"}}) {
    if (product == Product::on_load && !job.options.filter) break;
    try {
      const auto pipeline = std::make_shared<Pipeline>(job, product);
      contenders.push_back({"cuFFT",
                            method,
                            pipeline->scratch_bytes(),
                            [=] { pipeline->run(); },
                            {},
                            [=] { pipeline->prepare(); }});
    } catch (const DeviceError& error) {
      fmt::print(stderr, "a cuFFT pipeline is left out: {}\n", error.what());
    }
  }
  return contenders;
}

}  // namespace tilefft::bench
