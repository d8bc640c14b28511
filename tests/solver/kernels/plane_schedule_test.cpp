// These tests check the order of the blocks of the GPU's kernel for whole planes. A GPU may run
// them in any order that their Conditions allow, and starts those with lower numbers first.
#include "solver/kernels/fused/plane_schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

namespace whorl::plane_schedule_test {
namespace {

using fused::PlaneSchedule;
using Job = PlaneSchedule::Task;

/// The tasks that have work to do, in the order of their blocks.
std::vector<Job> tasks_of(const PlaneSchedule& schedule, int planes) {
  std::vector<Job> tasks;
  for (unsigned block = 0; block < schedule.blocks(planes); ++block) {
    const Job task = schedule.task_of(block);
    if (task.plane >= 0 && task.plane < planes) tasks.push_back(task);
  }
  return tasks;
}

template <class Check>
void for_each_schedule(const Check& check) {
  for (const PlaneSchedule& schedule :
       {PlaneSchedule{{1, 1, 1}, 1, 3}, {{3, 2, 5}, 1, 3}, {{9, 4, 8}, 2, 5}, {{2, 7, 3}, 3, 9}}) {
    for (const int planes : {1, 2, schedule.ring, schedule.ring + 1, 23}) {
      SCOPED_TRACE(testing::Message() << planes << " planes in a ring of " << schedule.ring);
      check(schedule, planes);
    }
  }
}

TEST(PlaneSchedules, HaveEveryTileOnce) {
  for_each_schedule([](const PlaneSchedule& schedule, int planes) {
    std::map<std::tuple<int, int, int>, int> expected;
    for (int plane = 0; plane < planes; ++plane) {
      for (int part = 0; part < PlaneSchedule::n_parts; ++part) {
        for (int tile = 0; tile < schedule.tiles[part]; ++tile) expected[{plane, part, tile}] = 1;
      }
    }
    std::map<std::tuple<int, int, int>, int> found;
    for (const Job task : tasks_of(schedule, planes)) ++found[{task.plane, task.part, task.tile}];
    EXPECT_EQ(found, expected);
  });
}

TEST(PlaneSchedules, MakeABlockWaitOnlyForBlocksWithLowerNumbers) {
  for_each_schedule([](const PlaneSchedule& schedule, int planes) {
    std::vector<int> counters(Index{PlaneSchedule::n_parts} * planes);
    for (const Job task : tasks_of(schedule, planes)) {
      const PlaneSchedule::Condition condition = schedule.before(task);
      EXPECT_GE(counters.at(condition.counter), condition.count);
      ++counters.at(PlaneSchedule::counter_of(task));
    }
  });
}

/// The block with the highest number that may run always goes next, which is the worst order.
TEST(PlaneSchedules, KeepABufferForOnePartOfOnePlaneAtATimeIfLaterBlocksOvertake) {
  struct Use {
    int plane, part = PlaneSchedule::inverse_y, tiles_done = 0;
  };
  for_each_schedule([](const PlaneSchedule& schedule, int planes) {
    std::vector<Use> buffers;
    buffers.reserve(schedule.ring);
    for (int plane = 0; plane < schedule.ring; ++plane) buffers.push_back({plane});
    std::vector<int> counters(Index{PlaneSchedule::n_parts} * planes);
    const auto may_run = [&](Job task) {
      return counters.at(schedule.before(task).counter) >= schedule.before(task).count;
    };

    for (std::vector<Job> waiting = tasks_of(schedule, planes); !waiting.empty();) {
      const auto task = std::find_if(waiting.rbegin(), waiting.rend(), may_run);
      ASSERT_NE(task, waiting.rend());
      Use& use = buffers.at(task->plane % schedule.ring);
      ASSERT_EQ(std::pair(task->plane, task->part), std::pair(use.plane, use.part));
      if (++use.tiles_done == schedule.tiles[use.part]) {
        use = use.part == PlaneSchedule::forward_y ? Use{use.plane + schedule.ring}
                                                   : Use{use.plane, use.part + 1};
      }
      ++counters.at(PlaneSchedule::counter_of(*task));
      waiting.erase(std::next(task).base());
    }
  });
}

}  // namespace
}  // namespace whorl::plane_schedule_test
