// These tests check what start-up, forces and outputs ask of one rank, on grids that are too large
// to allocate.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <map>

#include "solver/diagnostics/real_space.hpp"
#include "solver/initial/resampling_plan.hpp"
#include "solver/kernels/random_kernels.hpp"
#include "solver/kernels/statistics_kernels.hpp"
#include "solver/planning/footprint.hpp"
#include "solver/planning/traffic.hpp"

namespace whorl::large_share_test {
namespace {

Problem cube_of(int n) { return {{{n, n, n}}, NavierStokes{}}; }

TEST(LargeShare, ForcesAndOutputsTakeMemoryAsTheShareDoesAndNotAsTheGrid) {
  const auto bytes = [](int n, RankGrid ranks, bool on_gpu) {
    Problem problem = cube_of(n);
    problem.needs_real_space = problem.is_sampled = true;
    problem.forces = {{1e9, 1e9, 1e9}, 9, 1};
    return footprint(problem, ranks, on_gpu) - footprint(cube_of(n), ranks, on_gpu);
  };
  for (const bool on_gpu : {false, true}) {
    EXPECT_LT(bytes(16384, {256, 128}, on_gpu), 1.1 * bytes(2048, {8, 8}, on_gpu));
  }
}

TEST(LargeShare, ForcesTakeTheirTablesAndTheirSumOnTheBoxThatHoldsThem) {
  const Problem bare = cube_of(8192);
  Problem forced = bare;
  forced.forces = {{2000.5, 2000.5, 1000.5}, 6};
  EXPECT_EQ(footprint(forced, {}, false) - footprint(bare, {}, false),
            (6 + 3) * 16.0 * 2001 * 4001 * 2001);
}

TEST(LargeShare, TheCornerIsInTheLastShell) {
  const Grid grid = cube_of(16384).grid;
  const Layout layout = make_layout(grid, {256, 128}, 32767, Precision::float64, 1);
  const CountByShell count{{{layout, grid.k_unit()}, {1}, {.axes = Axes::all()}}};
  const Binned<1> corner =
      count({layout.mx.count - 1, layout.my.index(-5461), layout.mz.index(-5461)});
  EXPECT_EQ(corner.bin, 9459);  // 5461 sqrt(3) = 9458.7
  EXPECT_EQ(corner.values[0], 2);
}

TEST(LargeShare, TheLastPointOfAPlaneFlowIsBinnedAndCutOut) {
  constexpr int n = 65536;
  constexpr Index points = Index{n} * n;
  constexpr std::size_t bytes = 2 * points * sizeof(float);
  void* addresses = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (addresses == MAP_FAILED) GTEST_SKIP() << "the address space is limited";
  auto* values = static_cast<float*>(addresses);
  values[points - 1] = 7;

  const Layout layout = make_layout({{n, n, 1}}, {}, 0, Precision::float32, 1);
  const RealChunk<float> chunk{diagnostic_layout(layout, layout.n, true), {values, points}, {0, 1}};
  EXPECT_EQ((Moments<float>{{chunk, 1, 0}, 0}({0, n - 1, 0}).values[1]), 49);
  EXPECT_EQ((PdfBins<float>{{chunk, 1, 0}, {10, 0, 10, 1}}({n - 1, n - 1, 0}).bin), 7);
  CutOut<float, float>{chunk, {{{0, n}, {0, n}, {0, 1}}}, values + points}({n - 1, n - 1, 0});
  EXPECT_EQ(values[2 * points - 1], 7);
  munmap(addresses, bytes);
}

TEST(LargeShare, ResamplingPassesEachModeOnceAndBetweenFewRanks) {
  const Problem problem = cube_of(16384);
  constexpr RankGrid ranks{256, 128};
  for (const Vec3<int> n : {Vec3<int>{8192, 8192, 8192}, {20000, 20000, 20000}, {4096, 4096, 1}}) {
    std::map<std::pair<int, int>, Index> sent;
    std::map<std::pair<int, int>, Index> received;
    double most_bytes = 0;
    std::size_t most_peers = 0;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      const ResamplingPlan plan(n, plan_layout(problem, ranks, rank, false), rank);
      most_peers = std::max({most_peers, plan.sent().size(), plan.received().size()});
      for (const auto& bundle : plan.sent()) sent[{rank, bundle.peer}] = bundle.lines();
      for (const auto& bundle : plan.received()) received[{bundle.peer, rank}] = bundle.lines();
      most_bytes = std::max(most_bytes, plan.bytes());
    }
    EXPECT_TRUE(sent == received);
    EXPECT_LE(most_peers, ranks.p);  // as in a step
    Index lines = 0;
    for (const auto& [pair, count] : sent) lines += count;
    const Index cut = std::min((n[0] - 1) / 2, 5461);
    EXPECT_EQ(lines, (cut + 1) * (2 * cut + 1));
    EXPECT_LT(most_bytes, footprint(problem, ranks, false) / 2);
  }
}

TEST(TransposedBytes, OneRankSendsNothing) {
  EXPECT_EQ(transposed_per_step(cube_of(64), {}, false).total, 0);
}

/// In each of 4 stages, 3 inputs and 5 products. A rank keeps one part in p, and one in q.
TEST(TransposedBytes, EvenSharesSendAllButTheirOwnPart) {
  constexpr double n = 12288;
  constexpr double cut = 4095;
  const TransposedBytes bytes = transposed_per_step(cube_of(12288), {256, 128}, false);
  const double row = (cut + 1) * 16;
  EXPECT_DOUBLE_EQ(bytes.total, 4 * 8 * row * n * ((2 * cut + 1) * 255 / 256 + n * 127 / 128));
  EXPECT_NEAR(bytes.busiest * 32768 / bytes.total, 1, 1e-3);
}

/// The first has 4 planes and my = 0 and +-1, and the second 3 planes and my = +-2.
TEST(TransposedBytes, UnevenSlabsSendWhatTheOtherHasRoomFor) {
  const TransposedBytes bytes = transposed_per_step({{{12, 7, 7}}, NavierStokes{}}, {2, 1}, false);
  constexpr int first = 3 * 3 * 3 + 5 * 4 * 2;
  constexpr int second = 3 * 4 * 2 + 5 * 3 * 3;
  EXPECT_EQ(bytes.total, 4 * (first + second) * 4 * 16);
  EXPECT_EQ(bytes.busiest, 4 * second * 4 * 16);
}

}  // namespace
}  // namespace whorl::large_share_test
