// Compiles the loops of a Program's instructions for each instruction set.
#include "solver/deck/interpreter.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "solver/backend/instruction_set.hpp"
#include "solver/backend/wide_lanes.hpp"

namespace whorl::deck {
namespace {

/// The C library's exp takes one number at a time, and every mode of every stage needs some.
template <class Number, class Real>
void exponentials(const Real* from, Real* to, int count) {
  constexpr int lanes = Number::n_lanes;
  int i = 0;
  for (; i + lanes <= count; i += lanes) exp(Number::at(from + i)).put(to + i);
  if (i == count) return;
  std::array<Real, lanes> rest{};
  std::copy(from + i, from + count, rest.begin());
  exp(Number::at(rest.data())).put(rest.data());
  std::copy_n(rest.begin(), count - i, to + i);
}

/// A whole strip has loops of a known length, which the compiler unrolls.
template <class Real, InstructionSet Set, bool IsWhole>
void run_all(const formula::Program& program, Real* const* rows, int count) {
  if constexpr (IsWhole) count = Interpreter<Real>::width;
  for (const formula::Instruction& instruction : program.instructions) {
    if (instruction.op == formula::Op::exp) {
      exponentials<Lanes<Real, vector_bytes(Set) / sizeof(Real)>>(rows[instruction.operands[0]],
                                                                  rows[instruction.result], count);
    } else {
      formula::execute(instruction, rows, count);
    }
  }
}

}  // namespace

template <class Real>
Interpreter<Real>::Interpreter(const formula::Program& program) : program_(program) {
  struct alignas(64) Strip {
    std::array<Real, width> values;
  };
  thread_local std::vector<Strip> strips;
  thread_local std::vector<Real*> rows;
  strips.resize(std::max<std::size_t>(strips.size(), program.n_rows));
  rows.resize(program.n_rows);
  for (int row = 0; row < program.n_rows; ++row) rows[row] = strips[row].values.data();
  rows_ = rows.data();
  for (int row = program.first_literal(); const double literal : program.literals) {
    fill(row++, static_cast<Real>(literal));
  }
}

template <class Real>
void Interpreter<Real>::run(int count) const {
  static const std::array loops = with_instruction_set([]<InstructionSet Set>() {
    return std::array{&CompiledFor<Set, run_all<Real, Set, false>>::call,
                      &CompiledFor<Set, run_all<Real, Set, true>>::call};
  });
  loops.at(count == width ? 1 : 0)(program_, rows_, count);
}

template class Interpreter<float>;
template class Interpreter<double>;

}  // namespace whorl::deck
