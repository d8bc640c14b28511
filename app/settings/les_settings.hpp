// This file reads the table [les], which chooses the model of a large-eddy simulation.
#pragma once

#include <string>
#include <vector>

#include "io/deck/keys.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

struct LesSettings {
  enum class Model { none, smagorinsky, dynamic, spectral };

  Model model = Model::none;
  double constant = 0.17;  ///< Smagorinsky's
  double prandtl = 0.6;    ///< the eddy viscosity over the eddy diffusivity

  bool is_on() const { return model != Model::none; }
  /// The names that the model adds for formulas and snapshots.
  std::vector<std::string> quantities() const;
};

/// `problem` must have its grid, its equations and its scalars. A model that cannot serve them is
/// a mistake, and the result then has none.
LesSettings read_les(Reading& reading, const Problem& problem, bool is_custom);

}  // namespace whorl
