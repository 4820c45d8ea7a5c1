// What lets one text compile as host C++, under nvcc and under NVRTC.
// NVRTC has no standard library beyond std::initializer_list, so the few traits we need live here.
#pragma once

#ifndef __CUDACC_RTC__
#include <initializer_list>
#endif

#ifdef __CUDACC__
#define TILEFFT_INLINE __host__ __device__ __forceinline__
#else
#define TILEFFT_INLINE inline
#endif

// For a function that shrinks once its constants fold, and is called from an unrolled loop. Left to
// itself the compiler folds it first and inlines it second, which is up to ten times quicker.
#ifdef __CUDACC__
#define TILEFFT_FOLD_FIRST __host__ __device__ inline
#else
#define TILEFFT_FOLD_FIRST inline
#endif

// Marks a constexpr template that calls its argument, which nvcc would otherwise refuse for a
// lambda written inside a kernel.
#if defined(__NVCC__)
#define TILEFFT_CALLS_ARGUMENT _Pragma("nv_exec_check_disable")
#else
#define TILEFFT_CALLS_ARGUMENT
#endif

// Registers can only be indexed by constants, so every loop over them carries this mark.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TILEFFT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TILEFFT_UNROLL
#else
#define TILEFFT_UNROLL _Pragma("GCC unroll 32")
#endif

#ifdef __CUDA_ARCH__
#define TILEFFT_NO_UNROLL _Pragma("unroll 1")
#else
#define TILEFFT_NO_UNROLL
#endif

namespace tilefft::tile {

/// Lengths, strides and positions in memory. Coordinates within a tile are plain `int`.
using long_index = long long;

namespace detail {

template <class T>
struct remove_cvref {
  using type = T;
};
template <class T>
struct remove_cvref<const T> : remove_cvref<T> {};
template <class T>
struct remove_cvref<volatile T> : remove_cvref<T> {};
template <class T>
struct remove_cvref<const volatile T> : remove_cvref<T> {};
template <class T>
struct remove_cvref<T&> : remove_cvref<T> {};
template <class T>
struct remove_cvref<T&&> : remove_cvref<T> {};

template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

TILEFFT_INLINE constexpr bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }

/// Rounded down.
TILEFFT_INLINE constexpr int log2_of(int n) {
  int bits = 0;
  while (n >> (bits + 1) != 0) ++bits;
  return bits;
}

TILEFFT_INLINE constexpr int gcd(int a, int b) {
  while (b != 0) {
    const int rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

}  // namespace detail
}  // namespace tilefft::tile
