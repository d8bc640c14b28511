// These tests check that a Graph shares and simplifies expressions, and that a Program computes
// them.
#include "formula/interpreter.hpp"
#include "tests/formula/workbench.hpp"

namespace whorl::test {
namespace {

TEST(Graph, EqualExpressionsAreOneNode) {
  Workbench bench;
  for (const auto& [a, b] : {std::pair{"x * y + 1", "1 + y * x"},
                             {"0 * y + 1 * x", "x"},
                             {"x^2", "x * x"},
                             {"-x * -y", "x * y"},
                             {"x + -y", "x - y"}}) {
    EXPECT_EQ(bench(a), bench(b)) << a;
  }
  EXPECT_NE(bench("(x + y) + z"), bench("x + (y + z)"));
}

TEST(Graph, AParameterIsNeverFolded) {
  Workbench bench;
  const Node node = bench("2 * Re").front();
  EXPECT_TRUE(bench.system.graph.depends(node, formula::on_parameters));
  EXPECT_TRUE(bench.system.graph.is_uniform(node));
}

TEST(Program, GivesTheSameBitsAsTheGraph) {
  Workbench bench;
  const std::string text = "vector(x * y + sin(z) * (x > y ? 2 : z), y, 3)";
  const std::vector<Node> results = bench(text, FieldKind::vector);
  formula::Interpreter interpreter(formula::compile(bench.system.graph, results), 2);
  for (std::size_t i = 0; const Node argument : interpreter.arguments()) {
    interpreter.argument(i++)[1] = Workbench::point[bench.system.graph[argument].variable.index];
  }
  interpreter.run(2);
  const std::vector<double> expected = bench.values(text, FieldKind::vector);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(interpreter.result(i)[1], expected[i]);
}

TEST(Program, ALongSumReusesItsRows) {
  Workbench bench;
  const std::vector<Node> sum = bench("x" + repeated(" + y - z", 1000));
  EXPECT_LE(formula::compile(bench.system.graph, sum).n_rows, 6);
}

TEST(Program, ComputesTheFactorsOfASubtractedProductFirst) {
  Workbench bench;
  const std::vector<Node> difference = bench("sin(x) - cos(y) * z");
  std::vector<Op> order;
  for (const auto& instruction : formula::compile(bench.system.graph, difference).instructions) {
    order.push_back(instruction.op);
  }
  EXPECT_THAT(order, testing::ElementsAre(Op::cos, Op::sin, Op::multiply, Op::subtract));
}

}  // namespace
}  // namespace whorl::test
