// Between reals and the complex values of a core, with the order and the twiddles that make an FFT
// a cosine transform: across lines, where the order is only a choice of rows, and within a line.
#pragma once

#include "cpu/elements/simd.hpp"

namespace tilefft::cpu_backend {

template <class V, class Real = typename V::Real>
[[gnu::flatten]] void join_rows(Rows reals, Rows values, Extent extent,
                                const RowPair<Real>* pairs) {
  with_width<V>(extent.columns, [=]<class W>(W) {
    for (std::int64_t row = 0; row < extent.rows; ++row) {
      const RowPair<Real> pair = pairs[row];
      const auto load = [&](std::int32_t index, std::int64_t column) {
        return index < 0 ? W::all(0) : W::load(reals[index] + column * W::size);
      };
      for_each_vector<W>(extent.columns, [&](std::int64_t column) {
        const auto a = load(pair.first, column);
        const auto b = load(pair.second, column);
        put(values[row] + 2 * column * W::size,
            W::woven(a * pair.matrix[0][0] + b * pair.matrix[0][1],
                     a * pair.matrix[1][0] + b * pair.matrix[1][1]));
      });
    }
  });
}

template <class V, class Real = typename V::Real>
[[gnu::flatten]] void part_rows(Rows values, Rows reals, Extent extent,
                                const RowPair<Real>* pairs) {
  with_width<V>(extent.columns, [=]<class W>(W) {
    for (std::int64_t row = 0; row < extent.rows; ++row) {
      const RowPair<Real> pair = pairs[row];
      if (pair.first < 0 && pair.second < 0) continue;
      for_each_vector<W>(extent.columns, [&](std::int64_t column) {
        const auto value = W::load_parts(values[row] + 2 * column * W::size);
        const auto store = [&](std::int32_t index, const Real(&factors)[2]) {
          if (index < 0) return;
          claim(reals[index] + column * W::size);
          put(reals[index] + column * W::size, value.re * factors[0] + value.im * factors[1]);
        };
        store(pair.first, pair.matrix[0]);
        store(pair.second, pair.matrix[1]);
      });
    }
  });
}

template <class V, class Real = typename V::Real>
typename V::Parts twiddled(const typename V::Parts& value, const Ends<Real>& ends, std::int64_t k) {
  if (ends.root_re == nullptr) return value;
  const auto re = V::load(ends.root_re + k);
  const auto im = V::load(ends.root_im + k);
  return {value.re * re - value.im * im, value.re * im + value.im * re};
}

/// If it is `Spaced`, the reals are those of one line: the even ones, and the odd ones from its
/// end.
template <class V, bool Spaced, class Real = typename V::Real>
[[gnu::flatten]] void join_ends(const Ends<Real>& given, Extent extent) {
  with_width<V>(extent.columns, [&, ends = given]<class W>(W) {
    for (std::int64_t row = 0; row < extent.rows; ++row) {
      const char* const forward = ends.forward[row];
      const char* const backward = ends.backward[row];
      for_each_vector<W>(extent.columns, [&](std::int64_t k) {
        typename W::Parts value{};
        if constexpr (Spaced) {
          value = {W::load_parts(forward + 2 * k * W::size).re,
                   W::reversed(W::load_parts(backward - (2 * (k + W::count) - 1) * W::size).im)};
        } else {
          value.re = W::load(forward + k * W::size);
          if (ends.backward.first != nullptr)
            value.im = W::reversed(W::load(backward - (k + W::count - 1) * W::size));
        }
        value = twiddled<W>({value.re * ends.weights.re, value.im * ends.weights.im}, ends, k);
        char* const at = ends.values[row] + 2 * k * W::size;
        claim(at);
        put(at, W::woven(value.re, value.im));
      });
    }
  });
}

template <class V, bool Spaced, class Real = typename V::Real>
[[gnu::flatten]] void part_ends(const Ends<Real>& given, Extent extent) {
  with_width<V>(extent.columns, [&, ends = given]<class W>(W) {
    for (std::int64_t row = 0; row < extent.rows; ++row) {
      const auto value_at = [&](std::int64_t k) {
        const auto value = twiddled<W>(W::load_parts(ends.values[row] + 2 * k * W::size), ends, k);
        return typename W::Parts{value.re * ends.weights.re, value.im * ends.weights.im};
      };
      const auto store = [](char* at, const auto& value) {
        claim(at);
        put(at, value);
      };
      if constexpr (Spaced) {
        // Values k and their mirrors make the reals at both ends.
        for (std::int64_t next = 0; 2 * next < extent.columns; next += W::count) {
          const std::int64_t k =
              next + W::count < extent.columns ? next : extent.columns - W::count;
          const std::int64_t mirror = extent.columns - k - W::count;
          const auto low = value_at(k);
          const auto high = value_at(mirror);
          store(ends.forward[row] + 2 * k * W::size, W::woven(low.re, W::reversed(high.im)));
          store(ends.forward[row] + 2 * mirror * W::size, W::woven(high.re, W::reversed(low.im)));
        }
      } else {
        for_each_vector<W>(extent.columns, [&](std::int64_t k) {
          const auto value = value_at(k);
          if (ends.forward.first != nullptr) store(ends.forward[row] + k * W::size, value.re);
          if (ends.backward.first != nullptr)
            store(ends.backward[row] - (k + W::count - 1) * W::size, W::reversed(value.im));
        });
      }
    }
  });
}

template <class V, class Real = typename V::Real>
[[gnu::flatten]] void reverse_rows(Rows from, Rows to, Extent extent, Real sign) {
  with_width<V>(extent.columns, [=]<class W>(W) {
    for (std::int64_t row = 0; row < extent.rows; ++row) {
      fill_row<W>(to[row], extent.columns, [&](std::int64_t k) {
        return W::reversed(W::load(from[row] - (k + W::count - 1) * W::size)) * sign;
      });
    }
  });
}

}  // namespace tilefft::cpu_backend
