// Finds identities among functions of a mode, such as that a gradient vanishes under a projection.
//
// It evaluates them for random wavevectors, parameters and fields, in arithmetic modulo a prime of
// 62 bits (Schwartz 1980, Zippel 1979). That has no round-off, so no tolerance can hide a small
// term. Any function other than + - * / gets an arbitrary value for each argument, so an identity
// never rests on where such a function happened to be sampled.
#pragma once

#include <cstdint>

#include "formula/symbol.hpp"

namespace whorl::formula {

bool vanishes(const ModeSymbols& mode, const Symbol& function);

struct Basis {
  struct Share {
    int member;  ///< a place in `members`
    double weight;
  };

  std::vector<int> members;                ///< the numbers of the functions that form the basis
  std::vector<std::vector<Share>> shares;  ///< each function, as a sum of multiples of those
};

/// Finds the fewest of some real functions from which all can be made, with simple fractions as
/// weights. Earlier functions are preferred. Returns nothing if it would take more than `most`.
std::optional<Basis> find_basis(const ModeSymbols& mode, std::span<const Node> functions, int most);

}  // namespace whorl::formula
