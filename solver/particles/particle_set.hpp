// Holds one rank's share of a set of particles in the back end's memory, and moves them.
//
// A rank keeps the same particles throughout, in the order of their numbers. So files and pairs
// need no sorting, and the memory stays balanced however the particles gather. Only the
// Interpolator's points and values pass between ranks.
#pragma once

#include <map>

#include "core/columns.hpp"
#include "core/grid.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/particles/interpolator.hpp"
#include "solver/particles/step_weights.hpp"

namespace whorl {

/// Returns the names of a set's arrays.
std::vector<std::string> particle_arrays(const ParticleLaw& law);

/// Every member that interpolates or measures is collective. Those that take `fluid` get what
/// `fluid_velocity` has just returned.
class ParticleSet {
 public:
  ParticleSet(Backend& backend, const Communicator& ranks, const Grid& grid, const ModeTable& modes,
              ParticleLaw law, bool is_staged);

  const ParticleLaw& law() const { return law_; }
  /// The numbers of this rank's particles.
  Range share() const { return share_; }
  Interpolator& interpolator() { return interpolator_; }

  /// The arrays and the history are all that later steps and statistics depend on.
  std::map<std::string, Buffer<Point>>& arrays() { return arrays_; }
  StepHistory& history() { return history_; }
  const StepHistory& history() const { return history_; }

  /// Begins an interpolation at the present positions.
  void locate() { locate(array("position")); }
  /// Finishes an interpolation of the velocity, and adds the mean flow of a shear.
  const Point* fluid_velocity();
  /// Gives the particles the fluid's velocity, and counts their displacement from where they are.
  void release(const Point* fluid);
  /// Starts the scheme afresh, after a jump of the flow.
  void forget_history(const Point* fluid);
  /// Gives heavy particles the fluid's velocity of the last step.
  void follow_fluid();

  /// Begins an interpolation at the positions that it predicts for the end of a step.
  void predict(double dt);
  void correct(const Point* fluid);

  /// Returns one row. `velocity` is the array of that name, or for tracers the fluid's.
  Columns statistics(const Point* velocity);

 private:
  Point* array(const std::string& name) const;
  void locate(const Point* points);
  ParticleArrays kernel_arrays() const;
  void set(const std::string& name, const Point* from, Point constant = {});
  template <class Work>
  std::vector<double> mean(int own_count, int count, const Work& work);
  void add_moments(const std::string& name, const Point* values, Columns& row);

  Communicator ranks_;
  const ModeTable& modes_;
  double shear_;
  ParticleLaw law_;
  Range share_ = law_.share(ranks_.rank(), ranks_.size());
  ItemLoops loops_;
  Interpolator interpolator_;
  std::map<std::string, Buffer<Point>> arrays_;
  const Point* located_ = nullptr;  ///< the points of the last interpolation
  StepHistory history_;
  StepWeights weights_{};  ///< of the step that is being taken
};

/// Returns the bytes that the most loaded rank needs for a set that fills the box evenly.
double particle_bytes(const ParticleLaw& law, const Layout& layout);

}  // namespace whorl
