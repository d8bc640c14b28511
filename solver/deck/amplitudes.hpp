// Splits the mode of a field into amplitudes, each of which the exact part of the rate merely
// multiplies.
#pragma once

#include <vector>

#include "solver/problem/deck_equations.hpp"

namespace whorl::deck {

/// Mostly the amplitudes are just the components. But where a LinearPart has two different factors,
/// those of a complex field are the modes of psi and of conj(psi), and those of a vector are its
/// three components across k and the one along k.
class Amplitudes {
 public:
  using Symbol = formula::Symbol;
  using Symbols = std::vector<Symbol>;

  Amplitudes(const DeckEquations& equations, int field)
      : mode_(equations.mode()),
        equation_(equations.system().equations[field]),
        rate_(equations.rates()[field]) {}

  int size() const { return is_split_ && !is_complex_ ? 4 : equation_.size(); }
  /// The decay rate of an amplitude, which is complex if it oscillates, and the share that [terms]
  /// have in it.
  Symbol decay(int i) const { return -factor(rate_.exact, i); }
  Symbol decay_by_terms(int i) const { return -factor(rate_.exact_of_terms, i); }
  /// The field's |f|^2 is this times the sum of the squares of the amplitudes.
  double weight() const { return is_split_ && is_complex_ ? 0.5 : 1; }

  Symbols of(const Symbols& components) const {
    if (!is_split_) return components;
    if (is_complex_) {
      return {components[0] + times_i(components[1]), components[0] - times_i(components[1])};
    }
    Symbols amplitudes = mode_.solenoidal(components);
    amplitudes.push_back(direction(0) * components[0] + direction(1) * components[1] +
                         direction(2) * components[2]);
    return amplitudes;
  }
  Symbols of(formula::Bank bank) const {
    return of(mode_.values(bank, equation_.first_component, equation_.size()));
  }

  Symbols components(Symbols amplitudes) const {
    if (!is_split_) return amplitudes;
    if (is_complex_) {
      return {0.5 * (amplitudes[0] + amplitudes[1]), 0.5 * times_i(amplitudes[1] - amplitudes[0])};
    }
    for (int axis = 0; axis < 3; ++axis) amplitudes[axis] += direction(axis) * amplitudes[3];
    amplitudes.pop_back();
    return amplitudes;
  }

 private:
  Symbol factor(const formula::LinearPart& part, int i) const {
    return is_split_ && i == size() - 1 ? part.second : part.first;
  }
  Symbol direction(int axis) const {
    return mode_.k(axis) * of_reals(formula::Op::sqrt, mode_.inverse_k2());
  }

  const formula::ModeSymbols& mode_;
  const formula::Equation& equation_;
  const DeckEquations::Rate& rate_;
  bool is_complex_ = equation_.kind == formula::FieldKind::complex;
  bool is_split_ = rate_.exact.first != rate_.exact.second;
};

/// Returns Re(a . conj(b)).
inline formula::Symbol inner(const Amplitudes::Symbols& a, const Amplitudes::Symbols& b) {
  formula::Symbol sum;
  for (std::size_t i = 0; i < a.size(); ++i) sum += inner(a[i], b[i]);
  return sum;
}

/// The force on each component of a field. Like that on a built-in field, it does not act on the
/// mean.
inline Amplitudes::Symbols force_on(const formula::ModeSymbols& mode,
                                    const formula::Equation& equation) {
  Amplitudes::Symbols force =
      mode.values(formula::Bank::force, equation.first_component, equation.size());
  for (formula::Symbol& component : force) component = component * (1 - mode.is_mean());
  return force;
}

}  // namespace whorl::deck
