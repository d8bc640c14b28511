// Evaluates formulas at scattered points on the host, from the values of their fields there.
#pragma once

#include <map>

#include "solver/deck/uniforms.hpp"

namespace whorl::deck {

struct ScatteredValues {
  std::vector<Vec3<double>> positions;  ///< which need not be inside the box
  Vec3<double> length;                  ///< of the box
  double strain;                        ///< by which it leans over
  std::map<int, std::vector<double>> inputs{};

  /// Returns the expressions as [expression][point].
  std::vector<std::vector<double>> evaluate(const formula::System& system,
                                            const std::vector<formula::Node>& expressions,
                                            const Moment& moment) const;
};

}  // namespace whorl::deck
