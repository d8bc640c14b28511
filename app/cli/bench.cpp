// This file is the command `whorl bench`. Each transform path takes one step from the same random
// field, so that the results can be compared, and then the timed steps.
#include <algorithm>

#include "app/cli/bench_report.hpp"
#include "app/cli/commands.hpp"
#include "app/fields/forces.hpp"
#include "app/settings/setting_codecs.hpp"
#include "core/text.hpp"
#include "solver/backend/self_test.hpp"
#include "solver/kernels/modes.hpp"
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

/// Returns a mode of a real, divergence-free field that is as strong at the cut-off as anywhere.
Vec3Hat<double> random_mode(const Grid& grid, int field, Vec3<int> m) {
  const bool mirrored = m[0] == 0 && (m[1] < 0 || (m[1] == 0 && m[2] < 0));
  Hash hash = mirrored ? hash_of(field, 0, -m[1], -m[2]) : hash_of(field, m[0], m[1], m[2]);
  Vec3Hat<double> value{};
  for (Complex<double>& part : value) {
    part = {uniform(hash), (mirrored ? -1 : 1) * uniform(mix(hash))};
    hash = mix(mix(hash));
  }
  const Mode<double> mode = make_mode<double>(m, grid.k_unit());
  return (mode.k2 > 0 ? 1 / std::sqrt(static_cast<double>(grid.points())) : 0) *
         solenoidal(mode, value);
}

/// Components are filled in threes, as vectors. A scalar takes one component of such a vector.
void set_random_fields(const Grid& grid, int components, ModeStore& fields) {
  for (int component = 0; component < components; ++component) {
    for_each_block(fields.layout(), [&](const ModeBlock& block) {
      block.for_each([&](Vec3<int> m, Complex<double>& value) {
        value = random_mode(grid, component / 3, m)[component % 3];
      });
      fields.set(component, block);
    });
  }
}

Fingerprint take_fingerprint(const Communicator& ranks, int components, const ModeStore& fields) {
  Fingerprint sums{};
  for (int component = 0; component < components; ++component) {
    for_each_block(fields.layout(), [&](const ModeBlock& block) {
      fields.get(component, block);
      Fingerprint part{};
      block.for_each([&](Vec3<int> m, Complex<double> value) {
        const Hash place = hash_of(component, m[0], m[1], m[2]);
        part = part + fingerprint(place, value.re) + fingerprint(place >> 32U, value.im);
      });
      sums = sums + part;
    });
  }
  ranks.sum(sums);
  return sums;
}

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
    const auto backend = launch_.device.make_backend(TransformPath::plain);
    const auto textbook =
        make_textbook(*backend, problem_, plan_layout(problem_, {}, 0, launch_.device.is_gpu()));
    measure(
        "textbook", Communicator::self(), *backend, *textbook, [] {},
        [&] { textbook->step(dt()); });
    describe_textbook();
    if (job_.ranks.size() > 1) report_.notes.emplace_back("the textbook solver runs on one rank");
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
    const auto prepare = [&] {
      set_forces(silent, problem_, settings_.forces, nullptr, {}, {}, solver);
    };
    Instant now;
    measure(name, job_.ranks, *engine.backend, solver.state(), prepare, [&] {
      if (!solver.step(dt(), now).finite)
        throw BlowUp("the benchmark blew up; try a smaller time.dt");
      ++now.step;
    });
    report_.results.back().phases = time_phases(solver);
  }

  /// Times the phases in one more step, which waits for the device after each of them.
  std::vector<BenchPhase> time_phases(Solver& solver) const {
    solver.profile().set_sampling(true);
    solver.step(dt());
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
               ModeStore& fields, const std::function<void()>& prepare,
               const std::function<void()>& step) {
    const auto components = static_cast<int>(describe_equations(problem_).components.size());
    set_random_fields(problem_.grid, components, fields);
    prepare();
    step();
    const Fingerprint outcome = take_fingerprint(ranks, components, fields);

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
  double dt() const {
    const Resolution<double> grid{problem_.grid.inverse_spacing(), problem_.grid.largest_k2()};
    const auto rate_of = [&]<class Set>(const Set& set) {
      Array<double, Set::n_inputs> point{};
      std::ranges::fill(point, 1);
      return set.signal_rate(grid, point) + set.wave_frequency();
    };
    return settings_.time.dt.value_or(1 / std::max(std::visit(rate_of, problem_.equations), 1.0));
  }

  Job& job_;
  const Settings& settings_;
  const Problem& problem_;
  const Launch& launch_;
  std::optional<Fingerprint> reference_;
  BenchReport report_;
};

void check_agreement(const BenchReport& report, Precision precision) {
  const double tolerance = precision == Precision::float64 ? 1e-12 : 1e-5;
  const BenchResult* reference = nullptr;
  for (const BenchResult& result : report.results) {
    if (!result.difference) reference = &result;
    if (result.difference.value_or(0) <= tolerance) continue;
    throw Failure("the paths disagree: after one step, {} differs from {} by a relative {:.1e}",
                  result.path, reference->path, *result.difference);
  }
}

}  // namespace

Exit bench(Job& job, const BenchOptions& options) {
  // As an override, the choice of equations drops the default deck's keys for the others.
  std::vector<std::string> overrides{"physics.equations=navier-stokes"};
  overrides.insert(overrides.end(), options.overrides.begin(), options.overrides.end());
  Settings settings = read_settings(Deck(default_deck, "bench", overrides), true);
  settings.notices.clear();
  const Launch launch = plan_launch(job, settings);
  if (!options.json) describe_launch(job.log, settings, launch);

  const BenchReport report = Bench(job, settings, launch).run();
  options.json ? report.print_json(job.log, settings.problem, launch) : report.print_table(job.log);
  job.ranks.on_root([&] { check_agreement(report, settings.problem.precision); });
  return Exit::done;
}

}  // namespace whorl
