// This file declares the built-in equations as formulas, for a deck that adds to them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formula/system.hpp"
#include "physics/equations.hpp"

namespace whorl {

struct WrittenEquation {
  std::string name;
  formula::FieldKind kind;
  std::string rate;
  std::string exchange;  ///< the part of the rate whose work is an exchange of energy
  std::string undamped;  ///< the rate without diffusion and drag, which add nothing to the pressure
  std::string subgrid{};  ///< what a large-eddy simulation adds to the rate
};

/// The formulas may use these constants by name, and also per_dx, per_dy, per_dz and largest_k2.
struct WrittenEquations {
  std::vector<WrittenEquation> equations;
  /// These are by the deck's key, such as physics.viscosity. A vector has three components.
  std::map<std::string, std::vector<double>> coefficients, exponents;
  /// The cells that signals cross in unit time.
  std::string signal_rate = "0";
  /// What the pressure that the projection removes holds besides the fluid's own.
  std::string magnetic_pressure = "0";
  /// Further names that only these formulas can use, and the one that is System::held, if any.
  std::map<std::string, std::string> definitions;
  std::string held;
};

/// Returns nothing for a set that has no formulas here.
std::optional<WrittenEquations> write_equations(const Equations& equations);

/// Appends a passive scalar. It is carried by u, which need not be solenoidal.
void write_scalar(WrittenEquations& written, const NamedScalar& scalar, bool is_incompressible);

/// Returns the formula for the cells that the vector `v` crosses in unit time.
std::string cells_crossed_by(const std::string& v);

}  // namespace whorl
