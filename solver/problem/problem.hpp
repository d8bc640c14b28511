// What a solver is asked to solve: the grid, the equations, the scheme and the precision.
#pragma once

#include <vector>

#include "core/grid.hpp"
#include "core/precision.hpp"
#include "physics/equations.hpp"
#include "solver/problem/force.hpp"
#include "solver/problem/schemes.hpp"

namespace whorl {

struct Problem {
  Grid grid;
  Equations equations;
  Scheme scheme = Scheme::automatic;
  Precision precision = Precision::float64;
  std::vector<NamedScalar> scalars{};
  bool needs_real_space = false;  ///< whether to allow memory for outputs in real space
  bool is_sampled = false;        ///< and for a field or a force that is given there
  ForceSize forces{};             ///< and for forces
};

inline EquationDescription describe_equations(const Problem& problem) {
  return describe_equations(problem.equations, problem.scalars);
}

}  // namespace whorl
