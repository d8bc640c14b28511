// Builds the symbols of the means that SumMeans gives for a built-in set.
#include "solver/deck/mean_formulas.hpp"

#include "solver/deck/amplitudes.hpp"

namespace whorl::deck {
namespace {

using formula::Bank;
using formula::Op;
using formula::Symbol;

Amplitudes::Symbols curl_of(const formula::ModeSymbols& mode, const Amplitudes::Symbols& v) {
  const Vec3<Symbol> product =
      cross(Vec3<Symbol>{mode.k(0), mode.k(1), mode.k(2)}, Vec3<Symbol>{v[0], v[1], v[2]});
  return {times_i(product[0]), times_i(product[1]), times_i(product[2])};
}

/// This is 1 for a mode beyond 0.8 of the cut-off, with each axis scaled by its own cut-off.
Symbol is_in_tail(const formula::ModeSymbols& mode, const Grid& grid) {
  Symbol radius2;
  for (int axis = 0; axis < 3; ++axis) {
    const Symbol part =
        mode.k(axis) * (grid.retained().points_per_wave() / grid.n[axis] / grid.k_unit()[axis]);
    radius2 += part * part;
  }
  return of_reals(Op::less, 0.8 * 0.8, radius2);
}

}  // namespace

ModeFormulas mean_formulas(const DeckEquations& equations, const Grid& grid, int field,
                           bool with_named_means) {
  const formula::ModeSymbols& mode = equations.mode();
  const formula::Equation& equation = equations.system().equations[field];
  const DeckEquations::Rate& rate = equations.rates()[field];
  const Amplitudes::Symbols f =
      mode.values(Bank::fields, equation.first_component, equation.size());
  const Symbol square = inner(f, f);

  const Amplitudes amplitudes(equations, field);
  Symbol decay;
  Symbol decay_by_terms;
  for (int i = 0; const Symbol& amplitude : amplitudes.of(f)) {
    const Symbol part = amplitudes.weight() * inner(amplitude, amplitude);
    decay += real(amplitudes.decay(i)) * part;
    decay_by_terms += real(amplitudes.decay_by_terms(i++)) * part;
  }

  ModeFormulas formulas;
  std::vector<Symbol>& sums = formulas.sums;
  const bool is_own_velocity = equation.is_velocity() && !equation.is_built_in;
  const Amplitudes::Symbols vorticity = is_own_velocity ? curl_of(mode, f) : Amplitudes::Symbols{};
  if (with_named_means) sums.push_back(0.5 * square);
  if (is_own_velocity) {
    sums.insert(sums.end(), {0.5 * inner(vorticity, vorticity), inner(f, vorticity)});
  }
  if (with_named_means) sums.push_back(decay - decay_by_terms);

  const Symbol exchange = inner(f, rate.exchange);
  const Symbol subgrid = inner(f, rate.subgrid);
  const Symbol gradient = mode.k2() * square;
  sums.insert(
      sums.end(),
      {inner(f, force_on(mode, equation)), exchange, gradient, is_in_tail(mode, grid) * gradient,
       0.5 * square * of_reals(Op::sqrt, mode.inverse_k2()),
       equation.terms.empty() ? 0 : inner(f, rate.slope) - exchange - subgrid - decay_by_terms,
       -subgrid, inner(f, rate.of_shear)});
  if (is_own_velocity) {
    sums.insert(sums.end(),
                {inner(vorticity, curl_of(mode, rate.slope)), 2 * inner(vorticity, rate.slope)});
  }
  return formulas;
}

ModeFormulas projection_formulas(const DeckEquations& equations) {
  const formula::ModeSymbols& mode = equations.mode();
  ModeFormulas formulas;
  for (const formula::Equation& equation : equations.system().equations) {
    Symbol& lost = formulas.sums.emplace_back();
    if (equation.kind != formula::FieldKind::solenoidal) continue;
    const Amplitudes::Symbols before = mode.values(Bank::fields, equation.first_component, 3);
    for (int axis = 0; const Symbol& after : mode.solenoidal(before)) {
      lost += 0.5 * inner(before[axis] - after, before[axis] - after);
      formulas.writes.push_back({Bank::fields, equation.first_component + axis++, after});
    }
  }
  return formulas;
}

}  // namespace whorl::deck
