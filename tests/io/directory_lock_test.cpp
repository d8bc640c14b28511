// A process on another node is played by writing its lock file, without holding flock on it.
#include "io/file/directory_lock.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "core/error.hpp"

namespace whorl {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Lock : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "whorl-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    directory = name;
  }
  void TearDown() override { std::filesystem::remove_all(directory); }

  void beat_elsewhere(int count) const {
    replace_file(file(), fmt::format("node7 boot/pid 42 {}\n", count));
  }
  Path file() const { return directory / ".whorl-lock"; }

  static void never_waits(const std::string& /*holder*/) { FAIL() << "it waited"; }

  Path directory;
};

TEST_F(Lock, LeavesNoTrace) {
  {
    const DirectoryLock lock(directory / "a/b", never_waits);
  }
  EXPECT_TRUE(std::filesystem::is_empty(directory));
}

TEST_F(Lock, AHolderOnThisMachineIsKnownAtOnce) {
  const DirectoryLock first(directory, never_waits);
  EXPECT_THROW(DirectoryLock(directory, never_waits), BadInput);
  EXPECT_TRUE(std::filesystem::exists(file()));
}

TEST_F(Lock, WhatADeadHolderLeftOnThisMachineNeedsNoWaiting) {
  std::string left;
  {
    const DirectoryLock first(directory, never_waits);
    left = read_start(file(), 1000);
  }
  replace_file(file(), left);
  EXPECT_NO_THROW(DirectoryLock(directory, never_waits));
}

TEST_F(Lock, AHolderElsewhereIsKnownByItsBeat) {
  beat_elsewhere(1);
  EXPECT_THAT(
      [&] { const DirectoryLock lock(directory, [&](const std::string&) { beat_elsewhere(2); }); },
      ThrowsMessage<BadInput>(HasSubstr("in use by process 42 on node7")));
  EXPECT_EQ(read_start(file(), 1000), "node7 boot/pid 42 2\n");
}

TEST_F(Lock, AHolderElsewhereThatHasGoneQuietIsReplaced) {
  beat_elsewhere(1);
  std::string watched;
  const DirectoryLock lock(directory, [&](const std::string& holder) { watched = holder; }, 0.2);
  EXPECT_EQ(watched, "process 42 on node7");
  EXPECT_THAT(read_start(file(), 1000), HasSubstr(fmt::format(" {} ", getpid())));
}

TEST_F(Lock, TheHolderKeepsBeating) {
  const DirectoryLock lock(directory, never_waits);
  const std::string first = read_start(file(), 1000);
  for (int look = 0; look < 3000 && read_start(file(), 1000) == first; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  EXPECT_NE(read_start(file(), 1000), first);
}

}  // namespace
}  // namespace whorl
