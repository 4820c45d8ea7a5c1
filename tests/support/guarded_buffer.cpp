#include "support/guarded_buffer.hpp"

#include <cstring>

#include "line/memory.hpp"
#include "problem/layout.hpp"

namespace tilefft::testing {
namespace {

constexpr unsigned char guard = 0xFF;

/// These use the library's conversions, which scalars_test.cpp checks on their own.
template <class Use>
void with_stored_type(DType type, const Use& use) {
  as_constant<scalar_count>(scalar_of(type), [&](auto number) {
    constexpr auto scalar = static_cast<Scalar>(decltype(number)::value);
    using Real = std::conditional_t<scalar == Scalar::float64, double, float>;
    use(typename StoredAs<scalar, Real>::type{0}, Real{});
  });
}

void encode(unsigned char* bytes, Exact value, DType type) {
  with_stored_type(type, [&]<class Stored, class Real>(Stored, Real) {
    write_as<Stored, Real>(reinterpret_cast<char*>(bytes), {is_complex(type), false},
                           {static_cast<Real>(value.real()), static_cast<Real>(value.imag())});
  });
}

Exact decode(const unsigned char* bytes, DType type) {
  Exact exact;
  with_stored_type(type, [&]<class Stored, class Real>(Stored, Real) {
    const auto value =
        read_as<Real, Stored>(reinterpret_cast<const char*>(bytes), {is_complex(type), false});
    exact = {value.re, value.im};
  });
  return exact;
}

}  // namespace

std::vector<std::int64_t> element_offsets(const View& layout) {
  std::vector<std::int64_t> offsets{0};
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    const std::int64_t stride = layout.strides[axis] * size_of(layout.dtype);
    std::vector<std::int64_t> longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < layout.shape[axis]; ++i) longer.push_back(offset + i * stride);
    }
    offsets = longer;
  }
  return offsets;
}

GuardedBuffer::GuardedBuffer(const std::vector<View>& layouts, Device device, std::int64_t margin,
                             bool misaligned) {
  std::int64_t lowest = 0;
  std::int64_t end = 0;
  for (const View& view : layouts) {
    const Layout layout = checked_layout(view, "layout");
    lowest = std::min(lowest, layout.lowest);
    end = std::max(end, layout.end);
  }
  origin_ =
      (margin - lowest + 15) / 16 * 16 + (misaligned ? size_of(real_type_of(layouts[0].dtype)) : 0);
  before_.assign(origin_ + end + margin, guard);
  memory_ = Memory(before_.size(), device);
  memory_.copy_from_host(before_.data());
}

View GuardedBuffer::view(View layout) const {
  layout.data = static_cast<char*>(memory_.data()) + origin_;
  layout.device = memory_.device();
  return layout;
}

void GuardedBuffer::write(const View& layout, const Values& values) {
  auto value = values.begin();
  for (const std::int64_t offset : element_offsets(layout)) {
    encode(&before_[origin_ + offset], *value++, layout.dtype);
  }
  memory_.copy_from_host(before_.data());
}

Values GuardedBuffer::read(const View& layout) const {
  const std::vector<unsigned char> bytes = download();
  Values values;
  for (const std::int64_t offset : element_offsets(layout)) {
    values.push_back(decode(&bytes[origin_ + offset], layout.dtype));
  }
  return values;
}

bool GuardedBuffer::unchanged_outside(const std::vector<View>& layouts) const {
  std::vector<unsigned char> now = download();
  for (const View& layout : layouts) {
    for (const std::int64_t offset : element_offsets(layout)) {
      std::memcpy(&now[origin_ + offset], &before_[origin_ + offset], size_of(layout.dtype));
    }
  }
  return now == before_;
}

std::vector<unsigned char> GuardedBuffer::download() const {
  std::vector<unsigned char> bytes(before_.size());
  memory_.copy_to_host(bytes.data());
  return bytes;
}

}  // namespace tilefft::testing
