// These tests check how expressions are printed.
#include "tests/formula/workbench.hpp"

namespace whorl::test {
namespace {

TEST(Printer, WritesAFormulaAsItWouldBeTyped) {
  for (const char* text :
       {"x - (y - z)", "x / (y * z)", "-(x + y)", "(x + y)^2", "x^(-0.3)", "2 * c / Re",
        "x < y ? t : max(x, y)", "lap(c) - inv_lap(ddy(c))", "truncate(c^2) / mean(c)",
        "filter(c, k^5)", "filter(c, 1 / k)", "filter(c, k^2 + i * kx)"}) {
    Workbench bench;
    EXPECT_EQ(to_text(bench.system, bench(text).front()), text);
  }
}

TEST(Printer, NamesComponentsAndShowsAProductAsItWasWritten) {
  Workbench line({8, 1, 1});
  EXPECT_EQ(to_text(line.system, line("dot(u, grad(im(psi)))").front()), "ux * ddx(psi_im)");
}

TEST(Printer, CutsOffATextThatWouldNeverEnd) {
  Workbench bench;
  bench.define("d0", "x");
  for (int i = 1; i <= 200; ++i) {
    bench.define(fmt::format("d{}", i), fmt::format("d{0} + sin(d{0})", i - 1));
  }
  const std::string text = to_text(bench.system, bench("d200").front());
  EXPECT_THAT(text, testing::AllOf(testing::StartsWith("x + sin(x) + "), testing::EndsWith("...")));
  EXPECT_LT(text.size(), 120);
}

}  // namespace
}  // namespace whorl::test
