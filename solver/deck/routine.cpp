// Turns each instruction into a step, and then leaves out the stores that nothing reads.
#include "solver/deck/routine.hpp"

#include <algorithm>

namespace whorl::deck {
namespace {

using formula::Instruction;
using formula::Op;
using Action = Routine::Action;

/// Says of each instruction whether the next one is the last to read its result.
std::vector<bool> are_short_lived(const formula::Program& program) {
  std::vector<bool> is_needed(program.n_rows);
  std::fill_n(is_needed.begin() + program.first_result(), program.n_results, true);
  std::vector<bool> short_lived(program.instructions.size());
  for (std::size_t i = short_lived.size(); i-- > 1;) {
    short_lived[i - 1] = !is_needed[program.instructions[i - 1].result];
    is_needed[program.instructions[i].result] = false;
    for (const int row : program.instructions[i].operands) is_needed[row] = true;
  }
  return short_lived;
}

/// Returns the step for an instruction. It starts from the row `latest` if it can, since that is
/// still in the registers.
Routine::Step step_for(const Instruction& instruction, int number, int latest) {
  const auto [a, b, c] = instruction.operands;
  const int first = b == latest ? b : a;
  const int second = b == latest ? a : b;
  switch (instruction.op) {
    case Op::copy:
      return {a, Action::keep};
    case Op::negate:
      return {a, Action::negate};
    case Op::add:
      return {first, Action::add, second};
    case Op::subtract:
      return {first, b == latest ? Action::subtract_from : Action::subtract, second};
    case Op::multiply:
      return {first, Action::multiply, second};
    case Op::multiply_add:
      if (first == latest) return {first, Action::multiply_add, second, c};
      return {c, Action::add_product, a, b};
    default:
      return {Routine::no_row, Action::in_memory, number};
  }
}

void drop_unread_stores(Routine& routine) {
  std::vector<bool> is_needed(routine.n_rows);
  std::fill_n(is_needed.begin() + routine.first_result(), routine.n_results, true);
  for (auto step = routine.steps.rbegin(); step != routine.steps.rend(); ++step) {
    std::array reads{step->load, step->a, step->b};
    if (step->action == Action::in_memory) {
      is_needed[routine.instructions[step->a].result] = false;
      reads = routine.instructions[step->a].operands;
    } else if (is_needed[step->store]) {
      is_needed[step->store] = false;
    } else {
      step->store = Routine::no_row;
    }
    for (const int row : reads) {
      if (row != Routine::no_row) is_needed[row] = true;
    }
  }
}

}  // namespace

Routine::Routine(formula::Program program) : formula::Program(std::move(program)) {
  const std::vector<bool> is_short_lived = are_short_lived(*this);
  const auto is_subtracted_product = [&](std::size_t i) {
    if (instructions[i].op != Op::multiply || !is_short_lived[i]) return false;
    const auto [a, b, unused] = instructions[i + 1].operands;
    return instructions[i + 1].op == Op::subtract && b == instructions[i].result && a != b;
  };

  int latest = no_row;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    Step step = step_for(instructions[i], static_cast<int>(i), latest);
    if (is_subtracted_product(i)) {
      const auto [a, b, unused] = instructions[i].operands;
      step = {instructions[++i].operands[0], Action::subtract_product, a, b};
    }
    if (step.load == latest) step.load = no_row;
    latest = step.store = step.action == Action::in_memory ? no_row : instructions[i].result;
    steps.push_back(step);
  }
  drop_unread_stores(*this);
}

}  // namespace whorl::deck
