// Runs the kernels of linear forcing and of nudging. Their band may hold every mode, so a CPU's
// loops are compiled for the best instructions.
#include "solver/stepping/linear_force.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace whorl {

template <class Real>
void LinearForce<Real>::add_to(FieldView<Real> total, const InBand<Real>& band) const {
  if (rate_ == 0) return;
  loops_.loops.run(LoopKernel::for_best_instructions(AddLinearForce<Real>{band, rate_, total}));
}

template <class Real>
void LinearForce<Real>::balance(const InBand<Real>& band, double loss) {
  balanced_energy_ = loops_.energy(band);
  rate_ = balanced_energy_ > 0 ? loss / (2 * balanced_energy_) : 0;
}

/// The rate leaves out the work that brings a field towards its energy, so that work is reported as
/// a kick. Once the field is there, only round-off would be left of it.
template <class Real>
KickWork LinearForce<Real>::restore_energy(const InBand<Real>& band) const {
  const double energy = loops_.energy(band);
  if (energy == 0) return {};
  const double before = balanced_energy_ > 0 ? balanced_energy_ : energy;
  const double wanted = law_.energy_after(before);
  loops_.loops.run(
      LoopKernel::for_best_instructions(ScaleBand<Real>{band, std::sqrt(wanted / energy)}));
  const double round_off = 64 * std::numeric_limits<Real>::epsilon() * wanted;
  return {.injected = wanted - energy,
          .kicked = std::abs(wanted - before) > round_off ? wanted - before : 0};
}

template <class Real>
void NudgingForce<Real>::add_to(FieldView<Real> total, const InBand<Real>& band,
                                double time) const {
  const double span = later_.time - earlier_.time;
  const double share = span == 0 ? 1 : (time - earlier_.time) / span;
  loops_.loops.run(LoopKernel::for_best_instructions(AddNudging<Real>{
      {band, law_.rate, total}, earlier_.table, later_.table, share, is_solenoidal_}));
}

template <class Real>
double NudgingForce<Real>::push_reference(const InBand<Real>& band, double time) {
  std::swap(earlier_, later_);
  later_.time = time;
  loops_.loops.run(LoopKernel(CopyBand<Real>{band, later_.table}));
  return loops_.energy(band);
}

template class LinearForce<float>;
template class LinearForce<double>;
template class NudgingForce<float>;
template class NudgingForce<double>;

}  // namespace whorl
