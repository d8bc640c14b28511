// These tests check how points and modes are divided among ranks.
#include "core/decomposition.hpp"

#include <gmock/gmock.h>

#include <set>

#include "core/error.hpp"
#include "core/streams.hpp"

namespace whorl {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

std::pair<int, int> chosen(Vec3<int> n, int ranks, int per_node = 4) {
  const RankGrid grid = choose_ranks({n}, ranks, per_node);
  return {grid.p, grid.q};
}

TEST(Split, DealsEveryItemOnceInRunsThatDifferByAtMostOne) {
  for (int items = 1; items <= 20; ++items) {
    for (int parts = 1; parts <= items; ++parts) {
      const Split split = Split::of(items, parts);
      int next = 0;
      for (int part = 0; part < parts; ++part) {
        const Range range = split.range(part);
        ASSERT_EQ(range.first, next);
        ASSERT_THAT(split.largest() - range.count, testing::AnyOf(0, 1));
        for (; next < range.end(); ++next) ASSERT_EQ(split.owner(next), part);
      }
      ASSERT_EQ(next, items);
    }
  }
}

std::vector<int> modes_in(Band band) {
  std::vector<int> numbers;
  for (int i = 0; i < band.size(); ++i) {
    numbers.push_back(band.mode(i));
    EXPECT_EQ(band.index(band.mode(i)), i);
  }
  return numbers;
}

TEST(Band, HoldsBothSignsInTheOrderOfATransform) {
  EXPECT_THAT(modes_in({0, 1}), ElementsAre(0));
  EXPECT_THAT(modes_in({0, 3}), ElementsAre(0, 1, 2, -2, -1));
  EXPECT_THAT(modes_in({3, 2}), ElementsAre(3, 4, -4, -3));

  constexpr Band band{3, 2};
  EXPECT_TRUE(band.contains(-4));
  EXPECT_FALSE(band.contains(2));
  EXPECT_FALSE(band.contains(-5));
}

TEST(Band, WithAStepHoldsOnlyThoseMultiplesBeyondItsFirst) {
  EXPECT_THAT(modes_in({0, 3, 4}), ElementsAre(0, 4, 8, -8, -4));
  EXPECT_THAT(modes_in({2, 0, 3}), ElementsAre());

  constexpr Band band{2, 3, 3};
  const std::vector expected{2, 5, 8, -8, -5, -2};
  EXPECT_EQ(modes_in(band), expected);
  for (int m = -12; m <= 12; ++m) EXPECT_EQ(band.contains(m), std::ranges::count(expected, m) > 0);
}

TEST(Band, WithinARangeKeepsTheModesWhoseMagnitudesLieInIt) {
  for (const Band band : {Band{0, 5}, {3, 4}, {0, 4, 3}, {2, 3, 4}, {1, 0, 2}}) {
    for (int first = 0; first <= 12; ++first) {
      for (int count = 0; count <= 12; ++count) {
        std::vector<int> expected = modes_in(band);
        std::erase_if(expected,
                      [&](int m) { return std::abs(m) < first || std::abs(m) >= first + count; });
        ASSERT_EQ(modes_in(band.within({first, count})), expected) << first << ", " << count;
      }
    }
  }
}

TEST(Layouts, DealTheRowsOfASphereToTheRanksInTurn) {
  const Grid grid{.n = {16, 16, 16}, .truncation = Truncation::phase_shift};  // up to |m| = 7
  const auto layout = [&](int rank) {
    return make_layout(grid, {3, 2}, rank, Precision::float64, 1);
  };
  EXPECT_THAT(modes_in(layout(0).my), ElementsAre(0, 3, 6, -6, -3));
  EXPECT_THAT(modes_in(layout(3).my), ElementsAre(1, 4, 7, -7, -4, -1));
  EXPECT_THAT(modes_in(layout(4).my), ElementsAre(2, 5, -5, -2));
  EXPECT_EQ(layout(4).among_p(), 2);
  EXPECT_EQ(layout(4).owner_of_my(-7), 1);
}

TEST(Layouts, GiveEveryPointAndEveryModeToExactlyOneRank) {
  const Grid grid{{20, 14, 11}};
  for (const RankGrid ranks : {RankGrid{1, 1}, {5, 1}, {1, 7}, {3, 2}, {5, 7}}) {
    std::multiset<std::array<int, 3>> modes;
    std::multiset<std::array<int, 2>> rows;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      const Layout layout = make_layout(grid, ranks, rank, Precision::float64, 1);
      for_each_block(layout, [&](const ModeBlock& block) {
        block.for_each(
            [&](Vec3<int> m, Complex<double> /*value*/) { modes.insert({m[0], m[1], m[2]}); });
      });
      for (int z = layout.z.first; z < layout.z.end(); ++z) {
        for (int y = layout.y.first; y < layout.y.end(); ++y) rows.insert({y, z});
      }
    }
    EXPECT_EQ(modes.size(), 7 * 9 * 7);
    EXPECT_EQ(std::set(modes.begin(), modes.end()).size(), modes.size());
    EXPECT_EQ(rows.size(), 14 * 11);
    EXPECT_EQ(std::set(rows.begin(), rows.end()).size(), rows.size());
  }
}

TEST(Layouts, CountBothSignsOfMyInTheRowsOfEarlierRanks) {
  const Layout layout = make_layout({{14, 14, 14}}, {2, 1}, 1, Precision::float64, 1);
  EXPECT_EQ(layout.my.first, 3);
  EXPECT_EQ(layout.rows_before(1), 5);
}

TEST(Layouts, HaveChunksWithinTheLimitButOfAtLeastOnePlane) {
  const auto planes = [](Index points) {
    return make_layout({{10, 10, 12}}, {}, 0, Precision::float64, points).chunk_planes;
  };
  EXPECT_EQ(planes(1), 1);
  EXPECT_EQ(planes(599), 4);  // five would leave the last chunk partly empty
  EXPECT_EQ(planes(Index{1} << 40), 12);
}

TEST(Layouts, HaveChunksOfAWholeNumberOfUnitsIfThereIsRoomForOne) {
  for (const int nz : {1, 7, 12, 35, 64}) {
    for (int unit = 1; unit <= 9; ++unit) {
      for (int room = 1; room <= 40; ++room) {
        SCOPED_TRACE(testing::Message() << nz << " planes, unit " << unit << ", room " << room);
        const int planes =
            make_layout({{10, 10, nz}}, {}, 0, Precision::float64, {Index{100} * room, unit})
                .chunk_planes;
        ASSERT_GE(planes, 1);
        EXPECT_LE(planes, std::min(room, nz));
        EXPECT_TRUE(planes % unit == 0 || std::min(room, nz) < unit) << planes;
      }
    }
  }
}

TEST(Layouts, PadTheRowsOfPencilsLessThanThoseOfSlabs) {
  const auto pitch = [](int n, RankGrid ranks) {
    return make_layout({{n, n, n}}, ranks, 0, Precision::float64, 1, 128).pitch;
  };
  // Each has 43 columns, and 8 of them fill a line.
  EXPECT_EQ(pitch(128, {2, 1}), 48);
  EXPECT_EQ(pitch(4096, {128, 32}), 44);
}

TEST(ChooseRanks, TakesSlabsWhileTheyAreEven) {
  EXPECT_THAT(chosen({64, 64, 64}, 1), Pair(1, 1));
  EXPECT_THAT(chosen({512, 512, 512}, 7), Pair(7, 1));
  EXPECT_THAT(chosen({512, 512, 512}, 8), Pair(8, 1));
}

TEST(ChooseRanks, KeepsTheTransposeAmongQWithinANodeWhenSlabsGetThin) {
  for (const int per_node : {4, 8}) {
    EXPECT_THAT(chosen({2048, 2048, 2048}, 128, per_node), Pair(128, 1));
    EXPECT_THAT(chosen({2048, 2048, 2048}, 256, per_node), Pair(64, 4));
    EXPECT_THAT(chosen({8192, 8192, 8192}, 1024, per_node), Pair(256, 4));
  }
}

TEST(ChooseRanks, LetsQOutgrowANodeRatherThanLeaveAPencilFewPlanes) {
  EXPECT_THAT(chosen({2048, 2048, 2048}, 512, 4), Pair(64, 8));
  EXPECT_THAT(chosen({16384, 16384, 16384}, 32768, 8), Pair(512, 64));
}

TEST(ChooseRanks, TakesFewPlanesRatherThanSharesThatAreVeryUneven) {
  EXPECT_THAT(chosen({2048, 2048, 2048}, 32768, 128), Pair(128, 256));
  EXPECT_THAT(chosen({1024, 1024, 32}, 256, 128), Pair(2, 128));
}

TEST(ChooseRanks, DoesNotCutRowsToAFewColumnsToSaveATranspose) {
  EXPECT_GT(chosen({2048, 2048, 2048}, 256, 2).first, 1);
}

TEST(ChooseRanks, SplitsAFlatGridAlongY) { EXPECT_THAT(chosen({256, 256, 1}, 6), Pair(1, 6)); }

TEST(ChooseRanks, TakesPencilsWhenSlabsRunOut) {
  EXPECT_THAT(chosen({64, 64, 64}, 22 * 22), Pair(22, 22));
  const auto [p, q] = chosen({8192, 8192, 8192}, 65536);
  EXPECT_EQ(p * q, 65536);
  EXPECT_LE(std::max(p, q), 2731);
}

TEST(ChooseRanks, RefusesMoreRanksThanThereIsWorkForAndSaysHowManyToUse) {
  const auto refused = [](const char* grid, const char* advice) {
    return ThrowsMessage<BadInput>(AllOf(HasSubstr(grid), HasSubstr(advice)));
  };
  EXPECT_THAT([] { chosen({8, 8, 8}, 10); }, refused("8 x 8 x 8", "use 9 ranks"));
  EXPECT_THAT([] { chosen({8, 8, 8}, 7); }, refused("8 x 8 x 8", "use 6 ranks"));
  EXPECT_THAT([] { chosen({8, 8, 1}, 4); }, refused("8 x 8 x 1", "use 3 ranks"));
  EXPECT_THAT([] { chosen({1, 1, 1}, 2); }, refused("1 x 1 x 1", "use 1 rank"));
}

TEST(CheckRanks, RefusesAnArrangementThatSuitsNeitherTheGridNorTheJob) {
  const Grid grid{{8, 14, 8}};
  EXPECT_NO_THROW(check_ranks(grid, {5, 3}, 15));
  const auto refused = [](const char* reason) {
    return ThrowsMessage<BadInput>(HasSubstr(reason));
  };
  EXPECT_THAT([&] { check_ranks(grid, {6, 1}, 6); }, refused("allows up to [5, 3]"));
  EXPECT_THAT([&] { check_ranks(grid, {1, 4}, 4); }, refused("allows up to [5, 3]"));
  EXPECT_THAT([&] { check_ranks(grid, {2, 2}, 6); }, refused("needs 4 ranks, not 6"));
}

}  // namespace
}  // namespace whorl
