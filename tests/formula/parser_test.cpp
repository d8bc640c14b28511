// These tests check the syntax of formulas, and the limits on their size.
#include <numbers>

#include "tests/formula/workbench.hpp"

namespace whorl::test {
namespace {

TEST(Parser, OperatorsBindAsInRelease01) {
  const std::vector<std::pair<std::string, double>> cases{{"1 + 2 * 3", 7},
                                                          {"8 / 4 / 2", 1},
                                                          {"1 - 2 - 3", -4},
                                                          {"-2^2", -4},
                                                          {"2^-1", 0.5},
                                                          {"2^3^2", 512},
                                                          {"2^-1^2 * 3", 1.5},
                                                          {"1 - -2", 3},
                                                          {"+1 * +2", 2},
                                                          {"3 > 2 > 1", 0},
                                                          {"0 == 0 < 2", 1},
                                                          {"1 + 1 == 2", 1},
                                                          {"1 || 0 && 0", 1},
                                                          {"1 ? 2 : 3 + 4", 2},
                                                          {"0 ? 1 : 0 ? 2 : 3", 3},
                                                          {"1 ? 0 ? 1 : 2 : 3", 2},
                                                          {"2 * (0 ? 1 : 2)", 4},
                                                          {"0.5 && 1", 0},
                                                          {"x && 1", 1},
                                                          {"atan2(-0, -1)", -std::numbers::pi}};
  for (const auto& [text, value] : cases) EXPECT_EQ(Workbench().value(text), value) << text;
}

TEST(Parser, NumbersComeInEveryUsualForm) {
  for (const char* text : {"50", "50.", "050.0", ".5e2", "5.e1", "5E+1", "500e-1"}) {
    EXPECT_EQ(Workbench().value(text), 50) << text;
  }
}

TEST(Parser, PastedSpacesAndLineBreaksAreWhiteSpace) {
  EXPECT_EQ(Workbench().value("\ufeff\n max (1,\u00a02)\r\n\t+\u2009 3\u202f*\u200b4\u3000"), 14);
}

TEST(Parser, LongFlatFormulasNeedNoDepth) {
  EXPECT_EQ(Workbench().value("z" + repeated("+z", 7999)), 8000 * 2.5);
  EXPECT_EQ(Workbench().value(repeated("x<0?1:", 2600) + "7"), 7);
  EXPECT_EQ(Workbench().value("sum(1" + repeated(",1", 7000) + ")"), 7001);
}

TEST(Parser, DepthAndLengthHaveLimits) {
  EXPECT_EQ(Workbench().value(repeated("abs(", 256) + "z" + repeated(")", 256)), 2.5);
  for (const char* level : {"(", "sin(", "-", "2^", "1?"}) {
    EXPECT_THAT(Workbench().mistake(repeated(level, 3000) + "1"), HasSubstr("up to 256 levels"));
  }
  EXPECT_THAT(Workbench().mistake(repeated("1+", 8000) + "1"), HasSubstr("16000 characters"));
}

TEST(Definitions, ThatEachUseTheLastTwiceTakeLinearRoom) {
  Workbench bench;
  bench.define("d0", "x");
  for (int i = 1; i <= 20000; ++i) {
    bench.define(fmt::format("d{}", i), fmt::format("(d{0} + d{0}) / 2", i - 1));
  }
  EXPECT_EQ(bench.value("d20000"), 0.3);
  EXPECT_LT(bench.system.graph.size(), 41000);
}

}  // namespace
}  // namespace whorl::test
