// Holds and evaluates the forces of a run. They are stored in tables on the smallest box of modes
// that contains them all, so forcing the large scales costs very little.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/communicator.hpp"
#include "physics/equations.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/backend/spectral_fields.hpp"
#include "solver/kernels/force_kernels.hpp"
#include "solver/kernels/right_hand_side.hpp"
#include "solver/problem/decay_rates.hpp"
#include "solver/problem/force.hpp"
#include "solver/stepping/force_tables.hpp"
#include "solver/stepping/linear_force.hpp"

namespace whorl {

/// Every method that takes fields is collective. In the private methods, `which` is a force's
/// index.
template <class Real>
class Forcing {
 public:
  /// An Ornstein-Uhlenbeck force starts with a sample of its stationary distribution.
  Forcing(Backend& backend, Communicator ranks, const Grid& grid, const ModeMap& whole,
          const EquationDescription& equations, DecayRates decay, std::vector<Force> forces,
          Fields<Real> state, Instant now);

  const std::vector<ForceReport>& reports() const { return reports_; }
  ModeStore& tables() { return tables_; }

  /// These two follow the box under a mean shear, as Solver describes.
  void set_strain(double strain) { modes_.set_strain(strain); }
  void remap(int direction);

  /// The sum of the forces between steps.
  ForceTable<Real> now(Fields<Real> state, double time);

  /// Whether a linear force holds a field's energy. `balance` must then come before `now`, and
  /// before each step.
  bool holds_energy() const;
  /// Sets the rates of such forces. `measure_losses` is called while they are off, and returns the
  /// rate at which each field, less its mean, loses energy without counting white forces.
  void balance(Fields<Real> state, const std::function<std::vector<double>()>& measure_losses);
  /// See Solver::push_reference. `reference` begins with the first component of the field.
  double push_reference(std::size_t which, Fields<Real> reference, double time);

  /// What the forces that depend on the fields count for in the CFL condition, or 0.
  double signal_rate(Fields<Real> state);
  /// The largest decay rate of a band under a constant-power force, or 0. Each band's rate is
  /// evaluated at its energy-weighted mean k^2.
  double fastest_band_decay(Fields<Real> state);

  /// Advances the Ornstein-Uhlenbeck forces, and finds their means over the step. The step may end
  /// on a multiple of a force's interval, but must not cross one.
  void begin_step(Instant start, double dt);
  /// The sum of the forces at one stage of the step that `begin_step` began.
  ForceTable<Real> at_stage(Fields<Real> input, double time) { return add_up(input, time, true); }
  /// Adds the white-noise increments to the state, and restores the energies that are held. Returns
  /// this rank's part of that work on each field.
  std::vector<KickWork> end_step(Fields<Real> state, Instant start, double dt);

 private:
  /// The random numbers that a force uses in a step.
  struct Draw {
    Hash key;
    double duration;      ///< the time that the numbers cover: dt, or the force's interval
    bool is_used_up;      ///< whether that time is over at the end of the step
    bool includes_decay;  ///< whether the force accounts for the modes' decay in that time
  };

  void prepare(std::size_t which, Fields<Real> state, Instant now);
  /// The sums of MeasureBand, over all ranks.
  std::vector<double> measure(const InBand<Real>& band);
  void store_pattern(std::size_t which);
  void store_decay_rates(std::size_t which);
  /// Under a mean shear, counts the modes that are in a random force's band now, and finds their
  /// decay rates if the draw needs them.
  void follow_band(std::size_t which, const Draw& draw);
  ForceTable<Real> add_up(Fields<Real> state, double time, bool within_step);
  /// Advances an Ornstein-Uhlenbeck force by one draw, and stores its mean over the draw's
  /// duration.
  void advance_process(std::size_t which, const Draw& draw, Stochastic::Transition transition);

  const FieldDescription& field_of(std::size_t which) const {
    return fields_[forces_[which].field];
  }
  Draw draw_for(std::size_t which, Instant start, double dt) const;
  RandomInBand<Real> random_in_band(std::size_t which, const Draw& draw, double deviation,
                                    Fields<Real> state) const;
  DecayInStep<Real> decay_in(std::size_t which, const Draw& draw) const;
  int decay_table(std::size_t which) const;
  InBand<Real> in_band(std::size_t which, Fields<Real> state) const;
  /// Returns a force's pattern or state (`number` 0), or its mean over the step (`number` 1).
  FieldView<Real> table(std::size_t which, int number) const;

  Backend& backend_;
  Communicator ranks_;
  ModeMap whole_;  ///< the modes of the state
  std::vector<FieldDescription> fields_;
  int n_components_;
  DecayRates decay_;
  std::vector<Force> forces_;
  std::vector<ForceReport> reports_;
  std::vector<double> mode_counts_;  ///< the number of modes in each force's band

  Layout box_;  ///< the layout of the box of forced modes
  ModeTable modes_;
  SpectralFields<Real> tables_;
  Buffer<Complex<Real>> sum_{backend_, 0};  ///< the total force on every component
  LoopCache loops_{backend_, modes_.extent()};
  Buffer<double> sums_{backend_, 3};
  std::map<std::size_t, LinearForce<Real>> linear_;  ///< by `which`, as are the next
  std::map<std::size_t, NudgingForce<Real>> nudging_;
};

extern template class Forcing<float>;
extern template class Forcing<double>;

}  // namespace whorl
