#include <gmock/gmock.h>

#include "tests/app/decks.hpp"

namespace whorl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Deck, EveryMistakeIsReportedAtOnceInTheOrderOfTheFile) {
  EXPECT_EQ(mistakes_of({"run.precison=single"}, R"([grid]
n = 0
[physics]
viscocity = 0.01
[initial.u]
kind = "abc"
amplitude = 2
[time]
scheme = "euler"
)"),
            R"(6 mistakes:
a.toml:2: grid.n must be from 1 to 1048576, not 0
a.toml:4: unknown key physics.viscocity; did you mean physics.viscosity?
a.toml:7: initial.u.amplitude does not apply with initial.u.kind = "abc"
a.toml:8: time.end is required: the time to finish at, unless steps is given (a number)
a.toml:9: time.scheme must be "auto", "rk4", "rk3" or "etdrk4", not "euler"
command line: unknown key run.precison; did you mean run.precision?)");
}

TEST(Deck, BrokenTomlIsReportedWithItsLine) {
  EXPECT_THAT(mistakes_of({}, "[time]\nscheme = rk4\n"),
              AllOf(StartsWith("a.toml:2:"), HasSubstr("quotes")));
}

TEST(Deck, AKeyInTheWrongTableIsPointedToTheRightOne) {
  EXPECT_THAT(mistakes_of({"viscosity=1"}), HasSubstr("did you mean physics.viscosity?"));
  EXPECT_THAT(mistakes_of({"output.series=1"}), HasSubstr("did you mean output.series.every?"));
  EXPECT_THAT(mistakes_of({}, sound_deck + "[outptu]\n"),
              HasSubstr("a.toml:11: unknown key outptu"));
}

TEST(Deck, ASymbolIsPointedToTheKeyThatItStandsFor) {
  for (const auto& [symbol, key] : {std::pair<std::string, std::string>{"nu", "viscosity"},
                                    {"eta", "resistivity"},
                                    {"Omega", "rotation"},
                                    {"N2", "stratification"},
                                    {"kappa", "diffusivity"},
                                    {"B0", "mean_field"}}) {
    EXPECT_THAT(mistakes_of({"physics." + symbol + "=1"}),
                HasSubstr("did you mean physics." + key + "?"));
  }
  EXPECT_THAT(mistakes_of({"physics.Re=100"}), HasSubstr("`whorl keys` lists them all"));
}

TEST(Deck, AWallLimitMayBeWrittenAsForABatchSystem) {
  EXPECT_EQ(settings_of({"run.wall_limit=12:08:09"}).run.wall_limit, 43689);
  EXPECT_EQ(settings_of({"run.wall_limit=2-01:00:00"}).run.wall_limit, 176400);
}

TEST(Deck, OptionsOfAnOutputWithoutACadenceEarnANote) {
  EXPECT_THAT(settings_of({"output.slices.axis=x"}).notices,
              testing::ElementsAre("no slices are written without output.slices.every"));
  EXPECT_TRUE(settings_of({"output.slices.axis=x", "output.slices.every=never"}).notices.empty());
}

TEST(Deck, BadValuesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"grid.n=[8,8]", "three as [x, y, z]"},
      {"grid.n=8,8,1", "a list takes brackets"},
      {"physics.viscosity=10**-3", "write a power with ^"},
      {"forcing.u={kind=\"formula\",value=[\"sin(t)\",0,0]}", "time goes in a force's envelope"},
      {"run.wall_limit=30:00", "\"12:00:00\""},
      {"run.wall_limit=1:00:00:00", "\"12:00:00\""},
      {"grid.n=8.5", "a whole number"},
      {"grid.n=1e10", "too large"},
      {"grid.length=[1,0,1]", "above 0"},
      {"physics.viscosity=-1", "at least 0"},
      {"physics.viscosity=nan", "not finite"},
      {"physics.viscosity=1/0", "not finite"},
      {"physics.viscosity=0,01", "decimals take a point"},
      {"physics.viscosity=1/Re", "cannot read \"Re\""},
      {"physics.viscosity=true", "a number, not true"},
      {"initial.u={kind=\"formula\",value=[\"x\",\"y\"]}", "a list of 3 formulas"},
      {"initial.u={kind=\"formula\",value=[\"t\",0,0]}", "knows x, y, z, Lx, Ly, Lz and pi"},
      {"initial.u={kind=\"formula\",value=[\"x=1?1:0\",0,0]}", "use =="},
      {"initial.u=3", "did you mean initial.u.kind?"},
      {"output.series.every=0", "above 0"},
      {"output.series.every=1.5 steps", "\"N steps\""},
      {"output.series.every=3 weeks", "\"30 min\""},
      {"output.series.times=[]", "a list of 1 to 4096 times"},
      {"output.series={start=2,stop=1}", "stop must be at least output.series.start = 2"},
      {"output.series={every=2,times=[1]}", "every does not apply with output.series.times"},
      {"time.align=0", "above 0, or \"outputs\""},
      {"output.checkpoints.keep=-1", "a count or \"all\""},
      {"run.device=gpu:x", "\"gpu:N\""},
      {"run.ranks=[-1,-2]", "at least 1"},
      {"time.min_dt=1", "above time.max_dt"}};
  for (const auto& [assignment, complaint] : cases) {
    EXPECT_THAT(mistakes_of({assignment}),
                AllOf(StartsWith("command line: "), HasSubstr(complaint)))
        << assignment;
  }
}

TEST(Deck, AFixedStepAndACflNumberExcludeEachOther) {
  EXPECT_EQ(mistakes_of({}, sound_deck + "dt = 0.01\n"),
            "a.toml:10: time.cfl does not apply with time.dt = 0.01");
  EXPECT_THAT(mistakes_of({"time.dt=0.01", "time.cfl=0.3"}), HasSubstr("time.cfl does not apply"));
}

TEST(Deck, NumbersMayBeFormulasAndWordsAnyCase) {
  const Settings settings = settings_of({"grid.n=128.0", "grid.length=[2*pi, _pi, max(1,3)]",
                                         "physics.viscosity=1/1600", "time.scheme=RK3"});
  EXPECT_EQ(settings.problem.grid.n, (Vec3<int>{128, 128, 128}));
  EXPECT_EQ(settings.problem.grid.length, (Vec3<double>{2 * pi, pi, 3}));
  EXPECT_EQ(describe_equations(settings.problem).damping.viscosity, 1.0 / 1600);
  EXPECT_EQ(settings.problem.scheme, Scheme::rk3);
}

TEST(Deck, CadencesComeInThreeUnits) {
  const auto expect = [](const std::string& text, Cadence::Unit unit, double every) {
    const Cadence cadence =
        settings_of({"output.series.every=" + text}).output.tables.front().schedule.every;
    EXPECT_EQ(std::pair(cadence.unit, cadence.every), std::pair(unit, every)) << text;
  };
  expect("0.25", Cadence::Unit::time, 0.25);
  expect("2*pi", Cadence::Unit::time, 2 * pi);
  expect("1 step", Cadence::Unit::steps, 1);
  expect("20steps", Cadence::Unit::steps, 20);
  expect("90 s", Cadence::Unit::wall, 90);
  expect("30 min", Cadence::Unit::wall, 1800);
  expect("1.5 h", Cadence::Unit::wall, 5400);
  expect("Never", Cadence::Unit::never, 0);
}

TEST(Deck, TheFullDeckReadsBackAsItself) {
  const Settings first = settings_of(
      {"initial.u.1.kind=formula", "initial.u.1.value=[sin(y), 0, 1e-3]", "physics.viscosity=1/3",
       "output.directory=a \"b\"\\c", "output.checkpoints.keep=all", "run.device=gpu:1",
       "run.ranks=[2,3]", "output.series.every=100 s", "time.steps=1e12"});
  const Settings second = settings_of({}, first.full_deck);
  EXPECT_EQ(second.full_deck, first.full_deck);
  EXPECT_EQ(describe_equations(second.problem).damping.viscosity, 1.0 / 3);
  EXPECT_EQ(second.output.directory, "a \"b\"\\c");
  EXPECT_EQ(second.initial.at("u").size(), 2);
  EXPECT_EQ(second.time.steps, 1'000'000'000'000);
}

}  // namespace
}  // namespace whorl::test
