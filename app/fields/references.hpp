// This file gives the solver the reference fields of its nudging forces: a file once, and a run's
// snapshots two at a time, as the time passes them.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "app/fields/reference_run.hpp"
#include "app/job.hpp"
#include "app/settings/time_settings.hpp"
#include "app/time/force_limit.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// Throws BadInput unless the runs that nudging forces follow can serve from `now` on, as far as
/// `time` tells. It works on one rank alone.
void check_reference_runs(const Problem& problem, const Forces& forces, double now,
                          const TimeSettings& time, const Path& own_directory);

/// Every member that is not const is collective, must be called between steps, and throws BadInput
/// if a reference cannot be read. What the solver holds depends on the time alone, so a checkpoint
/// needs no field of a reference run.
class References {
 public:
  References(const Problem& problem, const Forces& forces, Path own_directory, Solver& solver);

  /// To be called after `set_forces`. Loads what the forces need at `now`, and checks the later
  /// snapshots.
  void start(Job& job, const SavedForces& saved, double now, const TimeSettings& time);

  /// Keeps the time and the energy of each run's latest snapshot. With those, a restart that
  /// changes no key warns if the run has been replaced.
  void save(std::map<std::string, double>& carried) const;
  void warn_if_replaced(Log& log, const std::map<std::string, double>& carried) const;

  /// Loads what a step from `now` needs. Returns the time of the next snapshot, if there is one,
  /// which the step must not pass.
  std::optional<double> prepare_step(Job& job, double now);

  /// What the references alone could do to fields of zeros. The strengths follow the snapshots for
  /// as long as this object lives.
  std::vector<ForceStrength> strengths() const;

 private:
  struct Loaded {
    Path path;
    double time;
    double energy;  ///< in the band
  };

  /// One nudging force.
  struct Reference {
    int number;  ///< among the solver's forces
    FieldForce force;
    bool is_run = false;
    std::optional<ReferenceRun> run{};  ///< on the root alone
    std::deque<Loaded> loaded{};        ///< the last two

    std::string carried_name(const char* quantity) const;
    const NudgingTerm& term() const { return std::get<NudgingTerm>(*force.term); }
  };

  using Choice = std::function<std::vector<ReferenceRun::Snapshot>(const ReferenceRun&)>;
  /// Makes the solver hold the first and the last of the snapshots that the root chooses.
  void hold(Job& job, Reference& reference, const Choice& choose, bool has_notes);
  /// Reads `file`, or else takes the field from `saved`.
  void load(Job& job, Reference& reference, const FileField& file, const SavedForces& saved,
            double time, bool has_notes);

  const Problem& problem_;
  Path own_directory_;
  Solver& solver_;
  std::vector<Reference> references_;
};

}  // namespace whorl
