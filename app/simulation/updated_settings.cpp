#include "app/simulation/updated_settings.hpp"

#include <algorithm>

namespace whorl {
namespace {

void check_may_change(const std::string& key) {
  if (key != "run.wall_limit" &&
      is_within_any(key, {"grid", "run", "time.start", "output.directory"})) {
    throw BadInput(
        "{} cannot change in a running simulation; write a checkpoint, and restart from "
        "it with the new value",
        key);
  }
}

void check_fields_stay(const Settings& present, const Settings& wanted) {
  if (describe_equations(present.problem).components !=
      describe_equations(wanted.problem).components) {
    throw BadInput(
        "a running simulation cannot gain or lose a field; write a checkpoint, and "
        "restart from it in another output.directory");
  }
  // A parameter may appear in [initial] too, so the decks are compared as they were written.
  const auto is_initial = [](const Change& change) { return is_within(change.key, "initial"); };
  const auto changes = changes_between(Deck(present.full_deck, ""), Deck(wanted.full_deck, ""));
  if (!wanted.perturbations.empty() || std::ranges::any_of(changes, is_initial)) {
    throw BadInput(
        "[initial] and [perturb] have no effect once a simulation has begun; set the "
        "field instead");
  }
}

}  // namespace

UpdatedSettings::UpdatedSettings(const Settings& present, const Clock& clock,
                                 std::vector<std::string> overrides) {
  overrides.insert(overrides.begin(), "perturb=");  // the fields have had it
  settings = read_stored_settings(Deck(present.full_deck, "the deck in full", overrides));
  settings.deck_path = present.deck_path;
  compare(present, settings);
  std::erase_if(changes, [](const Change& change) { return is_within(change.key, "perturb"); });
  for (const Change& change : changes) check_may_change(change.key);
  check_fields_stay(present, settings);
  if (clock.time() > settings.time.end.value_or(clock.time()) ||
      clock.step() > settings.time.steps.value_or(clock.step())) {
    throw BadInput(
        "the simulation is at step {}, t = {:.6g}, which is past that end; time.end and "
        "time.steps count from the very beginning",
        clock.step(), clock.time());
  }
}

bool UpdatedSettings::needs_new_solver() const {
  return std::ranges::any_of(changes, [](const Change& change) {
    return change.key == "time.scheme" || !is_within_any(change.key, {"time", "forcing", "run"});
  });
}

}  // namespace whorl
