// What passes between a solver and the code that gives it an initial field or a force's pattern.
#pragma once

#include <functional>
#include <vector>

#include "physics/forces.hpp"

namespace whorl {

/// The energy of a term that was added to a field, before and after truncation.
struct Truncated {
  double sampled = 0, retained = 0;
};

/// Modes with random phases, and a modulus that depends on the shell alone.
struct RandomModes {
  Polarisation polarisation;
  Hash key;
  Shells shells;
  int n_shells;
  /// The modulus in each shell, given how many wavevectors it holds.
  std::function<std::vector<double>(const std::vector<double>& counts)> moduli;
  Interval band{};  ///< modes outside it stay as they are, and are not counted
};

}  // namespace whorl
