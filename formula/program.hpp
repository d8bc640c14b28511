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

/// Calls `visit<Code>()` with the code of an arithmetic operation.
template <class Visit>
void with_code_of(Op op, const Visit& visit) {
  [&]<int... Codes>(std::integer_sequence<int, Codes...>) {
    static_cast<void>(
        (... || (static_cast<int>(op) == Codes && (visit.template operator()<Codes>(), true))));
  }(std::make_integer_sequence<int, n_arithmetic_ops>{});
}

/// Applies an operation to `count` elements. The result is never an operand.
template <int Code, class Real>
void operate_on_each(Real* __restrict result, const std::array<const Real*, 3>& operands,
                     int count) {
  const auto [a, b, c] = operands;
  for (int i = 0; i < count; ++i) result[i] = operate<Code>(a[i], b[i], c[i]);
}

/// Carries out one instruction on `count` elements of each row.
template <class Real>
void execute(const Instruction& instruction, Real* const* rows, int count) {
  const auto [a, b, c] = instruction.operands;
  with_code_of(instruction.op, [&]<int Code>() {
    operate_on_each<Code, Real>(rows[instruction.result], {rows[a], rows[b], rows[c]}, count);
  });
}

}  // namespace whorl::formula
