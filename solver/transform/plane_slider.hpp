// Takes a field between the grid of a sheared box and the laboratory's upright grid. Both have the
// same z planes, but those of the box have moved along x by the strain times z.
#pragma once

#include "solver/backend/loop_cache.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/kernels/shear_kernels.hpp"

namespace whorl {

/// It works on a field that has been transformed along z alone, to a grid of `nz` planes. In an
/// upright box it does nothing.
template <class Real>
class PlaneSlider {
 public:
  PlaneSlider(Backend& backend, const ModeTable& modes, int nz)
      : modes_(modes), nz_(nz), loops_(backend, {lines_.columns, lines_.rows, nz}) {}

  void to_laboratory(Complex<Real>* dense) { slide(dense, modes_.map().strain); }
  void from_laboratory(Complex<Real>* dense) { slide(dense, -modes_.map().strain); }

 private:
  void slide(Complex<Real>* dense, double strain) {
    if (strain == 0) return;
    const double dz = 2 * pi / modes_.map().k_unit[2] / nz_;
    loops_.run(LoopKernel(
        SlidePlanes<Real>{modes_.map(), dense, lines_.columns, lines_.rows, strain * dz}));
  }

  const ModeTable& modes_;
  Extent lines_ = modes_.extent();
  int nz_;
  LoopCache loops_;
};

}  // namespace whorl
