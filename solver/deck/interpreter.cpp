// Compiles the steps of a Routine for each instruction set.
#include "solver/deck/interpreter.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "solver/backend/instruction_set.hpp"
#include "solver/backend/wide_lanes.hpp"
#include "solver/kernels/neighbours.hpp"

namespace whorl::deck {
namespace {

/// This many vectors hold the latest value, which leaves half of the registers of AVX2 free.
constexpr int most_vectors = 8;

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

/// Carries out any instruction for some elements.
template <class Real, InstructionSet Set>
void compute_in_memory(const formula::Instruction& instruction, Real* const* rows, Range part) {
  const auto at = [&](int i) { return rows[instruction.operands[i]] + part.first; };
  Real* const result = rows[instruction.result] + part.first;
  formula::with_code_of(instruction.op, [&]<int Code>() {
    if constexpr (Code == static_cast<int>(formula::Op::exp)) {
      exponentials<Lanes<Real, vector_bytes(Set) / sizeof(Real)>>(at(0), result, part.count);
    } else {
      formula::operate_on_each<Code, Real>(result, {at(0), at(1), at(2)}, part.count);
    }
  });
}

/// Runs all steps for `Count` numbers from the element `first` on. A number is a SIMD vector or a
/// single real, and both give the same bits.
template <class Real, InstructionSet Set, class Number, int Count>
void run_steps(const Routine& routine, Real* const* rows, int first) {
  constexpr int lanes = lanes_of<Number>;
  const auto load = [](const Real* row, int i) {
    if constexpr (lanes == 1) {
      return row[i];
    } else {
      return Number::at(row + i * lanes);
    }
  };
  const auto store = [](Real* row, int i, const Number& value) {
    if constexpr (lanes == 1) {
      row[i] = value;
    } else {
      value.put(row + i * lanes);
    }
  };
  const auto each = [](const auto& act) {
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (act(I), ...);
    }(std::make_integer_sequence<int, Count>{});
  };

  Array<Number, Count> v{};
  for (const Routine::Step& step : routine.steps) {
    const auto apply = [&]<int Operands>(std::integral_constant<int, Operands>, const auto& act) {
      const Real* const a = rows[Operands > 0 ? step.a : 0] + first;
      const Real* const b = Operands > 1 ? rows[step.b] + first : a;
      each([&](int i) { v[i] = act(v[i], load(a, i), load(b, i)); });
    };
    constexpr std::integral_constant<int, 0> none;
    constexpr std::integral_constant<int, 1> one;
    constexpr std::integral_constant<int, 2> two;

    if (step.load != Routine::no_row) {
      each([&, row = rows[step.load] + first](int i) { v[i] = load(row, i); });
    }
    using enum Routine::Action;
    using N = const Number&;
    // clang-format off
    switch (step.action) {
      case keep: break;
      case negate: apply(none, [](N x, N, N) { return -x; }); break;
      case add: apply(one, [](N x, N a, N) { return x + a; }); break;
      case subtract: apply(one, [](N x, N a, N) { return x - a; }); break;
      case subtract_from: apply(one, [](N x, N a, N) { return a - x; }); break;
      case multiply: apply(one, [](N x, N a, N) { return x * a; }); break;
      case multiply_add: apply(two, [](N x, N a, N b) { return x * a + b; }); break;
      case add_product: apply(two, [](N x, N a, N b) { return a * b + x; }); break;
      case subtract_product: apply(two, [](N x, N a, N b) { return x - a * b; }); break;
      case in_memory:
        CompiledFor<Set, compute_in_memory<Real, Set>>::call(routine.instructions[step.a], rows, {first, Count * lanes});
        each([&](int i) { v[i] = 0; });  // so that no register is saved for the call
    }
    // clang-format on
    if (step.store != Routine::no_row) {
      each([&, row = rows[step.store] + first](int i) { store(row, i, v[i]); });
    }
  }
}

/// If `may_overrun`, the elements after `count` hold leftovers, and their results are not used.
template <class Real, InstructionSet Set>
void run_strip(const Routine& routine, Real* const* rows, int count, bool may_overrun) {
  constexpr int lanes = vector_bytes(Set) / sizeof(Real);
  using Vector = Lanes<Real, lanes>;
  int i = 0;
  for (; may_overrun ? i < count : i + most_vectors * lanes <= count; i += most_vectors * lanes) {
    run_steps<Real, Set, Vector, most_vectors>(routine, rows, i);
  }
  for (; i + 2 * lanes <= count; i += 2 * lanes) run_steps<Real, Set, Vector, 2>(routine, rows, i);
  for (; i < count; ++i) run_steps<Real, Set, Real, 1>(routine, rows, i);
}

template <class Real>
void fill_strip(Real* strip, Real value) {
  std::fill_n(strip, Interpreter<Real>::width, value);
}

}  // namespace

template <class Real>
Interpreter<Real>::Interpreter(const Routine& routine) : routine_(routine) {
  struct alignas(64) Strip {
    std::array<Real, width> values;
  };
  thread_local std::vector<Strip> strips;
  thread_local std::vector<Real*> rows;
  strips.resize(std::max<std::size_t>(strips.size(), routine.n_rows));
  rows.resize(strips.size());
  rows_ = rows.data();
  for (int row = 0; row < routine.n_rows; ++row) rows_[row] = strips[row].values.data();
  for (int row = routine.first_literal(); const double literal : routine.literals) {
    fill(row++, static_cast<Real>(literal));
  }
}

template <class Real>
void Interpreter<Real>::fill(int row, Real value) const {
  static const auto loop = vectorised<fill_strip<Real>>();
  loop(rows_[row], value);
}

template <class Real>
void Interpreter<Real>::run(int count) const {
  static const auto loop = with_instruction_set(
      []<InstructionSet Set>() { return &CompiledFor<Set, run_strip<Real, Set>>::call; });
  loop(routine_, rows_, count, owns_rows_);
}

template class Interpreter<float>;
template class Interpreter<double>;

}  // namespace whorl::deck
