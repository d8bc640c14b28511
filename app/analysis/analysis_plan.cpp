#include "app/analysis/analysis_plan.hpp"

#include <algorithm>

#include "app/analysis/other_file.hpp"
#include "app/fields/initial_fields.hpp"
#include "app/simulation/restart_source.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// Adds a note for each key by which the user has changed what the run solved. Returns the grid of
/// the run.
Grid note_changes(const StoredFile& file, Settings& settings) {
  const Settings stored = read_stored_settings(Deck(file.deck, file.path.string()));
  if (!is_same_box(settings.problem.grid.length, stored.problem.grid.length)) {
    throw BadInput("the box cannot change: it is {} in {}, and grid.length is {}",
                   fmt::join(stored.problem.grid.length, " x "), file.path.string(),
                   fmt::join(settings.problem.grid.length, " x "));
  }
  for (const Change& change :
       changes_between(Deck(stored.evaluated_deck, ""), Deck(settings.evaluated_deck, ""))) {
    if (is_within_any(change.key, {"grid", "physics", "scalars", "fields", "terms", "les",
                                   "forcing", "run.precision"}) ||
        (change.before != "unset" && is_within_any(change.key, {"parameters", "define"}))) {
      settings.notices.push_back("the analysis differs from the run in " + describe(change));
    }
  }
  return stored.problem.grid;
}

/// Says why the fields cannot be taken from the file, or returns "" if they can.
std::string objection_to(const StoredFile& file, const Settings& settings) {
  if (file.snapshot && file.snapshot->shape() != file.snapshot->n) return "it holds only a plane";
  std::vector<std::string> missing;
  for (const FieldDescription& field : describe_equations(settings.problem).fields) {
    if (std::ranges::count(file.components, field.components.front()) == 0) {
      missing.push_back(field.name);
    }
  }
  return missing.empty() ? "" : "it lacks " + listed(missing, "and");
}

/// Whether the file is a snapshot on too few points for the modes of `grid`.
bool is_too_coarse(const StoredFile& file, const Grid& grid) {
  return file.snapshot && std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
           return file.snapshot->n[axis] <= 2 * grid.cut()[axis];
         });
}

/// A restart may have changed the deck, so each file is measured with the deck that it holds.
void add_stored_files(const AnalysisDeck& deck, AnalysisPlan& plan) {
  const AnalysisSource& source = plan.source;
  const bool has_snapshots = std::ranges::any_of(
      source.files, [](const StoredFile& file) { return file.snapshot.has_value(); });
  std::shared_ptr<Settings> settings;
  Grid grid_of_run;
  const StoredFile* previous = nullptr;
  for (const StoredFile& file : source.files) {
    if (previous == nullptr || previous->deck != file.deck) {
      Settings next = deck.settings_for(file);
      next.problem.is_sampled = next.problem.is_sampled || has_snapshots;
      grid_of_run = note_changes(file, next);
      if (!settings || settings->full_deck != next.full_deck) {
        settings = std::make_shared<Settings>(std::move(next));
      }
    }
    previous = &file;

    std::string objection = objection_to(file, *settings);
    if (objection.empty() && is_too_coarse(file, grid_of_run) &&
        is_too_coarse(file, settings->problem.grid)) {
      objection = fmt::format("its {} points lack the smallest scales of the run",
                              dimensions(file.snapshot.value().n));
      if (!source.is_run) {
        settings->notices.push_back(file.path.string() + ": " + std::exchange(objection, ""));
      }
    }
    if (objection.empty()) {
      plan.files.push_back({file, settings});
    } else {
      plan.passed_over.push_back({file.path, objection});
    }
  }
}

void require_files(const AnalysisPlan& plan) {
  if (!plan.files.empty()) return;
  const PassedOver& last = plan.passed_over.back();
  throw BadInput(
      "cannot analyse {}: {}{}; an analysis needs every mode of every evolved field, but grid.n "
      "chooses a coarser grid, and scalars.NAME= leaves out a passive scalar",
      plan.source.name,
      plan.source.is_run ? "no file will do, and as for " + last.path.string() + ", " : "",
      last.reason);
}

/// Returns whether `path` is `folder` or lies in it, once links are followed. Neither need exist.
bool lies_in(const Path& path, const Path& folder) {
  const auto resolved = [](const Path& given) {
    std::error_code unknown;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(given, unknown), unknown);
  };
  const Path inner = resolved(path);
  const Path outer = resolved(folder);
  return !outer.empty() && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// An analysis never changes its source, so it stays out of the folders that the run writes to.
void require_outside_source(const Path& directory, const AnalysisSource& source) {
  if (!run_directory(source.home).holds_run()) return;
  for (const char* name : {"checkpoints", "snapshots", "slices", "diagnostics", "particles"}) {
    if (lies_in(directory, source.home / name)) {
      throw BadInput(
          "an analysis cannot write to {}, as that is where {} keeps its {}; choose another "
          "output.directory",
          directory.string(), source.home.string(), name);
    }
  }
}

/// Only an earlier analysis may be replaced, and never a run, least of all the source.
void lock_directory(Job& job, const AnalysisOptions& options, AnalysisPlan& plan) {
  const Settings& settings = *plan.files.back().settings;
  const RunDirectory directory = run_directory(settings.output.directory);
  const std::string name = directory.path().string();
  job.ranks.on_root([&] {
    require_outside_source(directory.path(), plan.source);
    if (!directory.holds_run()) return;
    const bool is_analysis =
        directory.checkpoints().empty() && std::filesystem::exists(directory.deck()) &&
        read_start(directory.deck(), 256).find(mark_of_analysis) != std::string::npos;
    if (!is_analysis) {
      throw BadInput(
          "{} holds a run, which an analysis never replaces; choose another output.directory",
          name);
    }
    if (!options.overwrite) {
      throw BadInput(
          "{} already holds an analysis; replace it with --overwrite, or choose another "
          "output.directory",
          name);
    }
  });

  try {
    plan.lock = std::make_unique<LockedDirectory>(job, directory.path());
  } catch (const Error& error) {
    if (error.status() != Exit::failure) throw;
    throw Failure("{}; choose another output.directory", error.what());
  }
  std::vector<Path> inputs;
  if (options.deck) inputs.emplace_back(*options.deck);
  if (!plan.source.files.empty()) inputs.push_back(plan.source.files.front().path);
  job.ranks.on_root([&] {
    std::ranges::copy(checked_input_files(settings.problem, settings.initial, nullptr),
                      std::back_inserter(inputs));
  });
  plan.lock->require_free(options.overwrite, inputs, "");
}

}  // namespace

Moment PlannedFile::moment() const {
  return file ? Moment{file->step, file->time} : Moment{0, settings->time.start.value_or(0)};
}

AnalysisPlan plan_analysis(Job& job, const AnalysisOptions& options) {
  AnalysisPlan plan{find_source(job.ranks, options.source)};
  plan.passed_over = plan.source.unreadable;
  const AnalysisDeck deck(job.ranks, plan.source, options.deck, options.overrides);
  if (plan.source.files.empty()) {
    plan.files.push_back({std::nullopt, std::make_shared<Settings>(settings_for_other_file(
                                            job.ranks, plan.source, deck))});
  } else {
    add_stored_files(deck, plan);
  }
  require_files(plan);
  lock_directory(job, options, plan);
  return plan;
}

}  // namespace whorl
