// This file states the sets of physics/ in the language of formulas. The two must agree term by
// term. Advection is in divergence form, which needs the fewest transforms. Drag, rotation,
// buoyancy and mean gradients leave the mean alone, and filter(f, k^2 > 0) is f without its mean.
#include "app/settings/built_in_formulas.hpp"

#include "core/format.hpp"

namespace whorl {
namespace {
namespace sets {

using formula::FieldKind;

/// A term begins with its sign. It is left out if the coefficient with this key is zero.
struct Term {
  std::string key;
  std::string formula;
};
using Terms = std::vector<Term>;

struct Rate {
  Terms nonlinear, linear, damping;
  bool exchanges_nonlinearly = false;
};

std::string sum_of(const WrittenEquations& written, std::initializer_list<Terms> groups) {
  std::string sum;
  for (const Terms& terms : groups) {
    for (const auto& [key, formula] : terms) {
      const auto is_zero = [](double value) { return value == 0; };
      if (!key.empty() && std::ranges::all_of(written.coefficients.at(key), is_zero)) continue;
      sum += !sum.empty() ? " " + formula : (formula[0] == '-' ? "-" : "") + formula.substr(2);
    }
  }
  return sum.empty() ? "0" : sum;
}

void add_equation(WrittenEquations& written, const std::string& name, FieldKind kind,
                  const Rate& rate) {
  const Terms exchanged = rate.exchanges_nonlinearly ? rate.nonlinear : Terms{};
  written.equations.push_back(
      {name, kind, sum_of(written, {rate.nonlinear, rate.linear, rate.damping}),
       sum_of(written, {exchanged, rate.linear}), sum_of(written, {rate.nonlinear, rate.linear})});
}

std::vector<double> listed(const Vec3<double>& v) { return {v.begin(), v.end()}; }

/// `key` and `hyper_key` are those of the field's two diffusion coefficients.
Terms diffusion(const std::string& field, const std::string& key, const std::string& hyper_key) {
  return {{key, fmt::format("+ `{}` * lap({})", key, field)},
          {hyper_key,
           fmt::format("- `{}` * filter({}, k^(2 * hyperviscosity_order))", hyper_key, field)}};
}

Term along_mean_field(const std::string& v) {
  return {"physics.mean_field",
          fmt::format(
              "+ mean_field.x * ddx({0}) + mean_field.y * ddy({0}) + mean_field.z * ddz({0})", v)};
}

double or_hyperviscosity(double own, const Damping& damping) {
  return own == Damping::like_velocity ? damping.hyperviscosity : own;
}

/// Returns the rate of u that all sets share, and notes its coefficients.
Rate momentum(WrittenEquations& written, const NavierStokes& set) {
  const Damping& damping = set.damping;
  written.coefficients = {
      {"physics.viscosity", {damping.viscosity}},
      {"physics.hyperviscosity", {damping.hyperviscosity}},
      {"physics.hyperdiffusivity", {or_hyperviscosity(damping.hyperdiffusivity, damping)}},
      {"physics.drag", {damping.drag}},
      {"physics.rotation", listed(set.rotation)}};
  written.exponents = {{"physics.hyperviscosity_order", {1.0 * damping.hyperviscosity_order}},
                       {"physics.drag_order", {1.0 * damping.drag_order}}};
  written.signal_rate = cells_crossed_by("u");

  Rate u{.nonlinear = {{"", "- div(outer(u, u))"}},
         .linear = {{"physics.rotation", "- 2 * cross(rotation, filter(u, k^2 > 0))"}},
         .damping = diffusion("u", "physics.viscosity", "physics.hyperviscosity")};
  u.damping.push_back({"physics.drag", "- drag * filter(u, (k^2 > 0) / k^(2 * drag_order))"});
  return u;
}

void write(WrittenEquations& written, const NavierStokes& set) {
  add_equation(written, "u", FieldKind::solenoidal, momentum(written, set));
}

void write(WrittenEquations& written, const Boussinesq& set) {
  Rate u = momentum(written, set);
  u.linear.push_back({"", "+ vector(0, 0, filter(theta, k^2 > 0))"});
  const Rate theta{
      .nonlinear = {{"", "- div(u * theta)"}},
      .linear = {{"physics.stratification", "- stratification * filter(u.z, k^2 > 0)"}},
      .damping = diffusion("theta", "physics.diffusivity", "physics.hyperdiffusivity")};

  written.coefficients["physics.diffusivity"] = {set.diffusivity};
  written.coefficients["physics.stratification"] = {set.stratification};
  written.signal_rate = "max(" + written.signal_rate + ", sqrt(abs(theta) * per_dz))";
  add_equation(written, "u", FieldKind::solenoidal, u);
  add_equation(written, "theta", FieldKind::scalar, theta);
}

/// The magnetic field is frozen into a fluid that moves with the velocity `carrier`.
void write(WrittenEquations& written, const Mhd& set, const std::string& carrier = "u") {
  Rate u = momentum(written, set);
  u.nonlinear = {{"", "- div(outer(u, u) - outer(b, b))"}};
  u.linear.push_back(along_mean_field("b"));
  u.exchanges_nonlinearly = true;
  const Rate b{.nonlinear = {{"", "+ curl(cross(" + carrier + ", b))"}},
               .linear = {along_mean_field(carrier)},
               .damping = diffusion("b", "physics.resistivity", "physics.hyperresistivity"),
               .exchanges_nonlinearly = true};

  written.coefficients["physics.resistivity"] = {set.resistivity};
  written.coefficients["physics.hyperresistivity"] = {
      or_hyperviscosity(set.hyperresistivity, set.damping)};
  written.coefficients["physics.mean_field"] = listed(set.mean_field);
  written.signal_rate += " + " + cells_crossed_by("(b + mean_field)");
  written.magnetic_pressure = "dot(b, b) / 2 + dot(mean_field, b)";
  add_equation(written, "u", FieldKind::solenoidal, u);
  add_equation(written, "b", FieldKind::solenoidal, b);
}

void write(WrittenEquations& written, const HallMhd& set) {
  write(written, set, "u - hall_length * curl(b)");
  written.coefficients["physics.hall_length"] = {set.hall_length};
  written.signal_rate += " + hall_length * norm(b + mean_field) * largest_k2";
}

}  // namespace sets
}  // namespace

std::string cells_crossed_by(const std::string& v) {
  return fmt::format("(abs({0}.x) * per_dx + abs({0}.y) * per_dy + abs({0}.z) * per_dz)", v);
}

std::optional<WrittenEquations> write_equations(const Equations& equations) {
  // The type must match exactly, because a set that derives from one of these has other terms.
  const auto write_set = []<class Set>(const Set& set) {
    std::optional<WrittenEquations> written;
    if constexpr (std::same_as<Set, NavierStokes> || std::same_as<Set, Boussinesq> ||
                  std::same_as<Set, Mhd> || std::same_as<Set, HallMhd>) {
      sets::write(written.emplace(), set);
    }
    return written;
  };
  return std::visit(write_set, equations);
}

void write_scalar(WrittenEquations& written, const NamedScalar& scalar, bool is_incompressible) {
  const std::string c = "`" + scalar.name + "`";
  const std::string diffusivity = "scalars." + scalar.name + ".diffusivity";
  const std::string gradient = "scalars." + scalar.name + ".mean_gradient";
  const sets::Rate rate{
      .nonlinear = {{"", is_incompressible ? "- div(u * " + c + ")" : "- dot(u, grad(" + c + "))"}},
      .linear = {{gradient, "- dot(`" + gradient + "`, filter(u, k^2 > 0))"}},
      .damping = sets::diffusion(c, diffusivity, "physics.hyperdiffusivity")};

  written.coefficients[diffusivity] = {scalar.scalar.diffusivity};
  written.coefficients[gradient] = sets::listed(scalar.scalar.mean_gradient);
  written.coefficients.try_emplace("physics.hyperdiffusivity", std::vector{0.0});
  sets::add_equation(written, scalar.name, formula::FieldKind::scalar, rate);
}

}  // namespace whorl
