#include "app/settings/settings.hpp"

#include <algorithm>
#include <cmath>

#include "app/settings/field_settings.hpp"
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
  section.optional(
      grid.truncation, "dealias", "the shape of the retained modes",
      Choice<Truncation>{{{"cube", Truncation::cube}, {"sphere", Truncation::sphere}}});
}

bool can_land_on_multiples(const TimeSettings& time, double period) {
  const double largest = std::max(std::abs(time.start.value_or(0)), std::abs(time.end.value_or(0)));
  return period >= time.min_dt.value_or(0) && period * 1e15 >= largest;
}

/// The end must not come before the start, and the time must have digits left for a step.
void check_time_span(const Section& section, const TimeSettings& time) {
  const double start = time.start.value_or(0);
  if (time.end && *time.end < start) {
    section.blame("end",
                  fmt::format("time.end must be at least {}, not {}: it is the time to finish "
                              "at, and the run begins at time.start",
                              start, *time.end));
  }
  const double step = time.dt.value_or(time.max_dt);
  if (step > 0 && std::abs(start) > 1e12 * step) {
    section.blame("start", fmt::format("time.start must be within 1e12 steps of 0, or round-off "
                                       "would swamp a step of time.{} = {}",
                                       time.dt ? "dt" : "max_dt", step));
  }
  if (time.align && !can_land_on_multiples(time, *time.align)) {
    section.blame("align",
                  "time.align must not be below time.min_dt, or 1e-15 of time.end or time.start");
  }
}

void read_time(const Section& section, TimeSettings& time, Scheme& scheme) {
  section.if_given(time.start, "start",
                   "the time of the initial fields, at most end; 0 if not given");
  section.if_given(time.end, "end", "the time to finish at, unless steps is given")
      .required_if(!section.has("steps"));
  section.if_given(time.steps, "steps", "the step number to finish at, if that comes first")
      .at_least(0);

  const bool overruled = section.overrides("cfl") && !section.overrides("dt");
  const bool fixed = section.has("dt") && !overruled;
  section.only_if(!overruled, "cfl", "")
      .if_given(time.dt, "dt", "a fixed step, in place of cfl")
      .above(0);

  const Section adaptive = section.only_if(!fixed, "dt", "no dt");
  adaptive.optional(time.cfl, "cfl", "the step is cfl / max sum_i (|u_i| + |B_i|) / dx_i").above(0);
  adaptive.optional(time.max_dt, "max_dt", "the longest adaptive step").above(0);
  adaptive
      .if_given(
          time.min_dt, "min_dt",
          "a flow that needs a shorter step has blown up; a millionth of the first if not given")
      .at_least(0);
  if (time.min_dt > time.max_dt) {
    section.blame("min_dt", "time.min_dt must not be above time.max_dt");
  }

  section.if_given(time.align, "align", "shorten steps so as to land on multiples of this time")
      .above(0);
  check_time_span(section, time);
  Choice<Scheme> schemes;
  for (const Scheme one : {Scheme::automatic, Scheme::rk4, Scheme::rk3, Scheme::etdrk4}) {
    schemes.options.emplace_back(name_of(one), one);
  }
  section.optional(scheme, "scheme",
                   "auto takes rk4, but etdrk4 for a step in which a decay rate times dt exceeds "
                   "1.5; rk3 needs less memory",
                   schemes);
}

/// Steps land on the multiples of each random force's interval, as on those of time.align.
void add_force_intervals(Reading& reading, const Forces& forces, TimeSettings& time) {
  for (const auto& [field, terms] : forces) {
    for (const ForceTerm& term : terms) {
      const auto* law = std::get_if<Stochastic>(&term);
      if (law == nullptr || law->interval <= 0) continue;
      time.force_intervals.push_back(law->interval);
      const std::string key = "forcing." + field + ".interval";
      if (!can_land_on_multiples(time, law->interval)) {
        reading.blame(key,
                      key + " must not be below time.min_dt, or 1e-15 of time.end or time.start");
      } else if (time.dt > law->interval) {
        reading.notices.push_back(fmt::format(
            "steps land on the multiples of {}, so no step is longer than {}, though time.dt is {}",
            key, law->interval, *time.dt));
      }
    }
  }
}

void read_run(const Section& section, RunSettings& run, Precision& precision) {
  section.optional(run.device, "device", "auto takes GPUs, or the CPU if no rank finds one",
                   DeviceCodec{});
  section.optional(precision, "precision", "of the fields; time and sums are always double",
                   precisions());
  // An override that moves the run to the CPU takes the deck's choice of a GPU's path with it.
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

Settings read_all(Reading& reading) {
  Settings settings;
  Problem& problem = settings.problem;
  settings.output.directory = "runs" / Path(reading.deck.name()).stem();

  read_grid({reading, "grid"}, problem.grid);
  read_physics(reading, problem);
  read_fields(reading, settings);
  read_time({reading, "time"}, settings.time, problem.scheme);
  add_force_intervals(reading, settings.forces, settings.time);
  settings.overrides_start = Section(reading, "time").overrides("start");
  read_output({reading, "output"}, problem, settings.output);
  problem.needs_real_space = settings.output.needs_real_space();
  read_run({reading, "run"}, settings.run, problem.precision);
  if (settings.run.wall_limit && settings.output.keep == 0) {
    reading.blame("run.wall_limit",
                  "run.wall_limit needs checkpoints, and output.checkpoints.keep = 0 writes none");
  }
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

Settings read_settings(const Deck& deck, bool needs_files) {
  Reading reading{deck, needs_files};
  Settings settings = read_all(reading);
  reading.finish();
  settings.deck_path = deck.name();
  settings.full_deck = reading.full_deck();
  // A restart reads that, so it must be within the limits too.
  parse_toml(settings.full_deck, deck.name() + ", with its overrides and defaults");
  settings.notices = reading.notices;
  return settings;
}

std::vector<Declaration> all_keys() {
  const Deck empty("", "NAME");
  Reading reading{empty};
  read_all(reading);
  return {reading.declarations.begin(), reading.declarations.end()};
}

}  // namespace whorl
