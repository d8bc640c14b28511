// These tests check that each kind of mistake is reported with its cause and its place.
#include "tests/formula/workbench.hpp"

namespace whorl::test {
namespace {

/// An @ in `marked` stands just before the place of the mistake.
void expect_mistake(Workbench& bench, std::string marked, const std::string& cause,
                    Context context = Context::equation) {
  const std::size_t place = marked.find('@');
  const std::string text = marked.erase(place, 1);
  EXPECT_THAT(bench.mistake(text, FieldKind::scalar, context),
              testing::AllOf(HasSubstr(cause), testing::EndsWith("\n    " + text + "\n    " +
                                                                 std::string(place, ' ') + "^")));
}

TEST(Mistakes, HaveACauseAndACaret) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x@**2", "write a power with ^"},
      {"x @= 1", "use =="},
      {"0@,5", "stray comma"},
      {"2@x", "an operator is missing"},
      {"sin(x@", "a ) is missing"},
      {"x@)", "closes no ("},
      {"x +@", "the formula ends"},
      {"@", "the formula ends"},
      {"x * @/ y", "a number, a name or ("},
      {"x ? 1@", "a : is missing"},
      {"x @$", "cannot have this character"},
      {"x @\u2212 1", "type -"},
      {"`@c", "closing `"},
      {"@1e999", "too large"},
      {"c @+ u", "cannot add a vector to a scalar"},
      {"u @- grad(u)", "cannot subtract a tensor from a vector"},
      {"u @* v", "use dot, cross or outer"},
      {"1 @/ u", "cannot divide by a vector"},
      {"u@^2", "abs2"},
      {"x @? u : c", "cannot choose between a vector and a scalar"},
      {"@sin(u)", "sin takes a scalar, not a vector"},
      {"@tanh(psi)", "takes a real value"},
      {"psi @< 1", "takes a real value"},
      {"@div(c)", "div takes a vector or a tensor, not a scalar"},
      {"@grad(grad(u))", "grad takes a scalar or a vector, not a tensor"},
      {"u.@xy", "a vector has no component xy"},
      {"psi.@re", "use re(f) or im(f)"},
      {"@vector(1, u, 3)", "three scalars"},
      {"@dot(u)", "dot takes 2 arguments, not 1"},
      {"@max()", "max needs an argument"},
      {"1 + @gard(c)", "did you mean grad?"},
      {"1 + @pis", "did you mean psi?"},
      {"1 / @RE", "did you mean Re?"},
      {"@lap * c", "lap is a function"},
      {"@grad(c)", "its value is a vector, but must be a scalar"},
      {"i @* c", "its value is complex, but must be real"},
      {"c * @kz", "a wavenumber belongs in the factor"},
      {"lap(@k * c)", "a wavenumber belongs in the factor"},
      {"filter(@k, k)", "a wavenumber belongs in the factor"},
      {"filter(c, k * @x)", "the factor of a filter is a formula in kx"},
      {"filter(c, k * @c)", "the factor of a filter is a formula in kx"},
      {"c * @g", "cannot use g here, because it uses k"}};
  Workbench bench({8, 8, 1});
  bench.define("g", "exp(-k^2)");
  for (const auto& [marked, cause] : cases) expect_mistake(bench, marked, cause);
  EXPECT_EQ(bench.mistake("filter(c, g * t * Re * mean(c * x))"), "none");
}

TEST(Mistakes, APlainFormulaHasOnlyItsOwnVariables) {
  Workbench bench;
  bench.define("slope", "ddx(sin(x))");
  expect_mistake(bench, "1 + @slope", "because it uses ddx; spectral operators", Context::position);
  expect_mistake(bench, "0 * @t", "time goes in a force's envelope", Context::position);
  expect_mistake(bench, "@c", "cannot use c here", Context::position);
  expect_mistake(bench, "t * @x", "knows t and pi", Context::envelope);
  expect_mistake(bench, "k * @kx", "knows k and pi", Context::spectrum);
}

TEST(Mistakes, OnlyTheNearbyPartOfALongFormulaIsShown) {
  EXPECT_THAT(Workbench().mistake("1 +\n\t2\u00a0+ u\n+ 3"),
              testing::EndsWith("\n     2\u00a0+ u\n       ^"));
  const std::string message = Workbench().mistake(repeated("1+", 999) + "u" + repeated("+1", 999));
  EXPECT_LT(message.size(), 260);
  EXPECT_THAT(message, HasSubstr("1+u+1"));
}

TEST(Mistakes, OneInADefinitionIsReportedOnceAtThatDefinition) {
  Workbench bench;
  bench.define("bad", "c + u");
  bench.define("user", "2 * bad");
  for (const char* name : {"user", "bad"}) EXPECT_FALSE(bench.translator().definition(name));
  ASSERT_EQ(bench.translator().complaints().size(), 1);
  EXPECT_EQ(bench.translator().complaints()[0].key, "define.bad");
}

TEST(Mistakes, ACircleIsReportedOnceWithItsChain) {
  Workbench bench;
  bench.define("a", "1 + b");
  bench.define("b", "d * d");
  bench.define("d", "a + b");
  for (const char* name : {"a", "b", "d"}) EXPECT_FALSE(bench.translator().definition(name));
  ASSERT_EQ(bench.translator().complaints().size(), 1);
  EXPECT_EQ(bench.translator().complaints()[0].message,
            "the definition is circular: a -> b -> d -> a\n    1 + b\n        ^");
}

TEST(Names, AScalarNeverSilentlyShadowsTheLanguageOrIsShadowed) {
  Workbench bench;
  for (const char* name : {"t", "pi", "sin", "c-x"}) bench.add_field(name, FieldKind::scalar);
  expect_mistake(bench, "2 * @t", "write `t` in back-quotes for the scalar, or _t");
  expect_mistake(bench, "2 * @c-x", "write `c-x` in back-quotes");
  EXPECT_EQ(to_text(bench.system, bench("`t` - _t - sin(sin) - `c-x` - (c - x) - _pi").front()),
            "t - t - sin(sin) - `c-x` - (c - x) - pi");
  EXPECT_NE(bench("`t`"), bench("_t"));
  // No field can stand in an envelope, so there the name keeps its released meaning.
  EXPECT_EQ(bench("pi * t", FieldKind::scalar, Context::envelope), bench("_pi * _t"));
}

}  // namespace
}  // namespace whorl::test
