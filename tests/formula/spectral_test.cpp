// These tests evaluate spectral operators by Fourier sums, and compare them with exact derivatives.
#include "tests/formula/sampled.hpp"
#include "tests/formula/workbench.hpp"

namespace whorl::test {
namespace {

void expect_same_field(Workbench& bench, const std::string& a, const std::string& b,
                       FieldKind kind = FieldKind::scalar) {
  const std::vector<Node> first = bench(a, kind);
  const std::vector<Node> second = bench(b, kind);
  Sampled sampled(bench.system, bench.vocabulary.grid);
  for (std::size_t i = 0; i < first.size(); ++i) {
    EXPECT_LT(largest_difference(sampled(first[i]), sampled(second[i])), 1e-12) << a;
  }
}

/// Defines the phase p = K.x of a retained mode.
void define_wave(Workbench& bench) {
  bench.define("K", "2 * pi * vector(2 / Lx, -1 / Ly, 1 / Lz)");
  bench.define("p", "dot(K, vector(x, y, z))");
  bench.define("A", "vector(1, 2, 3)");
}

TEST(Spectral, OperatorsGiveTheExactDerivativesOfAWave) {
  Workbench bench;
  define_wave(bench);
  for (const auto& [a, b] : {std::pair{"ddy(sin(p))", "K.y * cos(p)"},
                             {"lap(sin(p))", "-abs2(K) * sin(p)"},
                             {"inv_lap(1 + sin(p))", "-sin(p) / abs2(K)"},
                             {"truncate(sin(p)^2)", "0.5"},
                             {"mean(Re * sin(p)^2)", "2"},
                             {"grad(A * sin(p)).xz", "K.x * A.z * cos(p)"},
                             {"filter(3 + sin(p), 1 / k)", "sin(p) / norm(K)"},
                             {"filter(3, 1 / k^2)", "0"},
                             {"filter(3 + sin(p), exp(i * kx * t))", "3 + sin(p + K.x * t)"},
                             {"filter(3 + sin(p), k^Re)", "abs2(K)^2 * sin(p)"}}) {
    expect_same_field(bench, a, b);
  }
  for (const auto& [a, b] :
       {std::pair{"curl(A * sin(p))", "cross(K, A) * cos(p)"},
        {"div(outer(A, K) * sin(p))", "dot(K, A) * K * cos(p)"},
        {"project(A + A * sin(p))", "A + (A - K * dot(K, A) / abs2(K)) * sin(p)"}}) {
    expect_same_field(bench, a, b, FieldKind::vector);
  }
}

TEST(Spectral, AnyFactorMultipliesAComplexWaveByItsValue) {
  for (const std::string g :
       {"{0}", "i", "{0} + i * {1}^2", "({0} > 0) + i * exp({1})", "1 / (1 + i * {0})",
        "sqrt(i * {1})", "({0} == 2 * 2 * pi / Lx) * Re", "({0} - 1)^2 + ({0} + 1)^2",
        "i * ({1} > -9 && {1} < 0)", "{0} < 9 ? {1} : 2", "atan2({0}, -1)"}) {
    Workbench bench;
    define_wave(bench);
    expect_same_field(bench, "filter(exp(i * p), " + fmt::format(fmt::runtime(g), "kx", "ky") + ")",
                      "exp(i * p) * (" + fmt::format(fmt::runtime(g), "K.x", "K.y") + ")",
                      FieldKind::complex);
  }
}

TEST(Spectral, AFactorWithTheSymmetryOfARealFieldGivesARealResult) {
  for (const std::string g :
       {"k^3", "i * kx^3", "i * sign(ky)", "i * kx / k^2", "kx > -Re && kx < Re", "kx * ky",
        "exp(-i * kz)", "1 / (1 + i * kx)", "(1 + i * kx)^Re", "k > 0 ? i * kx / k : 0",
        "i * ((kx > 0) - (kx < 0))", "i * (kx + 2 * ky - tan(kz))"}) {
    EXPECT_EQ(Workbench().mistake("filter(c, " + g + ")"), "none") << g;
  }
  EXPECT_THAT(Workbench().mistake("filter(c, kx)"), HasSubstr("its value is complex"));
}

TEST(Spectral, ExactSimplificationsAreMade) {
  Workbench plane({8, 8, 1});
  for (const auto& [a, b] : {std::pair{"ddz(c)", "0"},
                             {"ddx(Re) + lap(t) + inv_lap(2)", "0"},
                             {"truncate(Re)", "Re"},
                             {"filter(c, -k^2)", "lap(c)"},
                             {"filter(c, i * kx + kz)", "ddx(c)"},
                             {"filter(c, k * k * k^2)", "filter(c, k^4)"}}) {
    EXPECT_EQ(plane(a), plane(b)) << a;
  }
}

/// Returns whether each component has a second form, and expects that to be equal once truncated.
bool is_rewritable(Workbench& bench, const std::string& text, FieldKind kind) {
  const std::vector<Node> components = bench(text, kind);
  Sampled sampled(bench.system, bench.vocabulary.grid);
  const auto truncated = [&](Node node) {
    return sampled.points_of(sampled.modes_of(sampled(node)));
  };
  return std::ranges::all_of(components, [&](Node node) {
    const formula::Expression e = bench.system.graph[node];
    if (e.op != Op::rewritable) return false;
    EXPECT_LT(largest_difference(truncated(e.operands[0]), truncated(e.operands[1])), 1e-12)
        << text;
    return true;
  });
}

TEST(Spectral, AdvectionByASolenoidalFieldHasADivergenceForm) {
  Workbench bench;
  bench.define("w", "Re * u / 3 - curl(v) + vector(t, 0, 1)");
  for (const char* text : {"dot(u, grad(c))", "dot(grad(-c), w)", "dot(project(v), grad(exp(c)))",
                           "dot(vector(-ddy(c), ddx(c), 0), grad(lap(c)))",
                           "dot(vector(ddy(inv_lap(c)), -ddx(inv_lap(c)), 0), grad(c))"}) {
    EXPECT_TRUE(is_rewritable(bench, text, FieldKind::scalar)) << text;
  }
  EXPECT_TRUE(is_rewritable(bench, "dot(u, grad(psi))", FieldKind::complex));
  for (const char* text :
       {"dot(u, grad(u))", "dot(w, grad(v))", "cross(curl(u), u)", "cross(w, curl(w))"}) {
    EXPECT_TRUE(is_rewritable(bench, text, FieldKind::vector)) << text;
  }
}

TEST(Spectral, OtherProductsHaveNone) {
  Workbench bench;
  for (const char* text : {"dot(v, grad(c))", "dot(c * u, grad(c))", "dot(u + v, grad(c))",
                           "dot(u / (2 + x), grad(c))", "dot(vector(ddy(c), ddx(c), 0), grad(c))",
                           "dot(vector(-ddy(c), ddx(c), c), grad(c))", "dot(grad(u), u).x",
                           "cross(curl(v), v).x", "cross(curl(v), u).x"}) {
    EXPECT_FALSE(is_rewritable(bench, text, FieldKind::scalar)) << text;
  }
}

}  // namespace
}  // namespace whorl::test
