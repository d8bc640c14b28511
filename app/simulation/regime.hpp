// This file computes the numbers that place a flow in its regime, such as the Rossby number, and
// the smallest scale of each field. docs/files.md defines them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/columns.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// Returns the rate at which a field loses energy to small scales, whether they are resolved or
/// modelled. `prefix` is that of the field's columns.
double whole_dissipation(const Columns& row, const std::string& prefix);

class Regime {
 public:
  explicit Regime(const Problem& problem);

  /// Adds the columns that apply to the run to a row of series.csv, from the columns that the row
  /// has. `energy` is the kinetic energy without that of the mean flow.
  void report(double energy, Columns& row) const;

 private:
  struct Scalar {
    std::string prefix;
    PassiveScalar equation;
  };

  void report_scalar(const Scalar& scalar, Columns& row) const;
  void add_smallest_scale(const std::string& prefix, double scale, Columns& row) const;

  double k_max_;
  double shear_;               ///< |S|
  double coriolis_ = 0;        ///< 2 |Omega|
  double stratification_ = 0;  ///< N^2
  double viscosity_;
  std::optional<double> resistivity_;
  std::vector<Scalar> scalars_;  ///< theta and the passive scalars
};

}  // namespace whorl
