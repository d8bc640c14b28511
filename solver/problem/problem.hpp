// Describes what a solver is asked to solve: the grid, the equations, the scheme and the precision.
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

  // The remaining members say what the memory estimate must allow for.
  bool needs_real_space = false;  ///< whether any output is computed in real space
  bool is_sampled = false;        ///< whether a field or a force is given in real space
  ForceSize forces{};             ///< the sizes of the forces' tables
};

inline EquationDescription describe_equations(const Problem& problem) {
  return describe_equations(problem.equations, problem.scalars);
}

}  // namespace whorl
