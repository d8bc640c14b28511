#include "app/settings/settings.hpp"

#include <algorithm>

#include "app/settings/adopt_system.hpp"
#include "app/settings/aliasing.hpp"
#include "app/settings/diagnostic_settings.hpp"
#include "app/settings/field_settings.hpp"
#include "app/settings/parameters.hpp"
#include "app/settings/physics_settings.hpp"
#include "app/settings/setting_codecs.hpp"
#include "core/error.hpp"
#include "io/deck/limits.hpp"
#include "io/deck/toml.hpp"
#include "io/file/text_file.hpp"

namespace whorl {
namespace {

void read_grid(const Section& section, Grid& grid) {
  section.required(grid.n, "n", "grid points; [256, 256, 1] is a 2D flow", PerAxis<int>{})
      .between(1, Grid::longest_axis);
  constexpr double most_points = 0x1p48;
  if (1.0 * grid.n[0] * grid.n[1] * grid.n[2] > most_points &&
      std::ranges::max(grid.n) <= Grid::longest_axis) {
    section.blame("n", "grid.n makes too many points: the limit is 65536^3");
    grid.n = {1, 1, 1};
  }
  section.optional(grid.length, "length", "sides of the box", PerAxis<double>{}).above(0);
  section.optional(grid.truncation, "dealias",
                   "which modes are retained; phase-shift reaches a 1.41 times higher kmax than "
                   "the 2/3 rule of cube and sphere",
                   named_choice(truncations));
}

void read_run(const Section& section, RunSettings& run, Precision& precision) {
  section.optional(run.device, "device", "auto takes GPUs, or the CPU if no rank finds one",
                   DeviceCodec{});
  section.optional(precision, "precision", "of the fields; time and sums are always double",
                   precisions());
  // An override that moves the run to the CPU also cancels the deck's run.transforms.
  const bool is_overruled = run.device.kind == DeviceRequest::Kind::cpu &&
                            section.overrides("device") && section.has("transforms") &&
                            section.word("transforms") != "auto";
  section.only_if(!is_overruled, "device", "")
      .optional(run.transforms, "transforms",
                "how a GPU transforms; auto takes the fastest that works, pass by pass",
                transform_paths());
  section.optional(run.ranks, "ranks", "p ranks split z in real space, and q split y",
                   RanksCodec{});
  section.optional(
      run.threads, "threads",
      "on each rank; auto takes OMP_NUM_THREADS, or else the rank's share of the cores",
      ThreadsCodec{});
  section.optional(
      run.exchange, "exchange",
      "direct gives MPI a GPU's pointers, and staged copies through the host; auto asks MPI",
      Choice<TransportChoice>{{{"auto", TransportChoice::automatic},
                               {"direct", TransportChoice::direct},
                               {"staged", TransportChoice::staged}}});
  section.if_given(run.wall_limit, "wall_limit", "pause in time to have a checkpoint by then",
                   WallTime{});
  if (run.device.kind == DeviceRequest::Kind::cpu && run.transforms != TransformPath::automatic) {
    section.blame("transforms", R"(run.transforms must be "auto" with run.device = "cpu")");
  }
}

/// Beside another mistake the system may be incomplete, so its refusal is reported only if alone.
void try_to_adopt_system(Reading& reading, Settings& settings) {
  try {
    adopt_system(settings);
  } catch (const BadInput& error) {
    reading.consequences.emplace_back("physics.equations", error.what());
  }
}

void check_step_is_limited(Reading& reading, const Settings& settings) {
  if (!settings.is_custom || settings.time.dt || !reading.is_sound("time") ||
      settings.system->equations.empty() || reading.deck.find("physics.speed") != nullptr ||
      std::ranges::any_of(settings.system->equations, &formula::Equation::is_velocity)) {
    return;
  }
  reading.blame("time.dt",
                "time.dt is required, because there is neither a vector field u nor physics.speed "
                "for the CFL condition");
}

/// The built-in sets leave the mean flow alone, which matters once a term drives it.
void note_undamped_mean_flow(Reading& reading, const Settings& settings) {
  const auto& deck = settings.problem.deck;
  if (!deck || settings.is_custom || !deck->has_source(0)) return;
  const auto note = [&](const NavierStokes& set) {
    if (set.damping.drag == 0 && set.rotation == Vec3<double>{}) return;
    reading.notices.emplace_back(
        "physics.drag and physics.rotation do not act on a mean flow; if terms.u drives one, add "
        "their effect on mean(u) to that term");
  };
  std::visit(note, settings.problem.equations);
}

void note_unreleased_particles(Reading& reading, const Settings& settings) {
  for (const ParticleSettings& set : settings.output.particles) {
    if (!set.release || !settings.time.end || *set.release <= *settings.time.end) continue;
    reading.notices.push_back(fmt::format(
        "particles.{}.release is after time.end, so they will not appear in this run", set.name));
  }
}

void note_particles_in_rotation(Reading& reading, const Problem& problem) {
  const auto rotates = [](const NavierStokes& set) { return set.rotation != Vec3<double>{}; };
  if (!std::visit(rotates, problem.equations)) return;
  for (const ParticleLaw& law : problem.particles) {
    if (law.is_tracer()) continue;
    reading.notices.push_back(fmt::format(
        "physics.rotation acts on the fluid alone, so particles.{} feel no Coriolis force",
        law.name));
  }
}

Settings read_all(Reading& reading) {
  Settings settings;
  Problem& problem = settings.problem;
  settings.output.directory = "runs" / Path(reading.deck.name()).stem();

  read_parameters(reading);
  read_grid({reading, "grid"}, problem.grid);
  read_physics(reading, settings);
  if (settings.system) try_to_adopt_system(reading, settings);
  note_undamped_mean_flow(reading, settings);
  read_fields(reading, settings);
  read_time({reading, "time"}, settings.time, problem.scheme);
  if (!reading.is_analysis) check_step_is_limited(reading, settings);
  if (!can_dealias(problem.scheme, problem.grid.truncation)) {
    reading.blame(
        "time.scheme",
        "time.scheme = \"rk3\" cannot cancel the aliasing of grid.dealias = \"phase-shift\", "
        "which takes four stages; use time.scheme=auto, or grid.dealias=phase-shift-exact");
  }
  add_force_intervals(reading, settings.forces, settings.time);
  check_force_rates(reading, settings.forces, settings.time);
  settings.overrides_start = Section(reading, "time").overrides("start");
  settings.vocabulary = reading.names.all;
  settings.names_in_solution = reading.names.used;
  std::vector<std::string> definitions = reading.deck.keys_in("define");
  std::ranges::copy(settings.les.quantities(), std::back_inserter(definitions));
  read_output({reading, "output"}, problem, definitions, settings.output);
  problem.needs_pressure = settings.output.needs_pressure();
  read_diagnostics(reading, problem, settings.output);
  if (!reading.is_analysis) add_output_times(reading, settings.output.schedules(), settings.time);
  problem.needs_real_space = settings.output.needs_real_space();
  read_run({reading, "run"}, settings.run, problem.precision);
  if (settings.run.wall_limit && settings.output.keep == 0) {
    reading.blame("run.wall_limit",
                  "run.wall_limit needs checkpoints, and output.checkpoints.keep = 0 writes none");
  }
  note_unreleased_particles(reading, settings);
  note_particles_in_rotation(reading, problem);
  note_unused_names(reading);
  return settings;
}

Settings read_and_check(Reading reading) {
  const Deck& deck = reading.deck;
  Settings settings = read_all(reading);
  reading.finish();
  settings.deck_path = deck.name();
  settings.full_deck = reading.full_deck();
  settings.evaluated_deck = reading.evaluated_deck();
  // A restart reads the full deck, so that must be within the limits on size too.
  parse_toml(settings.full_deck, deck.name() + ", with its overrides and defaults");
  settings.notices = reading.notices;
  std::ranges::copy(aliasing_notes(settings.problem), std::back_inserter(settings.notices));
  return settings;
}

void check_could_be_deck(const Path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    throw BadInput("{} is a directory, not a deck; `whorl restart` goes on with the run in one",
                   path.string());
  }
  if (path.string().find('=') != std::string::npos && !std::filesystem::exists(path, unknown)) {
    throw BadInput("there is no file {}; the deck comes first, and overrides after it",
                   path.string());
  }
}

}  // namespace

Deck load_deck(const Communicator& ranks, const Path& path,
               const std::vector<std::string>& overrides) {
  std::string text;
  ranks.on_root([&] {
    check_could_be_deck(path);
    text = read_text_file(path, "a deck", deck_limits::mebibytes);
  });
  return {ranks.first_text(text), path.string(), overrides};
}

Deck load_deck(const Communicator& ranks, const DeckSource& source) {
  if (source.text) return {*source.text, source.path, source.overrides};
  return load_deck(ranks, source.path, source.overrides);
}

Settings read_settings(const Deck& deck, bool needs_files, bool needs_end) {
  return read_and_check({.deck = deck, .needs_files = needs_files, .needs_end = needs_end});
}

Settings read_analysis_settings(const Deck& deck) {
  return read_and_check({.deck = deck, .needs_end = false, .is_analysis = true});
}

std::vector<Declaration> all_keys() {
  const Deck empty("", "NAME");
  Reading reading{empty};
  read_all(reading);
  return {reading.declarations.begin(), reading.declarations.end()};
}

}  // namespace whorl
