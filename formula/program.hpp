// A Program is the arithmetic of some expressions as a list of instructions. On a CPU each
// instruction is a loop over a row of points or modes, which the compiler has vectorised. For a GPU
// each becomes a line of source.
#pragma once

#include <utility>

#include "formula/graph.hpp"

namespace whorl::formula {

/// The result and the operands are numbers of rows.
struct Instruction {
  Op op;
  int result;
  std::array<int, 3> operands;
};

/// The rows are the arguments, the literals, the results and the temporaries, in that order.
struct Program {
  std::vector<Node> arguments;  ///< the expressions whose values the caller supplies
  std::vector<double> literals;
  int n_results = 0;
  int n_rows = 0;
  std::vector<Instruction> instructions;

  int first_literal() const { return static_cast<int>(arguments.size()); }
  int first_result() const { return first_literal() + static_cast<int>(literals.size()); }
};

/// Compiles expressions that are plain arithmetic. The arguments are the variables, and the
/// outermost other expressions for which `is_argument` is true.
Program compile(const Graph& graph, std::span<const Node> results,
                const std::function<bool(Node)>& is_argument = {});

/// Carries out one instruction on `count` elements of each row. The result is never an operand.
template <class Real, int... Codes>
void execute(const Instruction& instruction, Real* const* rows, int count,
             std::integer_sequence<int, Codes...> /*every_operation*/) {
  Real* __restrict const result = rows[instruction.result];
  const Real* const a = rows[instruction.operands[0]];
  const Real* const b = rows[instruction.operands[1]];
  const Real* const c = rows[instruction.operands[2]];
  const auto loop = [&]<int Code>() {
    for (int i = 0; i < count; ++i) result[i] = operate<Code>(a[i], b[i], c[i]);
    return true;
  };
  const int code = static_cast<int>(instruction.op);
  static_cast<void>((... || (code == Codes && loop.template operator()<Codes>())));
}

template <class Real>
void execute(const Instruction& instruction, Real* const* rows, int count) {
  execute(instruction, rows, count, std::make_integer_sequence<int, n_arithmetic_ops>{});
}

}  // namespace whorl::formula
