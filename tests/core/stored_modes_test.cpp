// These tests check how much a ragged layout stores, and how evenly ranks share it.
#include "core/stored_modes.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/decomposition.hpp"

namespace whorl::stored_modes_test {
namespace {

Grid round_grid(Vec3<int> n, Truncation truncation = Truncation::phase_shift) {
  return {.n = n, .truncation = truncation};
}

/// With a GPU's alignment, which pads more than a CPU's.
StoredModes stored_by(const Grid& grid, RankGrid ranks = {}, int rank = 0) {
  return {grid, make_layout(grid, ranks, rank, Precision::float64, 1, 128)};
}

TEST(StoredModes, AreLittleMoreThanHalfOfTheSphereAndTheirLinesHalfOfItsDisc) {
  for (const auto& [truncation, reach] :
       {std::pair{Truncation::sphere, 1.0 / 3}, {Truncation::phase_shift, std::sqrt(2.0) / 3}}) {
    for (const auto& [n, excess] : {std::pair{360, 0.08}, {1024, 0.03}, {16384, 0.01}}) {
      const StoredModes stored = stored_by(round_grid({n, n, n}, truncation));
      const double radius = reach * n;
      const double volume = 2 * pi / 3 * std::pow(radius, 3);
      const double area = pi / 2 * radius * radius;
      SCOPED_TRACE(n);
      EXPECT_GT(stored.field_size() / volume, 0.99);  // it is an estimate
      EXPECT_LT(stored.field_size() / volume, 1 + excess);
      EXPECT_NEAR(static_cast<double>(stored.lines()) / area, 1 + excess / 2, excess / 2);
    }
  }
}

/// Consecutive my would give the first of 8 slabs 1.5 times the mean of the modes.
TEST(StoredModes, AreBalancedAmongSlabsInModesAndInLines) {
  for (const auto& [n, p] : {std::pair{360, 2}, {360, 3}, {512, 8}, {2048, 32}}) {
    const Grid grid = round_grid({n, n, n});
    const StoredModes whole = stored_by(grid);
    for (int rank = 0; rank < p; ++rank) {
      const StoredModes slab = stored_by(grid, {p, 1}, rank);
      EXPECT_NEAR(slab.field_size() * p / whole.field_size(), 1, 0.03) << rank << " of " << p;
      EXPECT_NEAR(1.0 * slab.lines() * p / whole.lines(), 1, 0.03) << rank << " of " << p;
    }
  }
}

TEST(StoredModes, OfEachRankAreWhatItsPartnersCountForIt) {
  const Grid grid = round_grid({45, 38, 20});
  constexpr RankGrid ranks{4, 3};
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const StoredModes stored = stored_by(grid, ranks, rank);
    Index before = 0;
    for (int part = 0; part < ranks.p; ++part) {
      EXPECT_EQ(stored.lines_before(part), before);
      before += stored_by(grid, ranks, part * ranks.q + rank % ranks.q).lines();
    }
    EXPECT_EQ(stored.lines_of_all(), before);
  }
}

/// The last rank has |my| = 2 and mx from 3 on, but 9 ((3 / 9)^2 + (2 / 5)^2) is 2.44.
TEST(StoredModes, OfAPencilOutsideTheSphereAreOneGroupOfPadding) {
  const StoredModes corner = stored_by(round_grid({9, 5, 8}), {3, 2}, 5);
  EXPECT_EQ(corner.field_size(), 0);
  EXPECT_EQ(corner.lines(), 8);
  EXPECT_EQ(corner.row_length(2), 0);
  EXPECT_EQ(corner.reach(0, 2), -1);
}

}  // namespace
}  // namespace whorl::stored_modes_test
