// This file is the command `whorl check`. Its output is a valid deck: the full deck, followed by
// estimates of memory and disk as comments.
#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/equation_report.hpp"
#include "app/fields/file_field.hpp"
#include "app/fields/reference_run.hpp"
#include "app/settings/force_size.hpp"
#include "app/settings/les_formulas.hpp"
#include "app/simulation/launch.hpp"
#include "app/simulation/particle_plan.hpp"
#include "app/simulation/restart_source.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/run/run_directory.hpp"
#include "solver/backend/lengths.hpp"
#include "solver/initial/resampling_plan.hpp"
#include "solver/planning/footprint.hpp"
#include "solver/planning/traffic.hpp"

namespace whorl {
namespace {

void suggest_fast_grid(Log& log, Vec3<int> n) {
  Vec3<int> fast{};
  std::ranges::transform(n, fast.begin(), nearest_fast_length);
  if (fast == n) return;
  log.line(
      "# note: lengths with a prime factor above 7 are slow; the nearest fast grid is grid.n=[{}]",
      fmt::join(fast, ","));
}

/// Names the fast grid with the fewest points that reaches the same mode numbers along every axis.
/// Phase shifts need the fewest, but they do not replace `half`, which is for cubic terms.
void suggest_cheapest_grid(Log& log, const Problem& problem) {
  const Grid& grid = problem.grid;
  const Truncation truncation =
      grid.truncation == Truncation::half ? Truncation::half : Truncation::phase_shift;
  const Grid cheapest{smallest_fast_grid(grid.cut(), truncation), grid.length, truncation};
  const double share = static_cast<double>(cheapest.points()) / static_cast<double>(grid.points());
  const bool is_fast = std::ranges::all_of(grid.n, is_fast_length);
  if (is_fast && share >= 1 && grid.truncation != Truncation::phase_shift_exact) {
    log.line("# cheapest   this is the cheapest fast grid that reaches that kmax");
    return;
  }
  log.line("# cheapest   grid.n=[{}] grid.dealias={}{} reaches that kmax on {:.0f}% of the points",
           fmt::join(cheapest.n, ","), name_of(truncation),
           can_dealias(problem.scheme, truncation) ? "" : " time.scheme=auto", 100 * share);
}

/// The grids of the real fields that would be read from files.
std::vector<Vec3<int>> grids_of_files(const Settings& settings, const std::vector<Path>& inputs) {
  std::vector<Vec3<int>> grids;
  for (const FieldDescription& field : describe_equations(settings.problem).fields) {
    const auto add = [&]<class Kind>(const Kind& term) {
      if constexpr (std::derived_from<Kind, FileField>) {
        // A file is not read if the checkpoint supplies its field.
        const auto is_read = [&](const Path& path) {
          return std::ranges::count(inputs, path) > 0 && std::filesystem::exists(path);
        };
        if (!std::ranges::all_of(term.paths, is_read)) return;
        if (const auto n = grid_of(term, settings.problem.grid, field.components)) {
          grids.push_back(*n);
        }
      } else if constexpr (std::same_as<Kind, NudgingTerm>) {
        std::ranges::copy(grids_of_reference(term, settings.problem.grid, field.components),
                          std::back_inserter(grids));
      }
    };
    const auto add_all = [&](const auto& terms) {
      if (!terms.contains(field.name)) return;
      for (const auto& term : terms.at(field.name)) std::visit(add, term);
    };
    add_all(settings.initial);
    add_all(settings.perturbations);
    add_all(settings.forces);
  }
  return grids;
}

/// Returns the host memory needed to resample a field from a grid of `n`. One of the first two of
/// the p ranks needs the most.
double resampling_bytes(const Problem& problem, RankGrid ranks, Vec3<int> n) {
  double most = 0;
  for (const int rank : {0, ranks.q % ranks.size()}) {
    most =
        std::max(most, ResamplingPlan(n, plan_layout(problem, ranks, rank, false), rank).bytes());
  }
  return most;
}

/// Returns the memory per rank while stepping, or while reading the files if that is more.
double peak_bytes(Problem problem, const std::vector<Vec3<int>>& files, RankGrid ranks,
                  bool on_gpu) {
  const Problem bare{problem.grid,    problem.equations, problem.scheme,     problem.precision,
                     problem.scalars, problem.deck,      problem.diagnostics};
  double most = 0;
  for (const Vec3<int> n : files) {
    if (n == problem.grid.n) {
      problem.is_sampled = true;
    } else if (!on_gpu) {
      // A nudging force's reference is read while all else is held.
      const Problem& held = problem.forces.has_references ? problem : bare;
      most = std::max(most, footprint(held, ranks, false) + resampling_bytes(bare, ranks, n));
    }
  }
  return std::max(most, footprint(problem, ranks, on_gpu));
}

void describe_needs(Log& log, const Settings& settings, const std::vector<Vec3<int>>& files,
                    RankGrid ranks, bool on_gpu) {
  if (settings.run.device.kind == (on_gpu ? DeviceRequest::Kind::cpu : DeviceRequest::Kind::gpu)) {
    return;
  }
  const char* devices = on_gpu ? "GPUs" : "CPUs";
  Problem problem = settings.problem;
  const Transport transport{settings.run.exchange == TransportChoice::staged};
  const double staging = on_gpu ? 0 : transport.staging_bytes(ranks);
  const double bytes = peak_bytes(problem, files, ranks, on_gpu) + staging;
  log.line("# memory     {} per rank on {}, {:.1f} bytes per point", readable_bytes(bytes), devices,
           bytes * ranks.size() / static_cast<double>(problem.grid.points()));

  problem.forces = size_of(problem, settings.forces, true);
  if (problem.forces.full_patterns > 0) {
    log.line("#            or up to {}, if a force from a formula or a file has every mode",
             readable_bytes(peak_bytes(problem, files, ranks, on_gpu) + staging));
  }
  if (ranks.size() == 1) return;
  const TransposedBytes sent = transposed_per_step(problem, ranks, on_gpu);
  log.line("# exchanges  {} per step on {}, of which the busiest rank sends {}",
           readable_bytes(sent.total), devices, readable_bytes(sent.busiest));
}

void describe_particles(Log& log, const ParticleLaw& law, const ParticleSettings& set) {
  if (!set.trajectories.is_on()) return log.line("# particles  {} in {}", law.count, law.name);
  double values = 6;  // the position and the velocity
  for (const ParticleSample& sample : set.samples) {
    values += power(3.0, sample.rank) * (sample.is_complex ? 2 : 1);
  }
  log.line("# particles  {} in {}, {} per file", law.count, law.name,
           readable_bytes(values * law.count * sizeof(double)));
}

void describe_disk(Log& log, const Settings& settings) {
  const Problem& problem = settings.problem;
  const int keep = settings.output.keep;
  double bytes = checkpoint_bytes(problem.grid, problem.precision,
                                  static_cast<int>(describe_equations(problem).components.size()));
  for (std::size_t number = 0; const ParticleLaw& law : problem.particles) {
    bytes += law.count * static_cast<double>(particle_arrays(law).size() * sizeof(Point));
    describe_particles(log, law, settings.output.particles[number++]);
  }
  if (keep == 0) {
    log.line("# disk       no checkpoints are written");
  } else if (keep == OutputSettings::keep_all) {
    log.line("# disk       {} per checkpoint, and all are kept", readable_bytes(bytes));
  } else {
    log.line("# disk       {} per checkpoint, {} at the most", readable_bytes(bytes),
             readable_bytes(bytes * (keep + 1.0)));
  }
}

void describe_sequence(Log& log, const Problem& problem, const SequenceSettings& sequence) {
  if (!sequence.schedule.is_on()) return;
  const SnapshotHeader header = sequence.header(problem);
  log.line("# {:<10} {} each, for {} points", sequence.name, readable_bytes(header.bytes()),
           dimensions(header.shape()));
}

/// A deck is often checked on a login node, so what this machine lacks is no mistake.
void try_here(Job& job, const Settings& settings, const Path& deck) {
  try {
    const Launch launch = plan_launch(job, settings);
    job.log.line("# here       {}", launch.device.description);
    describe_threads(job.log, launch.threads, "# ");
    job.ranks.on_root([&] {
      const RunDirectory directory = run_directory(settings.output.directory);
      directory.check_writable();
      for (const std::string& name : settings.output.own_tables()) directory.check_writable(name);
      directory.check_spared(deck);
      if (directory.holds_run()) {
        job.log.line("# note: {} already holds a run", directory.path().string());
      }
    });
  } catch (const Error& error) {
    job.log.line("# note: it would not start here: {}", error.what());
  }
}

}  // namespace

Exit check(Job& job, const CheckOptions& options) {
  Settings settings = read_settings(load_deck(job.ranks, options.deck), !options.from);
  const int implied =
      settings.run.ranks && job.ranks.size() == 1
          ? static_cast<int>(
                std::min(Index{settings.run.ranks->p} * settings.run.ranks->q, Index{1} << 30))
          : job.ranks.size();
  const int usual_per_node = options.ranks > 0 ? 4 : ranks_per_node(job.ranks);
  const RankGrid ranks =
      arrange_ranks(settings, options.ranks > 0 ? options.ranks : implied,
                    options.ranks_per_node > 0 ? options.ranks_per_node : usual_per_node);
  const Grid& grid = settings.problem.grid;
  const std::optional<RestartSource> restart_source =
      RestartSource::for_new_run(job, options.from, settings);
  count_particles(job, settings,
                  SavedParticles::in(restart_source ? &restart_source->checkpoint : nullptr));
  const std::vector<Path> inputs =
      input_files(job, settings, restart_source ? &*restart_source : nullptr);

  job.log.line("{}", settings.full_deck);
  job.log.line("# {} is valid", options.deck.path);
  for (const std::string& notice : settings.notices) job.log.line("# note: {}", notice);
  if (restart_source) {
    job.log.line("# from       {}", restart_source->checkpoint.path().string());
    for (const Change& change : restart_source->changes) {
      job.log.line("# changed    {}", describe(change));
    }
    for (const std::string& remark : restart_source->remarks) job.log.line("# {}", remark);
  }
  if (settings.les.is_on()) {
    job.log.line("# subgrid    {}", describe_subgrid_model(settings.les, grid));
  }
  if (settings.problem.deck) report_equations(job.log, *settings.problem.deck);
  if (const auto& plan = settings.problem.diagnostics) {
    report_diagnostics(job.log, *plan, settings.output.diagnostics);
  }
  job.log.line("# modes      up to |m| = {}, kmax = {:.6g}", dimensions(grid.cut()), grid.k_max());
  suggest_cheapest_grid(job.log, settings.problem);
  suggest_fast_grid(job.log, grid.n);
  job.log.line("# ranks      {}", describe_ranks(grid, ranks));
  job.ranks.on_root([&] {
    // This machine's cores say nothing about the threads of a job on other ranks.
    const host::ThreadScope threads(
        settings.run.threads.value_or(ranks.size() == job.ranks.size() ? host::thread_count() : 1));
    const std::vector<Vec3<int>> files = grids_of_files(settings, inputs);
    for (const bool on_gpu : {false, true}) describe_needs(job.log, settings, files, ranks, on_gpu);
  });
  describe_disk(job.log, settings);
  describe_sequence(job.log, settings.problem, settings.output.snapshots);
  describe_sequence(job.log, settings.problem, settings.output.slices);
  if (ranks.size() == job.ranks.size()) try_here(job, settings, options.deck.path);
  return Exit::done;
}

}  // namespace whorl
