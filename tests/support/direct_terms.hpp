// The equations as they are documented, with each product a sum over triads. It takes only their
// parameters from the solver's code.
#pragma once

#include "solver/stepping/solver.hpp"
#include "tests/support/spectrum.hpp"

namespace whorl {

/// The problem's equations if they are `Set` or build on it, or else null.
template <class Set>
const Set* part_of(const Problem& problem) {
  return std::visit(
      []<class Held>(const Held& held) -> const Set* {
        if constexpr (std::derived_from<Held, Set>) {
          return &held;
        } else {
          return nullptr;
        }
      },
      problem.equations);
}

/// The field that is `value` everywhere.
Spectrum uniform_field(Vec3<double> value);

/// The right-hand side of each field's equation, less its decay and its k = 0 part.
FieldSet direct_terms(const Problem& problem, const FieldSet& fields);

/// What aliasing adds to `direct_terms` if the products are formed on a grid that is shifted by
/// `shift` cells. Aliases depend on the form of a term, so these are in the documented forms: the
/// divergence of a stress or a flux, and the curl of an electric field.
FieldSet aliased_terms(const Problem& problem, const FieldSet& fields, Vec3<double> shift);

}  // namespace whorl
