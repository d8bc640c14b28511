// This file plans a run from a deck: a new one, or with `resume` the rest of one that has begun.
#include <algorithm>

#include "app/simulation/run_plan.hpp"
#include "core/text.hpp"
#include "io/field_file/source.hpp"

namespace whorl {
namespace {

/// Returns the input files in a key's value, which is one path or a list. Inputs are recorded with
/// absolute paths, but the name of a dataset may look like one too.
std::vector<Path> input_paths(const std::string& key, const std::string& text) {
  if (key.ends_with(".dataset") || (!text.starts_with("\"/") && !text.starts_with("[\"/"))) {
    return {};
  }
  return field_keys::Paths{{{}, "", false}}.read(Deck("path = " + text, "").find("path")->value);
}

/// Returns whether each file is where it was, or is gone from there and has kept its name.
bool have_only_moved(const Change& change) {
  const std::vector<Path> before = input_paths(change.key, change.before);
  const auto has_moved = [](const Path& from, const Path& to) {
    return from == to || (from.filename() == to.filename() && !std::filesystem::exists(from));
  };
  return !before.empty() &&
         std::ranges::equal(before, input_paths(change.key, change.after), has_moved);
}

/// Returns overrides that restore the recorded paths of input files which have moved with the deck,
/// so that the move does not count as a change.
std::vector<std::string> moved_files(const Job& job, const std::vector<Change>& changes) {
  std::string overrides;
  job.ranks.on_root([&] {
    for (const Change& change : changes) {
      if (have_only_moved(change)) overrides += fmt::format("{}={}\n", change.key, change.before);
    }
  });
  return lines_of(job.ranks.first_text(overrides));
}

/// The deck.toml in a copy of a run still names the original, which is not what its user means.
void check_is_not_a_copy(const Job& job, const Deck& deck, const Path& target) {
  const Entry* named = deck.find("output.directory");
  if (named == nullptr || named->is_override()) return;
  job.ranks.on_root([&] {
    const RunDirectory home = run_directory(std::filesystem::absolute(deck.name()).parent_path());
    if (!is_same_file(home.deck(), deck.name()) || !home.holds_run() ||
        is_same_file(home.path(), target)) {
      return;
    }
    throw BadInput(
        "{} is the record of the run in {}, but its output.directory is {}; use `whorl restart`, "
        "or say which is meant with output.directory=DIR",
        deck.name(), home.path().string(), target.string());
  });
}

/// Release 0.1 took rk4 where a deck named no scheme, and a run that it began keeps that.
bool keeps_old_default_scheme(const Deck& deck, const std::vector<Change>& changes) {
  return deck.find("time.scheme") == nullptr &&
         std::ranges::any_of(changes, [](const Change& change) {
           return change.key == "time.scheme" && change.before == R"("rk4")";
         });
}

/// Goes on from the newest sound checkpoint in the plan's directory. Throws BadInput if the deck
/// would change the solution.
void plan_to_resume(const Job& job, const Deck& deck, DeckSource source, RunPlan& plan) {
  const RunDirectory& directory = plan.lock->directory();
  RestartSource& newest = plan.source.emplace(RestartSource::newest_in(job, directory));
  newest.in_place = true;
  newest.find_changes(plan.settings);
  std::vector<std::string> kept = moved_files(job, newest.solution_changes());
  if (keeps_old_default_scheme(deck, newest.changes)) kept.emplace_back("time.scheme=rk4");
  if (!kept.empty()) {
    source.overrides.insert(source.overrides.end(), kept.begin(), kept.end());
    plan.settings = read_stored_settings(load_deck(job.ranks, source));
    newest.find_changes(plan.settings);
  }

  std::string differences;
  for (const Change& change : newest.solution_changes()) differences += "\n  " + describe(change);
  if (newest.lands_elsewhere) {
    differences += "\nwith time.align = \"outputs\", the times of outputs decide the steps";
  }
  if (!differences.empty()) {
    throw BadInput(
        "--resume never changes a run, and this deck differs from that of {0}:{1}\nto change the "
        "run, use `whorl restart {0} KEY=VALUE`",
        directory.path().string(), differences);
  }
  newest.check_tables_keep_meaning(job, directory, newest.checkpoint.header().step);
}

}  // namespace

RunPlan plan_run(Job& job, const DeckSource& source, const SimulationOptions& options) {
  const Deck deck = load_deck(job.ranks, source);
  RunPlan plan{read_settings(deck, !options.resume && !options.from, options.needs_end), nullptr,
               std::nullopt};
  const OutputSettings& output = plan.settings.output;
  if (options.resume || options.overwrite) check_is_not_a_copy(job, deck, output.directory);
  if (options.resume && output.keep == 0) {
    throw BadInput("--resume needs checkpoints, and output.checkpoints.keep = 0 writes none");
  }
  if (options.write_files) plan.lock = std::make_unique<LockedDirectory>(job, output.directory);
  if (options.resume && plan.lock->holds_run()) {
    plan_to_resume(job, deck, source, plan);
    return plan;
  }

  const auto require_free = [&](const std::vector<Path>& inputs) {
    if (plan.lock) plan.lock->require_free(options.overwrite, inputs, "go on with --resume, ");
  };
  require_free({source.path});  // before a checkpoint is verified, which can take long
  plan.source = RestartSource::for_new_run(job, options.from, plan.settings);
  require_free(input_files(job, plan.settings, plan.source ? &*plan.source : nullptr));
  return plan;
}

}  // namespace whorl
