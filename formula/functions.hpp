// Applies the operators and functions of the language to values of any shape.
#pragma once

#include <string_view>
#include <vector>

#include "formula/algebra.hpp"
#include "formula/parser.hpp"

namespace whorl::formula {

/// What the functions add their expressions with.
struct Toolkit {
  Toolkit(Graph& target, const Grid& grid)
      : graph(target), complex(target), spectral(target, grid), algebra(target, spectral) {}
  Toolkit(const Toolkit&) = delete;
  Toolkit& operator=(const Toolkit&) = delete;

  Graph& graph;
  ComplexArithmetic complex;
  SpectralOperators spectral;
  Algebra algebra;
};

const std::vector<std::string_view>& function_names();
/// Whether a function acts on modes. `mean` is not counted among these.
bool is_spectral_function(std::string_view name);

/// Throws a Mistake if a call names no function, or has a wrong number of arguments.
void check_call(const Item& call);

/// Applies an operator, a call that has been checked, or the choice of a component. Throws a
/// Mistake.
Tensor apply_item(Toolkit& tools, const Item& item, std::span<const Tensor> operands);

}  // namespace whorl::formula
