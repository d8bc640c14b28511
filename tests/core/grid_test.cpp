// These tests check which modes a grid retains.
#include "core/grid.hpp"

#include <gtest/gtest.h>

namespace whorl {
namespace {

/// The sum of two retained modes must not wrap around onto a third, and no more may be dropped.
TEST(Grid, TheCubeIsTheLargestThatIsFreeOfAliasing) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = 1; n <= 40; ++n) {
      Grid grid;
      grid.n[axis] = n;
      for (int m = -n; m <= n; ++m) {
        Vec3<int> mode{};
        mode[axis] = m;
        const bool wraps_onto_itself = 2 * std::abs(m) - n >= -std::abs(m);
        EXPECT_EQ(grid.retains(mode), !wraps_onto_itself) << "mode " << m << " of " << n;
      }
    }
  }
}

TEST(Grid, TheSphereLeavesOutItsSurface) {
  const Grid ball{{21, 21, 21}, {1, 1, 1}, Truncation::sphere};  // 2^2 + 3^2 + 6^2 = 7^2
  EXPECT_FALSE(ball.retains({2, -3, 6}));
  EXPECT_TRUE(ball.retains({4, -4, 4}));

  const Grid ellipse{{15, 30, 1}, {1, 1, 1}, Truncation::sphere};  // (3/5)^2 + (8/10)^2 = 1
  EXPECT_FALSE(ellipse.retains({3, 8, 0}));
  EXPECT_TRUE(ellipse.retains({3, 7, 0}));
  EXPECT_TRUE(ellipse.retains({0, 9, 0}));
  EXPECT_FALSE(ellipse.retains({0, 0, 1}));
}

TEST(Grid, TheSphereIsExactOnTheLargestGrids) {
  constexpr int scale = 49'932;
  constexpr int n = 21 * scale;
  static_assert(n <= Grid::longest_axis && n + 21 > Grid::longest_axis);
  const Grid grid{{n, n, n}, {1, 1, 1}, Truncation::sphere};
  EXPECT_FALSE(grid.retains({2 * scale, 3 * scale, 6 * scale}));
  EXPECT_TRUE(grid.retains({2 * scale - 1, 3 * scale, 6 * scale}));
  EXPECT_EQ(grid.retained().reach(0, {0, 3 * scale, -6 * scale}), 2 * scale - 1);
}

TEST(Grid, RowsHoldAsManyModesAsThereAreLatticePointsInTheShape) {
  const auto count = [](Truncation truncation) {
    const Grid grid{{15, 15, 15}, {1, 1, 1}, truncation};
    int modes = 0;
    for (int my = -7; my <= 7; ++my) {
      for (int mz = -7; mz <= 7; ++mz) {
        modes += std::max(0, 2 * grid.retained().reach(0, {0, my, mz}) + 1);
      }
    }
    return modes;
  };
  EXPECT_EQ(count(Truncation::cube), 9 * 9 * 9);
  // A ball of radius 5 holds 515 lattice points, 30 of them on its surface.
  EXPECT_EQ(count(Truncation::sphere), 515 - 30);
}

TEST(Grid, AnAxisThatRetainsOnlyTheMeanSetsNoScale) {
  const Grid grid{{64, 16, 3}, {2 * pi, pi, 100}};
  EXPECT_DOUBLE_EQ(grid.k_max(), 10);
  EXPECT_DOUBLE_EQ(grid.inverse_spacing()[1], 16 / pi);
  EXPECT_EQ(grid.inverse_spacing()[2], 0);
  EXPECT_EQ(Grid{}.k_max(), 0);
}

}  // namespace
}  // namespace whorl
