// A System is a set of evolution equations, written out as the expressions of a Graph.
#pragma once

#include <string>
#include <vector>

#include "formula/graph.hpp"

namespace whorl::formula {

/// A `solenoidal` field is a vector that is kept free of divergence. A `complex` one has two real
/// components: its real part, and then its imaginary part.
enum class FieldKind { scalar, complex, vector, solenoidal };

constexpr int component_count(FieldKind kind) {
  return kind == FieldKind::scalar ? 1 : kind == FieldKind::complex ? 2 : 3;
}

/// d(field)/dt = rate + subgrid + terms. Each list has one expression for each component, before
/// any projection.
struct Equation {
  std::string name;
  FieldKind kind = FieldKind::scalar;
  int first_component = 0;
  /// Whether the field is one of a built-in set or a passive scalar, and not from [fields].
  bool is_built_in = false;

  std::vector<Node> rate;
  /// For a built-in field: what [terms] adds, or nothing, and the part of `rate` whose work counts
  /// as an exchange of energy.
  std::vector<Node> terms{}, exchange{};
  /// What the model of a large-eddy simulation adds, or nothing.
  std::vector<Node> subgrid{};

  /// The right-hand side as it was written, for `whorl check`.
  std::string text{};

  int size() const { return component_count(kind); }
  bool is_velocity() const { return name == "u" && size() == 3; }
};

struct Parameter {
  std::string name;
  double value;
};

struct System {
  Graph graph;
  std::vector<Parameter> parameters;  ///< by the index of their Variable
  std::vector<Equation> equations;    ///< in the order of the state

  /// The cells that signals cross in unit time at a point, for the CFL condition.
  Node crossing_rate{};
  /// The pressure, if there is a solenoidal velocity.
  std::optional<Node> pressure{};

  /// A function of box means that the rates take from the start of a step, and keep through its
  /// stages. The coefficient of a subgrid model is one, because it is costly and changes slowly.
  struct Held {
    std::string name;
    Node value;
  };
  std::optional<Held> held{};
};

}  // namespace whorl::formula
