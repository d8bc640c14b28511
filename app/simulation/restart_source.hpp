// The checkpoint that a run goes on from, and the rules for what may change on the way.
#pragma once

#include <string>
#include <vector>

#include "app/job.hpp"
#include "app/settings/settings.hpp"
#include "app/simulation/integrator.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {

/// Every member that takes a Job is collective. None changes a file.
struct RestartSource {
  struct Damage {
    Path path;
    std::string message;
  };

  Checkpoint checkpoint;  ///< verified
  double read_seconds;
  bool is_named = false;             ///< by the user, rather than found in a directory
  bool in_place = false;             ///< whether the run goes on in the checkpoint's own directory
  std::vector<Damage> damaged{};     ///< later checkpoints that were passed over
  std::vector<Path> later{};         ///< sound ones, which going on in place removes
  std::vector<Change> changes{};     ///< from the checkpoint's deck
  std::vector<Change> unsaved{};     ///< in the directory's deck, but in neither of those
  std::string perturbation{};        ///< the keys of the one that this launch adds, if any
  std::optional<double> new_time{};  ///< which time.start gives the checkpoint's fields
  std::vector<std::string> remarks{};  ///< notes and warnings about keys that have no effect
  std::vector<Path> inputs{};          ///< files that the run reads, and so must not prune

  /// The newest sound checkpoint. Throws Failure if there is none.
  static RestartSource newest_in(const Job& job, const RunDirectory& directory);
  /// The same if `source` is a directory, and otherwise that very file.
  static RestartSource at(const Job& job, const Path& source);
  /// That of `--from`, if it was given, once it is known to suit. Throws BadInput if it was not,
  /// and the deck has a perturbation.
  static std::optional<RestartSource> for_new_run(const Job& job,
                                                  const std::optional<std::string>& source,
                                                  const Settings& settings);

  /// Sorts the directory's checkpoints that come after this one into `later` and `damaged`.
  void look_ahead(const Job& job, const RunDirectory& directory);

  /// For `restart` and `--from`, which may change the run: finds the changes, and decides whether
  /// to perturb the fields and to set the time. Throws BadInput if the run may not go on with these
  /// settings.
  void adopt(const Settings& settings);
  /// A perturbation that the checkpoint has already had is no change, and neither is its absence.
  void find_changes(const Settings& settings);
  /// Not collective, and only the root finds any.
  void find_unsaved(const Job& job, const RunDirectory& directory);

  /// Those of the changes that bear on the solution.
  std::vector<Change> weighty_changes() const;
  /// The checkpoint's history, followed by what this launch changes.
  std::string history() const;
  Continuation continuation() const {
    return {&checkpoint, history(), !perturbation.empty(), new_time,
            perturbation.empty() && !new_time && weighty_changes().empty()};
  }
};

/// What `source` is part of: a run's directory, its folder of checkpoints, or one of those. Throws
/// BadInput if it does not exist.
RunDirectory run_around(const Job& job, const Path& source);

/// The files that a new run reads, for it to spare. Throws BadInput if a field's file is
/// not what it should be.
std::vector<Path> input_files(const Job& job, const Settings& settings,
                              const RestartSource* restart_source);

std::string describe(const Change& change);

}  // namespace whorl
