// A row of series.csv.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "solver/stepping/solver.hpp"

namespace whorl {

/// What the steps so far have added up to, and what the last one was like.
class EnergyBudget {
 public:
  explicit EnergyBudget(const Problem& problem);

  /// The scales of turbulence leave it out.
  void set_mean_flow_energy(double energy) { mean_flow_energy_ = energy; }

  void enter(const Step& step, double signal_rate);
  /// Books the energy that a perturbation has given a field, which from then on has the column
  /// `perturbed`.
  void enter_perturbation(const FieldDescription& field, double energy);

  /// All but the time. Undefined values are not finite.
  void report(const Means& means, Columns& row) const;

  void save(std::map<std::string, double>& carried) const;
  void restore(const std::map<std::string, double>& carried);

 private:
  EquationDescription equations_;
  double k_max_;
  double mean_flow_energy_ = 0;
  /// By column: the running integrals, the CFL number, and the power of the white forces.
  std::map<std::string, double> numbers_;
};

}  // namespace whorl
