// Finds the box of modes that a run's forces cover, and places their tables.
#include "solver/stepping/force_tables.hpp"

#include <algorithm>

namespace whorl {

Vec3<int> cut_within(const Grid& grid, Vec3<double> reach) {
  // A strain brings modes with a larger |mz| within reach.
  reach[2] += grid.largest_strain() * std::min(reach[0], grid.cut()[0] * grid.k_unit()[0]);
  Vec3<int> cut{};
  for (int axis = 0; axis < 3; ++axis) {
    cut[axis] = static_cast<int>(
        std::min<double>(reach[axis] / grid.k_unit()[axis] * (1 + 1e-12), grid.cut()[axis]));
  }
  return cut;
}

const ForcedBand* band_of(const Force& force) {
  return std::visit(
      []<class Law>(const Law& law) -> const ForcedBand* {
        if constexpr (std::derived_from<Law, ForcedBand>) return &law;
        return nullptr;
      },
      force.law);
}

int tables_for(const Force& force, int components) {
  if (const auto* law = std::get_if<Stochastic>(&force.law)) return table_count(*law, components);
  if (const auto* law = std::get_if<Nudging>(&force.law)) return law->stored_fields() * components;
  return std::holds_alternative<Pattern>(force.law) ? components : 0;
}

int place_tables(const std::vector<Force>& forces, const EquationDescription& equations,
                 std::vector<ForceReport>& reports) {
  int count = 0;
  for (const Force& force : forces) {
    reports.push_back({count});
    count += tables_for(force, equations.fields[force.field].size());
  }
  return count;
}

Vec3<int> reach_of(const Communicator& ranks, const Grid& grid, const std::vector<Force>& forces) {
  Vec3<double> reach{};
  const auto extend_to = [&](Vec3<int> m) {
    for (int axis = 0; axis < 3; ++axis) {
      reach[axis] = std::max<double>(reach[axis], magnitude(m[axis]));
    }
  };
  for (const Force& force : forces) {
    if (const ForcedBand* band = band_of(force)) {
      extend_to(cut_within(grid, band->reach()));
    } else {
      for (const Wave& wave : std::get<Pattern>(force.law).waves) extend_to(wave.m);
    }
  }
  ranks.max(reach);
  return convert<int>(reach);
}

}  // namespace whorl
