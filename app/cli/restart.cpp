#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/run/loop.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// It must be known, and claimed, before the checkpoint and its deck are read.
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
                      std::vector<std::string> overrides) {
  const auto read = [&] {
    return read_settings(Deck(restart_source.checkpoint.header().deck,
                              restart_source.checkpoint.path().string(), overrides));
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

/// Whether the checkpoint is one of the directory's own, and not a copy that lies about in it.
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

/// Going on in place removes the snapshots, slices and checkpoints after the origin.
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

}  // namespace

Exit restart(Job& job, const RestartOptions& options) {
  const LockedDirectory lock(job,
                             target_directory(options.overrides, run_around(job, options.source)));
  const RunDirectory& directory = lock.directory();
  RestartSource restart_source = RestartSource::at(job, options.source);
  restart_source.in_place = belongs_to(job, restart_source, directory);

  const Settings settings = settings_for(job, restart_source, directory.path(), options.overrides);
  restart_source.adopt(settings);
  const std::vector<Path> inputs = input_files(job, settings, &restart_source);
  if (!restart_source.in_place) {
    lock.require_free(options.overwrite, inputs, "");
  } else if (restart_source.is_named) {
    restart_source.look_ahead(job, directory);
  } else {
    restart_source.find_unsaved(job, directory);
  }
  if (restart_source.in_place) {
    job.ranks.on_root([&] { check_inputs_spared(restart_source, directory, inputs); });
    // The checkpoint itself is pruned in its turn, unless the user has named it.
    restart_source.inputs = inputs;
    std::erase(restart_source.inputs, restart_source.checkpoint.path());
  }
  if (!restart_source.later.empty() && !options.overwrite) {
    throw BadInput(
        "going back to {} would remove {} after it; allow that with --overwrite, or name another "
        "output.directory",
        restart_source.checkpoint.path().string(),
        counted(std::ssize(restart_source.later), "sound checkpoint"));
  }
  return carry_out(job, settings, lock, &restart_source);
}

}  // namespace whorl
