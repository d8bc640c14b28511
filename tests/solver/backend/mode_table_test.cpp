// These tests check that the tables of a layout give every retained mode a place of its own.
#include "solver/backend/mode_table.hpp"

#include <gtest/gtest.h>

#include <set>

#include "core/decomposition.hpp"
#include "core/format.hpp"
#include "core/streams.hpp"
#include "core/text.hpp"
#include "solver/host/host.hpp"
#include "tests/support/spectrum.hpp"

namespace whorl::mode_table_test {
namespace {

struct Share {
  Vec3<int> n;
  Truncation truncation;
  RankGrid ranks{};
  int alignment = 128;

  Grid grid() const { return {.n = n, .truncation = truncation}; }
  ModeTable table(Backend& backend, int rank) const {
    return {backend, grid(), make_layout(grid(), ranks, rank, Precision::float64, 1, alignment)};
  }
  std::string name() const {
    return fmt::format("{} {} on {} x {} ranks, aligned to {}", dimensions(n), name_of(truncation),
                       ranks.p, ranks.q, alignment);
  }
};

/// The last rank of the last share has no retained mode.
constexpr std::array<Share, 9> small_shares{{
    {{32, 13, 10}, Truncation::phase_shift},
    {{32, 13, 10}, Truncation::phase_shift, {}, 256},
    {{15, 18, 9}, Truncation::phase_shift_exact, {4, 1}, 64},
    {{21, 21, 21}, Truncation::sphere, {3, 2}},
    {{47, 20, 1}, Truncation::phase_shift, {1, 5}, 64},
    {{1, 12, 11}, Truncation::phase_shift, {2, 1}},
    {{20, 17, 12}, Truncation::half, {2, 2}},
    {{20, 14, 11}, Truncation::cube, {3, 2}},
    {{9, 5, 8}, Truncation::phase_shift, {3, 2}},
}};

/// Returns the modes that a loop over the field finds, and checks that each has its own place.
std::vector<ModeNumbers> modes_in_a_loop(const ModeTable& table) {
  const ModeMap& map = table.map();
  const Extent extent = table.extent();
  std::vector<ModeNumbers> modes;
  std::vector<bool> is_taken(table.field_size());
  for (int i = 0; i < extent.columns * extent.rows * extent.planes; ++i) {
    const Cell cell{i % extent.columns, i / extent.columns % extent.rows,
                    i / extent.columns / extent.rows};
    if (!map.retains(cell)) continue;
    const Vec3<int> m = map.numbers(cell);
    modes.push_back({m[0], m[1], m[2]});
    EXPECT_FALSE(is_taken.at(map.index(cell))) << dimensions(m);
    is_taken.at(map.index(cell)) = true;
    EXPECT_EQ(map.index_of(m), map.index(cell)) << dimensions(m);
  }
  return modes;
}

TEST(ModeTable, GivesEveryRetainedModeExactlyOnePlaceOnOneRank) {
  const auto backend = host::make_backend();
  for (const Share& share : small_shares) {
    SCOPED_TRACE(share.name());
    std::multiset<ModeNumbers> found;
    for (int rank = 0; rank < share.ranks.size(); ++rank) {
      for (const ModeNumbers m : modes_in_a_loop(share.table(*backend, rank))) found.insert(m);
    }
    std::multiset<ModeNumbers> expected;
    for_each_point(share.grid(), [&](std::array<int, 3> i) {
      const ModeNumbers m{i[0], i[1] - share.n[1] / 2, i[2] - share.n[2] / 2};
      if (is_retained(share.grid(), m)) expected.insert(m);
    });
    EXPECT_EQ(found, expected);
  }
}

TEST(ModeTable, KnowsByTheirNumbersWhichOfARanksModesAreRetained) {
  const auto backend = host::make_backend();
  for (const Share& share : small_shares) {
    SCOPED_TRACE(share.name());
    for (int rank = 0; rank < share.ranks.size(); ++rank) {
      const ModeTable table = share.table(*backend, rank);
      for_each_block(table.layout(), [&](const ModeBlock& block) {
        block.for_each([&](Vec3<int> m, Complex<double> /*value*/) {
          EXPECT_EQ(table.map().retains_mode(m), is_retained(share.grid(), {m[0], m[1], m[2]}));
        });
      });
    }
  }
}

TEST(ModeTable, HasExactlyThePredictedSizeIfTheLayoutIsSmall) {
  const auto backend = host::make_backend();
  std::vector<Share> shares(small_shares.begin(), small_shares.end());
  shares.push_back({{360, 360, 360}, Truncation::phase_shift});
  for (const Share& share : shares) {
    for (int rank = 0; rank < share.ranks.size(); ++rank) {
      const ModeTable table = share.table(*backend, rank);
      EXPECT_EQ(table.stored().field_size(), table.field_size()) << share.name();
    }
  }
}

/// Of 240 layouts from 504^3 to 2048^3, the estimate was worst for the second of these.
TEST(ModeTable, HasNearlyThePredictedSizeIfTheLayoutIsLarge) {
  const auto backend = host::make_backend();
  for (const Share& share : {Share{{1024, 1024, 1024}, Truncation::phase_shift},
                             {{1728, 1728, 1728}, Truncation::sphere},
                             {{2048, 2048, 2048}, Truncation::phase_shift, {2, 4}, 64}}) {
    const ModeTable table = share.table(*backend, share.ranks.size() - 1);
    EXPECT_NEAR(table.stored().field_size() / static_cast<double>(table.field_size()), 1, 0.011)
        << share.name();
  }
}

/// The last line of all is that of my = -1 and the largest mx.
TEST(ModeTable, FindsPlacesBeyond32Bits) {
  const auto backend = host::make_backend();
  const Share share{{256, 256, Grid::longest_axis}, Truncation::phase_shift};
  const ModeTable table = share.table(*backend, 0);
  const double volume = 2 * pi / 3 * std::pow(std::sqrt(2.0) / 3, 3) * 256 * 256 * share.n[2];
  ASSERT_GT(volume, 3 * 0x1p32);
  EXPECT_NEAR(static_cast<double>(table.field_size()) / volume, 1.05, 0.05);

  // That line, with mx = 120, is the first of its group of 8, and the only one that is retained.
  const auto mz = static_cast<int>(share.n[2] * std::sqrt(2.0 / 9 - (120 * 120 + 1) / 65536.0));
  EXPECT_TRUE(table.map().retains_mode({120, -1, mz}));
  EXPECT_FALSE(table.map().retains_mode({120, -1, mz + 1}));
  EXPECT_EQ(table.map().index_of({120, -1, mz}), table.field_size() - 8);
}

}  // namespace
}  // namespace whorl::mode_table_test
