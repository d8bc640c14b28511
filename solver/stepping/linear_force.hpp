// Evaluates one force that is linear in its field: linear forcing or nudging.
// physics/linear_forces.hpp has the formulas.
#pragma once

#include "core/communicator.hpp"
#include "physics/linear_forces.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/kernels/linear_force_kernels.hpp"
#include "solver/problem/force.hpp"

namespace whorl {

/// The loops over the box of forced modes, and the means to sum over all ranks.
struct ForceLoops {
  const Communicator& ranks;
  LoopCache& loops;
  Buffer<double>& sums;

  /// Returns the field's energy in the band. Collective.
  template <class Real>
  double energy(const InBand<Real>& band) const {
    loops.run(LoopKernel::for_best_instructions(SumBandEnergy<Real>{band}), sums.data());
    return ranks.sum(sums.download().front());
  }
};

/// Each `band` gives the force's band in some state of its field.
template <class Real>
class LinearForce {
 public:
  LinearForce(ForceLoops loops, const LinearForcing& law)
      : loops_(loops), law_(law), rate_(law.rate) {}

  bool holds_energy() const { return law_.holds_energy(); }
  double rate() const { return rate_; }

  void add_to(FieldView<Real> total, const InBand<Real>& band) const;

  // The others are only for a force that holds the energy. Those with a band are collective.

  /// Switches the force off, so that the other terms can be measured.
  void suspend() { rate_ = 0; }
  /// Takes the rate that makes up for the other terms, which remove energy at the rate `loss`.
  void balance(const InBand<Real>& band, double loss);
  /// Ends a step that began with `balance`. Returns the work that this does, over all ranks.
  KickWork restore_energy(const InBand<Real>& band) const;

 private:
  ForceLoops loops_;
  LinearForcing law_;
  double rate_;
  double balanced_energy_ = 0;  ///< at the last call of `balance`
};

template <class Real>
class NudgingForce {
 public:
  /// The two tables are the same one if the reference is steady.
  NudgingForce(ForceLoops loops, const Nudging& law, bool is_solenoidal, FieldView<Real> first,
               FieldView<Real> second)
      : loops_(loops), law_(law), is_solenoidal_(is_solenoidal), earlier_{first}, later_{second} {}

  double rate() const { return law_.rate; }

  void add_to(FieldView<Real> total, const InBand<Real>& band, double time) const;

  /// Makes the field in `band` the later of the two references, and the one that was later the
  /// earlier. Returns its energy in the band. Collective.
  double push_reference(const InBand<Real>& band, double time);

 private:
  struct Reference {
    FieldView<Real> table;
    double time = 0;
  };

  ForceLoops loops_;
  Nudging law_;
  bool is_solenoidal_;
  Reference earlier_, later_;
};

extern template class LinearForce<float>;
extern template class LinearForce<double>;
extern template class NudgingForce<float>;
extern template class NudgingForce<double>;

}  // namespace whorl
