// These tests give the queue of compilations a stand-in for NVRTC.
#include "solver/cuda/compile_queue.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <set>

#include "core/error.hpp"

namespace whorl::compile_queue_test {
namespace {

/// The first three compilations wait for one another, which only three threads can get past.
TEST(CompileQueue, CompilesEachProgramOnceAndSideBySideUpToItsLimit) {
  std::latch have_begun(3);
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::atomic<int> compilations = 0;
  cuda::CompileQueue queue(3, [&](const cuda::Program& program) {
    if (++compilations <= 3) have_begun.arrive_and_wait();
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    return cuda::Image{program.file.front()};
  });

  const std::string names = "abcadefgbh";
  std::vector<std::shared_future<cuda::Image>> images;
  for (const char name : names) images.push_back(queue.add({{name}, {}}));
  std::string results;
  for (const auto& image : images) results += image.get().front();
  EXPECT_EQ(results, names);
  EXPECT_EQ(compilations, 8);
  EXPECT_EQ(threads.size(), 3);
}

TEST(CompileQueue, AFailureReachesOnlyThoseWhoWaitForThatProgram) {
  cuda::CompileQueue queue(1, [](const cuda::Program& program) {
    if (program.file == "bad") throw Failure("it is bad");
    return cuda::Image{'x'};
  });
  const auto bad = queue.add({"bad", {}});
  EXPECT_EQ(queue.add({"good", {}}).get(), cuda::Image{'x'});
  EXPECT_THROW(bad.get(), Failure);
}

}  // namespace
}  // namespace whorl::compile_queue_test
