// Describes the fields of a run to code that does not know the equation set's type. Such code asks
// a field for its traits, and never relies on the order of the fields. This is for the host alone.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "physics/damping.hpp"
#include "physics/mode.hpp"

namespace whorl {

/// One of the fields that a run evolves.
struct FieldDescription {
  std::string name;
  std::string prefix;                   ///< of its columns in a table, such as "magnetic_"
  std::vector<std::string> components;  ///< "ux", "uy" and "uz", or a scalar's own name
  int first_component;                  ///< in the state
  bool accelerates = false;             ///< whether the field is itself a force on the velocity
  bool is_velocity = false;
  std::string curl_name{};  ///< under which outputs offer the field's curl; empty if they do not
  bool is_solenoidal = components.size() == 3;  ///< whether it is kept free of divergence
  bool is_from_deck = false;                    ///< whether it is one of a deck's [fields]
  bool has_terms = false;                       ///< whether a deck's [terms] add to its rate
  bool has_subgrid = false;                     ///< whether a subgrid model does

  int size() const { return static_cast<int>(components.size()); }
  bool is_vector() const { return size() == 3; }
  /// The components of a complex field are its real and its imaginary part.
  bool is_complex() const { return size() == 2; }
  /// Whether a mean shear does work on the field. It only carries the others along.
  bool feels_shear() const { return is_vector() && !is_from_deck; }
  /// The prefix of the columns in which the velocity has one too.
  std::string full_prefix() const { return is_velocity ? "kinetic_" : prefix; }
  /// The name of the field's energy among the box means.
  std::string energy_name() const { return full_prefix() + "energy"; }
};

/// An equation set together with its passive scalars, and the fields of the deck.
struct EquationDescription {
  std::string name;
  std::vector<FieldDescription> fields{};
  std::vector<std::string> components{};  ///< of all fields, in the order of the state
  std::vector<std::string> mean_names{};
  /// The most components that go to real space together, and that come back together.
  int n_inputs = 0, n_products = 0;
  /// The 3D transforms in one evaluation of the products. They differ from the two numbers above
  /// only for a deck's equations, which may also keep `n_stored` spectral fields between sweeps.
  int inverse_transforms = 0, forward_transforms = 0, n_stored = 0;
  Damping damping{};
  double wave_frequency = 0;
  bool has_pressure = true;

  /// Every built-in equation set has a velocity, but a deck's own equations need none.
  bool has_velocity() const { return velocity_number() < fields.size(); }
  std::size_t velocity_number() const {
    return std::ranges::find(fields, true, &FieldDescription::is_velocity) - fields.begin();
  }
  const FieldDescription& velocity() const { return fields.at(velocity_number()); }

  /// Whether the local dissipation 2 nu S:S is known. A deck's velocity may have any other
  /// friction.
  bool has_dissipation() const {
    return has_velocity() &&
           (!velocity().is_from_deck || (velocity().is_solenoidal && damping.viscosity > 0));
  }

  void add_field(const Field& field) {
    const std::string own = field.name;
    const auto parts =
        field.components == 1 ? std::vector{own} : std::vector{own + "x", own + "y", own + "z"};
    const char* curl_name = field.is_velocity() ? "vorticity" : own == "b" ? "current" : "";
    fields.push_back({own, field.prefix, parts, static_cast<int>(components.size()),
                      field.accelerates, field.is_velocity(), curl_name});
    components.insert(components.end(), parts.begin(), parts.end());
  }
};

}  // namespace whorl
