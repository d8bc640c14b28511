#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/run/loop.hpp"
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

/// Overrides that put back the paths of input files that have moved along with the deck.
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
    const RunDirectory home(std::filesystem::absolute(deck.name()).parent_path());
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

Exit resume(Job& job, const Deck& given, DeckSource deck, Settings settings,
            const LockedDirectory& lock) {
  RestartSource restart_source = RestartSource::newest_in(job, lock.directory());
  restart_source.in_place = true;
  restart_source.find_changes(settings);
  std::vector<std::string> kept = moved_files(job, restart_source.weighty_changes());
  if (keeps_old_default_scheme(given, restart_source.changes)) kept.emplace_back("time.scheme=rk4");
  if (!kept.empty()) {
    deck.overrides.insert(deck.overrides.end(), kept.begin(), kept.end());
    settings = read_settings(load_deck(job.ranks, deck.path, deck.overrides));
    restart_source.find_changes(settings);
  }

  std::string differences;
  for (const Change& change : restart_source.weighty_changes())
    differences += "\n  " + describe(change);
  if (!differences.empty()) {
    throw BadInput(
        "--resume never changes a run, and this deck differs from that of {0}:{1}\nto change the "
        "run, use `whorl restart {0} KEY=VALUE`",
        lock.directory().path().string(), differences);
  }
  return carry_out(job, settings, lock, &restart_source);
}

}  // namespace

Exit run(Job& job, const RunOptions& options) {
  const Deck deck = load_deck(job.ranks, options.deck.path, options.deck.overrides);
  const Settings settings = read_settings(deck, !options.resume && !options.from);
  if (options.resume || options.overwrite) {
    check_is_not_a_copy(job, deck, settings.output.directory);
  }
  if (options.resume && settings.output.keep == 0) {
    throw BadInput("--resume needs checkpoints, and output.checkpoints.keep = 0 writes none");
  }
  const LockedDirectory lock(job, settings.output.directory);
  if (options.resume && lock.holds_run()) return resume(job, deck, options.deck, settings, lock);

  constexpr std::string_view remedy = "go on with --resume, ";
  lock.require_free(options.overwrite, {options.deck.path}, remedy);
  const std::optional<RestartSource> restart_source =
      RestartSource::for_new_run(job, options.from, settings);
  const RestartSource* start = restart_source ? &*restart_source : nullptr;
  lock.require_free(options.overwrite, input_files(job, settings, start), remedy);
  return carry_out(job, settings, lock, start);
}

}  // namespace whorl
