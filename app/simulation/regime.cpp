#include "app/simulation/regime.hpp"

#include <cmath>
#include <concepts>

namespace whorl {
namespace {

/// A scale or a Reynolds number is undefined for a field without diffusion.
double undefined_if_zero(double diffusivity) {
  return diffusivity > 0 ? diffusivity : std::nan("");
}

}  // namespace

double whole_dissipation(const Columns& row, const std::string& prefix) {
  const std::string subgrid = prefix + "subgrid_dissipation";
  return row[prefix + "dissipation"] + (row.has(subgrid) ? row[subgrid] : 0);
}

Regime::Regime(const Problem& problem)
    : k_max_(problem.grid.k_max()),
      shear_(std::abs(problem.grid.shear)),
      viscosity_(undefined_if_zero(describe_equations(problem).damping.viscosity)) {
  const auto adopt = [&]<class Set>(const Set& set) {
    if constexpr (std::derived_from<Set, NavierStokes>) {
      coriolis_ = 2 * std::sqrt(dot(set.rotation, set.rotation));
    }
    if constexpr (std::derived_from<Set, Mhd>) resistivity_ = undefined_if_zero(set.resistivity);
    if constexpr (std::derived_from<Set, Boussinesq>) {
      stratification_ = set.stratification;
      scalars_.push_back({"theta_", set.scalar()});
    }
  };
  if (!problem.deck || !problem.deck->is_custom()) std::visit(adopt, problem.equations);
  for (const auto& [name, scalar] : problem.scalars) scalars_.push_back({name + "_", scalar});
}

void Regime::report(double energy, Columns& row) const {
  const double speed = std::sqrt(2 * energy / 3);
  const double length = row["integral_scale"];
  const double dissipation = whole_dissipation(row, "");
  if (shear_ > 0) {
    row.add("shear_parameter", shear_ * 2 * energy / dissipation);
    row.add("corrsin_scale", std::sqrt(dissipation / power(shear_, 3)));
  }
  if (coriolis_ > 0) {
    row.add("rossby", speed / (coriolis_ * length));
    row.add("zeman_scale", std::sqrt(dissipation / power(coriolis_, 3)));
  }
  if (stratification_ > 0) {
    const double frequency = std::sqrt(stratification_);
    row.add("froude", speed / (frequency * length));
    row.add("buoyancy_reynolds", dissipation / (viscosity_ * stratification_));
    row.add("ozmidov_scale", std::sqrt(dissipation / power(frequency, 3)));
  }
  if (resistivity_) {
    row.add("magnetic_reynolds", speed * length / *resistivity_);
    add_smallest_scale(
        "magnetic_", std::pow(power(*resistivity_, 3) / whole_dissipation(row, "magnetic_"), 0.25),
        row);
  }
  for (const Scalar& scalar : scalars_) report_scalar(scalar, row);
}

void Regime::report_scalar(const Scalar& scalar, Columns& row) const {
  const double diffusivity = undefined_if_zero(scalar.equation.diffusivity);
  const double gradient2 = dot(scalar.equation.mean_gradient, scalar.equation.mean_gradient);
  // The exchange is -G . <u c>, which is |G| times the turbulent flux down the gradient G.
  if (gradient2 > 0) {
    row.add(scalar.prefix + "nusselt",
            1 + row[scalar.prefix + "exchange"] / (diffusivity * gradient2));
  }
  // This is Batchelor's scale where nu > kappa, and otherwise Obukhov and Corrsin's.
  const double larger = viscosity_ > diffusivity ? viscosity_ : diffusivity;
  add_smallest_scale(scalar.prefix,
                     std::pow(larger * power(diffusivity, 2) / whole_dissipation(row, ""), 0.25),
                     row);
}

void Regime::add_smallest_scale(const std::string& prefix, double scale, Columns& row) const {
  row.add(prefix + "smallest_scale", scale);
  row.add(prefix + "kmax_eta", k_max_ * scale);
}

}  // namespace whorl
