// This file adds each kind of term, such as a formula or a random field, to a solver's state.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/fields/file_field.hpp"
#include "app/settings/field_kinds.hpp"
#include "io/file/log.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// The field that a term is added to.
struct Target {
  const Communicator& ranks;
  const Grid& grid;
  Solver& solver;
  std::string name;  ///< for messages, such as "initial.u"
  std::vector<std::string> components;
  int first_component;  ///< in the solver's state

  /// Adds what `fill` puts in each block to one of the components, and returns the energy of the
  /// retained part. Collective.
  double add_modes(int component, const std::function<void(const ModeBlock&)>& fill) const;

  /// Lets `visit` change each of this rank's modes that is not zero. A scalar is given as the x
  /// component of a vector.
  void edit(const std::function<void(Vec3<int> m, Vec3Hat<double>& value)>& visit) const;

  /// Logs that `cause` removed this share of the energy, unless the share is only round-off.
  void report_loss(Log& log, const char* cause, double share, double round_off) const;
};

// Each returns the term's energy, before and after truncation. They are collective, and throw
// BadInput if the term is not finite or cannot be read.
Truncated add_waves(const Target& target, std::span<const Wave> waves);
Truncated add_term(const Target& target, const FormulaField& term);
Truncated add_term(const Target& target, const FileField& term);
Truncated add_term(const Target& target, const RandomField& term);

/// Logs a note if the field is markedly anisotropic, or its table hardly overlaps the grid's
/// wavenumbers. Collective.
void log_remarks(Log& log, const Target& target, const RandomField& term);

inline Truncated add_term(const Target& /*target*/, const NoField& /*term*/) { return {}; }

/// Logs what the user should know of how the term's files were read. Collective.
void log_remarks(Log& log, const Target& target, const FileField& term);

template <class Flow>
  requires requires(Flow flow) { flow.waves(); }
Truncated add_term(const Target& target, const Flow& flow) {
  return add_waves(target, flow.waves());
}

}  // namespace whorl
