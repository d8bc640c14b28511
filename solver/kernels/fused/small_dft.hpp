// Computes the DFT of a few values in registers, for the butterflies of the fused FFT. All loops
// are unrolled at compile time.
#pragma once

#include "core/portable.hpp"

namespace whorl::fused {

/// The sign of the exponent in a transform.
inline constexpr int forward = -1, inverse = 1;

template <int Value>
struct Constant {
  constexpr operator int() const { return Value; }
};

template <int First, int End, int... Later>
struct Counting : Counting<First, End - 1, End - 1, Later...> {};

template <int First, int... All>
struct Counting<First, First, All...> {
  template <class Visit>
  static constexpr void visit_all([[maybe_unused]] const Visit& visit) {
    (visit(Constant<All>{}), ...);
  }
};

/// Calls `visit(Constant<i>{})` for each i with First <= i < End.
template <int End, int First = 0, class Visit>
constexpr void unroll(const Visit& visit) {
  Counting<First, greater(First, End)>::visit_all(visit);
}

/// Computes exp(2 pi i k / n) at compile time. It sums the Taylor series for the angle to the
/// nearest multiple of pi / 2, and then rotates by that multiple.
constexpr Complex<double> root_of_unity(int k, int n) {
  const int quarters = (8 * k + n) / (2 * n);
  const double angle = pi * (4 * k - quarters * n) / (2 * n);
  Complex<double> root{1, 0};
  for (int term = 20; term > 0; --term) root = Complex<double>{1, 0} + angle / term * times_i(root);
  for (int turn = 0; turn < quarters; ++turn) root = times_i(root);
  return root;
}

/// Returns z exp(2 pi i Sign K / N), with fewer multiplications at multiples of pi / 4.
template <int Sign, int K, int N, class Real>
constexpr Complex<Real> rotated(Complex<Real> z) {
  constexpr int k = (Sign * K % N + N) % N;
  if constexpr (k == 0) {
    return z;
  } else if constexpr (4 * k >= N && N % 4 == 0) {
    return times_i(rotated<1, k - N / 4, N>(z));
  } else {
    constexpr auto root = static_cast<Complex<Real>>(root_of_unity(k, N));
    return 8 * k == N ? root.re * (z + times_i(z)) : z * root;
  }
}

/// The DFT of an odd prime length, which combines the terms j and N - j to halve the
/// multiplications.
template <int Sign, class Real, int N>
constexpr Array<Complex<Real>, N> odd_dft(const Array<Complex<Real>, N>& in) {
  Array<Complex<Real>, N> out{in[0]};
  unroll<N / 2 + 1, 1>([&](auto k) {
    Complex<Real> even = in[0];
    Complex<Real> odd{};
    unroll<N / 2 + 1, 1>([&](auto j) {
      constexpr auto root =
          static_cast<Complex<Real>>(root_of_unity(decltype(j){} * decltype(k){} % N, N));
      const Complex<Real> term = Sign * root.im * times_i(in[j] - in[N - j]);
      even = even + root.re * (in[j] + in[N - j]);
      odd = j == 1 ? term : odd + term;
    });
    out[0] = out[0] + (in[k] + in[N - k]);
    out[k] = even + odd;
    out[N - k] = even - odd;
  });
  return out;
}

/// The first factor to split off a length, or the length itself if it is a prime.
constexpr int first_factor(int n) {
  if (n % 4 == 0 && n > 8) return 4;
  for (int factor = 2; factor < n; ++factor) {
    if (n % factor == 0) return factor;
  }
  return n;
}

/// out[k] = sum_j in[j] exp(2 pi i Sign j k / N)
template <int Sign, class Real, int N>
constexpr Array<Complex<Real>, N> dft(const Array<Complex<Real>, N>& in) {
  constexpr int a = first_factor(N);
  constexpr int b = N / a;
  if constexpr (N == 2) {
    return {in[0] + in[1], in[0] - in[1]};
  } else if constexpr (b == 1) {
    return odd_dft<Sign>(in);
  } else {
    // Factors with nothing in common need no twiddles between them (Good 1958).
    constexpr bool coprime = b % (a == 4 ? 2 : a) != 0;
    Array<Array<Complex<Real>, b>, a> rows{};
    unroll<b>([&](auto j) {
      Array<Complex<Real>, a> column{};
      unroll<a>([&](auto i) { column[i] = in[(b * i + (coprime ? a : 1) * j) % N]; });
      column = dft<Sign>(column);
      unroll<a>([&](auto i) {
        rows[i][j] = rotated<Sign, coprime ? 0 : decltype(i){} * decltype(j){}, N>(column[i]);
      });
    });
    unroll<a>([&](auto i) { rows[i] = dft<Sign>(rows[i]); });
    Array<Complex<Real>, N> out{};
    unroll<N>([&](auto k) { out[k] = rows[k % a][coprime ? k % b : k / a]; });
    return out;
  }
}

}  // namespace whorl::fused
