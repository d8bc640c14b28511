// These tests compare the memory that is predicted with the memory that is allocated.
#include "solver/planning/footprint.hpp"

#include <gtest/gtest.h>

#include "core/text.hpp"
#include "solver/host/host.hpp"

namespace whorl::footprint_test {
namespace {

/// What the most loaded rank allocates. Making a solver sends no message, so one process can stand
/// for each rank in turn.
double measured_bytes(const Problem& problem, RankGrid ranks) {
  const auto backend = host::make_backend();
  for (int rank = 0; rank < ranks.size(); ++rank) {
    make_solver(*backend, Communicator::self(), problem, plan_layout(problem, ranks, rank, false));
  }
  return static_cast<double>(backend->peak_bytes());
}

/// The prediction leaves out small tables, and the padding of a few lines of each thread.
void expect_prediction(const Problem& problem, RankGrid ranks) {
  const double predicted = footprint(problem, ranks, false);
  const double measured = measured_bytes(problem, ranks);
  EXPECT_GE(measured, predicted);
  EXPECT_LE(measured, 1.005 * predicted + 100e3 + 2e3 * host::thread_count());
}

TEST(Footprint, IsWhatOneRankAllocates) {
  for (const Scheme scheme : {Scheme::rk4, Scheme::rk3}) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      expect_prediction({{{96, 100, 90}}, NavierStokes{}, scheme, precision}, {1, 1});
    }
  }
}

TEST(Footprint, IsWhatTheMostLoadedPencilAllocates) {
  expect_prediction({{{128, 100, 91}}, NavierStokes{}}, {3, 2});
}

/// The first rank has my = 0, which has no negative counterpart, so here it holds half as many
/// modes.
TEST(Footprint, IsWhatTheMostLoadedSlabAllocatesWhenThatIsNotTheFirst) {
  expect_prediction({{{256, 24, 128}}, NavierStokes{}}, {8, 1});
}

TEST(Footprint, IsWhatARaggedLayoutAllocates) {
  for (const Truncation truncation :
       {Truncation::sphere, Truncation::phase_shift, Truncation::phase_shift_exact}) {
    SCOPED_TRACE(name_of(truncation));
    const Grid grid{.n = {96, 100, 90}, .truncation = truncation};
    expect_prediction({grid, NavierStokes{}}, {1, 1});
    expect_prediction({grid, Mhd{}, Scheme::rk4, Precision::float32, {{"dye", {}}}}, {3, 2});
    expect_prediction({{.n = {256, 24, 128}, .truncation = truncation}, NavierStokes{}}, {4, 1});
  }
}

/// Here the threads' tiles are much of the memory. FFTW does the lengths with a factor of 11.
TEST(Footprint, CountsTheTilesOfManyThreadsOnLongLines) {
  for (const Vec3<int> n : {Vec3<int>{2048, 30, 1},
                            {30, 2048, 1},
                            {1100, 30, 1},
                            {60, 1100, 1},
                            {12, 10, 1024},
                            {60, 4, 1100},
                            {1024, 6, 16},
                            {12, 1024, 16}}) {
    for (const int threads : {1, 16}) {
      SCOPED_TRACE(fmt::format("{} on {} threads", dimensions(n), threads));
      const host::ThreadScope scope(threads);
      expect_prediction({{n}, NavierStokes{}}, {1, 1});
      expect_prediction({{n}, NavierStokes{}}, {1, 2});
      expect_prediction({{.n = n, .truncation = Truncation::phase_shift},
                         HallMhd{},
                         Scheme::rk4,
                         Precision::float32,
                         {{"dye", {}}}},
                        {1, 1});
    }
  }
}

TEST(Footprint, OfAllRanksTogetherIsAtMostHalfAsMuchAgainAsOfOne) {
  for (const Vec3<int> n : {Vec3<int>{512, 512, 512}, {2048, 2048, 2048}, {8192, 8192, 1}}) {
    for (const Scheme scheme : {Scheme::rk4, Scheme::rk3}) {
      const Problem problem{{n}, NavierStokes{}, scheme};
      for (const bool on_gpu : {false, true}) {
        for (const int ranks : {2, 3, 4, 8, 12, 16, 64}) {
          EXPECT_LE(ranks * footprint(problem, choose_ranks(problem.grid, ranks, 4), on_gpu),
                    1.5 * footprint(problem, {}, on_gpu))
              << n[0] << " on " << ranks << (on_gpu ? " GPUs" : " CPUs");
        }
      }
    }
  }
}

TEST(Footprint, KeepsThatBoundOnThousandsOfRanks) {
  for (const auto& [n, ranks] :
       {std::pair{2048, 512}, {4096, 512}, {4096, 4096}, {8192, 4096}, {16384, 32768}}) {
    const Problem problem{{{n, n, n}}, NavierStokes{}};
    for (const int per_node : {4, 8, 128}) {
      const RankGrid chosen = choose_ranks(problem.grid, ranks, per_node);
      for (const bool on_gpu : {false, true}) {
        EXPECT_LE(ranks * footprint(problem, chosen, on_gpu), 1.5 * footprint(problem, {}, on_gpu))
            << n << " on " << chosen.p << " x " << chosen.q << (on_gpu ? " GPUs" : " CPUs");
      }
    }
  }
}

TEST(LargestGrid, FitsAndTheNextFastSizeDoesNot) {
  constexpr double available = 30e6;
  const auto box = [](int n) { return Problem{{{2 * n, n, n}}, NavierStokes{}}; };
  const std::optional<Vec3<int>> n = largest_grid(box(512), {}, false, available);

  // 2^a 3^b 5^c 7^d goes from 64 to 70, and 135 is the one between 128 and 140.
  ASSERT_EQ(n, (Vec3<int>{135, 64, 64}));
  EXPECT_LE(measured_bytes({{n.value_or(Vec3<int>{})}, NavierStokes{}}, {}), available);
  EXPECT_GT(measured_bytes(box(70), {}), available);
}

TEST(LargestGrid, OfAFlatBoxStaysFlat) {
  const auto n = largest_grid({{{8192, 8192, 1}}, NavierStokes{}}, {}, false, 30e6);
  const auto nx = n.value_or(Vec3<int>{})[0];
  const auto ny = n.value_or(Vec3<int>{})[1];
  const auto nz = n.value_or(Vec3<int>{})[2];
  EXPECT_EQ(nx, ny);
  ASSERT_EQ(nz, 1);
  EXPECT_LE(measured_bytes({{{nx, ny, nz}}, NavierStokes{}}, {}), 30e6);
}

TEST(LargestGrid, IsNoneIfWhatFitsIsTooSmallForTheRanks) {
  const Problem problem{{{512, 512, 512}}, NavierStokes{}};
  EXPECT_FALSE(largest_grid(problem, {128, 1}, false, 1e6));
  EXPECT_FALSE(largest_grid(problem, {}, false, 10));
}

}  // namespace
}  // namespace whorl::footprint_test
