#include "app/settings/force_size.hpp"

#include <algorithm>

namespace whorl {
namespace {

/// Returns the size of one term, on a field with this many components.
template <class Kind>
ForceSize size_of_kind(const Grid& grid, const Kind& kind, int components, bool at_worst) {
  if constexpr (std::is_same_v<Kind, Stochastic>) {
    return {kind.reach(), table_count(kind, components)};
  } else if constexpr (std::is_same_v<Kind, NudgingTerm>) {
    return {kind.reach(), (kind.names_a_run() ? 2 : 1) * components, 0, true};
  } else if constexpr (std::derived_from<Kind, ForcedBand>) {
    return {kind.reach()};
  } else if constexpr (requires { kind.wavenumber; }) {
    return {1.0 * kind.wavenumber * grid.k_unit(), components};
  } else {
    const double k = at_worst ? Interval{}.hi : 0;
    return {{k, k, k}, components, at_worst ? 1 : 0};
  }
}

}  // namespace

ForceSize size_of(const Problem& problem, const Forces& forces, bool at_worst) {
  ForceSize all;
  for (const FieldDescription& field : describe_equations(problem).fields) {
    if (!forces.contains(field.name)) continue;
    for (const ForceTerm& term : forces.at(field.name)) {
      if (std::holds_alternative<NoField>(term)) continue;
      const ForceSize one = std::visit(
          [&](const auto& kind) {
            return size_of_kind(problem.grid, kind, field.size(), at_worst);
          },
          term);
      for (int axis = 0; axis < 3; ++axis) {
        all.reach[axis] = std::max(all.reach[axis], one.reach[axis]);
      }
      all.tables += one.tables;
      all.full_patterns += one.full_patterns;
      all.has_references = all.has_references || one.has_references;
    }
  }
  return all;
}

}  // namespace whorl
