// This file adds up each field's energy budget over the steps, and makes the rows of series.csv.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/simulation/regime.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

class EnergyBudget {
 public:
  explicit EnergyBudget(const Problem& problem);

  /// Re_lambda and the integral scale leave out the mean flow's energy.
  void set_mean_flow_energy(double energy) { mean_flow_energy_ = energy; }

  void add_step(const Step& step, double signal_rate);
  /// Adds the energy that a perturbation has given a field, which from then on has the column
  /// `perturbed`.
  void add_perturbation(const FieldDescription& field, double energy);

  /// Adds every column of series.csv but the step, the time and dt. Undefined values are not
  /// finite.
  void report(const Means& means, Columns& row) const;

  void save(std::map<std::string, double>& carried) const;
  void restore(const std::map<std::string, double>& carried);
  /// Makes undefined what only the earlier steps could tell, for fields that come without them.
  /// `kicked` lists the prefixes of the fields that have a white force.
  void forget_history(const std::vector<std::string>& kicked);

 private:
  void report_scales(const Means& means, Columns& row) const;

  EquationDescription equations_;
  Regime regime_;
  double k_max_;
  bool is_sheared_;
  double mean_flow_energy_ = 0;
  /// By column: the running integrals, the CFL number, and the power of the white forces.
  std::map<std::string, double> numbers_;
};

}  // namespace whorl
