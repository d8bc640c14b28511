#include "solver/deck/scattered_values.hpp"

#include "solver/deck/interpreter.hpp"

namespace whorl::deck {

std::vector<std::vector<double>> ScatteredValues::evaluate(
    const formula::System& system, const std::vector<formula::Node>& expressions,
    const Moment& moment) const {
  using Kind = formula::Variable::Kind;
  const auto value_at = [&](formula::Variable variable, std::size_t point) {
    if (variable.kind == Kind::input) return inputs.at(variable.index)[point];
    if (variable.kind != Kind::coordinate) return moment.value_of(system, variable);
    const double x = positions[point][variable.index];
    return x - length[variable.index] * std::floor(x / length[variable.index]);
  };

  const formula::Program program = compile(system.graph, expressions);
  const Interpreter<double> rows(program);
  constexpr std::size_t width = Interpreter<double>::width;
  std::vector<std::vector<double>> results(expressions.size());
  for (std::size_t first = 0; first < positions.size(); first += width) {
    const std::size_t count = std::min(width, positions.size() - first);
    for (int row = 0; const formula::Node argument : program.arguments) {
      const formula::Variable variable = system.graph[argument].variable;
      for (std::size_t i = 0; i < count; ++i) rows[row][i] = value_at(variable, first + i);
      ++row;
    }
    rows.run(static_cast<int>(count));
    for (int row = program.first_result(); std::vector<double> & result : results) {
      result.insert(result.end(), rows[row], rows[row] + count);
      ++row;
    }
  }
  return results;
}

}  // namespace whorl::deck
