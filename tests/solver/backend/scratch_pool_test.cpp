// Scratch components are never lent twice, and come back when their handle goes.
#include "solver/backend/scratch_pool.hpp"

#include <gtest/gtest.h>

#include <optional>

#include "tests/support/simulation.hpp"

namespace whorl::scratch_pool_test {
namespace {

TEST(ScratchPool, LendsEachComponentOnceUntilItsHandleGoes) {
  ScratchPool pool({3, 6});
  std::optional<ScratchComponents> first(pool.borrow(3));
  const ScratchComponents second = pool.borrow(2);
  EXPECT_EQ(first->first(), 3);
  EXPECT_EQ(second.first(), 6);
  EXPECT_THROW((void)pool.borrow(2), Failure);
  first.reset();
  EXPECT_EQ(pool.borrow(3).first(), 3);
}

using SolverScratch = MachineTest<>;

TEST_P(SolverScratch, IsZeroWhenLentAndKeepsAStepFromOverwritingIt) {
  const Problem problem{uneven_box({12, 10, 11}), NavierStokes{{.viscosity = 0.02}}};
  TestSimulation flow(backend(), problem);
  flow.set(random_flow(problem.grid));
  flow.advance(0.01, 1);
  const Spectrum before = flow.get();
  {
    const ScratchComponents scratch = flow->borrow_scratch(3);
    EXPECT_EQ(energy(read_modes(flow->state(), Communicator::self(), {scratch.first(), 3})), 0);
    EXPECT_THROW(flow->step(0.01), Failure);
    EXPECT_EQ(flow.get(), before);
  }
  EXPECT_TRUE(flow->step(0.01).finite);
}

INSTANTIATE_TEST_SUITE_P(, SolverScratch, testing::ValuesIn(machines),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::scratch_pool_test
