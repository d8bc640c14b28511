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

  int size() const { return static_cast<int>(components.size()); }
  bool is_vector() const { return size() == 3; }
  /// The prefix of the columns in which the velocity has one too.
  std::string full_prefix() const { return is_velocity ? "kinetic_" : prefix; }
  /// The name of the field's energy among the box means.
  std::string energy_name() const { return full_prefix() + "energy"; }
};

/// An equation set together with its passive scalars.
struct EquationDescription {
  std::string name;
  std::vector<FieldDescription> fields{};
  std::vector<std::string> components{};  ///< of all fields, in the order of the state
  std::vector<std::string> mean_names{};
  int n_inputs = 0, n_products = 0;  ///< the components that go to real space, and that come back
  Damping damping{};
  double wave_frequency = 0;

  /// The velocity's number among the fields. Every equation set has a velocity.
  std::size_t velocity_number() const {
    return std::ranges::find(fields, true, &FieldDescription::is_velocity) - fields.begin();
  }
  const FieldDescription& velocity() const { return fields.at(velocity_number()); }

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
