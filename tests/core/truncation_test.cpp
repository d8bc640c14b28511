// These tests compare the five truncations with their documented inequalities, mode by mode.
#include "core/truncation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "core/grid.hpp"
#include "core/text.hpp"

namespace whorl::truncation_test {
namespace {

/// The inequalities, for small grids.
bool satisfies(Truncation truncation, Vec3<int> n, Vec3<int> m) {
  const Index points = Index{n[0]} * n[1] * n[2];
  Index sum = 0;
  Index largest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Index scaled = std::abs(m[axis]) * points / n[axis];
    sum += scaled * scaled;
    largest = std::max(largest, scaled);
  }
  if (truncation == Truncation::cube) return 3 * largest < points;
  if (truncation == Truncation::half) return 4 * largest < points;
  return 9 * sum < (truncation == Truncation::sphere ? 1 : 2) * points * points;
}

/// Calls `visit(m)` on all modes up to one beyond the Nyquist mode.
template <class Visit>
void for_each_mode(Vec3<int> n, const Visit& visit) {
  for (int mz = -n[2] / 2 - 1; mz <= n[2] / 2 + 1; ++mz) {
    for (int my = -n[1] / 2 - 1; my <= n[1] / 2 + 1; ++my) {
      for (int mx = -n[0] / 2 - 1; mx <= n[0] / 2 + 1; ++mx) visit(Vec3<int>{mx, my, mz});
    }
  }
}

std::vector<Vec3<int>> modes_of(Truncation truncation, Vec3<int> n) {
  std::vector<Vec3<int>> modes;
  for_each_mode(n, [&](Vec3<int> m) {
    if (satisfies(truncation, n, m)) modes.push_back(m);
  });
  return modes;
}

/// Every truncation has modes exactly on its edge on the first or the second of these.
constexpr std::array<Vec3<int>, 10> sizes{{{9, 9, 9},
                                           {12, 18, 6},
                                           {13, 10, 11},
                                           {14, 9, 11},
                                           {13, 14, 17},
                                           {10, 10, 10},
                                           {15, 30, 1},
                                           {1, 2, 23},
                                           {3, 4, 5},
                                           {1, 1, 1}}};

template <class Visit>
void for_each_rule(const Visit& visit) {
  for (const Truncation truncation : truncations) {
    for (const Vec3<int> n : sizes) {
      SCOPED_TRACE(dimensions(n) + " " + name_of(truncation));
      visit(truncation, n, RetainedModes(n, truncation));
    }
  }
}

TEST(RetainedModes, AreThoseThatSatisfyTheInequality) {
  for_each_rule([](Truncation truncation, Vec3<int> n, const RetainedModes& retained) {
    Vec3<int> cut{};
    for_each_mode(n, [&](Vec3<int> m) {
      const bool expected = satisfies(truncation, n, m);
      ASSERT_EQ(retained.contains(m), expected) << dimensions(m);
      for (int axis = 0; axis < 3 && expected; ++axis) cut[axis] = std::max(cut[axis], m[axis]);
    });
    EXPECT_EQ(retained.cut(), cut);
  });
}

TEST(RetainedModes, ReachTheLastModeOfEachLine) {
  for_each_rule([](Truncation truncation, Vec3<int> n, const RetainedModes& retained) {
    for_each_mode(n, [&](Vec3<int> m) {
      for (int axis = 0; axis < 3; ++axis) {
        if (m[axis] != -1) continue;  // once for each line, and this number must not matter
        Vec3<int> beyond = m;
        for (beyond[axis] = 0; satisfies(truncation, n, beyond);) ++beyond[axis];
        ASSERT_EQ(retained.reach(axis, m), beyond[axis] - 1) << dimensions(m);
      }
    });
  });
}

TEST(RetainedModes, HaveTheLargestWavenumberOfAnyOfThem) {
  constexpr Vec3<double> unit{1, 0.5, 2};
  for_each_rule([&](Truncation truncation, Vec3<int> n, const RetainedModes& retained) {
    double largest = 0;
    for (const Vec3<int> m : modes_of(truncation, n)) {
      largest = std::max(largest, m[0] * m[0] + 0.25 * m[1] * m[1] + 4 * m[2] * m[2]);
    }
    EXPECT_EQ(retained.largest_k2(unit), largest);
    EXPECT_GE(retained.bound_on_k2(unit), largest);
  });
}

TEST(RetainedModes, ContainAllOfAnotherGridOnlyIfTheyContainEachOfItsModes) {
  for_each_rule([](Truncation inner, Vec3<int> inner_n, const RetainedModes& contained) {
    const std::vector<Vec3<int>> modes = modes_of(inner, inner_n);
    for_each_rule([&](Truncation outer, Vec3<int> outer_n, const RetainedModes& container) {
      EXPECT_EQ(container.contains_all_of(contained), std::ranges::all_of(modes, [&](Vec3<int> m) {
                  return satisfies(outer, outer_n, m);
                }));
    });
  });
}

TEST(RetainedModes, TheSmallestGridForACutLosesItWithOnePointFewer) {
  for (const Truncation truncation : truncations) {
    for (int cut = 0; cut <= 500; ++cut) {
      const Vec3<int> cuts{cut, cut + 1, 2 * cut};
      const Vec3<int> n = RetainedModes::smallest_grid_for(cuts, truncation);
      for (int axis = 0; axis < 3; ++axis) {
        const auto holds = [&](int points) {
          return points > 0 && satisfies(truncation, {points, 1, 1}, {cuts[axis], 0, 0});
        };
        ASSERT_TRUE(holds(n[axis]) && !holds(n[axis] - 1)) << name_of(truncation) << cuts[axis];
      }
    }
  }
}

TEST(RetainedModes, LeaveOutTheEdgeOfThePhaseShiftSphereUpToTheLargestGrid) {
  constexpr int largest_scale = Grid::longest_axis / 9;
  for (const int scale : {1, 40, largest_scale}) {  // 1^2 + 1^2 + 4^2 = 2 * 3^2
    const RetainedModes retained({9 * scale, 9 * scale, 9 * scale}, Truncation::phase_shift);
    EXPECT_FALSE(retained.contains({scale, -scale, 4 * scale}));
    EXPECT_TRUE(retained.contains({scale - 1, -scale, 4 * scale}));
    EXPECT_EQ(retained.reach(2, {scale, -scale, 0}), 4 * scale - 1);
    EXPECT_EQ(retained.reach(0, {0, scale, 4 * scale}), scale - 1);
  }
}

TEST(RetainedModes, HaveExactCutsOnLongAxes) {
  constexpr int n = Grid::longest_axis;
  // 9 * 38081^2 = 2 * 80782^2 + 1, so that mode misses the sphere by one part in 10^10.
  EXPECT_EQ(RetainedModes({80782, n, 360}, Truncation::phase_shift).cut(),
            (Vec3<int>{38080, 494303, 169}));
  EXPECT_EQ(RetainedModes::smallest_grid_for({38081, 494303, 169}, Truncation::phase_shift),
            (Vec3<int>{80783, n, 359}));
  EXPECT_EQ(RetainedModes({n, n - 3, n - 4}, Truncation::half).cut(),
            (Vec3<int>{n / 4 - 1, n / 4 - 1, n / 4 - 2}));
}

/// Returns the most axes around which a sum of two retained modes wraps onto a retained mode.
int most_wrapped_axes(Truncation truncation, Vec3<int> n) {
  const RetainedModes retained(n, truncation);
  std::vector<Vec3<int>> modes;
  for_each_mode(n, [&](Vec3<int> m) {
    if (retained.contains(m)) modes.push_back(m);
  });
  int most = 0;
  for (const Vec3<int> p : modes) {
    for (const Vec3<int> q : modes) {
      Vec3<int> k = p + q;
      int wrapped = 0;
      for (int axis = 0; axis < 3; ++axis) {
        if (2 * std::abs(k[axis]) <= n[axis]) continue;
        k[axis] -= k[axis] > 0 ? n[axis] : -n[axis];
        ++wrapped;
      }
      if (wrapped > most && retained.contains(k)) most = wrapped;
    }
  }
  return most;
}

/// With n = 9, (3, 3, 0) lies on the edge, and twice that would wrap around two axes.
TEST(RetainedModes, AliasAroundOneAxisUnderPhaseShiftsAndOtherwiseNotAtAll) {
  for (const Truncation truncation : truncations) {
    EXPECT_EQ(most_wrapped_axes(truncation, {9, 9, 6}), needs_shifts(truncation) ? 1 : 0)
        << name_of(truncation);
  }
}

}  // namespace
}  // namespace whorl::truncation_test
