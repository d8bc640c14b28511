// Chooses the fields that a measurement brings to real space.
//
// A derivative along x or y can be taken after the transform along z, and so shares that transform
// and its memory with the field itself. The nine gradients of a solenoidal velocity then take five
// transforms along z, which is what a step has room for.
#pragma once

#include "formula/sweeps.hpp"

namespace whorl::formula {

struct RealFields {
  /// One of `spectral`, or its derivative along an axis.
  struct Field {
    int source;
    std::optional<int> axis{};
  };

  std::vector<Symbol> spectral;  ///< in terms of the banks `fields` and `stored`
  std::vector<Field> fields;
  std::vector<Node> values;  ///< in terms of `fields`, which are their inputs

  int z_transforms() const;
};

/// Returns the ways to get the products of a sweep. The first has just the sweep's own inputs.
std::vector<RealFields> real_fields_for(const System& system, const ModeSymbols& mode,
                                        const Sweep& sweep);

/// Lists the variables of one kind that some expressions are made of.
std::vector<Variable> variables_in(const Graph& graph, std::span<const Node> roots,
                                   Variable::Kind kind);

}  // namespace whorl::formula
