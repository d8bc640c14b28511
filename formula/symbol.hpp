// A Symbol is a complex expression in a Graph. Arithmetic on Symbols adds nodes to the graph, so
// the mathematics of one Fourier mode can be written as it would be for numbers.
#pragma once

#include <type_traits>

#include "formula/banks.hpp"
#include "formula/graph.hpp"

namespace whorl::formula {

class Symbol {
 public:
  /// A plain number belongs to no graph, until it meets a Symbol that does.
  template <class Scalar = double>
    requires std::is_arithmetic_v<Scalar>
  Symbol(Scalar number = 0) : number_(static_cast<double>(number)) {}
  Symbol(Graph& graph, Node re, Node im = Graph::zero) : graph_(&graph), parts_{re, im} {}

  /// The real and the imaginary part.
  std::array<Node, 2> parts(Graph& graph) const {
    return graph_ != nullptr ? parts_ : std::array{graph.number(number_), Graph::zero};
  }
  bool is_zero() const { return number_ == 0 && parts_ == std::array<Node, 2>{}; }
  /// Whether both are the same expression. Different ones may still have the same value.
  bool operator==(const Symbol&) const = default;

  friend Symbol operator+(const Symbol& a, const Symbol& b);
  friend Symbol operator-(const Symbol& a, const Symbol& b);
  friend Symbol operator*(const Symbol& a, const Symbol& b);
  friend Symbol operator/(const Symbol& a, const Symbol& b);
  friend Symbol operator-(const Symbol& a) { return 0 - a; }
  Symbol& operator+=(const Symbol& other) { return *this = *this + other; }

  friend Symbol real(const Symbol& z);
  friend Symbol conj(const Symbol& z);
  friend Symbol times_i(const Symbol& z);
  friend Symbol exp(const Symbol& z);
  friend Symbol abs(const Symbol& z);
  /// Returns Re(a conj(b)).
  friend Symbol inner(const Symbol& a, const Symbol& b) { return real(a * conj(b)); }

  /// Applies an operation to the real parts.
  friend Symbol of_reals(Op op, const Symbol& a, const Symbol& b);
  /// Returns `chosen` where the real part of `condition` is not 0, and elsewhere `other`.
  friend Symbol select(const Symbol& condition, const Symbol& chosen, const Symbol& other);

  /// As for numbers, but it compares the magnitude of `a`.
  template <class Then, class Otherwise>
  friend auto if_less(const Symbol& a, double b, const Then& then, const Otherwise& otherwise) {
    const Symbol is_less = of_reals(Op::less, abs(a), b);
    auto chosen = then();
    const auto other = otherwise();
    for (int i = 0; i < chosen.size(); ++i) chosen[i] = select(is_less, chosen[i], other[i]);
    return chosen;
  }

 private:
  /// Returns `build(graph, parts of a, parts of b)`, or `number` if neither is in a graph.
  template <class Build>
  static Symbol combined(const Symbol& a, const Symbol& b, double number, const Build& build);

  Graph* graph_ = nullptr;
  std::array<Node, 2> parts_{};
  double number_ = 0;
};

Symbol of_reals(Op op, const Symbol& a, const Symbol& b = {});

/// One real number of a bank, which a Variable of the kind `mode` stands for.
struct ModePart {
  Bank bank;
  int component;
  bool is_imaginary;

  static ModePart of(Variable variable);
};

/// The variables of one Fourier mode.
class ModeSymbols {
 public:
  /// Nothing varies along an axis that is not active, so its wavenumber is 0.
  ModeSymbols(Graph& graph, Vec3<bool> active_axes) : graph_(&graph), active_(active_axes) {}

  Graph& graph() const { return *graph_; }
  Vec3<bool> active_axes() const { return active_; }
  Symbol operator()(Node node) const { return {*graph_, node}; }

  Symbol k(int axis) const;
  Symbol k2() const { return (*this)(graph_->variable(Variable::Kind::k_squared)); }
  Symbol inverse_k2() const { return of_reals(Op::inverse_or_zero, k2()); }
  /// This is 1 at k = 0, and 0 for every other mode.
  Symbol is_mean() const { return of_reals(Op::equal, k2(), 0); }

  Symbol value(Bank bank, int component) const;
  std::vector<Symbol> values(Bank bank, int first, int count) const;

  /// Returns the divergence-free part of a vector. It leaves the mean as it is.
  std::vector<Symbol> solenoidal(std::vector<Symbol> vector) const;

  /// Returns an expression with other wavenumbers in place of the mode's.
  Symbol at(const Symbol& symbol, const Vec3<Symbol>& k, const Symbol& k2) const;

 private:
  Graph* graph_;
  Vec3<bool> active_;
};

}  // namespace whorl::formula
