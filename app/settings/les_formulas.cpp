// This file states the three subgrid models in the language of formulas. docs/numerics.md has them
// in the usual notation. A stress is in divergence form, like the advection, so that the planner
// adds the two before their forward transform.
#include "app/settings/les_formulas.hpp"

#include "core/format.hpp"

namespace whorl {
namespace {
namespace subgrid {

/// A mode that lies on the edge of a filter is inside it, whatever the round-off.
constexpr double beyond_edge = 1 + 1e-9;

/// The factor of the sharp filter that keeps the retained modes' shape, at half its size.
std::string test_filter(const Grid& grid) {
  std::vector<std::string> squares;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cut()[axis] == 0) continue;
    const double half = beyond_edge * grid.cut()[axis] * grid.k_unit()[axis] / 2;
    squares.push_back(fmt::format("k{}^2 / {}", "xyz"[axis], half * half));
  }
  return grid.retained().is_round() ? fmt::format("{} < 1", fmt::join(squares, " + "))
                                    : fmt::format("({} < 1)", fmt::join(squares, " < 1) * ("));
}

/// Germano's identity is L = (C D)^2 M, which Lilly solves by least squares. A mean flow cancels in
/// L, so it is left out, together with its round-off.
void write_dynamic_constant(WrittenEquations& written, const Grid& grid) {
  written.definitions.insert({
      {"test_filter", test_filter(grid)},
      {"fluctuation", "filter(u, k^2 > 0)"},
      {"test_velocity", "filter(fluctuation, test_filter)"},
      {"test_strain", "filter(strain, test_filter)"},
      {"germano_l",
       "filter(outer(fluctuation, fluctuation), test_filter) - outer(test_velocity, "
       "test_velocity)"},
      {"germano_m",
       "2 * (filter(strain_rate * strain, test_filter) - 4 * sqrt(2 * abs2(test_strain)) * "
       "test_strain)"},
      {"germano_lm", "mean(trace(dot(germano_l, germano_m)))"},
      {"germano_mm", "mean(abs2(germano_m))"},
      {"smagorinsky_constant", "germano_lm > 0 ? sqrt(germano_lm / germano_mm) / filter_width : 0"},
  });
  written.held = "smagorinsky_constant";
}

/// Returns the formula of the viscosity that limits the step. The stress is quadratic in the
/// strain, so a small disturbance decays as if the viscosity were up to twice the eddy viscosity.
std::string write_smagorinsky(WrittenEquations& written, const LesSettings& les, const Grid& grid) {
  written.coefficients["physics.filter_width"] = {pi / grid.k_max()};
  written.definitions.insert({
      {"whole_gradient", "grad(u) + shear * outer(vector(0, 0, 1), vector(1, 0, 0))"},
      {"twice_strain", "whole_gradient + transpose(whole_gradient)"},
      {"strain", "twice_strain / 2"},
      // This is sqrt(2 S:S) in the fewest operations, for an S that is symmetric and has no trace.
      {"strain_rate",
       "sqrt(twice_strain.xx^2 + twice_strain.yy^2 + twice_strain.xx * twice_strain.yy + "
       "twice_strain.xy^2 + twice_strain.xz^2 + twice_strain.yz^2)"},
      {"eddy_viscosity", "(smagorinsky_constant * filter_width)^2 * strain_rate"},
      {"subgrid_dissipation", "2 * eddy_viscosity * abs2(strain)"},
  });
  if (les.model == LesSettings::Model::dynamic) {
    write_dynamic_constant(written, grid);
  } else {
    written.coefficients["physics.smagorinsky_constant"] = {les.constant};
  }

  for (WrittenEquation& field : written.equations) {
    if (field.name == "u") {
      field.subgrid = "div(2 * eddy_viscosity * strain)";
      field.undamped += " + " + field.subgrid;
    } else if (field.kind == formula::FieldKind::solenoidal) {
      field.subgrid = fmt::format("curl(-eddy_viscosity / prandtl * curl(`{}`))", field.name);
    } else {
      field.subgrid = fmt::format("div(eddy_viscosity / prandtl * grad(`{}`))", field.name);
    }
  }
  return "2 * eddy_viscosity";
}

/// The same for Chollet and Lesieur's model, in which `eddy_viscosity` is that of the long waves.
/// It follows the energy at kmax and is held through a step. So the decay at kmax counts eight
/// times over, which keeps the loss of that energy in one step small.
std::string write_spectral(WrittenEquations& written, const Grid& grid) {
  const double cut_off = grid.k_max();
  const double width = grid.shell_width();
  const auto cusp = [&](const std::string& k) {
    return fmt::format("(1 + 9.21 / 0.267 * exp(-3.03 * {} / {}))", cut_off, k);
  };
  written.definitions.insert({
      {"last_shell",
       fmt::format("(k > {}) * (k < {})", beyond_edge * cut_off - width, beyond_edge * cut_off)},
      {"eddy_viscosity",
       fmt::format("0.267 * sqrt(mean(abs2(filter(u, last_shell))) / {})", 2 * width * cut_off)},
      {"cusp", cusp("k")},
  });
  written.held = "eddy_viscosity";

  for (WrittenEquation& field : written.equations) {
    field.subgrid = fmt::format("eddy_viscosity{} * filter(`{}`, -k^2 * cusp)",
                                field.name == "u" ? "" : " / prandtl", field.name);
  }
  return fmt::format("eddy_viscosity * max({}, {} * {} / largest_k2)", cusp("sqrt(largest_k2)"),
                     cusp(fmt::format("{}", cut_off)), 8 * cut_off * cut_off);
}

}  // namespace subgrid
}  // namespace

void write_subgrid_model(WrittenEquations& written, const LesSettings& les, const Grid& grid) {
  written.coefficients["physics.prandtl"] = {les.prandtl};
  const bool is_spectral = les.model == LesSettings::Model::spectral;
  std::string diffusivity = is_spectral ? subgrid::write_spectral(written, grid)
                                        : subgrid::write_smagorinsky(written, les, grid);
  if (written.equations.size() > 1) {
    diffusivity += is_spectral ? " * max(1, 1 / prandtl)" : " * max(1, 0.5 / prandtl)";
  }
  // The fastest decay counts like the frequency of the shortest wave that is advected.
  const double phase_per_cell = 2 * pi / grid.retained().points_per_wave();
  written.signal_rate = fmt::format("max({}, {} * largest_k2 / {})", written.signal_rate,
                                    diffusivity, phase_per_cell);
}

std::string describe_subgrid_model(const LesSettings& les, const Grid& grid) {
  if (les.model == LesSettings::Model::spectral) {
    return fmt::format(
        "Chollet and Lesieur's eddy viscosity (0.267 + 9.21 exp(-3.03 kmax / k)) sqrt(E(kmax) / "
        "kmax), with kmax = {:.6g}",
        grid.k_max());
  }
  return fmt::format("Smagorinsky's eddy viscosity (C D)^2 sqrt(2 S:S), with D = {:.6g} and C {}",
                     pi / grid.k_max(),
                     les.model == LesSettings::Model::dynamic
                         ? "from Germano and Lilly's procedure at the start of each step"
                         : fmt::format("= {}", les.constant));
}

}  // namespace whorl
