// Rewrites a Program for a CPU that keeps the latest value in its vector registers. Most values are
// used only by the next instruction, and then never go to memory.
#pragma once

#include <vector>

#include "formula/program.hpp"

namespace whorl::deck {

/// A Program, together with the steps in which an Interpreter runs it.
struct Routine : formula::Program {
  /// What a step does to the value v in the registers, with the rows a and b.
  enum class Action {
    keep,              ///< v
    negate,            ///< -v
    add,               ///< v + a
    subtract,          ///< v - a
    subtract_from,     ///< a - v
    multiply,          ///< v a
    multiply_add,      ///< v a + b
    add_product,       ///< v + a b
    subtract_product,  ///< v - a b
    in_memory,         ///< carries out instruction number a from rows to a row, and loses v
  };

  static constexpr int no_row = -1;

  /// A step loads v from a row, acts on it, and stores it in a row. It may do without either row.
  struct Step {
    int load;
    Action action;
    int a = no_row, b = no_row;
    int store = no_row;
  };

  Routine() = default;
  explicit Routine(formula::Program program);

  std::vector<Step> steps;
};

}  // namespace whorl::deck
