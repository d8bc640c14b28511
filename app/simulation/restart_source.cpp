#include "app/simulation/restart_source.hpp"

#include <algorithm>

#include "app/fields/forces.hpp"
#include "app/fields/initial_fields.hpp"
#include "app/fields/references.hpp"
#include "app/simulation/particle_plan.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

/// Returns the checkpoints that the root sees, newest first. Collective.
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

RestartSource open_source(const Communicator& ranks, const Path& path) {
  const Stopwatch stopwatch;
  const Checkpoint checkpoint = Checkpoint::open_sound(ranks, path);
  return {{}, checkpoint, stopwatch.seconds()};
}

}  // namespace

RestartSource RestartSource::newest_in(const Job& job, const RunDirectory& directory) {
  std::vector<Damage> damaged;
  for (const Path& path : checkpoints_in(job.ranks, directory)) {
    try {
      RestartSource restart_source = open_source(job.ranks, path);
      restart_source.damaged = damaged;
      return restart_source;
    } catch (const DamagedFile& error) {
      damaged.push_back({path, error.what()});
    }
  }
  std::string reasons;
  for (const Damage& damage : damaged) reasons += "\n" + damage.message;
  throw Failure("{} has no sound checkpoint to go on from; `run --overwrite` starts afresh{}",
                directory.path().string(), reasons);
}

RestartSource RestartSource::at(const Job& job, const Path& source) {
  const RunDirectory directory = run_around(job, source);
  if (job.ranks.any(job.ranks.is_root() && fs::is_directory(source))) {
    return newest_in(job, directory);
  }
  RestartSource restart_source = open_source(job.ranks, source);
  restart_source.is_named = true;
  return restart_source;
}

std::optional<RestartSource> RestartSource::for_new_run(const Job& job,
                                                        const std::optional<std::string>& source,
                                                        const Settings& settings) {
  if (!source) {
    if (settings.perturbations.empty()) return std::nullopt;
    throw BadInput(
        "perturb.{0} is added to the fields of a checkpoint, and this run starts from none; name "
        "one with --from, or add to the initial field with a further [[initial.{0}]] table",
        settings.perturbations.begin()->first);
  }
  RestartSource restart_source = at(job, *source);
  restart_source.adopt(settings);
  return restart_source;
}

void RestartSource::look_ahead(const Job& job, const RunDirectory& directory) {
  for (const Path& path : checkpoints_in(job.ranks, directory)) {
    if (path.filename() == checkpoint.path().filename()) return;
    try {
      later.push_back(Checkpoint::open_sound(job.ranks, path).path());
    } catch (const DamagedFile& error) {
      damaged.push_back({path, error.what()});
    }
  }
}

void describe_restart_source(Log& log, const RestartSource& restart_source) {
  const CheckpointHeader& stored = restart_source.checkpoint.header();
  for (const RestartSource::Damage& damage : restart_source.damaged) {
    log.line("warning: passed over a damaged checkpoint: {}", damage.message);
  }
  log.line("from       {}, at step {}, t = {:.6g}", restart_source.checkpoint.path().string(),
           stored.step, stored.time);
  for (const Change& change : restart_source.unsaved) {
    log.line(
        "warning: an edit of deck.toml or an earlier launch changed {}, but no sound checkpoint "
        "holds that; it is undone unless given as KEY=VALUE",
        describe(change));
  }
}

void describe_changes(Log& log, const RestartSource& restart_source) {
  for (const Change& change : restart_source.changes) log.line("changed    {}", describe(change));
  for (const std::string& remark : restart_source.remarks) log.line("{}", remark);
}

std::vector<Path> input_files(const Job& job, const Settings& settings,
                              const RestartSource* restart_source) {
  const Checkpoint* checkpoint = restart_source != nullptr ? &restart_source->checkpoint : nullptr;
  const double strain = checkpoint != nullptr ? checkpoint->header().strain() : 0;
  std::vector<Path> paths;
  job.ranks.on_root([&] {
    paths = checked_input_files(settings.problem, settings.initial, checkpoint, strain);
    if (restart_source != nullptr && !restart_source->perturbation.empty()) {
      std::ranges::copy(
          checked_input_files(settings.problem, settings.perturbations, nullptr, strain),
          std::back_inserter(paths));
    }
    std::ranges::copy(
        checked_force_files(settings.problem, settings.forces, SavedForces(checkpoint)),
        std::back_inserter(paths));
    const double now = restart_source != nullptr
                           ? restart_source->new_time.value_or(checkpoint->header().time)
                           : settings.time.start.value_or(0);
    check_reference_runs(settings.problem, settings.forces, now, settings.time,
                         settings.output.directory);
  });
  std::ranges::copy(position_files(settings, SavedParticles::in(checkpoint)),
                    std::back_inserter(paths));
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
      found = RunDirectory::around(source);
      return;
    }
    // `source` may be the folder of checkpoints in a run's directory.
    const Path around = RunDirectory::around(source / run_directory("").checkpoint(0).filename());
    found = run_directory(source).holds_run() ? source : around;
    if (!run_directory(found).holds_run()) {
      throw BadInput("cannot go on from {}: it holds no run", source.string());
    }
  });
  return run_directory(job.ranks.first_text(found));
}

}  // namespace whorl
