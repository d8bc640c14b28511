// These tests compare pointwise functions of vectors, tensors and complex numbers with known
// values.
#include <complex>

#include "tests/formula/workbench.hpp"

namespace whorl::test {
namespace {

using testing::ElementsAre;

TEST(Tensors, ProductsFollowTheirDefinitions) {
  Workbench bench;
  bench.define("a", "vector(1, 2, 3)");
  bench.define("b", "vector(4, 5, 7)");
  bench.define("T", "outer(a, b) + identity");
  const auto vector = [&](const char* text) { return bench.values(text, FieldKind::vector); };
  EXPECT_THAT(vector("cross(a, b)"), ElementsAre(-1, 5, -3));
  EXPECT_THAT(vector("dot(a, T)"), ElementsAre(57, 72, 101));
  EXPECT_THAT(vector("dot(T, a)"), ElementsAre(36, 72, 108));
  EXPECT_THAT(vector("avg(2 * a, -b / 2)"), ElementsAre(0, 0.75, 1.25));
  EXPECT_THAT(vector("x < 1 ? a : 0"), ElementsAre(1, 2, 3));
  for (const auto& [text, value] : {std::pair{"dot(a, b)", 35},
                                    {"T.xy", 5},
                                    {"transpose(T).xy", 8},
                                    {"trace(T)", 38},
                                    {"dot(T, T).yz", 37 * 14},
                                    {"abs2(T)", 14 * 90 + 2 * 35 + 3},
                                    {"norm(vector(3, 0, 4))", 5},
                                    {"vector(a, b, a).yz", 7},
                                    {"abs2(i * a)", 14},
                                    {"dot(i * a, i * a)", -14}}) {
    EXPECT_EQ(bench.value(text), value) << text;
  }
}

TEST(ComplexNumbers, AgreeWithTheStandardLibraryInEveryQuadrant) {
  using Number = std::complex<double>;
  const Number w(2.5, 0.3);
  for (const auto& [text, a] : {std::pair{"x + i * y", Number(0.3, -1.2)},
                                {"y + i * x", {-1.2, 0.3}},
                                {"y - i * z", {-1.2, -2.5}},
                                {"x + i * z", {0.3, 2.5}},
                                {"y + 0 * i", {-1.2, 0}}}) {
    Workbench bench;
    bench.define("a", text);
    bench.define("w", "z + i * x");
    for (const auto& [function, expected] : {std::pair{"a * w", a * w},
                                             {"w / a", w / a},
                                             {"conj(a) - w", std::conj(a) - w},
                                             {"exp(a)", std::exp(a)},
                                             {"log(a)", std::log(a)},
                                             {"sqrt(a)", std::sqrt(a)},
                                             {"a^-3", std::pow(a, -3)},
                                             {"a^z", std::pow(a, 2.5)},
                                             {"a^w", std::pow(a, w)},
                                             {"abs(a)", std::abs(a)},
                                             {"im(a) + i * re(a)", {a.imag(), a.real()}}}) {
      const std::vector<double> parts = bench.values(function, FieldKind::complex);
      EXPECT_LT(std::abs(Number(parts[0], parts[1]) - expected), 1e-14 * std::abs(expected))
          << function << " of " << text;
    }
  }
}

TEST(ComplexNumbers, AProductWithTheConjugateIsReal) {
  Workbench bench;
  EXPECT_EQ(bench("tanh(conj(psi) * psi)"), bench("tanh(abs2(psi))"));
}

}  // namespace
}  // namespace whorl::test
