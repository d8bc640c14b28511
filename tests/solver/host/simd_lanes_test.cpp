// These tests compare functions of SIMD vectors with those of single numbers. This file is
// optimised, so that they run with the instructions that the solver uses.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "core/hash.hpp"
#include "physics/damping.hpp"
#include "physics/phi_functions.hpp"
#include "solver/backend/instruction_set.hpp"
#include "solver/backend/wide_lanes.hpp"

namespace whorl::simd_lanes_test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Applies `Function` to a vector of reals, in double precision as the update does.
template <class Real, int N, class Function>
void apply_to_vector(Real* values) {
  using Number = Lanes<Real, N>;
  static_cast<Number>(Function{}(static_cast<Wide<Number>>(Number::at(values)))).put(values);
}

/// Returns the function of each value. Neighbouring values share a vector.
template <class Real, class Function>
std::vector<Real> in_lanes(std::vector<Real> values, Function /*function*/) {
  const std::size_t count = values.size();
  values.resize(count + most_mode_lanes);
  with_instruction_set([&]<InstructionSet Set>() {
    constexpr int lanes = vector_bytes(Set) / sizeof(Real);
    for (std::size_t i = 0; i < count; i += lanes) {
      CompiledFor<Set, apply_to_vector<Real, lanes, Function>>::call(&values[i]);
    }
  });
  values.resize(count);
  return values;
}

struct Exp {
  auto operator()(const auto& x) const { return exp(x); }
};

template <class Real>
void expect_exp_within_an_ulp(double lowest, double highest) {
  std::vector<Real> x(20000);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = static_cast<Real>(std::lerp(lowest, highest, std::abs(uniform(hash_of(i, 0)))));
  }
  const std::vector<Real> y = in_lanes(x, Exp{});
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Real expected = std::exp(x[i]);
    ASSERT_GE(y[i], std::nextafter(expected, Real{0})) << x[i];
    ASSERT_LE(y[i], std::nextafter(expected, 2 * expected)) << x[i];
  }
}

TEST(SimdLanes, ExpIsWithinOneUnitInTheLastPlace) {
  expect_exp_within_an_ulp<double>(-708, 709);
  expect_exp_within_an_ulp<double>(-2, 2);
  expect_exp_within_an_ulp<double>(-1e-8, 1e-8);
  expect_exp_within_an_ulp<float>(-87, 88);
  expect_exp_within_an_ulp<float>(-2, 2);
}

TEST(SimdLanes, ExpIsOneAtZeroAndZeroOrInfiniteOutOfRange) {
  EXPECT_EQ(in_lanes<double>(
                {0.0, -0.0, -708.1, 709.1, -746, 1e5, -1e18, 1e300, -infinity, infinity}, Exp{}),
            (std::vector<double>{1, 1, 0, infinity, 0, infinity, 0, infinity, 0, infinity}));
  EXPECT_EQ(in_lanes<float>({0, -105, 89, -1e30F}, Exp{}),
            (std::vector<float>{1, 0, std::numeric_limits<float>::infinity(), 0}));
}

TEST(SimdLanes, ExpKeepsANanOfEitherSignInItsOwnLane) {
  const std::vector<double> y = in_lanes<double>({std::nan(""), 0, -std::nan(""), 0}, Exp{});
  EXPECT_TRUE(std::isnan(y[0]));
  EXPECT_TRUE(std::isnan(y[2]));
  EXPECT_EQ(y[1], 1);
  EXPECT_EQ(y[3], 1);
}

/// `tolerance` is relative, and is for Lanes of doubles. WideLanes are compared as floats.
template <class Function>
void expect_as_for_one_number(const std::vector<double>& x, Function function, double tolerance) {
  const std::vector<float> narrow(x.begin(), x.end());
  const std::vector<double> of_doubles = in_lanes(x, function);
  const std::vector<float> of_floats = in_lanes(narrow, function);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double expected = function(x[i]);
    EXPECT_NEAR(of_doubles[i], expected, tolerance * expected) << x[i];
    EXPECT_FLOAT_EQ(of_floats[i], static_cast<float>(function(double{narrow[i]}))) << x[i];
  }
}

template <int K>
struct Phi {
  auto operator()(const auto& z) const { return phi_functions(z)[K]; }
};

/// Neighbouring lanes are on either side of z = 0.5, where the method changes. Just above it, the
/// recurrence magnifies the last bit of the exponential 40 times in phi_3.
TEST(SimdLanes, PhiFunctionsAreThoseOfOneNumber) {
  const std::vector<double> z{0, 0.5, 1e-300, 3, 0.4999, 700, 1e-9, 1e4, 0.1, 1e30, 0.25, 0.51};
  expect_as_for_one_number(z, Phi<0>{}, 1e-15);
  expect_as_for_one_number(z, Phi<1>{}, 1e-15);
  expect_as_for_one_number(z, Phi<2>{}, 4e-15);
  expect_as_for_one_number(z, Phi<3>{}, 2e-14);
}

template <int Order>
struct DecayRate {
  auto operator()(const auto& k2) const {
    return Damping{.viscosity = 1e-3, .hyperviscosity = 1e-7, .drag = 0.3, .drag_order = Order}
        .rate(k2);
  }
};

TEST(SimdLanes, DragIsThatOfOneNumberAndSparesTheMeanFlow) {
  const std::vector<double> k2{0, 1, 0.01, 0, 7.5, 1e6, 2, 0, 300};
  expect_as_for_one_number(k2, DecayRate<0>{}, 1e-15);
  expect_as_for_one_number(k2, DecayRate<1>{}, 1e-15);
  expect_as_for_one_number(k2, DecayRate<4>{}, 1e-15);
  EXPECT_EQ(in_lanes(k2, DecayRate<1>{}).front(), 0);
}

}  // namespace
}  // namespace whorl::simd_lanes_test
