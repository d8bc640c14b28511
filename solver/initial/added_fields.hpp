// Defines the types that pass between a solver and the code that gives it an initial field or a
// force's pattern.
#pragma once

#include <functional>
#include <vector>

#include "physics/forces.hpp"

namespace whorl {

/// The energy of a term that was added to a field, before and after truncation.
struct Truncated {
  double sampled = 0, retained = 0;
};

/// Describes modes with random phases, whose modulus depends only on their wavenumber shell.
struct RandomModes {
  Polarisation polarisation;
  Hash key;
  Shells shells;
  int n_shells;
  /// Returns the modulus for each shell, given the number of wavevectors in each.
  std::function<std::vector<double>(const std::vector<double>& counts)> moduli;
  Interval band{};  ///< modes outside this band are neither changed nor counted
};

}  // namespace whorl
