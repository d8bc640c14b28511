// These tests give the self-test fast plans that go wrong in the ways that cuFFT's plans have.
#include "solver/backend/self_test.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "solver/host/host.hpp"

namespace whorl::self_test_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

enum class Fault { none, round_off, no_load, lost_element, swapped_pair, nan, no_plan };

/// A plan that adds each element to its neighbour.
struct Plan {
  Fault fault;
};

class SelfTests : public testing::TestWithParam<Precision> {
 protected:
  /// More than the check's loop covers in one stride.
  static constexpr Index size = 300'000;

  /// The fault of the plan that `check` chooses, between a sound one and one with `fault`.
  Fault chosen(SelfTest& check, Fault fault, bool demanded = false) const {
    return with_real(GetParam(), [&]<class Real>(Real) {
      const Buffer<Real> source(*backend, size + 1);
      const Buffer<Real> destination(*backend, size);
      const auto make_fast = [&] {
        if (fault == Fault::no_plan) throw Failure("there is no such plan");
        return std::make_unique<Plan>(fault);
      };
      Plan plain{Fault::none};
      const auto fast = check.admit<Plan>(
          "test pass", {"callbacks", demanded, make_fast}, plain, GetParam(),
          {source.bytes(), destination.bytes()},
          [&](Plan& plan) { run(plan.fault, source.data(), destination.data()); });
      return (fast ? *fast : plain).fault;
    });
  }

  template <class Real>
  static void run(Fault fault, const Real* source, Real* destination) {
    using Limits = std::numeric_limits<Real>;
    constexpr Index victim = size - 2;
    for (Index i = 0; i < size; ++i) {
      if (fault == Fault::lost_element && i == victim) continue;
      destination[i] = fault == Fault::no_load ? 0 : source[i] + source[i + 1];
      if (fault == Fault::round_off) destination[i] *= 1 + 4 * Limits::epsilon();
    }
    if (fault == Fault::swapped_pair) std::swap(destination[victim], destination[0]);
    if (fault == Fault::nan) destination[victim] = Limits::quiet_NaN();
  }

  void expect_fall_back(Fault fault, const std::string& reason) const {
    SelfTest check(*backend);
    EXPECT_EQ(chosen(check, fault), Fault::none);
    EXPECT_THAT(check.take_notes(),
                ElementsAre(AllOf(HasSubstr("test pass cannot use callbacks"),
                                  HasSubstr("takes a slower path"), HasSubstr(reason))));
    EXPECT_THAT(check.take_notes(), IsEmpty());
  }

  std::unique_ptr<Backend> backend = host::make_backend();
};

TEST_P(SelfTests, AFastPlanThatAgreesToRoundOffIsChosen) {
  SelfTest check(*backend);
  EXPECT_EQ(chosen(check, Fault::round_off), Fault::round_off);
  EXPECT_THAT(check.take_notes(), IsEmpty());
}

TEST_P(SelfTests, EachNoteIsGivenOnce) {
  SelfTest check(*backend);
  for (const char* text : {"first", "second", "first"}) check.note(text);
  EXPECT_THAT(check.take_notes(), ElementsAre("first", "second"));
  check.note("second");
  EXPECT_THAT(check.take_notes(), IsEmpty());
}

TEST_P(SelfTests, OneThatSkipsItsLoadFallsBack) { expect_fall_back(Fault::no_load, "differs"); }

TEST_P(SelfTests, OneThatSkipsASingleStoreFallsBack) {
  expect_fall_back(Fault::lost_element, "differs");
}

TEST_P(SelfTests, OneThatSwapsTwoElementsFallsBack) {
  expect_fall_back(Fault::swapped_pair, "differs");
}

TEST_P(SelfTests, OneThatGivesNanFallsBack) { expect_fall_back(Fault::nan, "differs"); }

TEST_P(SelfTests, OneThatCannotBeMadeFallsBack) {
  expect_fall_back(Fault::no_plan, "no such plan");
}

TEST_P(SelfTests, OneThatUpdatesItsSourceWronglyFallsBack) {
  const Buffer<double> source(*backend, 8);
  const Buffer<double> destination(*backend, 8);
  const auto is_admitted = [&](Fault fault) {
    SelfTest check(*backend);
    Plan plain{Fault::none};
    const auto update = [&](Plan& plan) {
      if (plan.fault == Fault::none) source.data()[5] = 0;
    };
    return check.admit<Plan>(
               "update", {"a kernel", false, [&] { return std::make_unique<Plan>(fault); }}, plain,
               GetParam(), {source.bytes(), destination.bytes(), {}, {}, true}, update) != nullptr;
  };
  EXPECT_TRUE(is_admitted(Fault::none));
  EXPECT_FALSE(is_admitted(Fault::lost_element));
}

TEST_P(SelfTests, AFaultIsAnErrorIfTheFastPlanIsDemanded) {
  SelfTest check(*backend);
  EXPECT_EQ(chosen(check, Fault::round_off, true), Fault::round_off);
  for (const Fault fault : {Fault::no_load, Fault::lost_element, Fault::nan, Fault::no_plan}) {
    EXPECT_THAT([&] { chosen(check, fault, true); },
                ThrowsMessage<Failure>(HasSubstr("test pass cannot use callbacks")));
  }
}

INSTANTIATE_TEST_SUITE_P(, SelfTests, testing::Values(Precision::float64, Precision::float32),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace whorl::self_test_test
