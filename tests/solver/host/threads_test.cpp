// These tests check the CPU's threads: their ranges, errors and memory, and that neither they nor
// the size of a chunk change a bit of any result.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdint>
#include <thread>

#include "solver/host/host.hpp"
#include "solver/host/parallel.hpp"
#include "solver/host/team.hpp"
#include "solver/host/team_size.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::threads_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Pair;

/// Returns the thread that each of three workers has run on.
std::vector<std::thread::id> threads_of_a_loop(Index count, Index item_size) {
  const host::ThreadScope three(3);
  std::vector<std::thread::id> threads(3);
  host::share_out(
      count, [&](int worker, Index, Index) { threads[worker] = std::this_thread::get_id(); },
      item_size);
  return threads;
}

TEST(Threads, WorkersGetConsecutiveRangesThatCoverTheItems) {
  const host::ThreadScope three(3);
  const auto ranges_of = [](Index count) {
    std::vector<std::pair<Index, Index>> ranges(3, {-1, -1});
    host::share_out(count,
                    [&](int worker, Index first, Index end) { ranges[worker] = {first, end}; });
    return ranges;
  };
  EXPECT_THAT(ranges_of(10), ElementsAre(Pair(0, 3), Pair(3, 6), Pair(6, 10)));
  EXPECT_THAT(ranges_of(2), ElementsAre(Pair(-1, -1), Pair(0, 1), Pair(1, 2)));
  EXPECT_THAT(ranges_of(0), Each(Pair(-1, -1)));
}

TEST(Threads, ATeamRunsOnSeveralThreads) {
  if (host::team_limit().threads < 2) GTEST_SKIP() << host::team_limit().reason;
  std::array<std::thread::id, 2> threads;
  host::run_team(2, [&](int member) { threads.at(member) = std::this_thread::get_id(); });
  EXPECT_NE(threads[0], threads[1]);
}

TEST(Threads, ASmallLoopStaysOnTheCallingThread) {
  EXPECT_THAT(threads_of_a_loop(30, 10), Each(std::this_thread::get_id()));
}

TEST(Threads, TheExceptionOfTheLowestWorkerReachesTheCaller) {
  const host::ThreadScope five(5);
  const auto fail = [](int worker, Index /*first*/, Index /*end*/) {
    if (worker >= 2) throw BadInput("worker {}", worker);
  };
  for (int again = 0; again < 2; ++again) {
    EXPECT_THAT([&] { host::share_out(5, fail); }, testing::ThrowsMessage<BadInput>("worker 2"));
  }
}

TEST(Threads, ALoopInsideALoopDoesAllItsItems) {
  const host::ThreadScope three(3);
  std::atomic<Index> items = 0;
  host::share_out(3, [&](int /*worker*/, Index /*first*/, Index /*end*/) {
    host::share_out(100, [&](int /*worker*/, Index first, Index end) { items += end - first; });
  });
  EXPECT_EQ(items, 300);
}

TEST(Threads, AForkedChildDoesNotWaitForItsParentsThreads) {
  threads_of_a_loop(3, 1 << 20);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(threads_of_a_loop(3, 1 << 20).back() == std::this_thread::get_id() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Threads, MemoryIsAlignedZeroedAndCopiedToItsLastByte) {
  const host::ThreadScope three(3);
  for (const std::size_t bytes : {1, 1000, (3 << 20) + 5}) {
    const Memory memory = host::allocate(bytes);
    auto* data = static_cast<char*>(memory.get());
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % (bytes > 1000 ? 2 << 20 : 128), 0);
    EXPECT_TRUE(std::string_view(data, bytes) == std::string(bytes, 0));

    std::string text(bytes, 'a');
    for (std::size_t i = 0; i < bytes; i += 997) text[i] = static_cast<char>('b' + i % 23);
    host::copy_bytes(text.data(), data, bytes);
    EXPECT_TRUE(std::string_view(data, bytes) == text);
    host::zero_bytes(data, bytes - 1);
    EXPECT_TRUE(std::string_view(data, bytes) == std::string(bytes - 1, 0) + text.back());
  }
}

/// A model of a machine, on which a loop waits 4 ms if its team has more threads than there are
/// free cores.
struct ModelMachine {
  host::TeamSize team;
  double now = 0;

  /// Runs loops of 16 ranges of 0.1 ms, and returns their mean time in ms.
  double run(double seconds, int free_cores) {
    int loops = 0;
    for (const double end = now + seconds; now < end; ++loops) {
      const int size = team.choose(16, now);
      const double busy = 1e-4 * ceil_div(16, size);
      const double elapsed = busy + (size > free_cores ? 4e-3 : 0);
      now += elapsed;
      if (size > 1) team.record(elapsed, busy, now);
    }
    return 1000 * seconds / loops;
  }
};

TEST(Threads, ATeamShrinksToTheFreeCoresAndGrowsBack) {
  ModelMachine machine;
  EXPECT_NEAR(machine.run(1, 16), 0.1, 0.001);
  EXPECT_NEAR(machine.run(30, 8), 0.2, 0.01);
  EXPECT_NEAR(machine.run(30, 1), 1.6, 0.08);
  machine.run(15, 16);
  EXPECT_NEAR(machine.run(1, 16), 0.1, 0.001);
}

TEST(Threads, ASingleInterruptionLeavesATeamAsItIs) {
  ModelMachine machine;
  for (int i = 0; i < 10; ++i) {
    machine.run(0.001, 15);
    EXPECT_NEAR(machine.run(0.107, 16), 0.1, 0.001);
  }
}

/// Samples a field, takes a step, and returns the sampled energy and every table.
std::vector<std::vector<double>> results_with(int threads, int planes_in_chunk) {
  const host::ThreadScope scope(threads);
  const auto backend = host::make_backend();
  const Problem problem{uneven_box({12, 10, 36}), NavierStokes{}};
  TestSimulation flow(*backend, problem, {.chunk_points = Index{12} * 10 * planes_in_chunk});
  EXPECT_EQ(flow->state().layout().chunk_planes, planes_in_chunk);
  const Truncated energy = flow.add_samples([](int component, std::array<int, 3> i) {
    return uniform(hash_of(component, i[0], i[1], i[2]));
  });
  flow->constrain();
  flow->step(0.01);

  Diagnostics& diagnostics = flow->diagnostics();
  std::vector<std::vector<double>> results{{energy.sampled, energy.retained}};
  for (const Columns& table :
       {diagnostics.spectra(0), diagnostics.statistics(), diagnostics.pdfs(4),
        diagnostics.structure_functions(), diagnostics.profiles()}) {
    results.insert(results.end(), table.values.begin(), table.values.end());
  }
  for (std::vector<double>& column : results) {
    std::ranges::replace_if(column, [](double value) { return std::isnan(value); }, 0);
  }
  return results;
}

/// The chunks are all even, so that the transform along x pairs the same rows.
TEST(Threads, NoSumDependsOnTheThreadsOrOnTheSizeOfAChunk) {
  const auto expected = results_with(1, 2);
  EXPECT_TRUE(results_with(3, 18) == expected);
  EXPECT_TRUE(results_with(2, 36) == expected);
}

}  // namespace
}  // namespace whorl::threads_test
