// Finds the lengths at which FFTs are fast: those with no prime factor above 7.
#pragma once

#include "core/truncation.hpp"

namespace whorl {

constexpr bool has_factors_up_to(int n, int largest) {
  for (int factor = 2; factor <= largest; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

/// FFTW and cuFFT are at their best at these lengths, and only these have fused kernels.
constexpr bool is_fast_length(int n) { return has_factors_up_to(n, 7); }

/// Of two fast lengths that are equally near, returns the larger.
constexpr int nearest_fast_length(int n) {
  for (int distance = 0;; ++distance) {
    if (is_fast_length(n + distance)) return n + distance;
    if (is_fast_length(n - distance)) return n - distance;
  }
}

constexpr int fast_length_up_to(double most) {
  int n = most < 1 ? 1 : static_cast<int>(most);
  while (!is_fast_length(n)) --n;
  return n;
}

/// The fast grid with the fewest points on which `truncation` reaches `cut` along every axis.
inline Vec3<int> smallest_fast_grid(Vec3<int> cut, Truncation truncation) {
  Vec3<int> n = RetainedModes::smallest_grid_for(cut, truncation);
  for (int& length : n) {
    while (!is_fast_length(length)) ++length;
  }
  return n;
}

}  // namespace whorl
