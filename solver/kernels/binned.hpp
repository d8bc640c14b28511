// Defines what the kernel of a binned reduction returns for each cell: N values and their bin. The
// rule, Sum, Count or Largest, says how values in one bin are combined.
#pragma once

#include "core/portable.hpp"

namespace whorl {

struct Sum {
  static constexpr double neutral = 0;
  static constexpr double combine(double a, double b) { return a + b; }
};

/// A sum of whole numbers, which has no round-off, and so may be taken in any order.
struct Count : Sum {
  static constexpr bool is_count = true;
};

template <class Rule>
inline constexpr bool is_count = requires { Rule::is_count; };

struct Largest {
  static constexpr double neutral = -0x1.fffffffffffffp1023;
  static constexpr double combine(double a, double b) { return greater(a, b); }
};

inline constexpr int no_bin = -1;

template <int N, class CombiningRule = Sum>
struct Binned {
  using Rule = CombiningRule;
  static constexpr int size = N;

  int bin = no_bin;
  Array<double, N> values{};
};

}  // namespace whorl
