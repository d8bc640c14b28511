// This file keeps a run's sets of particles in step with the flow: it places them or restores them,
// releases them when their time comes, and moves them after every step.
#pragma once

#include <deque>

#include "app/simulation/launch.hpp"
#include "app/time/clock.hpp"

namespace whorl {

/// The particles of an earlier run or integrator.
struct SavedParticles {
  using Sink = std::function<void(Range rows, std::span<const double>)>;

  std::map<std::string, StoredSet> sets{};
  std::function<void(const std::string& set, const std::string& array, Range rows, const Sink&)>
      get{};

  static SavedParticles in(const Checkpoint* checkpoint);
  /// Returns the stored set that a set of the deck goes on from, or null if it starts afresh.
  const StoredSet* find(const ParticleLaw& law, const ParticleSettings& settings) const;
};

/// Sets are known by their places in the problem's list. Every member that is not const is
/// collective.
class Particles {
 public:
  Particles(Job& job, const Settings& settings, const Engine& engine, const Clock& clock);

  /// Call this once the fields and the clock are ready. `flow_is_unchanged` says whether the flow
  /// goes on smoothly, and `time_jump` is what has been added to the time.
  void start(const SavedParticles& saved, bool flow_is_unchanged, double time_jump = 0);
  /// Follows a step of the flow.
  void step(double dt);
  /// Call this after a change of the fields other than by a step, or of one set's positions.
  void note_jump(std::optional<std::size_t> only_set = std::nullopt);

  ParticleSet& set(std::size_t number) { return sets_.at(number); }
  /// Returns the time at which a set has been released, or nothing if it is still waiting.
  std::optional<double> release_time(std::size_t number) const { return release_times_.at(number); }
  bool was_released_in_last_step(std::size_t number) const { return newest_.contains(number); }

  /// Returns the particles' velocities, in the back end's memory. The result is valid until the
  /// next call of any other member.
  const Point* velocity(std::size_t number);
  /// Evaluates a sample of the problem's DiagnosticPlan, as [component][particle].
  std::vector<std::vector<double>> sample(std::size_t number, FormulaDiagnostics& formulas,
                                          int sample);

  /// What a checkpoint must hold.
  std::map<std::string, StoredSet> headers() const;
  std::vector<RowSource> rows();
  /// Returns a source for some vectors of a set in the back end's memory.
  RowSource rows_of(std::size_t number, std::string path, const Point* vectors) const;
  /// Returns a copy of all sets in the host's memory.
  SavedParticles save();

 private:
  using Numbers = std::vector<std::size_t>;

  void place(std::size_t number);
  void restore(std::size_t number, const StoredSet& stored, const SavedParticles& saved);
  void release_those_due();
  void warn_of_fast_settling(std::size_t number, double dt);
  Numbers released() const;
  /// Interpolates the velocity for sets whose interpolators have begun, and passes it to `use`.
  void interpolate(const Numbers& numbers, void (ParticleSet::*use)(const Point*));
  /// The same at their present positions. It keeps the result in `fluid_`.
  void locate(const Numbers& numbers, void (ParticleSet::*use)(const Point*));

  Job& job_;
  const Settings& settings_;
  const Engine& engine_;
  const Clock& clock_;
  std::deque<ParticleSet> sets_;
  std::vector<std::optional<double>> release_times_;
  std::set<std::size_t> newest_;  ///< the sets that the last step has released
  std::set<std::size_t> have_warned_;
  /// The fluid's velocity at the present positions, for the sets whose interpolators hold that.
  std::map<std::size_t, const Point*> fluid_;
};

}  // namespace whorl
