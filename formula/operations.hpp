// Defines the operations on real numbers that a formula is made of. The host and the GPU both
// compile this file, so a formula means the same on each.
#pragma once

#include "core/portable.hpp"

namespace whorl::formula {

enum class Op {
  // Of one operand.
  copy,
  negate,
  abs,
  sign,
  rint,
  sqrt,
  exp,
  log,
  log2,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  inverse_or_zero,  ///< 1 / a if a is positive, and otherwise 0
  finite_or_zero,
  // Of two. A comparison gives 1 or 0, and any number but 0 counts as true.
  add,
  subtract,
  multiply,
  divide,
  power,
  atan2,
  min,
  max,
  less,
  less_or_equal,
  equal,
  unequal,
  both,
  either,
  // Of three.
  select,        ///< a ? b : c
  multiply_add,  ///< a b + c
  // The rest are no arithmetic, and only a Graph has them. graph.hpp describes them.
  number,
  variable,
  filter,
  mean,
  rewritable,
};

inline constexpr int n_arithmetic_ops = static_cast<int>(Op::number);

constexpr int operand_count(Op op) {
  if (op == Op::number || op == Op::variable) return 0;
  if (op < Op::add || op == Op::mean) return 1;
  return op < Op::select || op == Op::rewritable ? 2 : 3;
}

/// Applies an arithmetic operation, which ignores the operands that it does not have.
template <class Real>
inline Real operate(Op op, Real a, Real b, Real c) {
#ifndef __CUDACC_RTC__
  using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cosh,
      std::floor, std::log10, std::log2, std::pow, std::sinh, std::tan;
#endif
  const auto truth = [](bool is_true) { return is_true ? Real{1} : Real{0}; };
  // clang-format off
  switch (op) {
    case Op::negate: return -a;
    case Op::abs: return fabs(a);
    case Op::sign: return truth(a > 0) - truth(a < 0);
    case Op::rint: return floor(a + Real{0.5});  // halves go up
    case Op::sqrt: return sqrt(a);
    case Op::exp: return exp(a);
    case Op::log: return log(a);
    case Op::log2: return log2(a);
    case Op::log10: return log10(a);
    case Op::sin: return sin(a);
    case Op::cos: return cos(a);
    case Op::tan: return tan(a);
    case Op::asin: return asin(a);
    case Op::acos: return acos(a);
    case Op::atan: return atan(a);
    case Op::sinh: return sinh(a);
    case Op::cosh: return cosh(a);
    case Op::tanh: return tanh(a);
    case Op::asinh: return asinh(a);
    case Op::acosh: return acosh(a);
    case Op::atanh: return atanh(a);
    case Op::inverse_or_zero: return inverse_or_zero(a);
    case Op::finite_or_zero: return a * 0 == 0 ? a : 0;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return pow(a, b);
    case Op::atan2: return atan2(a, b);
    case Op::min: return lesser(a, b);
    case Op::max: return greater(a, b);
    case Op::less: return truth(a < b);
    case Op::less_or_equal: return truth(a <= b);
    case Op::equal: return truth(a == b);
    case Op::unequal: return truth(a != b);
    case Op::both: return truth(a != 0) * truth(b != 0);
    case Op::either: return greater(truth(a != 0), truth(b != 0));
    case Op::select: return a != 0 ? b : c;
    case Op::multiply_add: return a * b + c;
    default: return a;
  }
  // clang-format on
}

/// The same for an operation that is known at compile time, so that only its own code remains.
template <int Code, class Real>
inline Real operate(Real a, Real b, Real c) {
  constexpr auto op = static_cast<Op>(Code);
  if constexpr (op == Op::add) {
    return a + b;
  } else if constexpr (op == Op::subtract) {
    return a - b;
  } else if constexpr (op == Op::multiply) {
    return a * b;
  } else if constexpr (op == Op::multiply_add) {
    return a * b + c;
  } else if constexpr (op == Op::negate) {
    return -a;
  } else {
    return operate(op, a, b, c);
  }
}

}  // namespace whorl::formula
