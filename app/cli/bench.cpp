// This file is the command `whorl bench`. Each transform path takes one step from the same random
// field, so that the results can be compared, and then the timed steps.
#include <algorithm>

#include "app/cli/bench_report.hpp"
#include "app/cli/commands.hpp"
#include "app/fields/forces.hpp"
#include "app/fields/initial_fields.hpp"
#include "app/settings/setting_codecs.hpp"
#include "core/text.hpp"
#include "solver/backend/self_test.hpp"
#include "solver/planning/footprint.hpp"
#include "solver/planning/traffic.hpp"
#include "solver/reference/textbook.hpp"

namespace whorl {
namespace {

constexpr std::string_view default_deck = R"(
grid.n = 128
physics.viscosity = "1/1600"
physics.resistivity = "1/1600"
physics.diffusivity = "1/1600"
physics.hall_length = 0.1
time.steps = 10
)";

class Bench {
 public:
  Bench(Job& job, const Settings& settings, const Launch& launch)
      : job_(job), settings_(settings), problem_(settings.problem), launch_(launch) {}

  BenchReport run() {
    job_.ranks.on_root([&] { time_textbook(); });
    const TransformPath wanted = settings_.run.transforms;
    if (!launch_.device.is_gpu()) {
      time_path("tiles", wanted);
    } else {
      for (const auto& [name, path] : transform_paths().options) {
        if (path == TransformPath::automatic) continue;
        if (wanted == TransformPath::automatic || wanted == path) time_path(name, path);
      }
    }
    if (std::ranges::none_of(report_.results,
                             [](const auto& result) { return result.difference.has_value(); })) {
      report_.notes.emplace_back(
          report_.results.size() == 1
              ? "only one path ran, so nothing was compared"
              : "only one of whorl's own paths ran, so no fields were compared");
    }
    return report_;
  }

 private:
  /// The textbook solver runs on one rank, and may use all the memory of that rank's device.
  void time_textbook() {
    if (!suits_textbook(problem_) || !settings_.forces.empty()) {
      report_.notes.emplace_back("the textbook solver is for plain Navier-Stokes alone");
      return;
    }
    const double needed = textbook_bytes(problem_);
    if (needed > launch_.available * launch_.device.sharers) {
      report_.notes.push_back(
          fmt::format("the textbook solver needs {}, and does not fit", readable_bytes(needed)));
      return;
    }
    // FFTW's plans run on one thread, so the loops between them do too.
    const host::ThreadScope one_thread(1);
    const auto backend = launch_.device.make_backend(TransformPath::plain);
    const auto textbook =
        make_textbook(*backend, problem_, plan_layout(problem_, {}, 0, launch_.device.is_gpu()));
    BenchField field = textbook->bench_field();
    measure(
        "textbook", Communicator::self(), *backend, field, [&] { field.fill(); },
        [&] { textbook->step(dt_.value()); });
    describe_textbook();
    if (job_.ranks.size() > 1) report_.notes.emplace_back("the textbook solver runs on one rank");
    if (!launch_.device.is_gpu()) {
      report_.notes.push_back(
          fmt::format("the textbook solver ran on 1 thread, and whorl on {}{}",
                      counted(Index{launch_.threads.count} * job_.ranks.size(), "thread"),
                      job_.ranks.size() > 1 ? " in all" : ""));
    }
  }

  void describe_textbook() {
    const Grid& grid = problem_.grid;
    const Vec3<int> n = textbook_grid(grid);
    report_.textbook_n = n;
    if (n != grid.n) {
      report_.notes.push_back(
          fmt::format("the speed-up is at equal kmax = {:.6g}, for which the textbook solver's 2/3 "
                      "rule takes {} "
                      "points; its bytes are divided by the points of the {} grid",
                      grid.k_max(), dimensions(n), dimensions(grid.n)));
    }
    // One step of phase-shift keeps some aliasing, so it does not match the textbook's to
    // round-off.
    if (grid.truncation == Truncation::phase_shift) reference_.reset();
  }

  void time_path(const std::string& name, TransformPath path) {
    const Engine engine(job_, problem_, launch_, path);
    std::ranges::copy(engine.take_notes(job_.ranks), std::back_inserter(report_.notes));
    Solver& solver = *engine.solver;
    Job silent{job_.ranks, {}, Log(false)};
    BenchField field = solver.bench_field();
    const auto prepare = [&] {
      // A deck's equations need not make sense for a random field, such as a negative density.
      if (problem_.deck && !settings_.initial.empty()) {
        set_initial_fields(silent, problem_, settings_.initial, nullptr, solver);
      } else {
        field.fill();
      }
      set_forces(silent, problem_, settings_.forces, SavedForces(nullptr), {}, {}, solver);
    };
    Instant now;
    measure(name, job_.ranks, *engine.backend, field, prepare, [&] {
      if (!step(solver, now).finite) throw BlowUp("the benchmark blew up; try a smaller time.dt");
      ++now.step;
    });
    report_.results.back().phases = time_phases(solver);
  }

  /// The stable step of a deck's equations is known only from the signal rate of their fields.
  Step step(Solver& solver, Instant now) {
    if (dt_) return solver.step(*dt_, now);
    return solver.adaptive_step(
        [&](double rate) { return dt_.emplace(settings_.time.cfl / std::max(rate, 1.0)); }, now);
  }

  /// Times the phases in one more step, which waits for the device after each of them.
  std::vector<BenchPhase> time_phases(Solver& solver) const {
    solver.profile().set_sampling(true);
    solver.step(dt_.value());
    const Profile::ByPhase& seconds = solver.profile().seconds();
    const Profile::ByPhase bytes =
        least_traffic(problem_, seconds.at(static_cast<std::size_t>(Phase::fused_update)) > 0);
    const double stages = stage_count(problem_.scheme);
    std::vector<BenchPhase> phases;
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      if (seconds.at(i) > 0) {
        phases.push_back(
            {std::string(phase_names.at(i)), 1000 * seconds.at(i) / stages, bytes.at(i)});
      }
    }
    return phases;
  }

  void measure(const std::string& name, const Communicator& ranks, const Backend& backend,
               BenchField& field, const std::function<void()>& prepare,
               const std::function<void()>& step) {
    prepare();
    step();
    Fingerprint outcome = field.fingerprint();
    ranks.sum(outcome);

    std::vector<double> seconds;
    for (Index i = 0; i < std::max<Index>(settings_.time.steps.value_or(1), 1); ++i) {
      seconds.push_back(ranks.max(timed(step)));
    }
    std::ranges::sort(seconds);
    const double stages = stage_count(problem_.scheme);
    const double bytes = ranks.sum(static_cast<double>(backend.peak_bytes()));

    BenchResult result{name, 1000 * seconds[seconds.size() / 2] / stages,
                       bytes / static_cast<double>(problem_.grid.points())};
    if (reference_) {
      result.difference = relative_difference(outcome, *reference_);
    } else {
      reference_ = outcome;
    }
    report_.results.push_back(result);
  }

  /// Returns a step that is stable, but long enough for a fault in the nonlinear term to show.
  std::optional<double> choose_dt() const {
    if (settings_.time.dt || problem_.deck) return settings_.time.dt;
    const Resolution<double> grid{problem_.grid.cells_per_length(), problem_.grid.largest_k2()};
    const auto rate_of = [&]<class Set>(const Set& set) {
      Array<double, Set::n_inputs> point{};
      std::ranges::fill(point, 1);
      return set.signal_rate(grid, point) + set.wave_frequency();
    };
    return 1 / std::max(std::visit(rate_of, problem_.equations), 1.0);
  }

  Job& job_;
  const Settings& settings_;
  const Problem& problem_;
  const Launch& launch_;
  std::optional<double> dt_ = choose_dt();
  std::optional<Fingerprint> reference_;
  BenchReport report_;
};

void check_agreement(const BenchReport& report, Precision precision) {
  const double tolerance = precision == Precision::float64 ? 1e-12 : 1e-5;
  std::string reference;
  for (const BenchResult& result : report.results) {
    if (!result.difference) reference = result.path;
    if (result.difference.value_or(0) <= tolerance) continue;
    throw Failure("the paths disagree: after one step, {} differs from {} by a relative {:.1e}",
                  result.path, reference, *result.difference);
  }
}

/// Returns the deck that the first argument names, or else the default one. The other arguments
/// override it.
Deck deck_of(const Job& job, const std::vector<std::string>& arguments) {
  const bool names_deck = !arguments.empty() && arguments.front().find('=') == std::string::npos;
  // As an override, the choice of equations drops the default deck's keys for the others.
  std::vector<std::string> overrides{names_deck ? "time.steps=10"
                                                : "physics.equations=navier-stokes"};
  overrides.insert(overrides.end(), arguments.begin() + (names_deck ? 1 : 0), arguments.end());
  return names_deck ? load_deck(job.ranks, arguments.front(), overrides)
                    : Deck(default_deck, "bench", overrides);
}

}  // namespace

Exit bench(Job& job, const BenchOptions& options) {
  Settings settings = read_settings(deck_of(job, options.arguments), true);
  settings.notices.clear();
  const Launch launch = plan_launch(job, settings);
  const host::ThreadScope threads(launch.threads.count);
  if (!options.json) describe_launch(job.log, settings, launch);

  const BenchReport report = Bench(job, settings, launch).run();
  options.json ? report.print_json(job.log, settings.problem, launch) : report.print_table(job.log);
  job.ranks.on_root([&] { check_agreement(report, settings.problem.precision); });
  return Exit::done;
}

}  // namespace whorl
