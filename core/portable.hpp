// This file is a small standard library for the code that runs on both the CPU and the GPU. NVRTC
// offers no standard headers, so kernels take their arrays, complex numbers and maths from here.
#pragma once

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

/// An array stays in registers only if the loops that index it are unrolled. Both compilers do that
/// unasked where the loop's body is small. WHORL_ONE_VECTOR marks a short loop that a CPU should
/// take as one SIMD vector, which GCC does only if it has not unrolled the loop first.
#ifdef __CUDACC_RTC__
#define WHORL_UNROLLED _Pragma("unroll")
#define WHORL_ROLLED _Pragma("unroll 1")
#define WHORL_ONE_VECTOR _Pragma("unroll")
#elif defined(__OPTIMIZE__) && !defined(WHORL_SANITIZE)
#define WHORL_UNROLLED _Pragma("GCC unroll 16")
#define WHORL_ROLLED
#define WHORL_ONE_VECTOR _Pragma("GCC unroll 1")
#else
#define WHORL_UNROLLED
#define WHORL_ROLLED
#define WHORL_ONE_VECTOR
#endif

namespace whorl {

#ifndef __CUDACC_RTC__
using std::cos;
using std::exp;
using std::expm1;
using std::fabs;
using std::floor;
using std::log;
using std::sin;
using std::sqrt;
using std::tanh;
#endif

/// The type of counts and offsets that can exceed 2^31. A coordinate along one axis is an `int`.
using Index = long long;

inline constexpr double pi = 3.14159265358979323846;

template <class T>
constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

constexpr int magnitude(int m) { return m < 0 ? -m : m; }

template <class T>
constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

template <class Real>
struct Widened {
  using Type = double;
};

/// The double-precision counterpart of `Real`. It is `double`, except where `Real` is a SIMD type
/// with which the CPU processes several modes at once.
template <class Real>
using Wide = typename Widened<Real>::Type;

template <class Real>
constexpr Wide<Real> power(const Real& x, int exponent) {
  Wide<Real> result = 1;
  for (Wide<Real> base = x; exponent > 0; exponent /= 2, base = base * base) {
    if (exponent % 2 == 1) result = result * base;
  }
  return result;
}

/// Returns `then()` if a < b, and `otherwise()` if not. Unlike an `if`, this also works for SIMD
/// types, which evaluate both.
template <class Then, class Otherwise>
constexpr auto if_less(double a, double b, const Then& then, const Otherwise& otherwise) {
  return a < b ? then() : otherwise();
}

/// Returns 1 / x if x is positive, and otherwise 0.
template <class Real>
constexpr Real inverse_or_zero(Real x) {
  return x > 0 ? 1 / x : 0;
}

/// A complex number, aligned so that a GPU loads or stores it in one instruction.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re, im;

  template <class Other>
  constexpr explicit operator Complex<Other>() const {
    return {static_cast<Other>(re), static_cast<Other>(im)};
  }

  friend constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend constexpr Complex operator*(Real a, Complex b) { return {a * b.re, a * b.im}; }
  friend constexpr Complex operator*(Complex a, Real b) { return b * a; }
  friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend constexpr Complex conj(Complex a) { return {a.re, -a.im}; }
  friend constexpr Complex times_i(Complex a) { return {-a.im, a.re}; }

  /// Returns Re(a conj(b)). The result is summed over the box, so it is always in double precision.
  friend constexpr Wide<Real> inner(Complex a, Complex b) {
    const auto wide = [](Real part) { return static_cast<Wide<Real>>(part); };
    return wide(a.re) * wide(b.re) + wide(a.im) * wide(b.im);
  }
};

template <class T, int N>
struct Array {
  T items[N > 0 ? N : 1];

  static constexpr int size() { return N; }
  constexpr T& operator[](int i) { return items[i]; }
  constexpr const T& operator[](int i) const { return items[i]; }
  constexpr T* begin() { return items; }
  constexpr T* end() { return items + N; }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + N; }

  friend constexpr Array operator+(Array a, const Array& b) {
    WHORL_UNROLLED
    for (int i = 0; i < N; ++i) a[i] = a[i] + b[i];
    return a;
  }
  friend constexpr Array operator-(Array a, const Array& b) {
    WHORL_UNROLLED
    for (int i = 0; i < N; ++i) a[i] = a[i] - b[i];
    return a;
  }
  friend constexpr bool operator==(const Array& a, const Array& b) {
    for (int i = 0; i < N; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }
};

/// A vector, with its components in x, y, z order.
template <class T>
using Vec3 = Array<T, 3>;

template <class Scalar, class T, int N>
constexpr auto operator*(Scalar factor, const Array<T, N>& a) {
  Array<decltype(factor * a[0]), N> result{};
  WHORL_UNROLLED
  for (int i = 0; i < N; ++i) result[i] = factor * a[i];
  return result;
}

template <class To, class From, int N>
constexpr Array<To, N> convert(const Array<From, N>& a) {
  Array<To, N> result{};
  WHORL_UNROLLED
  for (int i = 0; i < N; ++i) result[i] = static_cast<To>(a[i]);
  return result;
}

template <class T, int M, int N>
constexpr Array<T, M + N> join(const Array<T, M>& a, const Array<T, N>& b) {
  Array<T, M + N> result{};
  WHORL_UNROLLED
  for (int i = 0; i < M; ++i) result[i] = a[i];
  WHORL_UNROLLED
  for (int i = 0; i < N; ++i) result[M + i] = b[i];
  return result;
}

template <class T, int M, int N>
struct Halves {
  Array<T, M> first;
  Array<T, N> rest;
};

/// Splits an array into its first M elements and the rest.
template <int M, class T, int N>
constexpr Halves<T, M, N - M> split(const Array<T, N>& a) {
  Halves<T, M, N - M> result{};
  WHORL_UNROLLED
  for (int i = 0; i < M; ++i) result.first[i] = a[i];
  WHORL_UNROLLED
  for (int i = M; i < N; ++i) result.rest[i - M] = a[i];
  return result;
}

template <class A, class B>
constexpr auto dot(const Vec3<A>& a, const Vec3<B>& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

template <class A, class B>
constexpr auto cross(const Vec3<A>& a, const Vec3<B>& b) -> Vec3<decltype(a[0] * b[0])> {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

template <class Real, int N>
constexpr double inner(const Array<Complex<Real>, N>& a, const Array<Complex<Real>, N>& b) {
  double sum = 0;
  for (int i = 0; i < N; ++i) sum += inner(a[i], b[i]);
  return sum;
}

}  // namespace whorl
