// Names the operations of operations.hpp, and keeps the habits of release 0.1 for literal numbers.
#include "formula/real_functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace whorl::formula {
namespace {

// clang-format off
constexpr auto real_function_table = std::to_array<RealFunction>({
    {"+", Op::add}, {"-", Op::subtract}, {"*", Op::multiply}, {"/", Op::divide}, {"^", Op::power},
    {"<", Op::less}, {"<=", Op::less_or_equal}, {">", Op::less, true},
    {">=", Op::less_or_equal, true}, {"==", Op::equal}, {"!=", Op::unequal},
    {"&&", Op::both}, {"||", Op::either}, {"?", Op::select},
    {"abs", Op::abs}, {"sign", Op::sign}, {"rint", Op::rint}, {"sqrt", Op::sqrt}, {"exp", Op::exp},
    {"log", Op::log}, {"ln", Op::log}, {"log2", Op::log2}, {"log10", Op::log10},
    {"sin", Op::sin}, {"cos", Op::cos}, {"tan", Op::tan},
    {"asin", Op::asin}, {"acos", Op::acos}, {"atan", Op::atan}, {"atan2", Op::atan2},
    {"sinh", Op::sinh}, {"cosh", Op::cosh}, {"tanh", Op::tanh},
    {"asinh", Op::asinh}, {"acosh", Op::acosh}, {"atanh", Op::atanh},
    {"min", Op::min, false, true}, {"max", Op::max, false, true},
    {"sum", Op::add, false, true}, {"avg", Op::add, false, true}});
// clang-format on

/// These definitions differ from the C library's in the last bits.
double as_released(Op op, double a, double b, double c) {
  if (op == Op::abs) return a >= 0 ? a : -a;
  if (op == Op::log2) return std::log(a) / std::log(2.0);
  if (op == Op::asinh) return std::log(a + std::sqrt(a * a + 1));
  if (op == Op::acosh) return std::log(a + std::sqrt(a * a - 1));
  if (op == Op::atanh) return 0.5 * std::log((1 + a) / (1 - a));
  return operate(op, a, b, c);
}

}  // namespace

std::span<const RealFunction> real_functions() { return real_function_table; }

const RealFunction* real_function_of(const Item& item) {
  static constexpr RealFunction negation{"-", Op::negate};
  if (item.kind == Item::Kind::member) return nullptr;
  if (item.kind == Item::Kind::operation && item.n_operands == 1) return &negation;
  const auto* found = std::ranges::find(real_function_table, item.text, &RealFunction::name);
  return found != real_function_table.end() ? found : nullptr;
}

Literal apply_to_literals(const RealFunction& function, std::span<const Literal> operands) {
  const Op op = function.op;
  if (function.is_variadic) {
    double result = op == Op::add ? 0 : operands[0].value;
    for (const Literal& operand : operands) result = operate(op, result, operand.value, 0.0);
    return {function.name == "avg" ? result / static_cast<double>(operands.size()) : result, false};
  }

  const bool is_plain = op != Op::select && std::ranges::all_of(operands, &Literal::is_plain);
  std::array<double, 3> values{};
  std::ranges::transform(operands, values.begin(), &Literal::value);
  if (function.swaps_operands) std::swap(values[0], values[1]);
  if (is_plain && (op == Op::both || op == Op::either)) {  // 0.5 && 1 is 0
    for (double& value : values) value = std::trunc(value);
  }
  return {as_released(op, values[0], values[1], values[2]), is_plain};
}

}  // namespace whorl::formula
