// These tests check [parameters], and [define] in the formulas of initial fields and forces.
#include <gmock/gmock.h>

#include "tests/app/decks.hpp"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string deck_with_parameters = R"toml([parameters]
nu = "1 / Re"
Re = 400
N = 8
[grid]
n = ["2 * N", "N", 1]
[physics]
viscosity = "nu"
[time]
end = 1
)toml";

double viscosity_of(const Settings& settings) {
  return describe_equations(settings.problem).damping.viscosity;
}

TEST(Parameters, TheFullDeckKeepsTheirFormulasSoThatOverridesReachThem) {
  const Settings first = settings_of({}, deck_with_parameters);
  EXPECT_EQ(viscosity_of(first), 1.0 / 400);
  EXPECT_THAT(first.full_deck, HasSubstr("\nn = [\"2 * N\", \"N\", 1]  # = [16, 8, 1]\n"));
  EXPECT_THAT(first.evaluated_deck, HasSubstr("\nviscosity = 0.0025\n"));
  EXPECT_EQ(settings_of({}, first.full_deck).full_deck, first.full_deck);
  EXPECT_EQ(viscosity_of(settings_of({"parameters.Re=800"}, first.full_deck)), 1.0 / 800);
}

TEST(Parameters, AreToldFromTheUnitsOfACadence) {
  const auto cadence = [](const std::string& text) {
    const Cadence every =
        settings_of({"parameters.h=0.5", "output.series.every=" + text}, deck_with_parameters)
            .output.tables.front()
            .schedule.every;
    return std::pair(every.unit, every.every);
  };
  EXPECT_EQ(cadence("N steps"), std::pair(Cadence::Unit::steps, 8.0));
  EXPECT_EQ(cadence("4*h"), std::pair(Cadence::Unit::time, 2.0));
  EXPECT_EQ(cadence("4 h"), std::pair(Cadence::Unit::wall, 14400.0));
}

TEST(Parameters, AMistakeInOneIsReportedOnlyThere) {
  const auto mistakes = [](const std::string& assignment) {
    return mistakes_of({assignment}, deck_with_parameters);
  };
  EXPECT_EQ(mistakes("parameters.Re=2*nu"),
            "command line: parameters.Re: the definition is circular: Re -> nu -> Re\n"
            "    2*nu\n      ^");
  EXPECT_EQ(mistakes("parameters.Re=0"),
            "a.toml:2: parameters.nu must be a number, not \"1 / Re\": it is not finite");
  EXPECT_EQ(mistakes("parameters.Re=[1]"), "command line: parameters.Re must be a number, not [1]");
  EXPECT_EQ(mistakes("parameters.Re=-2"),
            "a.toml:8: physics.viscosity must be at least 0, not \"nu\", which is -0.5");
}

TEST(Parameters, CannotTakeANameThatHasAMeaning) {
  for (const std::string name : {"pi", "x", "k", "Lx", "sin", "u", "ux", "pressure", "a-b", "_a"}) {
    EXPECT_THAT(mistakes_of({"parameters." + name + "=1"}), HasSubstr("cannot be called " + name));
    EXPECT_THAT(mistakes_of({"define." + name + "=1"}), HasSubstr("cannot be called " + name));
  }
  EXPECT_THAT(mistakes_of({"parameters.a=1", "define.a=2"}), HasSubstr("already a parameter"));
}

TEST(Parameters, AndDefinitionsEarnANoticeIfUnused) {
  EXPECT_THAT(settings_of({"parameters.a=1", "parameters.c=2", "define.f=c*x", "define.g=y",
                           "initial.u={kind=\"formula\", value=[0, \"f\", 0]}"})
                  .notices,
              ElementsAre(HasSubstr("parameters.a has no effect"), HasSubstr("define.g has no")));
}

TEST(Parameters, AndDefinitionsAndFieldsAreLimitedInNumber) {
  for (const auto& [table, most] :
       {std::pair{"parameters", 1000}, {"define", 1000}, {"fields", 32}}) {
    std::string text = fmt::format("{}[{}]\n", sound_deck, table);
    for (int i = 0; i <= most; ++i) text += fmt::format("a{} = 1\n", i);
    EXPECT_EQ(mistakes_of({}, text),
              fmt::format("a.toml:11: [{}] can have up to {} names", table, most));
  }
}

TEST(Definitions, AMistakeInOneIsNotRepeatedWhereItIsUsed) {
  EXPECT_EQ(
      mistakes_of({"initial.u={kind=\"formula\", value=\"w\"}"},
                  sound_deck + "[define]\nw = \"1 + vector(y, 0, 0)\"\n"),
      "a.toml:12: define.w: cannot add a vector to a scalar\n    1 + vector(y, 0, 0)\n      ^");
}

}  // namespace
}  // namespace whorl::test
