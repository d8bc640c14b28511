// What a time step is told, and what it reports.
#pragma once

#include <functional>
#include <vector>

#include "solver/problem/schemes.hpp"

namespace whorl {

/// Chooses dt, given the largest number of cells that a signal crosses in unit time.
using StepRule = std::function<double(double signal_rate)>;

/// What has happened to one field's energy in a step.
struct Budget {
  double dissipated = 0;
  double injected = 0;
  double exchanged = 0;   ///< gained from other fields, or from a mean gradient
  double kicked = 0;      ///< the work of white forces, spread evenly if they kick at intervals
  double term_work = 0;   ///< the work of a deck's [terms]
  double subgrid = 0;     ///< removed by a subgrid model
  double produced = 0;    ///< gained from a mean shear
  double remap_loss = 0;  ///< lost in a remap at the end of the step
};

/// The outcome of a step, which is the same on every rank.
struct Step {
  double dt;
  Scheme scheme;                ///< the scheme that took the step, so never `automatic`
  bool finite;                  ///< whether every mode is still finite
  std::vector<Budget> budgets;  ///< by field
};

}  // namespace whorl
