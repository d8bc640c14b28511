#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace whorl {

/// An expression in muparser's syntax, with `pi`.
class Formula {
 public:
  /// Throws BadInput, saying what is wrong with `text`.
  Formula(const std::string& text, const std::vector<std::string>& variables);

  /// `values` are those of the variables, in order.
  double operator()(std::span<const double> values);

  /// For a caller that changes only a few of them between evaluations.
  std::span<double> variables();
  double evaluate();

  bool uses(const std::string& variable) const;

 private:
  struct Parser;
  std::shared_ptr<Parser> parser_;
};

}  // namespace whorl
