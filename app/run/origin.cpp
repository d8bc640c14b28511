#include "app/run/origin.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

/// As the root sees them, the newest first.
std::vector<Path> checkpoints_in(const Communicator& ranks, const RunDirectory& directory) {
  std::string names;
  ranks.on_root([&] {
    for (const Path& path : directory.checkpoints()) {
      names.insert(0, path.filename().string() + "\n");
    }
  });
  std::vector<Path> paths;
  for (const std::string& name : lines_of(ranks.first_text(names))) {
    paths.push_back(directory.checkpoint(0).replace_filename(name));
  }
  return paths;
}

Origin open(const Communicator& ranks, const Path& path) {
  const Stopwatch stopwatch;
  const Checkpoint checkpoint = Checkpoint::open_sound(ranks, path);
  return {checkpoint, stopwatch.seconds()};
}

/// What going on would throw away, or else "".
std::string loss(const CheckpointHeader& stored, const Problem& problem) {
  if (!problem.grid.retains_all_of(stored.grid)) return "lowering the resolution";
  if (problem.precision < stored.precision) return "lowering the precision";
  if (!std::ranges::is_permutation(stored.components, outline(problem).components)) {
    return "adding or dropping a field";
  }
  return {};
}

void check_is_ahead(const TimeSettings& time, const Checkpoint& checkpoint) {
  const CheckpointHeader& stored = checkpoint.header();
  if (stored.time <= time.end.value_or(stored.time) &&
      stored.step <= time.steps.value_or(stored.step)) {
    return;
  }
  throw BadInput(
      "{} is at step {}, t = {:.6g}, which is past the end; time.end and time.steps count from the "
      "very beginning",
      checkpoint.path().string(), stored.step, stored.time);
}

}  // namespace

Origin Origin::newest_in(const Job& job, const RunDirectory& directory) {
  std::vector<Damage> damaged;
  for (const Path& path : checkpoints_in(job.ranks, directory)) {
    try {
      Origin origin = open(job.ranks, path);
      origin.damaged = damaged;
      return origin;
    } catch (const DamagedFile& error) {
      damaged.push_back({path, error.what()});
    }
  }
  std::string reasons;
  for (const Damage& damage : damaged) reasons += "\n" + damage.message;
  throw Failure("{} has no sound checkpoint to go on from; `run --overwrite` starts afresh{}",
                directory.path().string(), reasons);
}

Origin Origin::at(const Job& job, const Path& source) {
  const RunDirectory directory = run_around(job, source);
  if (job.ranks.any(job.ranks.is_root() && fs::is_directory(source))) {
    return newest_in(job, directory);
  }
  Origin origin = open(job.ranks, source);
  origin.is_named = true;
  return origin;
}

std::optional<Origin> Origin::for_new_run(const Job& job, const std::optional<std::string>& source,
                                          const Settings& settings) {
  if (!source) return std::nullopt;
  Origin origin = at(job, *source);
  origin.check_suits(settings);
  origin.find_changes(settings);
  return origin;
}

void Origin::look_ahead(const Job& job, const RunDirectory& directory) {
  for (const Path& path : checkpoints_in(job.ranks, directory)) {
    if (path.filename() == checkpoint.path().filename()) return;
    try {
      later.push_back(Checkpoint::open_sound(job.ranks, path).path());
    } catch (const DamagedFile& error) {
      damaged.push_back({path, error.what()});
    }
  }
}

void Origin::check_suits(const Settings& settings) const {
  const CheckpointHeader& stored = checkpoint.header();
  const Problem& problem = settings.problem;
  if (!is_same_box(problem.grid.length, stored.grid.length)) {
    throw BadInput(
        "the box cannot change: it is {} in {}, and grid.length is {}; initial.u.kind=file "
        "stretches a field to another box",
        fmt::join(stored.grid.length, " x "), checkpoint.path().string(),
        fmt::join(problem.grid.length, " x "));
  }
  if (const std::string lost = loss(stored, problem); in_place && !lost.empty()) {
    throw BadInput("{} needs a directory of its own; name one with output.directory", lost);
  }
  if (!in_place) check_is_ahead(settings.time, checkpoint);
}

std::string describe(const Change& change) {
  return fmt::format("{}: {} -> {}", change.key, change.before, change.after);
}

void Origin::find_changes(const Settings& settings) {
  // Read again, so that it has the defaults of keys that are newer than it.
  const Deck stored(checkpoint.header().deck, checkpoint.path().string());
  changes =
      changes_between(Deck(read_settings(stored).full_deck, ""), Deck(settings.full_deck, ""));
  std::erase_if(changes, [](const Change& change) { return change.key == "output.directory"; });
}

void Origin::find_unsaved(const Job& job, const RunDirectory& directory) {
  if (!job.ranks.is_root()) return;
  try {
    const Deck latest = load_deck(Communicator::self(), directory.deck(), {});
    unsaved = changes_between(Deck(checkpoint.header().deck, ""), latest);
  } catch (const Error&) {
    return;  // it is only a record
  }
  std::erase_if(unsaved, [&](const Change& change) {
    return change.key == "output.directory" ||
           std::ranges::count(changes, change.key, &Change::key) > 0;
  });
}

std::vector<Change> Origin::weighty_changes() const {
  std::vector<Change> weighty = changes;
  std::erase_if(weighty, [](const Change& change) {
    const std::string& key = change.key;
    return key == "time.end" || key == "time.steps" || is_within(key, "output") ||
           (is_within(key, "run") && key != "run.precision");
  });
  return weighty;
}

std::string Origin::history() const {
  const CheckpointHeader& stored = checkpoint.header();
  std::string text = stored.history;
  const auto add = [&](const std::string& event) {
    text += fmt::format("step {}, t = {:.9g}: {}\n", stored.step, stored.time, event);
  };
  if (!in_place) add("taken from " + checkpoint.path().string());
  for (const Change& change : changes) add(describe(change));
  return text;
}

std::vector<Path> input_files(const Job& job, const Settings& settings, const Origin* origin) {
  const Checkpoint* checkpoint = origin != nullptr ? &origin->checkpoint : nullptr;
  std::vector<Path> paths;
  job.ranks.on_root([&] {
    paths = checked_input_files(settings.problem, settings.initial, checkpoint);
    std::ranges::copy(checked_force_files(settings.problem, settings.forces, checkpoint),
                      std::back_inserter(paths));
  });
  if (checkpoint != nullptr) paths.push_back(checkpoint->path());
  return paths;
}

RunDirectory run_around(const Job& job, const Path& source) {
  std::string found;
  job.ranks.on_root([&] {
    if (!fs::exists(source)) {
      throw BadInput("cannot go on from {}: there is no such file or directory", source.string());
    }
    if (!fs::is_directory(source)) {
      if (source.extension() == ".toml") {
        throw BadInput(
            "cannot go on from {0}: name a run's directory or a checkpoint, or use `whorl run {0} "
            "--resume`",
            source.string());
      }
      found = RunDirectory::around(source).path();
      return;
    }
    const RunDirectory around =
        RunDirectory::around(source / RunDirectory("").checkpoint(0).filename());
    found = RunDirectory(source).holds_run() ? source : around.path();
    if (!RunDirectory(found).holds_run()) {
      throw BadInput("cannot go on from {}: it holds no run", source.string());
    }
  });
  return RunDirectory(job.ranks.first_text(found));
}

}  // namespace whorl
