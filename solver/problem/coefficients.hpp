// Holds formulas to the number of uniform values that a kernel has room for, while they are
// planned.
#pragma once

#include "core/error.hpp"
#include "formula/sweeps.hpp"

namespace whorl {

inline constexpr int most_coefficients = 200;

/// Throws BadInput if a kernel of a sweep, or one that computes all of `in_modes`, would have too
/// many coefficients. Those are the parts of a formula that are the same everywhere.
inline void check_coefficients(formula::Graph& graph, const formula::Sweeps& sweeps,
                               const std::vector<formula::Symbol>& in_modes) {
  const auto check = [&](const std::vector<formula::Node>& roots) {
    const auto is_uniform = [&](formula::Node node) { return graph.is_uniform(node); };
    if (std::ranges::count_if(graph.reachable(roots, is_uniform), is_uniform) <=
        most_coefficients) {
      return;
    }
    throw BadInput("the formulas have more than {} different coefficients", most_coefficients);
  };
  const auto check_modes = [&](const std::vector<formula::Symbol>& symbols) {
    std::vector<formula::Node> parts;
    for (const formula::Symbol& symbol : symbols) {
      std::ranges::copy(symbol.parts(graph), std::back_inserter(parts));
    }
    check(parts);
  };
  check_modes(in_modes);
  for (const formula::Sweep& sweep : sweeps.all) {
    check_modes(sweep.inputs);
    std::vector<formula::Node> at_points = sweep.products;
    at_points.push_back(sweeps.at_points);
    check(at_points);
  }
}

}  // namespace whorl
