// This file prepares the formulas that a program asks a Simulation to evaluate, and keeps the
// latest ones, so that a loop plans and compiles each of its formulas only once.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "app/simulation/integrator.hpp"

namespace whorl {

struct PreparedFormula {
  std::string text;
  int rank;
  bool is_complex;
  bool is_uniform;  ///< whether it is the same at every point, as a mean is
  std::vector<std::string> components;
  bool has_own_memory;
  std::unique_ptr<FormulaDiagnostics> diagnostics;  ///< whose sample number 0 is the formula
};

/// It must be cleared before the solver or the settings change.
class FormulaCache {
 public:
  /// The result is valid until the next call. Collective. Throws BadInput if the formula has a
  /// mistake, is beyond a limit, or does not fit in the memory.
  const PreparedFormula& prepare(const Communicator& ranks, const std::string& text,
                                 const Settings& settings, const Launch& launch,
                                 const Integrator& integrator);
  void clear() { recent_.clear(); }

 private:
  std::list<PreparedFormula> recent_;  ///< the latest comes first
};

}  // namespace whorl
