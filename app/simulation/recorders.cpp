#include "app/simulation/recorders.hpp"

#include "app/simulation/particle_recorders.hpp"
#include "app/simulation/sequence_files.hpp"
#include "core/text.hpp"
#include "io/table/table.hpp"

namespace whorl {
namespace {

class TableRecorder final : public Recorder {
 public:
  TableRecorder(const TableSettings& table, Log& log, const LockedDirectory& lock,
                Integrator& integrator)
      : Recorder(table.name, table.schedule),
        lock_(lock),
        integrator_(integrator),
        measure_(table.measure),
        table_(lock.directory().table(table.name), log) {}

  void write() override {
    const Clock& clock = integrator_.clock();
    const Columns rows =
        measure_({integrator_.diagnostics(), clock.time(), [&] { return integrator_.series(); }});
    Columns times;
    times.add("time", std::vector(rows.rows(), clock.time()));
    lock_.write([&] { table_.add(clock.step(), join(times, rows)); });
  }

  bool is_empty() const override { return !table_.has_rows(); }
  void sync() override { table_.sync(); }

 private:
  const LockedDirectory& lock_;
  Integrator& integrator_;
  Measurement measure_;
  Table table_;
};

class SequenceRecorder final : public Recorder {
 public:
  SequenceRecorder(const SequenceSettings& sequence, Job& job, const Settings& settings,
                   const LockedDirectory& lock, Integrator& integrator)
      : Recorder(sequence.name, sequence.schedule),
        job_(job),
        lock_(lock),
        integrator_(integrator),
        fields_(sequence.chosen_fields(describe_equations(settings.problem))),
        definitions_(sequence.definitions),
        header_(sequence.header(settings.problem)) {
    header_.version = version;
    header_.deck = settings.full_deck;
    if (settings.problem.grid.is_sheared()) header_.strain = 0;
  }

  void write() override {
    header_.step = integrator_.clock().step();
    header_.time = integrator_.clock().time();
    if (header_.strain) header_.strain = integrator_.strain();
    const Stopwatch stopwatch;
    const Path path = files_.free_path(header_.step);
    write_snapshot(job_.ranks, path, header_, [&](const PointSink& sink) {
      for (const VisibleField& field : fields_) {
        integrator_.diagnostics().sample(field, header_.n, header_.window, header_.precision, sink);
      }
      for (const auto& [number, components] : definitions_) {
        integrator_.formulas().sample(number, components, header_.time,
                                      {header_.n, header_.window, header_.precision, sink});
      }
    });
    files_.add_to_index(path, header_);
    if (header_.is_slice) return;
    job_.log.line("snapshot   {}: {} written in {}", path.string(), readable_bytes(header_.bytes()),
                  readable_duration(stopwatch.seconds()));
  }

  bool is_empty() const override { return !lock_.directory().has_snapshots(name()); }

 private:
  Job& job_;
  const LockedDirectory& lock_;
  Integrator& integrator_;
  std::vector<VisibleField> fields_;
  std::vector<SampledDefinition> definitions_;
  SnapshotHeader header_;
  SequenceFiles files_{lock_, name()};
};

}  // namespace

std::vector<std::unique_ptr<Recorder>> make_recorders(Job& job, const Settings& settings,
                                                      const LockedDirectory& lock,
                                                      Integrator& integrator) {
  const OutputSettings& output = settings.output;
  std::vector<std::unique_ptr<Recorder>> recorders;
  for (const TableSettings& table : output.tables) {
    recorders.push_back(std::make_unique<TableRecorder>(table, job.log, lock, integrator));
  }
  for (const SequenceSettings* sequence : {&output.snapshots, &output.slices}) {
    recorders.push_back(
        std::make_unique<SequenceRecorder>(*sequence, job, settings, lock, integrator));
  }
  std::ranges::move(make_particle_recorders(job, settings, lock, integrator),
                    std::back_inserter(recorders));
  return recorders;
}

}  // namespace whorl
