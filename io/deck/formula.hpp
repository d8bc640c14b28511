// Formula evaluates the mathematical expressions in a deck, using the muparser library.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace whorl {

/// An expression in muparser's syntax, in which the constant `pi` is also defined.
class Formula {
 public:
  /// Throws BadInput, saying what is wrong with `text`.
  Formula(const std::string& text, const std::vector<std::string>& variables);

  /// Evaluates the formula. `values` are in the order of the constructor's `variables`.
  double operator()(std::span<const double> values);

  /// Gives access to the variables' values, so that a caller can change a few and call `evaluate`.
  std::span<double> variables();
  double evaluate();

  bool uses(const std::string& variable) const;

 private:
  struct Parser;
  std::shared_ptr<Parser> parser_;
};

}  // namespace whorl
