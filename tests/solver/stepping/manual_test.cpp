// The equation set that docs/adding-equations.md shows, which CMake copies out of that page.
#include <gtest/gtest.h>

#include "physics/equations.hpp"
#include "solver/backend/lanes.hpp"
#include "voigt.hpp"

namespace whorl::manual_test {
namespace {

static_assert(EquationSet<Voigt, float> && EquationSet<Voigt, double>);

/// With only the stress xy, the force on a wave along x is -i kx stress, along y.
template <class Real>
Real voigt_force() {
  Voigt set;
  set.alpha = 0.5;
  return set.nonlinear(Mode<Real>{{2, 0, 0}, 4}, {{{}, {}, {3, 0}, {}, {}}})[1].im;
}

TEST(Manual, TheExampleOfAnEquationSetWorksOnOneModeAndInLanes) {
  EXPECT_EQ(voigt_force<double>(), -3);
  EXPECT_TRUE(all_equal(voigt_force<Lanes<float>>(), Lanes<float>(-3)));
}

}  // namespace
}  // namespace whorl::manual_test
