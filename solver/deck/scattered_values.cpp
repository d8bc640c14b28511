#include "solver/deck/scattered_values.hpp"

#include "solver/deck/interpreter.hpp"

namespace whorl::deck {

std::vector<std::vector<double>> ScatteredValues::evaluate(
    const formula::System& system, const std::vector<formula::Node>& expressions,
    const Moment& moment) const {
  using Kind = formula::Variable::Kind;
  // Each image of a sheared box has moved along x past the one below it.
  const auto image_in_box = [&](Vec3<double> x) {
    x[0] -= strain * length[2] * std::floor(x[2] / length[2]);
    for (int axis = 0; axis < 3; ++axis) {
      x[axis] -= length[axis] * std::floor(x[axis] / length[axis]);
    }
    return x;
  };
  const auto value_at = [&](formula::Variable variable, std::size_t point) {
    if (variable.kind == Kind::input) return inputs.at(variable.index)[point];
    if (variable.kind != Kind::coordinate) return moment.value_of(system, variable);
    return image_in_box(positions[point])[variable.index];
  };

  const Routine program(compile(system.graph, expressions));
  const Interpreter<double> rows(program);
  constexpr std::size_t width = Interpreter<double>::width;
  std::vector<std::vector<double>> results(expressions.size());
  for (std::vector<double>& result : results) result.reserve(positions.size());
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
