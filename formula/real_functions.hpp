// Lists the operators and functions of real numbers, and works them out on literal numbers.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formula/operations.hpp"
#include "formula/parser.hpp"

namespace whorl::formula {

struct RealFunction {
  std::string_view name;
  Op op;
  bool swaps_operands = false;  ///< a > b is b < a
  bool is_variadic = false;     ///< whether `op` runs over any number of arguments, from the left

  bool takes(int count) const { return is_variadic ? count > 0 : count == operand_count(op); }
};

std::span<const RealFunction> real_functions();
/// Returns the function that a call or an operator stands for, or null if it is not one of these.
const RealFunction* real_function_of(const Item& item);

/// The value of a part of a formula that has no names in it but pi and _e.
struct Literal {
  double value;
  bool is_plain = true;  ///< false if it comes from a choice, or from min, max, sum or avg
};

/// Gives the same bits as release 0.1, whose formulas were those of the muparser library.
Literal apply_to_literals(const RealFunction& function, std::span<const Literal> operands);

}  // namespace whorl::formula
