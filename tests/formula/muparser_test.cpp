// These tests compare seeded random formulas with muparser, which read those of release 0.1.
#include <muParser.h>

#include <numbers>
#include <random>

#include "tests/formula/workbench.hpp"

namespace whorl::test {
namespace {

/// Writes formulas with few parentheses, so that their values depend on every rule of precedence.
class RandomFormulas {
 public:
  RandomFormulas(std::vector<std::string> atoms, std::vector<std::string> functions)
      : atoms_(std::move(atoms)), functions_(std::move(functions)) {}

  std::string next(int depth = 3) {
    std::string text = operand(depth);
    while (one_in(2)) {
      text +=
          pick({"+", "-", "*", "/", "^", " + ", "*", "<", ">", "<=", ">=", "==", "!=", "&&", "||"});
      text += operand(depth);
    }
    for (const char* mark : {" ? ", " : "}) {
      if (depth == 0 || (mark[1] == '?' && !one_in(6))) break;
      text += mark + next(depth - 1);
    }
    return text;
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string pick(const std::vector<std::string>& all) { return all[random_() % all.size()]; }

  std::string operand(int depth) {
    std::string text = pick({"", "", "", "-", "+"});
    if (depth == 0 || one_in(2)) return text + pick(atoms_);
    const std::string name = one_in(4) ? "" : pick(functions_);
    text += name + "(";
    text += next(depth - 1);
    const bool takes_many = name == "min" || name == "max" || name == "sum" || name == "avg";
    if (name == "atan2") text += "," + next(depth - 1);
    while (takes_many && !one_in(3)) text += ", " + next(depth - 1);
    return text + ")";
  }

  std::vector<std::string> atoms_, functions_;
  std::mt19937 random_{18};
};

double released_value(const std::string& text) {
  Vec3<double> point = Workbench::point;
  mu::Parser parser;
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineConst("_pi", std::numbers::pi);
  for (int axis = 0; axis < 3; ++axis) parser.DefineVar({"xyz"[axis]}, &point[axis]);
  parser.SetExpr(text);
  return parser.Eval();
}

std::vector<std::string> released_functions() {
  const mu::Parser parser;
  std::vector<std::string> names;
  for (const auto& function : parser.GetFunDef()) names.push_back(function.first);
  return names;
}

TEST(Release01, FormulasOfNumbersKeepTheirBits) {
  RandomFormulas formulas({"0", "1", "2", "3", ".5", "0.1", "1.7e-1", "2.5", "pi", "_pi", "_e"},
                          released_functions());
  for (int i = 0; i < 5000; ++i) {
    const std::string text = formulas.next();
    const double expected = released_value(text);
    const double value = Workbench().value(text);
    ASSERT_TRUE(value == expected || (std::isnan(value) && std::isnan(expected)))
        << fmt::format("{} is {}, not {}", text, value, expected);
  }
}

TEST(Release01, EveryFunctionOfAVariableKeepsItsValue) {
  for (const std::string& name : released_functions()) {
    for (const std::string argument : {"x", "y", "z", "x - 1"}) {
      const std::string text = name + "(" + argument + (name == "atan2" ? ", y)" : ")");
      const double expected = released_value(text);
      EXPECT_THAT(Workbench().value(text),
                  testing::NanSensitiveDoubleNear(expected, std::isnan(expected) ? 0 : 1e-15))
          << text;
    }
  }
}

/// The functions are continuous and bounded, since both libraries rearrange round-off.
TEST(Release01, FormulasOfPositionKeepTheirValues) {
  RandomFormulas formulas({"x", "y", "z", "0.7", "1.3", "pi"},
                          {"atan", "tanh", "abs", "min", "max", "sum", "avg"});
  int n_finite = 0;
  for (int i = 0; i < 3000; ++i) {
    const std::string text = formulas.next(2);
    const double expected = released_value(text);
    if (!std::isfinite(expected)) continue;
    ++n_finite;
    EXPECT_NEAR(Workbench().value(text), expected, 1e-12 * (1 + std::abs(expected))) << text;
  }
  EXPECT_GT(n_finite, 2500);
}

}  // namespace
}  // namespace whorl::test
