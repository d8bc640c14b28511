// Defines the kernels that make a random field: one counts the modes in each shell, and one adds
// random modes.
#pragma once

#include "solver/kernels/binned.hpp"
#include "solver/kernels/force_kernels.hpp"

namespace whorl {

struct InShells : ModeMap {
  Shells shells;
  Polarisation polarisation;
  Interval band{};

  /// Returns the mode's shell, or `no_bin` if the truncation, the band or the polarisation excludes
  /// it.
  int shell_of(Cell cell) const {
    if (!retains(cell)) return no_bin;
    const Mode<double> k = mode<double>(cell);
    return band.contains(k.k2) && polarisation.freedom(k) > 0 ? shells.of(sqrt(k.k2)) : no_bin;
  }
};

struct CountByShell : InShells {
  Binned<1> operator()(Cell cell) const { return {shell_of(cell), {weight(cell)}}; }
};

template <class Real>
struct AddRandomModes : InShells {
  Hash key;
  const double* moduli;  ///< the modulus for each shell
  FieldView<Real> field;

  void operator()(Cell cell) const {
    const int shell = shell_of(cell);
    if (shell == no_bin || moduli[shell] == 0) return;
    field.add(index(cell), moduli[shell] * polarisation.unit(mode<double>(cell),
                                                             gaussian_mode(key, numbers(cell))));
  }
};

}  // namespace whorl
