// This file has the members of RestartSource that compare a checkpoint's deck with the new one, and
// decide which changes are allowed and what they do.
#include <algorithm>

#include "app/simulation/perturbation.hpp"
#include "app/simulation/restart_source.hpp"
#include "app/time/shear_cycle.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/table/table.hpp"

namespace whorl {
namespace {

/// Another grid.dealias may drop modes though it raises kmax, so the message says how.
std::string loss_of_modes(const Grid& from, const Grid& to) {
  if (from.truncation == to.truncation) return "lowering the resolution";
  const bool loses_corners = !from.retained().is_round() && to.retained().is_round();
  return fmt::format(
      R"(grid.dealias = "{}" on {} points drops some modes that "{}" retained on {}{}, so the run)",
      name_of(to.truncation), dimensions(to.n), name_of(from.truncation), dimensions(from.n),
      loses_corners ? " (a sphere lacks the corners of a cube)" : "");
}

/// Names the change that would lose some of what the checkpoint holds, or returns "" if none would.
std::string lossy_change(const CheckpointHeader& stored, const Problem& problem) {
  if (!problem.grid.retains_all_of(stored.grid)) return loss_of_modes(stored.grid, problem.grid);
  if (problem.precision < stored.precision) return "lowering the precision";
  if (!std::ranges::is_permutation(stored.components, describe_equations(problem).components)) {
    return "adding or dropping a field";
  }
  return {};
}

void check_end_is_ahead(const TimeSettings& time, const RestartSource& restart_source) {
  const Checkpoint& checkpoint = restart_source.checkpoint;
  const CheckpointHeader& stored = checkpoint.header();
  const double now = restart_source.new_time.value_or(stored.time);
  if (now <= time.end.value_or(now) && stored.step <= time.steps.value_or(stored.step)) return;
  throw BadInput(
      "{} is at step {}, t = {:.6g}, which is past the end; time.end and time.steps count from the "
      "very beginning",
      checkpoint.path().string(), stored.step, now);
}

/// Throws BadInput if the run may not go on with these settings.
void check_may_go_on(const RestartSource& restart_source, const Settings& settings) {
  const CheckpointHeader& stored = restart_source.checkpoint.header();
  const Problem& problem = settings.problem;
  if (!is_same_box(problem.grid.length, stored.grid.length)) {
    throw BadInput(
        "the box cannot change: it is {} in {}, and grid.length is {}; initial.u.kind=file "
        "stretches a field to another box",
        fmt::join(stored.grid.length, " x "), restart_source.checkpoint.path().string(),
        fmt::join(problem.grid.length, " x "));
  }
  ShearCycle(problem.grid).check_may_go_on(stored.time, stored.carried);
  if (!restart_source.in_place) return check_end_is_ahead(settings.time, restart_source);
  const std::string lost =
      restart_source.new_time ? "setting the time with time.start" : lossy_change(stored, problem);
  if (!lost.empty()) {
    throw BadInput("{} needs a directory of its own; name one with output.directory", lost);
  }
}

/// Reads the checkpoint's deck again, which fills in the defaults of keys newer than the
/// checkpoint.
Settings stored_settings(const Checkpoint& checkpoint) {
  return read_stored_settings(Deck(checkpoint.header().deck, checkpoint.path().string()));
}

bool is_finished_at(const CheckpointHeader& stored, const TimeSettings& time) {
  Clock clock(time);
  clock.restore(stored);
  return clock.is_finished();
}

/// Returns how many changes of keys in `table` it has removed.
std::size_t erase_within(std::vector<Change>& changes, const std::string& table) {
  return std::erase_if(changes, [&](const Change& change) { return is_within(change.key, table); });
}

/// A line of history for an event at the checkpoint's step.
std::string history_line(const CheckpointHeader& stored, const std::string& event) {
  return fmt::format("step {}, t = {:.9g}: {}\n", stored.step, stored.time, event);
}

std::string perturbation_event(const std::string& perturbation) { return "added " + perturbation; }

bool had_perturbation(const CheckpointHeader& stored, const std::string& perturbation) {
  return stored.history.find(": " + perturbation_event(perturbation) + "\n") != std::string::npos;
}

/// The time.start that a run began with stays in its deck, and must not set its time back again.
void choose_time(RestartSource& restart_source, const Settings& settings) {
  const std::optional<double> start = settings.time.start;
  if (!start || *start == restart_source.checkpoint.header().time) return;
  if (settings.overrides_start ||
      std::ranges::count(restart_source.changes, "time.start", &Change::key) > 0) {
    restart_source.new_time = start;
    restart_source.remarks.push_back(fmt::format("note: time.start sets the time to {}", *start));
  } else if (!restart_source.in_place) {
    restart_source.remarks.push_back(
        fmt::format("note: the time goes on from the checkpoint's, whose run had the same "
                    "time.start; to set it back, give time.start={} on the command line",
                    *start));
  }
}

void choose_perturbation(RestartSource& restart_source, const Settings& settings) {
  erase_within(restart_source.changes, "perturb");
  if (settings.perturbations.empty()) return;
  const CheckpointHeader& stored = restart_source.checkpoint.header();
  if (restart_source.in_place && is_finished_at(stored, settings.time)) {
    throw BadInput(
        "the run has reached its end, so no step would follow the perturbation; give a later "
        "time.end or time.steps too");
  }

  const std::string wanted = describe_perturbation(Deck(settings.full_deck, ""));
  // A launch that added it and was killed before its next checkpoint is being repeated.
  const bool is_repeat =
      restart_source.in_place &&
      stored.history.find(history_line(stored, perturbation_event(wanted))) != std::string::npos &&
      !is_finished_at(stored, stored_settings(restart_source.checkpoint).time);
  if (is_repeat) {
    restart_source.remarks.emplace_back(
        "note: an earlier launch added this perturbation at this very step, so it is not added "
        "again");
    return;
  }
  if (had_perturbation(stored, wanted)) {
    restart_source.remarks.emplace_back(
        "note: the checkpoint's run has had this perturbation before, and gets it again");
  }
  restart_source.perturbation = wanted;
}

/// A field that the checkpoint holds is never made from initial.*, so a change there has no effect.
void drop_unused_initial_changes(RestartSource& restart_source, const Settings& settings) {
  for (const FieldDescription& field : describe_equations(settings.problem).fields) {
    if (!restart_source.checkpoint.has(field.components.front())) continue;
    const bool has_changed = erase_within(restart_source.changes, "initial." + field.name) > 0;
    if (!has_changed || !settings.initial.contains(field.name)) continue;
    restart_source.remarks.push_back(fmt::format(
        "warning: initial.{0} has no effect, because {0} comes from the checkpoint; use "
        "perturb.{0} to add to that field, or start a new run from initial.{0} at the time that "
        "time.start gives",
        field.name));
  }
}

bool is_key_of_schedule(const std::string& key) {
  return std::ranges::any_of(std::array{".every", ".times", ".start", ".stop"},
                             [&](const char* ending) { return key.ends_with(ending); });
}

/// An output's new times may lie in the part of the run that is over.
void note_times_passed(RestartSource& restart_source, const Settings& settings) {
  const double now = restart_source.new_time.value_or(restart_source.checkpoint.header().time);
  for (const Schedule& schedule : settings.output.schedules()) {
    const std::string key = schedule.table + ".times";
    const auto n_passed = std::ranges::lower_bound(schedule.times, now) - schedule.times.begin();
    if (n_passed == 0 || std::ranges::count(restart_source.changes, key, &Change::key) == 0) {
      continue;
    }
    restart_source.remarks.push_back(
        fmt::format("note: {} has {} before t = {:.6g}, from which the run goes on", key,
                    counted(n_passed, "time"), now));
  }
}

}  // namespace

void RestartSource::adopt(const Settings& settings) {
  find_changes(settings);
  choose_time(*this, settings);
  check_may_go_on(*this, settings);
  choose_perturbation(*this, settings);
  drop_unused_initial_changes(*this, settings);
  note_times_passed(*this, settings);
}

std::string describe(const Change& change) {
  return fmt::format("{}: {} -> {}", change.key, change.before, change.after);
}

void DeckChanges::compare(const Settings& before, const Settings& after) {
  changes = changes_between(Deck(before.evaluated_deck, ""), Deck(after.evaluated_deck, ""));
  lands_elsewhere = before.time.output_times && after.time.output_times &&
                    before.time.output_times != after.time.output_times;
  names_in_solution = before.names_in_solution;
  names_in_solution.insert(after.names_in_solution.begin(), after.names_in_solution.end());
}

void RestartSource::find_changes(const Settings& settings) {
  const Deck deck(settings.full_deck, "");
  compare(stored_settings(checkpoint), settings);
  erase_within(changes, "output.directory");
  if (settings.perturbations.empty() ||
      had_perturbation(checkpoint.header(), describe_perturbation(deck))) {
    erase_within(changes, "perturb");
  }
}

void RestartSource::find_unsaved(const Job& job, const RunDirectory& directory) {
  if (!job.ranks.is_root()) return;
  try {
    const Deck latest = load_deck(Communicator::self(), directory.deck(), {});
    unsaved = changes_between(Deck(checkpoint.header().deck, ""), latest);
    erase_within(unsaved, "perturb");
    const std::string asked = describe_perturbation(latest);
    if (!asked.empty() && asked != perturbation && !had_perturbation(checkpoint.header(), asked)) {
      unsaved.push_back({"perturb", "unset", asked});
    }
  } catch (const Error&) {
    return;  // deck.toml is only a record, and a restart does not need it
  }
  std::erase_if(unsaved, [&](const Change& change) {
    return change.key == "output.directory" ||
           std::ranges::count(changes, change.key, &Change::key) > 0;
  });
}

void DeckChanges::check_tables_keep_meaning(const Job& job, const RunDirectory& directory,
                                            Index step) const {
  job.ranks.on_root([&] {
    for (const Change& change : changes) {
      if (!is_within(change.key, "diagnostics")) continue;
      const std::size_t first_dot = change.key.find('.');
      const std::size_t last_dot = change.key.rfind('.');
      const std::string name = change.key.substr(first_dot + 1, last_dot - first_dot - 1);
      const auto is_added_or_removed = [&](const Change& other) {
        return other.key == "diagnostics." + name + ".of" &&
               (other.before == "unset" || other.after == "unset");
      };
      constexpr std::array defining{"kind", "of", "with", "given", "along", "edges"};
      const Path table = directory.diagnostic_table(name);
      if (change.key.ends_with(".of") && change.before == "unset" && has_rows_before(table, step)) {
        throw BadInput(
            "{} has the rows of an earlier diagnostic; give the new one another name, or move that "
            "file away",
            table.string());
      }
      if (std::ranges::count(defining, change.key.substr(last_dot + 1)) == 0 ||
          std::ranges::any_of(changes, is_added_or_removed) || !std::filesystem::exists(table)) {
        continue;
      }
      throw BadInput(
          "{} would mix two quantities after the change {}; give the diagnostic a new name, or "
          "move that file away",
          table.string(), describe(change));
    }
  });
}

std::vector<Change> DeckChanges::solution_changes() const {
  std::vector<Change> relevant = changes;
  std::erase_if(relevant, [&](const Change& change) {
    const std::string& key = change.key;
    if (key == "time.start") {  // leaving it out is the same as giving 0
      const auto is_zero = [](const std::string& value) {
        return value == "unset" || value == "0";
      };
      return is_zero(change.before) && is_zero(change.after);
    }
    const bool is_output_of_set =
        is_within(key, "particles") && (is_key_of_schedule(key) || key.ends_with(".sample"));
    if (is_within_any(key, {"output", "diagnostics"}) || is_output_of_set) {
      return !lands_elsewhere || !is_key_of_schedule(key);
    }
    if (is_within_any(key, {"parameters", "define"})) {
      return !names_in_solution.contains(key.substr(key.find('.') + 1));
    }
    return key == "time.end" || key == "time.steps" ||
           (is_within(key, "run") && key != "run.precision");
  });
  return relevant;
}

bool DeckChanges::leave_the_flow_alone() const {
  return std::ranges::all_of(
      solution_changes(), [](const Change& change) { return is_within(change.key, "particles"); });
}

std::string RestartSource::history() const {
  const CheckpointHeader& stored = checkpoint.header();
  std::string text = stored.history;
  const auto add = [&](const std::string& event) { text += history_line(stored, event); };
  if (!in_place) add("taken from " + checkpoint.path().string());
  for (const Change& change : changes) add(describe(change));
  if (!perturbation.empty()) add(perturbation_event(perturbation));
  if (new_time) add(fmt::format("set the time to {}", *new_time));
  return text;
}

}  // namespace whorl
