// These tests check how a node's cores and a container's CPU quota are read and shared among ranks.
#include "solver/host/cores.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <numeric>

#include "solver/host/threads.hpp"

namespace whorl::cores_test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Has a folder that stands for the root of a machine's file system.
class Quota : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  double cores() const { return host::cpu_quota(root).value_or(host::CpuQuota{}).cores; }

  fs::path root = fs::temp_directory_path() / fmt::format("whorl-quota-{}", getpid());
};

TEST_F(Quota, TheTightestOfAGroupAndThoseAboveItCounts) {
  write("proc/self/cgroup", "0::/job/step:1");
  write("sys/fs/cgroup/job/step:1/cpu.max", "max 100000");
  EXPECT_FALSE(host::cpu_quota(root));
  write("sys/fs/cgroup/job/cpu.max", "250000 100000");
  write("sys/fs/cgroup/cpu.max", "400000 50000");
  EXPECT_EQ(cores(), 2.5);
  write("sys/fs/cgroup/job/step:1/cpu.max", "150000 100000");
  EXPECT_EQ(cores(), 1.5);
}

/// Docker names the host's path, but mounts the container's group as the top.
TEST_F(Quota, Version1IsReadFromTheCpuControllerAlone) {
  write("proc/self/cgroup", "5:cpuset:/other\n3:cpu,cpuacct:/docker/1f\n0::/");
  for (const std::string group : {"", "other/"}) {
    write("sys/fs/cgroup/cpu/" + group + "cpu.cfs_period_us", "100000");
    write("sys/fs/cgroup/cpu/" + group + "cpu.cfs_quota_us", group.empty() ? "-1" : "100000");
  }
  EXPECT_FALSE(host::cpu_quota(root));
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000");
  EXPECT_EQ(cores(), 3);
}

class FourRanks : public testing::Test {
 protected:
  void SetUp() override {
    if (world.size() != 4) GTEST_SKIP() << "it needs four ranks";
  }

  host::CoreShare share(int first, int count, std::optional<host::CpuQuota> quota = {}) const {
    std::vector<int> allowed(count);
    std::iota(allowed.begin(), allowed.end(), first);
    return host::share_cores(world, allowed, quota);
  }

  Communicator world = Communicator::world();
  int rank = world.rank();
};

TEST_F(FourRanks, ShareEachCoreAmongThoseThatMayRunOnIt) {
  EXPECT_EQ(share(6 * rank, 6).cores, 6);
  EXPECT_EQ(share(0, 18).cores, 4);
  EXPECT_EQ(share(0, 18).reason, "4 ranks share 18 cores");
  EXPECT_EQ(share(0, 2).cores, 1);
  // Three ranks are on one socket, and one is on the other.
  EXPECT_EQ(share(rank < 3 ? 0 : 2000, 12).cores, rank < 3 ? 4 : 12);
  // Each mask overlaps half of the next.
  EXPECT_EQ(share(4 * rank, 8).cores, rank % 3 == 0 ? 6 : 4);
}

TEST_F(FourRanks, ShareTheQuotaOfTheirOwnContainer) {
  EXPECT_EQ(share(16 * rank, 16, {{8.5, 1}}).cores, 2);
  EXPECT_EQ(share(16 * rank, 16, {{8.5, 1}}).reason, "4 ranks share a CPU quota of 8.5 cores");
  EXPECT_EQ(share(0, 64, {{6, hash_of(rank / 2)}}).cores, 3);
  EXPECT_EQ(share(0, 8, {{32, 1}}).cores, 2);
  EXPECT_EQ(share(0, 8, {{0.5, 1}}).cores, 1);
}

TEST_F(FourRanks, AllTakeTheFewestThreadsOfAny) {
  const host::Threads threads = host::choose_threads(world, rank == 2 ? 1 : 3);
  EXPECT_EQ(threads.count, 1);
  if (host::choose_threads(world, 3).count == 3) {  // a serial Kokkos allows only one
    EXPECT_THAT(threads.description, HasSubstr("because run.threads is 1 (rank 2 on "));
  }
}

}  // namespace
}  // namespace whorl::cores_test
