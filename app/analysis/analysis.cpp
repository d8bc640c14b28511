#include "app/analysis/analysis.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "app/analysis/analysis_plan.hpp"
#include "app/simulation/outputs.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// A solver and the outputs that measure it. It serves all files that have the same settings.
struct Meter {
  Meter(Job& job, const Settings& own, const Launch& launch, const LockedDirectory& lock)
      : settings(own),
        threads(launch.threads.count),
        integrator(job, own, launch),
        outputs(job, own, lock, integrator, timings) {}

  const Settings& settings;
  host::ThreadScope threads;
  Integrator integrator;
  Timings timings;
  Outputs outputs;
  bool has_loaded = false;
};

/// Describes every field of a snapshot as an initial field.
InitialFields fields_of_snapshot(const Path& path, const EquationDescription& equations) {
  FileField term;
  term.paths = {path};
  InitialFields fields;
  for (const FieldDescription& field : equations.fields) fields[field.name] = {term};
  return fields;
}

std::string kind_of(const PlannedFile& planned) {
  if (!planned.file) return "file";
  if (!planned.file->snapshot) return "checkpoint";
  return fmt::format("snapshot in {} precision", name_of(planned.file->snapshot->precision));
}

class Analysis {
 public:
  Analysis(Job& job, const AnalysisOptions& options)
      : job_(job), plan_(plan_analysis(job, options)) {}

  void run() {
    for (const PlannedFile& planned : plan_.files) {
      const Moment now = planned.moment();
      if (now.step == last_.step) continue;  // a checkpoint has stood for this snapshot
      const auto is_due = [&](const Schedule& schedule) {
        return schedule.is_due_in_analysis(last_, now);
      };
      if (std::ranges::any_of(schedules_of(*planned.settings), is_due)) {
        const Stopwatch stopwatch;
        if (!try_to_load(planned)) continue;
        if (n_analysed_++ == 0) open_directory();
        meter_->outputs.record_if(is_due);
        for (const Schedule& schedule : schedules_of(*planned.settings)) {
          if (is_due(schedule)) written_.insert(schedule.table);
        }
        report_progress(planned, stopwatch.seconds());
      }
      last_ = now;
    }
    finish();
  }

 private:
  /// The schedules of the outputs that are on, but not that of checkpoints.
  static std::vector<Schedule> schedules_of(const Settings& settings) {
    std::vector<Schedule> schedules = settings.output.schedules();
    std::erase_if(schedules, [&](const Schedule& schedule) {
      return !schedule.is_on() || schedule.table == settings.output.checkpoints.table;
    });
    return schedules;
  }

  /// Plans a solver, unless the present one has these settings.
  void prepare(const Settings& settings) {
    if (meter_ && &meter_->settings == &settings) return;
    if (meter_) meter_->outputs.sync();
    meter_.reset();
    const Launch launch = plan_launch(job_, settings);
    describe_launch(job_.log, settings, launch);
    std::vector<std::string> names;
    for (const Schedule& schedule : schedules_of(settings)) names.push_back(schedule.table);
    job_.log.line("analysing  {}, for {}", plan_.source.name, listed(names, "and"));
    meter_ = std::make_unique<Meter>(job_, settings, launch, *plan_.lock);
  }

  /// In a run, a file that is damaged, or has been removed since it was listed, is passed over.
  bool try_to_load(const PlannedFile& planned) {
    prepare(*planned.settings);
    try {
      load_fields(planned);
    } catch (const Error& error) {
      if (!plan_.source.is_run) throw;
      plan_.passed_over.push_back({planned.file.value().path, error.what()});
      return false;
    }
    return true;
  }

  void load_fields(const PlannedFile& planned) {
    const Moment now = planned.moment();
    StoredState state{nullptr, planned.settings->initial, now.step, now.time};
    std::optional<Checkpoint> checkpoint;
    if (planned.file && planned.file->snapshot) {
      state.fields = fields_of_snapshot(planned.file->path, meter_->integrator.equations());
      state.strain = planned.file->snapshot->strain.value_or(0);
    } else if (planned.file) {
      state.checkpoint =
          &checkpoint.emplace(Checkpoint::open_sound(job_.ranks, planned.file->path));
    }
    // The notes on reading a file would be the same for every file, and those on a snapshot would
    // only report its round-off.
    const bool has_notes = !meter_->has_loaded && !(planned.file && planned.file->snapshot);
    Job silent{job_.ranks, job_.since_launch, Log(false)};
    meter_->integrator.load(has_notes ? job_ : silent, state);
    meter_->has_loaded = true;
  }

  /// This is the first change to any file. It waits until some fields have been read.
  void open_directory() {
    const RunDirectory& directory = plan_.lock->directory();
    plan_.lock->write([&] {
      directory.clear();
      directory.write_deck(
          fmt::format("{}\n{}", mark_of_analysis, plan_.files.back().settings->full_deck));
      job_.log.keep_in(directory.log());
    });
  }

  void report_progress(const PlannedFile& planned, double seconds) {
    const Moment now = planned.moment();
    const auto n_done = std::ranges::upper_bound(steps_, now.step) - steps_.begin();
    const auto n_left = static_cast<double>(std::ssize(steps_) - n_done);
    job_.log.line("{:<10} step {}, t = {:.6g}, from the {}, in {}{}",
                  fmt::format("{} of {}", n_done, steps_.size()), now.step, now.time,
                  kind_of(planned), readable_duration(seconds),
                  n_left > 0 ? "; " + readable_duration(n_left * seconds) + " left" : "");
  }

  /// Files that follow one another and share a reason get one line.
  void report_passed_over() {
    const std::vector<PassedOver>& all = plan_.passed_over;
    for (auto first = all.begin(); first != all.end();) {
      const auto end = std::find_if(
          first, all.end(), [&](const PassedOver& file) { return file.reason != first->reason; });
      const std::string more =
          end - first > 1
              ? fmt::format(", and likewise {} up to {}", counted(end - first - 1, "file"),
                            std::prev(end)->path.filename().string())
              : "";
      job_.log.line("warning: passed over {}{}: {}", first->path.string(), more, first->reason);
      first = end;
    }
  }

  void finish() {
    report_passed_over();
    if (n_analysed_ == 0 && last_.step < 0) {
      throw Failure("no file of {} could be analysed: {}", plan_.source.name,
                    plan_.passed_over.back().reason);
    }
    if (n_analysed_ == 0) {
      throw BadInput("no output is due at a stored time of {}, the last of which is t = {:.6g}",
                     plan_.source.name, last_.time);
    }
    for (const Schedule& schedule : schedules_of(meter_->settings)) {
      const Moment end{0, std::numeric_limits<double>::max()};
      if (schedule.times.empty() ? schedule.start > last_.time : schedule.is_due(last_, end)) {
        job_.log.line("note: {} asks for times after the last stored one, t = {:.6g}",
                      schedule.table, last_.time);
      } else if (!written_.contains(schedule.table)) {
        job_.log.line("note: {} is not written, as no stored time lies between its start and stop",
                      schedule.table);
      }
    }
    meter_->outputs.sync();
    // The Python package takes this line to mean that the tables are complete.
    job_.log.line("analysed {}; the files are in {}", counted(n_analysed_, "stored time"),
                  plan_.lock->directory().path().string());
  }

  std::vector<Index> distinct_steps() const {
    std::vector<Index> steps;
    for (const PlannedFile& planned : plan_.files) steps.push_back(planned.moment().step);
    steps.erase(std::ranges::unique(steps).begin(), steps.end());
    return steps;
  }

  Job& job_;
  AnalysisPlan plan_;
  std::vector<Index> steps_ = distinct_steps();
  std::unique_ptr<Meter> meter_;
  Moment last_{-1, std::numeric_limits<double>::lowest()};  ///< the last stored time dealt with
  Index n_analysed_ = 0;
  std::set<std::string> written_;  ///< the tables of the outputs that have been due
};

}  // namespace

void analyse_stored_fields(Job& job, const AnalysisOptions& options) {
  Analysis(job, options).run();
}

}  // namespace whorl
