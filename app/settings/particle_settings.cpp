#include "app/settings/particle_settings.hpp"

#include "app/settings/diagnostic_formulas.hpp"
#include "app/settings/parameters.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {
namespace {

using PointList = std::vector<Vec3<double>>;

struct PositionsCodec {
  InputPath file;
  bool is_plane;

  static std::string type() {
    return "a list of points [x, y, z], or the path of a CSV, HDF5 or .npy file";
  }

  std::variant<PointList, Path> read(const Value& value) const {
    if (value.as<std::string>() != nullptr) return file.read(value);
    const auto* list = value.as<Value::List>();
    if (list == nullptr || list->empty()) throw Mismatch();
    PointList points;
    for (const Value& item : *list) {
      const auto* numbers = item.as<Value::List>();
      if (numbers == nullptr || (numbers->size() != 3 && (numbers->size() != 2 || !is_plane))) {
        throw Mismatch(fmt::format("{:.40} is no point", to_text(item)));
      }
      std::ranges::transform(*numbers, points.emplace_back().begin(), Codec<double>::read);
    }
    return points;
  }

  static Value write(const std::variant<PointList, Path>& positions) {
    if (const auto* path = std::get_if<Path>(&positions)) return {path->string()};
    Value::List list;
    for (const auto& point : std::get<PointList>(positions)) {
      list.push_back(Codec<Vec3<double>>::write(point));
    }
    return {list};
  }
};

struct SampleNames {
  static constexpr std::size_t most = 64;

  static std::string type() { return fmt::format("a list of up to {} names", most); }

  static std::vector<std::string> read(const Value& value) {
    const auto* list = value.as<Value::List>();
    if (list != nullptr && list->size() > most) throw Mismatch();
    std::vector<std::string> names;
    for (const Value& item : list != nullptr ? *list : Value::List{value}) {
      const auto* name = item.as<std::string>();
      if (name == nullptr) throw Mismatch();
      if (!RunDirectory::can_name_a_table(*name)) {
        throw Mismatch(fmt::format("give {:.40} a name in [define]", to_text(item)));
      }
      if (std::ranges::count(names, *name) == 0) names.push_back(*name);
    }
    return names;
  }

  static Value write(const std::vector<std::string>& names) {
    Value::List list;
    for (const std::string& name : names) list.push_back({name});
    return {list};
  }
};

struct DatasetName {
  static std::string type() { return "a name"; }
  static std::string read(const Value& value) {
    if (const auto* name = value.as<std::string>()) return *name;
    throw Mismatch();
  }
  static Value write(const std::string& name) { return {name}; }
};

/// Reads one [particles.NAME].
class ParticleReader {
 public:
  ParticleReader(Reading& reading, Section section, const Grid& grid, DiagnosticFormulas& formulas)
      : reading_(reading), section_(std::move(section)), grid_(grid), formulas_(formulas) {}

  void read(ParticleLaw& law, ParticleSettings& settings) {
    read_positions(law, settings);
    read_motion(law);
    section_.if_given(settings.release, "release",
                      "they appear at the first step on or after this time; at once if not given");
    if (settings.release) settings.origin += fmt::format(", released at {}", *settings.release);
    read_outputs(settings);
    for (const ParticleSample& sample : settings.samples) {
      if (sample.number) law.samples.push_back(*sample.number);
    }
  }

 private:
  void read_positions(ParticleLaw& law, ParticleSettings& settings) {
    // An override of either `count` or `positions` drops the deck's value of the other.
    const bool is_overruled = section_.overrides("count") && !section_.overrides("positions");
    const bool is_listed = section_.has("positions") && !is_overruled;
    const Section at_random = section_.only_if(!is_listed, "positions", "no positions");
    RandomPositions random;
    at_random.required(law.count, "count", "how many to place at random")
        .between(1, ParticleLaw::most_particles);
    at_random.optional(random.seed, "seed", "sets with the same seed start at the same points");
    at_random
        .if_given(random.pair_separation, "pair_separation",
                  "release them in pairs, this far apart in a random direction")
        .above(0);
    law.has_pairs = random.pair_separation.has_value();
    if (law.has_pairs && law.count % 2 == 1) {
      section_.blame("count", section_.name() + ".count must be even for pairs");
    }
    settings.positions = random;
    settings.origin = fmt::format("{} at random, with seed {}", law.count, random.seed);
    if (law.has_pairs) {
      settings.origin += fmt::format(", in pairs {} apart", *random.pair_separation);
    }

    const bool is_plane = grid_.n[2] == 1;
    std::optional<std::variant<PointList, Path>> given;
    section_.only_if(!is_overruled, "count", "")
        .if_given(given, "positions", "where they start, in place of count",
                  PositionsCodec{section_.input_path("positions"), is_plane});
    const Path* const path = given ? std::get_if<Path>(&*given) : nullptr;
    std::optional<std::string> dataset;
    section_.only_if(path != nullptr, "positions", "an HDF5 file")
        .if_given(dataset, "dataset", "of the positions; position if not given", DatasetName{});
    if (path != nullptr) {
      settings.positions = PositionFile{*path, dataset, is_plane};
      // A run may move, together with its inputs.
      settings.origin = (dataset ? *dataset + " in " : "") + path->filename().string();
    } else if (given) {
      settings.positions = std::get<PointList>(*given);
      law.count = static_cast<int>(std::get<PointList>(*given).size());
      settings.origin = fmt::format("{} listed, with the hash {:x}", law.count,
                                    hash_of_text(to_text(PositionsCodec::write(*given))));
    }
  }

  void read_motion(ParticleLaw& law) {
    section_
        .optional(law.response_time, "response_time",
                  "tau in dv/dt = (u - v) / tau + gravity; 0 makes tracers")
        .at_least(0);
    section_.optional(law.gravity, "gravity", "an acceleration, which tracers do not feel");
    if (law.is_tracer() && law.gravity != Vec3<double>{}) {
      section_.note(
          fmt::format("{0}.gravity has no effect while {0}.response_time is 0", section_.name()));
    }
    section_.optional(law.spline_width, "interpolation", "the B-splines that give u at a particle",
                      Choice<int>{{{"linear", 2}, {"cubic", 4}, {"quintic", 6}}});
  }

  void read_outputs(ParticleSettings& settings) {
    settings.trajectories = read_schedule(section_, "", "how often to write all particles");
    const bool has_own_times = section_.has_keys_in("statistics");
    settings.statistics = read_schedule(
        section_.only_if(has_own_times, "statistics", ""), "statistics",
        "how often particles/NAME.csv gets a row; without this table, with every file of the "
        "particles, or else every 10 steps",
        {Cadence::Unit::steps, 10});
    if (!has_own_times && settings.trajectories.is_on()) {
      settings.statistics = settings.trajectories;
    }

    std::optional<std::vector<std::string>> names;
    section_.if_given(names, "sample",
                      "fields, definitions or acceleration, to write at the particles",
                      SampleNames{});
    for (const std::string& name : names.value_or(std::vector<std::string>{})) {
      add_sample(name, settings);
    }
    if (section_.applies() && !section_.has("every") && !section_.has("times")) {
      section_.note(fmt::format("no trajectories {}are written without {}.every",
                                names ? "or samples " : "", section_.name()));
    }
    if (!settings.release) return;
    note_if_early(settings.trajectories, "", *settings.release);
    if (has_own_times) note_if_early(settings.statistics, "statistics.", *settings.release);
  }

  /// Nothing is written before the release, which is a surprise only for times that were named.
  void note_if_early(const Schedule& schedule, const char* prefix, double release) const {
    const bool is_listed = !schedule.times.empty();
    const double time = is_listed ? schedule.times.front() : schedule.stop.value_or(release);
    if (time >= release) return;
    section_.note(fmt::format("{0}.{1}{2} has {3}, and nothing is written before {0}.release",
                              section_.name(), prefix, is_listed ? "times" : "stop", time));
  }

  void add_sample(const std::string& name, ParticleSettings& settings) {
    const std::string key = section_.name() + ".sample";
    ParticleSample sample{name, 1};
    if (name != "acceleration" || reading_.names.all.find(name) != nullptr) {
      const auto value = translated(reading_, formulas_, key, "`" + name + "`");
      if (!value || !settings.trajectories.is_on()) return;
      sample = {name, value->rank, value->is_complex,
                formulas_.add({.kind = Diagnostic::Kind::sample, .of = value->real_components()})};
    }
    for (const std::string& dataset :
         sample.is_complex ? std::vector{name + "_re", name + "_im"} : std::vector{name}) {
      if (datasets_.insert(dataset).second) continue;
      reading_.blame(key, fmt::format("{} would give two datasets the name {}", key, dataset));
    }
    settings.samples.push_back(sample);
  }

  Reading& reading_;
  Section section_;
  const Grid& grid_;
  DiagnosticFormulas& formulas_;
  std::set<std::string> datasets_{"deck", "position", "velocity"};
};

}  // namespace

std::vector<ParticleSettings> read_particles(Reading& reading, Problem& problem,
                                             DiagnosticFormulas& formulas) {
  std::vector<ParticleSettings> all;
  for (const std::string& name :
       names_in_table(reading, "particles", ParticleSettings::most_sets)) {
    if (reading.deck.tables("particles." + name).empty()) continue;  // it is reported as unknown
    const Section section(reading, "particles." + name);
    if (!RunDirectory::can_name_a_table(name)) {
      section.blame("", fmt::format("a set of particles cannot be called {}: a name is a letter, "
                                    "and then up to 63 letters, digits, _ or -",
                                    name));
    }
    if (reading.is_sound("physics") && !describe_equations(problem).has_velocity()) {
      section.blame("", "particles need a vector field u to carry them");
    }
    ParticleReader(reading, section, problem.grid, formulas)
        .read(problem.particles.emplace_back(ParticleLaw{name}),
              all.emplace_back(ParticleSettings{name}));
  }
  if (reading.deck.tables_in("particles").empty()) {
    ParticleLaw law;
    ParticleSettings settings;
    ParticleReader(reading, {reading, "particles.NAME", {"particles", "", false}}, problem.grid,
                   formulas)
        .read(law, settings);
  }
  return all;
}

}  // namespace whorl
