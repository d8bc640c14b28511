// This file is the command `whorl regress`. A case is a folder with deck.toml, and with
// expected.h5, the last checkpoint of a run of that deck.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/installation.hpp"
#include "app/simulation/simulation.hpp"
#include "core/text.hpp"
#include "io/field_file/comparison.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

struct Case {
  std::string name;
  Path deck, expected;
  Settings settings;
};

/// Fills in the shipped cases if no directory is named. The parser has then mistaken the first
/// override for the directory.
RegressOptions with_cases(RegressOptions options) {
  if (std::error_code unknown;
      options.cases.find('=') != std::string::npos && !fs::exists(options.cases, unknown)) {
    options.overrides.insert(options.overrides.begin(), std::exchange(options.cases, ""));
  }
  if (!options.cases.empty()) return options;
  if (options.update) throw BadInput("--update needs the directory of cases to be named");
  const std::optional<Path> shipped = shipped_folder("regression/cases");
  if (!shipped) {
    throw BadInput("whorl's own cases are not installed beside it; name a directory of cases");
  }
  options.cases = shipped->string();
  return options;
}

/// Reads every deck, so that a mistake in one shows before any is run.
std::vector<Case> find_cases(const Job& job, const RegressOptions& options) {
  const Path suite = options.cases;
  std::string names;
  job.ranks.on_root([&] {
    if (!fs::is_directory(suite)) throw BadInput("{} is not a directory of cases", suite.string());
    for (const auto& entry : fs::directory_iterator(suite)) {
      const std::string name = entry.path().filename();
      if (entry.is_directory() && !name.starts_with('.')) names += name + "\n";
    }
    if (names.empty()) {
      throw BadInput("{} holds no case: no folder with a deck.toml and an expected.h5",
                     suite.string());
    }
  });

  std::vector<Case> cases;
  for (const std::string& name : lines_of(job.ranks.first_text(names))) {
    const Path deck = suite / name / "deck.toml";
    cases.push_back({name, deck, suite / name / "expected.h5",
                     read_settings(load_deck(job.ranks, deck, options.overrides))});
  }
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

/// Makes a folder for the runs in the working directory, which all nodes are likely to share.
Path make_scratch(const Communicator& ranks) {
  std::string name;
  ranks.on_root([&] {
    name = "whorl-regress-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw Failure("cannot create a folder in the working directory: {}", std::strerror(errno));
    }
  });
  return ranks.first_text(name);
}

/// Runs one case quietly, first straight through and then with a restart in the middle.
class CaseRun {
 public:
  CaseRun(const Communicator& ranks, bool opened_gpu_early, const Case& subject,
          const RegressOptions& options, const Path& scratch)
      : ranks_(ranks),
        opened_gpu_early_(opened_gpu_early),
        case_(subject),
        options_(options),
        straight_(run_directory(scratch / subject.name / "straight")),
        split_(run_directory(scratch / subject.name / "split")) {}

  /// Returns what to tell the user. Throws if the case fails.
  std::string run() const {
    const Index steps = finish(start(straight_, {}));
    if (steps < 2) throw Failure("it has too few steps to be split");
    finish(start(split_, {fmt::format("time.steps={}", steps / 2)}));
    const std::optional<Index>& limit = case_.settings.time.steps;
    finish(Simulation::restart(ranks_, split_.path(),
                               {limit ? fmt::format("time.steps={}", *limit) : "time.steps="},
                               quietly()));

    std::string verdict;
    ranks_.on_root(
        [&] { verdict = judge(straight_.checkpoints().back(), split_.checkpoints().back()); });
    return fmt::format("{}, {}", counted(steps, "step"), verdict);
  }

 private:
  SimulationOptions quietly() const {
    return {.quiet = true, .opened_gpu_early = opened_gpu_early_};
  }

  Simulation start(const RunDirectory& directory, const std::vector<std::string>& more) const {
    std::vector<std::string> overrides = options_.overrides;
    overrides.insert(overrides.end(), {"output.checkpoints.keep=1",
                                       "output.directory=" + to_text({directory.path().string()})});
    overrides.insert(overrides.end(), more.begin(), more.end());
    return {ranks_, {case_.deck.string(), overrides}, quietly()};
  }

  /// Returns the last step.
  static Index finish(Simulation simulation) {
    if (simulation.run() != Outcome::finished) throw Failure("it was halted");
    return simulation.steps();
  }

  std::string judge(const Path& straight, const Path& split) const {
    if (const Comparison restarted = compare_files(split, straight); !restarted.agrees(0)) {
      throw Failure("a restart changes the result, by {:.1e}", restarted.worst());
    }
    if (options_.update) return update(straight);

    const Comparison comparison = compare_files(straight, case_.expected);
    const std::string error = fmt::format("error {:.1e}, tolerance {:g}", comparison.worst(),
                                          comparison.usual_tolerance());
    if (!comparison.damage.empty()) throw Failure("{}", comparison.damage);
    if (!comparison.unmatched_sets.empty()) {
      throw Failure("it has other particles than the stored result: {}",
                    listed(comparison.unmatched_sets, "and"));
    }
    if (!comparison.times_agree()) throw Failure("{}, and it ends at another time", error);
    if (!comparison.agrees(comparison.usual_tolerance())) throw Failure("{}", error);
    return error + ", the same after a restart";
  }

  std::string update(const Path& result) const {
    std::string outcome = "stored for the first time";
    try {
      if (fs::exists(case_.expected)) {
        outcome = fmt::format("moved by {:.1e}", compare_files(result, case_.expected).worst());
      }
    } catch (const BadInput&) {
      outcome = "replaced a file that it cannot be compared with";
    }
    replace_file(case_.expected, read_start(result, fs::file_size(result)));
    return outcome;
  }

  const Communicator& ranks_;
  bool opened_gpu_early_;
  const Case& case_;
  const RegressOptions& options_;
  RunDirectory straight_, split_;
};

/// Runs a case and prints its line. A case is small, so it may have work for only some ranks.
bool passes(Job& job, const Case& subject, const RegressOptions& options, const Path& scratch) {
  const int used = usable_ranks(subject.settings.problem.grid, job.ranks.size());
  const bool has_work = job.ranks.rank() < used;
  const Communicator team = job.ranks.split(has_work ? 1 : 0);
  try {
    std::string verdict;
    job.ranks.together([&] {
      if (has_work) verdict = CaseRun(team, job.opened_gpu_early, subject, options, scratch).run();
    });
    job.log.line("{:<28} {}  {}{}", subject.name, options.update ? "updated" : "ok    ", verdict,
                 used < job.ranks.size() ? ", on " + counted(used, "rank") : "");
    return true;
  } catch (const Error& error) {
    job.log.line("{:<28} FAILED  {}", subject.name, error.what());
    return false;
  }
}

}  // namespace

Exit regress(Job& job, RegressOptions options) {
  options = with_cases(std::move(options));
  if (options.update && !options.overrides.empty()) {
    throw BadInput("--update takes no overrides: a stored field is that of its deck as it stands");
  }
  const std::vector<Case> cases = find_cases(job, options);
  const RunSettings& first = cases.front().settings.run;
  const Device device = [&] {
    const host::ThreadScope threads(host::choose_threads(job.ranks, first.threads).count);
    return choose_device(job.ranks, first.device);
  }();
  job.log.line("whorl {}: {} on {}; device: {}", version, counted(std::ssize(cases), "case"),
               counted(job.ranks.size(), "rank"), device.description);

  const Path scratch = make_scratch(job.ranks);
  Index failures = 0;
  for (const Case& subject : cases) failures += passes(job, subject, options, scratch) ? 0 : 1;
  if (failures > 0) {
    throw Failure("{} of {} failed; their runs are in {}", failures,
                  counted(std::ssize(cases), "case"), scratch.string());
  }
  job.ranks.on_root([&] { fs::remove_all(scratch); });
  return Exit::done;
}

}  // namespace whorl
