// Finds the part of a field's rate that is linear in the field itself, with constant coefficients.
// The time schemes integrate that part exactly.
#pragma once

#include "formula/system.hpp"
#include "formula/terms.hpp"

namespace whorl::formula {

/// The part multiplies each mode by a function of k. Some fields have two such functions:
///
///     kind        `first` multiplies                `second` multiplies
///     complex     the mode of psi                   the mode of conj(psi)
///     vector      the part of the mode across k     the part along k
///
/// For other fields, and wherever one function will do, the two are the same Symbol.
struct LinearPart {
  Symbol first, second;
};

/// Returns the linear part of `rate`, which has the terms of each component, and leaves the rest.
LinearPart take_linear_part(const ModeSymbols& mode, const Equation& equation,
                            std::vector<Terms>& rate);

}  // namespace whorl::formula
