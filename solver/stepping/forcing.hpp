// The forces of a run. They live on the smallest box of modes that holds them all, so forcing the
// large scales costs next to nothing.
#pragma once

#include <vector>

#include "core/communicator.hpp"
#include "physics/equations.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/backend/spectral_fields.hpp"
#include "solver/kernels/force_kernels.hpp"
#include "solver/kernels/right_hand_side.hpp"
#include "solver/problem/decay_rates.hpp"
#include "solver/problem/force.hpp"

namespace whorl {

/// The largest |m| on each axis among the retained modes up to the wavenumbers `reach`.
Vec3<int> cut_within(const Grid& grid, Vec3<double> reach);

/// Every member that takes fields is collective.
template <class Real>
class Forcing {
 public:
  /// An Ornstein-Uhlenbeck force starts from its stationary law.
  Forcing(Backend& backend, Communicator ranks, const Grid& grid, const Layout& layout,
          const EquationDescription& equations, DecayRates decay, std::vector<Force> forces,
          Fields<Real> state, Instant now);

  const std::vector<ForceReport>& reports() const { return reports_; }
  ModeStore& tables() { return tables_; }

  /// The sum of the forces between steps.
  ForceTable<Real> now(Fields<Real> state, double time);

  /// The largest rate at which a constant-power force amplifies its band, or 0.
  double fastest_gain(Fields<Real> state);
  /// The largest rate at which such a band decays, going by the mean k^2 of its energy, or 0.
  double fastest_band_decay(Fields<Real> state);

  /// A step must not pass a multiple of any force's interval.
  void begin_step(Instant start, double dt);
  /// Their sum at one stage of that step.
  ForceTable<Real> at_stage(Fields<Real> input, double time) { return add_up(input, time, true); }
  /// Lets the white forces kick the state. Returns this rank's part of their work on each field.
  std::vector<KickWork> end_step(Fields<Real> state, Instant start, double dt);

 private:
  /// The random numbers that a force uses in a step.
  struct Draw {
    Hash key;
    double duration;  ///< that they stand for: the step, or the force's interval
    bool is_used_up;  ///< by the end of the step
    bool includes_decay;
  };

  void prepare(std::size_t which, Fields<Real> state, Instant now);
  /// The sums of MeasureBand, over all ranks.
  std::vector<double> measure(const InBand<Real>& band);
  void store_pattern(std::size_t which);
  void store_decay_rates(std::size_t which);
  ForceTable<Real> add_up(Fields<Real> state, double time, bool within_step);
  void advance_process(std::size_t which, const Draw& draw, Stochastic::Transition transition);

  const FieldDescription& field_of(std::size_t which) const {
    return fields_[forces_[which].field];
  }
  Draw draw_for(std::size_t which, Instant start, double dt) const;
  RandomInBand<Real> random_in_band(std::size_t which, const Draw& draw, double deviation,
                                    Fields<Real> state) const;
  int decay_table(std::size_t which) const;
  InBand<Real> in_band(std::size_t which, const ForcedBand& band, Fields<Real> state) const;
  /// A force's first table, or its second.
  FieldView<Real> table(std::size_t which, int number) const;

  Backend& backend_;
  Communicator ranks_;
  Layout whole_;
  std::vector<FieldDescription> fields_;
  int n_components_;
  DecayRates decay_;
  std::vector<Force> forces_;
  std::vector<ForceReport> reports_;
  std::vector<double> mode_counts_;

  Layout box_;
  ModeTable modes_;
  SpectralFields<Real> tables_;
  Buffer<Complex<Real>> sum_{backend_, 0};  ///< of all forces, for every component
  LoopCache loops_{backend_, modes_.extent()};
  Buffer<double> sums_{backend_, 3};
};

extern template class Forcing<float>;
extern template class Forcing<double>;

}  // namespace whorl
