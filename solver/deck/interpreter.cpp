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

/// The results are collected in an array of their own, so the compiler knows that they overwrite no
/// operand.
template <int Code, class Real, InstructionSet Set>
void compute_piece(Real* result, const std::array<const Real*, 3>& operands, int length) {
  if constexpr (Code == static_cast<int>(formula::Op::exp)) {
    exponentials<Lanes<Real, vector_bytes(Set) / sizeof(Real)>>(operands[0], result, length);
  } else {
    std::array<Real, Interpreter<Real>::piece> values;  // NOLINT(*-member-init): set just below
    formula::operate_on_each<Code, Real>(values.data(), operands, length);
    for (int i = 0; i < length; ++i) result[i] = values[i];
  }
}

/// Computes the first `whole` pieces, or else the `rest` of the elements after them. A whole piece
/// is a loop of a known length, which the compiler unrolls.
template <class Real, InstructionSet Set, bool IsWhole>
void run_pieces(const formula::Program& program, const typename Interpreter<Real>::Row* rows,
                Index whole, int rest) {
  constexpr int piece = Interpreter<Real>::piece;
  for (const formula::Instruction& instruction : program.instructions) {
    formula::with_code_of(instruction.op, [&]<int Code>() {
      const auto a = rows[instruction.operands[0]];
      const auto b = rows[instruction.operands[1]];
      const auto c = rows[instruction.operands[2]];
      Real* const result = rows[instruction.result].data;
      Index i = IsWhole ? 0 : whole;
      do {
        compute_piece<Code, Real, Set>(
            result + i * piece, {a.data + i * a.step, b.data + i * b.step, c.data + i * c.step},
            IsWhole ? piece : rest);
      } while (++i < whole);
    });
  }
}

}  // namespace

template <class Real>
Interpreter<Real>::Interpreter(const formula::Program& program) : program_(program) {
  struct alignas(64) Strip {
    std::array<Real, width> values;
  };
  thread_local std::vector<Strip> strips;
  thread_local std::vector<Row> rows;
  strips.resize(std::max<std::size_t>(strips.size(), program.n_rows));
  rows.resize(program.n_rows);
  for (int row = 0; row < program.n_rows; ++row) rows[row] = {strips[row].values.data(), piece};
  rows_ = rows.data();
  for (int row = program.first_literal(); const double literal : program.literals) {
    fill(row++, static_cast<Real>(literal));
  }
}

template <class Real>
void Interpreter<Real>::run(int count) const {
  static const std::array loops = with_instruction_set([]<InstructionSet Set>() {
    return std::array{&CompiledFor<Set, run_pieces<Real, Set, false>>::call,
                      &CompiledFor<Set, run_pieces<Real, Set, true>>::call};
  });
  if (count >= piece) loops[1](program_, rows_, count / piece, 0);
  if (count % piece > 0) loops[0](program_, rows_, count / piece, count % piece);
}

template class Interpreter<float>;
template class Interpreter<double>;

}  // namespace whorl::deck
