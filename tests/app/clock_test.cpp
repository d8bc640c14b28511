#include "app/time/clock.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

#include "core/error.hpp"
#include "io/deck/cadence.hpp"

namespace whorl {
namespace {

TimeSettings fixed(double dt, double end) { return {end, {}, dt, 0, 0, {}}; }

Clock finished(const TimeSettings& settings) {
  Clock clock(settings);
  while (!clock.is_finished()) clock.advance(clock.choose_dt(0));
  return clock;
}

TEST(Clock, TheLastStepIsShortenedToLandOnTheEnd) {
  const Clock clock = finished(fixed(0.3, 1));
  EXPECT_EQ(clock.step(), 4);
  EXPECT_EQ(clock.time(), 1);
  EXPECT_NEAR(clock.dt(), 0.1, 1e-15);
}

TEST(Clock, RoundOffAddsNoStepHoweverManyThereAre) {
  for (const auto& [dt, steps] :
       {std::pair{0.1, 10}, {0.01, 1000}, {1e-4, 1'000'000}, {3e-6, 20'000'000}}) {
    const Clock clock = finished(fixed(dt, dt * steps));
    EXPECT_EQ(clock.step(), steps);
    EXPECT_EQ(clock.time(), dt * steps);
  }
}

TEST(Clock, ATinyRemainderCountsAsArrived) {
  EXPECT_EQ(finished(fixed(0.5, 1 + 1e-10)).step(), 2);
  EXPECT_EQ(finished(fixed(0.5, 1 + 1e-8)).step(), 3);
}

TEST(Clock, StepsOrEndWhicheverComesFirst) {
  TimeSettings settings = fixed(0.25, 1);
  settings.steps = 3;
  EXPECT_EQ(finished(settings).time(), 0.75);
  settings.steps = 30;
  EXPECT_EQ(finished(settings).step(), 4);
}

TEST(Clock, TheAdaptiveStepFollowsTheCrossingRateUpToItsLimit) {
  Clock clock({100, {}, {}, 0.5, 0.1, {}});
  EXPECT_EQ(clock.choose_dt(50), 0.01);
  EXPECT_EQ(clock.choose_dt(1), 0.1);
  EXPECT_EQ(clock.choose_dt(0), 0.1);
}

TEST(Clock, AStepThatKeepsShrinkingIsABlowUp) {
  Clock clock({100, {}, {}, 0.5, 0.1, {}});
  clock.choose_dt(50);
  EXPECT_NO_THROW(clock.choose_dt(4e7));
  EXPECT_THROW(clock.choose_dt(6e7), BlowUp);
  EXPECT_THROW(clock.choose_dt(std::numeric_limits<double>::quiet_NaN()), BlowUp);
  EXPECT_THROW(Clock({100, {}, {}, 0.5, 0.1, 0}).choose_dt(std::numeric_limits<double>::infinity()),
               BlowUp);
}

TEST(Clock, AStepThatCannotMoveTheTimeOnIsABlowUp) {
  Clock clock({100, {}, {}, 0.5, 0.1, 0});
  clock.advance(30);
  EXPECT_THROW(clock.choose_dt(1e70), BlowUp);
}

TEST(Clock, TheAdaptiveStepResolvesTheFastestWave) {
  EXPECT_EQ(Clock({100, {}, {}, 0.5, 0.1, {}}, 8).choose_dt(1), 0.025);
}

std::vector<Index> steps_due(Cadence cadence, double dt, double end) {
  std::vector<Index> steps;
  Moment before;
  for (Clock clock(fixed(dt, end)); !clock.is_finished();) {
    clock.advance(clock.choose_dt(0));
    const Moment now{clock.step(), clock.time(), 7.0 * static_cast<double>(clock.step())};
    if (cadence.is_due(std::exchange(before, now), now)) steps.push_back(now.step);
  }
  return steps;
}

TEST(Cadence, IsDueAtTheFirstStepOnOrAfterEachMultiple) {
  EXPECT_EQ(steps_due({Cadence::Unit::time, 0.3}, 0.1, 1), (std::vector<Index>{3, 6, 9}));
  EXPECT_EQ(steps_due({Cadence::Unit::time, 0.9}, 0.3, 2), (std::vector<Index>{3, 6}));
  EXPECT_EQ(steps_due({Cadence::Unit::time, 0.25}, 0.1, 1), (std::vector<Index>{3, 5, 8, 10}));
  EXPECT_EQ(steps_due({Cadence::Unit::time, 0.01}, 0.5, 1), (std::vector<Index>{1, 2}));
  EXPECT_EQ(steps_due({Cadence::Unit::steps, 4}, 0.1, 1), (std::vector<Index>{4, 8}));
  EXPECT_EQ(steps_due({Cadence::Unit::wall, 30}, 0.1, 1), (std::vector<Index>{5, 9}));
  EXPECT_TRUE(steps_due({}, 0.1, 1).empty());
}

}  // namespace
}  // namespace whorl
