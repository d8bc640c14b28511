// Gives the linear decay rates of a problem's modes, such as viscosity times k^2. The host uses
// them to decide whether a step is stiff.
#pragma once

#include <limits>
#include <vector>

#include "solver/problem/problem.hpp"

namespace whorl {

class DecayRates {
 public:
  explicit DecayRates(const Problem& problem);

  /// The rate of one field, by its number in the EquationDescription, at |k|^2 = k2. Where a
  /// deck's rate depends on the direction of k, this is the fastest of several directions.
  double at(int field, double k2) const;
  /// The rate at a wavevector, or 0 if the mode grows.
  double at(int field, Vec3<double> k) const;

  /// The fastest rate of one field among the retained modes in a band of |k|.
  double fastest(int field, Interval band) const;

  /// The fastest rate of any field and retained mode. For a deck's equations it includes growth
  /// and oscillation, which make a step stiff just as decay does.
  double fastest() const { return fastest_; }

  /// The longest step in which etdrk4 can follow the change of the rates under a mean shear. It is
  /// infinite without shear.
  double longest_sheared_step() const { return longest_sheared_step_; }

 private:
  /// The rates of a field's two kinds of amplitude, whose imaginary parts are frequencies.
  Array<Complex<double>, 2> complex_rates(int field, Vec3<double> k) const;
  double sheared_step(int field, Vec3<double> k, double shear) const;

  Equations equations_;
  std::vector<NamedScalar> scalars_;
  std::shared_ptr<const DeckEquations> deck_;
  std::vector<Vec3<double>> edge_;  ///< of the retained modes
  double least_k2_, largest_k2_;
  double fastest_ = 0;
  double longest_sheared_step_ = std::numeric_limits<double>::infinity();
};

}  // namespace whorl
