// This file plans a run that goes on from a checkpoint, with the deck that the checkpoint holds.
#include <algorithm>

#include "app/simulation/run_plan.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// Returns where the run will write. That directory is locked before the checkpoint and its deck
/// are read, so only the overrides can name it.
Path target_directory(const std::vector<std::string>& overrides, const RunDirectory& home) {
  const Deck command_line("", "", overrides);
  const Entry* entry = command_line.find("output.directory");
  try {
    return entry != nullptr ? Codec<Path>::read(entry->value) : home.path();
  } catch (const Mismatch&) {
    throw BadInput("command line: output.directory must be a path, not {}", to_text(entry->value));
  }
}

Settings settings_for(const Job& job, const RestartSource& restart_source, const Path& directory,
                      std::vector<std::string> overrides, bool needs_end) {
  const auto read = [&] {
    return read_settings(Deck(restart_source.checkpoint.header().deck,
                              restart_source.checkpoint.path().string(), overrides),
                         /*needs_files=*/false, needs_end);
  };
  // The checkpoint's fields already have the perturbation that its deck names.
  overrides.insert(overrides.begin(), "perturb=");
  overrides.push_back("output.directory=" + to_text({directory.string()}));
  Settings settings = read();

  // An arrangement that was stored for another number of ranks is no reason to refuse.
  const std::optional<RankGrid> ranks = settings.run.ranks;
  if (!ranks || Index{ranks->p} * ranks->q == job.ranks.size()) return settings;
  overrides.insert(overrides.begin(), "run.ranks=auto");
  return read();
}

/// Whether the checkpoint is one of the directory's own, and not a copy that someone has put there.
bool belongs_to(const Job& job, const RestartSource& restart_source,
                const RunDirectory& directory) {
  bool belongs = false;
  job.ranks.on_root([&] {
    const Path& path = restart_source.checkpoint.path();
    belongs = std::ranges::any_of(directory.checkpoints(), [&](const Path& own) {
      return own.filename() == path.filename() && is_same_file(own, path);
    });
  });
  return job.ranks.any(belongs);
}

/// Going on in place removes the snapshots, slices and checkpoints after the source.
void check_inputs_spared(const RestartSource& restart_source, const RunDirectory& directory,
                         const std::vector<Path>& inputs) {
  for (const Path& input : inputs) {
    directory.check_spared(input, restart_source.checkpoint.header().step);
    for (const Path& later : restart_source.later) {
      if (!is_same_file(later, input)) continue;
      throw BadInput(
          "going back would remove the run's own input, {}; move that, or choose another "
          "output.directory",
          input.string());
    }
  }
}

/// Checks that going on in the checkpoint's own directory loses nothing that the user may want.
void plan_in_place(const Job& job, RestartSource& source, const RunDirectory& directory,
                   const std::vector<Path>& inputs, bool overwrite) {
  if (source.is_named) {
    source.look_ahead(job, directory);
  } else {
    source.find_unsaved(job, directory);
  }
  source.check_tables_keep_meaning(job, directory, source.checkpoint.header().step);
  job.ranks.on_root([&] { check_inputs_spared(source, directory, inputs); });
  // The checkpoint itself is pruned in its turn, unless the user has named it.
  source.inputs = inputs;
  std::erase(source.inputs, source.checkpoint.path());
  if (!source.later.empty() && !overwrite) {
    throw BadInput(
        "going back to {} would remove {} after it; allow that with --overwrite, or name another "
        "output.directory",
        source.checkpoint.path().string(), counted(std::ssize(source.later), "sound checkpoint"));
  }
}

}  // namespace

RunPlan plan_restart(Job& job, const Path& source, const std::vector<std::string>& overrides,
                     const SimulationOptions& options) {
  if (options.resume || options.from) {
    throw BadInput("a restart names its own source, so it takes neither `resume` nor `from`");
  }
  const Path target = target_directory(overrides, run_around(job, source));
  RunPlan plan;
  if (options.write_files) plan.lock = std::make_unique<LockedDirectory>(job, target);
  RestartSource& start = plan.source.emplace(RestartSource::at(job, source));
  start.in_place = plan.lock && belongs_to(job, start, plan.lock->directory());

  plan.settings = settings_for(job, start, target, overrides, options.needs_end);
  start.adopt(plan.settings);
  const std::vector<Path> inputs = input_files(job, plan.settings, &start);
  if (start.in_place) {
    plan_in_place(job, start, plan.lock->directory(), inputs, options.overwrite);
  } else if (plan.lock) {
    plan.lock->require_free(options.overwrite, inputs, "");
  }
  return plan;
}

}  // namespace whorl
