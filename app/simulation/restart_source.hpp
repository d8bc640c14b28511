// This file finds the checkpoint that a run goes on from, and says what may change in the run.
#pragma once

#include <string>
#include <vector>

#include "app/job.hpp"
#include "app/settings/settings.hpp"
#include "app/simulation/integrator.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {

/// How the deck that a run goes on with differs from the one that it had.
struct DeckChanges {
  std::vector<Change> changes{};
  bool lands_elsewhere = false;  ///< whether time.align = "outputs" now gives other times
  std::set<std::string> names_in_solution{};  ///< as in Settings, for either of the two decks

  void compare(const Settings& before, const Settings& after);

  /// Throws BadInput if a diagnostic's table in `directory` would go on from `step` with another
  /// quantity. Collective.
  void check_tables_keep_meaning(const Job& job, const RunDirectory& directory, Index step) const;

  /// Returns the changes that affect the solution, unlike those of devices or the end. A change of
  /// an output affects it only if steps then land on other times.
  std::vector<Change> solution_changes() const;
  /// Whether all of those concern particles.
  bool leave_the_flow_alone() const;
};

/// Every member that takes a Job is collective. None changes a file.
struct RestartSource : DeckChanges {
  struct Damage {
    Path path;
    std::string message;
  };

  Checkpoint checkpoint;  ///< verified
  double read_seconds;
  bool is_named = false;             ///< whether the user named this very file
  bool in_place = false;             ///< whether the run goes on in the checkpoint's own directory
  std::vector<Damage> damaged{};     ///< later checkpoints that were passed over
  std::vector<Path> later{};         ///< later sound checkpoints, to be removed
  std::vector<Change> unsaved{};     ///< in deck.toml, but in neither of those decks
  std::string perturbation{};        ///< the keys of [perturb], if it is to be added
  std::optional<double> new_time{};  ///< set by time.start, in place of the stored one
  std::vector<std::string> remarks{};  ///< notes and warnings about keys that have no effect
  std::vector<Path> inputs{};          ///< files that the run reads, and so must not prune

  /// The newest sound checkpoint. Throws Failure if there is none.
  static RestartSource newest_in(const Job& job, const RunDirectory& directory);
  /// The newest sound checkpoint if `source` is a directory, and otherwise that very file.
  static RestartSource at(const Job& job, const Path& source);
  /// The checkpoint that `--from` names, if any. Throws BadInput if it does not suit the settings,
  /// or if there is none and the deck has a perturbation.
  static std::optional<RestartSource> for_new_run(const Job& job,
                                                  const std::optional<std::string>& source,
                                                  const Settings& settings);

  /// Sorts the directory's checkpoints that come after this one into `later` and `damaged`.
  void look_ahead(const Job& job, const RunDirectory& directory);

  /// For `restart` and `--from`, which may change the run: finds the changes, and decides whether
  /// to perturb the fields and to set the time. Throws BadInput if the run may not go on with these
  /// settings.
  void adopt(const Settings& settings);
  /// Fills `changes`. Repeating or leaving out a perturbation that the checkpoint has already had
  /// does not count as one.
  void find_changes(const Settings& settings);
  /// Fills `unsaved`, on the root alone. Not collective.
  void find_unsaved(const Job& job, const RunDirectory& directory);

  /// The checkpoint's history, followed by what this launch changes.
  std::string history() const;
  Continuation continuation() const {
    return {&checkpoint, history(), !perturbation.empty(), new_time,
            perturbation.empty() && !new_time && leave_the_flow_alone()};
  }
};

/// Returns the run that `source` belongs to. `source` is a run's directory, its folder of
/// checkpoints, or a checkpoint. Throws BadInput if it does not exist.
RunDirectory run_around(const Job& job, const Path& source);

/// Returns the files that a run reads as it starts, and so must not remove. Throws BadInput if one
/// of them does not hold the field that the deck describes.
std::vector<Path> input_files(const Job& job, const Settings& settings,
                              const RestartSource* restart_source);

/// For example, "time.end: 1 -> 2".
std::string describe(const Change& change);

/// Logs which checkpoint the run goes on from, and what was passed over.
void describe_restart_source(Log& log, const RestartSource& restart_source);
/// Logs the keys that have changed, and the remarks on them.
void describe_changes(Log& log, const RestartSource& restart_source);

}  // namespace whorl
