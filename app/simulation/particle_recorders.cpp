#include "app/simulation/particle_recorders.hpp"

#include "app/simulation/sequence_files.hpp"
#include "io/snapshot/particle_file.hpp"
#include "io/table/table.hpp"

namespace whorl {
namespace {

/// What the two recorders of a set have in common.
struct SetInRun {
  Job& job;
  const Settings& settings;
  const LockedDirectory& lock;
  Integrator& integrator;
  std::size_t number;

  const ParticleSettings& keys() const { return settings.output.particles[number]; }
  std::string name() const { return "particles/" + keys().name; }
  Particles& particles() const { return integrator.particles(); }
  double release_time() const { return particles().release_time(number).value(); }
};

class SetRecorder : public Recorder {
 public:
  SetRecorder(const SetInRun& set, const char* suffix, const Schedule& schedule)
      : Recorder(set.name() + suffix, schedule), set_(set) {}

  bool is_waiting() const override { return !set_.particles().release_time(set_.number); }
  bool has_just_begun() const override {
    return set_.particles().was_released_in_last_step(set_.number);
  }

 protected:
  const SetInRun& set() const { return set_; }

 private:
  SetInRun set_;
};

class StatisticsRecorder final : public SetRecorder {
 public:
  explicit StatisticsRecorder(const SetInRun& set)
      : SetRecorder(set, ".csv", set.keys().statistics),
        path_(set.lock.directory().table(set.name())),
        table_(path_, set.job.log) {}

  void write() override {
    const Clock& clock = set().integrator.clock();
    Particles& particles = set().particles();
    const Columns times{{"time", "age"}, {{clock.time()}, {clock.time() - set().release_time()}}};
    const Columns row = particles.set(set().number).statistics(particles.velocity(set().number));
    set().lock.write([&] {
      make_directories(path_.parent_path());
      table_.add(clock.step(), join(times, row));
    });
  }

  bool is_empty() const override { return !table_.has_rows(); }
  void sync() override { table_.sync(); }

 private:
  Path path_;
  Table table_;
};

class TrajectoryRecorder final : public SetRecorder {
 public:
  explicit TrajectoryRecorder(const SetInRun& set)
      : SetRecorder(set, "", set.keys().trajectories), files_(set.lock, set.name()) {}

  void write() override {
    const Clock& clock = set().integrator.clock();
    const Path path = files_.free_path(clock.step());
    Particles& particles = set().particles();
    const std::size_t number = set().number;
    // The samples come first, because they overwrite the velocity of tracers.
    std::vector<RowSource> datasets;
    for (const ParticleSample& sample : set().keys().samples) add_sample(sample, datasets);
    datasets.push_back(own_array("position"));
    datasets.push_back(particles.rows_of(number, "velocity", particles.velocity(number)));

    write_particle_file(set().job.ranks, path,
                        {std::string(version), clock.step(), clock.time(), set().release_time(),
                         set().settings.problem.grid.length, set().settings.full_deck},
                        datasets);
    files_.add_to_index(path);
  }

  bool is_empty() const override { return !set().lock.directory().has_snapshots(set().name()); }

 private:
  RowSource own_array(const std::string& name) const {
    Particles& particles = set().particles();
    return particles.rows_of(set().number, name,
                             particles.set(set().number).arrays().at(name).data());
  }

  void add_sample(const ParticleSample& sample, std::vector<RowSource>& datasets) const {
    if (!sample.number) return datasets.push_back(own_array(sample.name));
    const ParticleSet& own = set().particles().set(set().number);
    const auto components = std::make_shared<const std::vector<std::vector<double>>>(
        set().particles().sample(set().number, set().integrator.formulas(), *sample.number));

    // The components of a complex value alternate between real and imaginary parts.
    const int parts = sample.is_complex ? 2 : 1;
    for (int part = 0; part < parts; ++part) {
      const auto get = [=, first = own.share().first](Range rows, std::span<double> values) {
        const std::size_t width = components->size() / parts;
        for (std::size_t i = 0; i < values.size(); ++i) {
          values[i] = (*components)[i % width * parts + part][rows.first - first + i / width];
        }
      };
      const char* const suffix = part == 0 ? "_re" : "_im";
      datasets.push_back({sample.name + (sample.is_complex ? suffix : ""),
                          std::vector(sample.rank, 3), own.law().count, own.share(), get});
    }
  }

  SequenceFiles files_;
};

}  // namespace

std::vector<std::unique_ptr<Recorder>> make_particle_recorders(Job& job, const Settings& settings,
                                                               const LockedDirectory& lock,
                                                               Integrator& integrator) {
  std::vector<std::unique_ptr<Recorder>> recorders;
  for (std::size_t number = 0; number < settings.problem.particles.size(); ++number) {
    const SetInRun set{job, settings, lock, integrator, number};
    job.ranks.on_root([&] { lock.directory().check_writable(set.name()); });
    recorders.push_back(std::make_unique<StatisticsRecorder>(set));
    recorders.push_back(std::make_unique<TrajectoryRecorder>(set));
  }
  return recorders;
}

}  // namespace whorl
