// A Graph holds formulas as real scalar expressions. Vectors, tensors and complex numbers have been
// written out in components by then, and each spectral operator has become a filter.
//
// Equal expressions are one node, so a definition that is used many times is stored and computed
// once. A node's operands always come before it, which lets every pass over a graph be a loop.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "formula/operations.hpp"

namespace whorl::formula {

/// The number of an expression in its Graph. The default is the constant 0.
struct Node {
  int id = 0;

  auto operator<=>(const Node&) const = default;
};

struct Variable {
  enum class Kind {
    parameter,
    time,
    coordinate,  ///< x, y or z
    wavenumber,  ///< kx, ky or kz
    k_squared,
    component,  ///< of the evolved fields, in the order of the state
    // The others arise when equations are planned, as sweeps.hpp describes.
    mean,
    held,      ///< the value of System::held at the start of the step
    input,     ///< a field at a point of real space
    mode,      ///< the real or imaginary part of a Fourier coefficient
    of_stage,  ///< a number that the time scheme gives, such as dt
  };

  Kind kind = Kind::parameter;
  int index = 0;

  auto operator<=>(const Variable&) const = default;
};

/// What an expression varies with, as bits.
enum Dependence : unsigned {
  on_parameters = 1U,
  on_time = 2U,  ///< also through a mean, or the stage of the scheme
  on_x = 4U,
  on_y = 8U,
  on_z = 16U,
  on_wavevector = 32U,
  on_fields = 64U,  ///< or on a spectral operator
  on_position = on_x | on_y | on_z,
};

/// Besides arithmetic, `op` may be one of these:
///
///     filter(f, re, im)  truncates f, and multiplies each mode by re + i im. That factor must turn
///                        into its conjugate when k changes sign, so that the result is real.
///     mean(f)            the mean over the box
///     rewritable(a, b)   has the value of a. Once truncated it equals b, which may need fewer
///                        transforms, as div(u f) does in place of u.grad(f).
struct Expression {
  Op op;
  std::array<Node, 3> operands{};
  double number = 0;
  Variable variable{};
  unsigned dependence = 0;

  std::span<const Node> used_operands() const {
    return std::span(operands).first(operand_count(op));
  }
};

class Graph {
 public:
  /// Past this many nodes, adding one throws BadInput.
  static constexpr int most_nodes = 1'000'000;
  static constexpr Node zero{0}, one{1};

  Graph();

  Node number(double value);
  Node variable(Variable::Kind kind, int index = 0);

  /// Adds an operation. It folds constants, and drops factors of 0 and 1 and terms of 0. It never
  /// reorders a sum or a product, so round-off is that of the formula as it was written.
  Node apply(Op op, Node a, Node b = {}, Node c = {});

  Node negate(Node a) { return apply(Op::negate, a); }
  Node add(Node a, Node b) { return apply(Op::add, a, b); }
  Node subtract(Node a, Node b) { return apply(Op::subtract, a, b); }
  Node multiply(Node a, Node b) { return apply(Op::multiply, a, b); }
  Node divide(Node a, Node b) { return apply(Op::divide, a, b); }

  /// Returns a copy, because adding a node would invalidate a reference.
  Expression operator[](Node node) const { return nodes_[node.id]; }
  int size() const { return static_cast<int>(nodes_.size()); }

  std::optional<double> number_of(Node node) const;
  bool depends(Node node, unsigned on) const { return (nodes_[node.id].dependence & on) != 0; }
  /// Whether an expression is the same at every point and for every mode.
  bool is_uniform(Node node) const {
    return !depends(node, on_position | on_wavevector | on_fields);
  }

  /// Lists `roots` and all that they are made of, in ascending order. It does not look into the
  /// nodes at which `stops` is true.
  std::vector<Node> reachable(std::span<const Node> roots,
                              const std::function<bool(Node)>& stops = {}) const;

  /// Returns `roots` with the outermost nodes replaced for which `replacement` returns something.
  std::vector<Node> replaced(std::span<const Node> roots,
                             const std::function<std::optional<Node>(Node)>& replacement);

  /// Evaluates expressions that are plain arithmetic.
  std::vector<double> evaluate(std::span<const Node> roots,
                               const std::function<double(Variable)>& value_of) const;

 private:
  std::optional<Node> simplified(Op op, Node a, Node b, Node c);
  std::optional<Node> without_zeros_and_ones(Op op, Node a, Node b);
  std::optional<Node> without_signs(Op op, Node a, Node b);
  Node whole_power(Node base, int exponent);
  Node stored(const Expression& expression);

  std::vector<Expression> nodes_;
  std::map<std::tuple<Op, std::array<Node, 3>, Index, Variable>, Node> known_;
};

}  // namespace whorl::formula
