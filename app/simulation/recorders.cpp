#include "app/simulation/recorders.hpp"

#include "core/text.hpp"
#include "io/snapshot/xdmf.hpp"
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
  }

  void write() override {
    header_.step = integrator_.clock().step();
    header_.time = integrator_.clock().time();
    const Path path = directory_.file_of(name(), header_.step);
    const Stopwatch stopwatch;
    lock_.write([&] {
      if (!std::filesystem::exists(path)) return;
      throw Failure(
          "{} is in the way, and whorl did not write it or cannot read it; move it, and go on with "
          "`whorl restart`",
          path.string());
    });
    write_snapshot(job_.ranks, path, header_, [&](const PointSink& sink) {
      for (const VisibleField& field : fields_) {
        integrator_.diagnostics().sample(field, header_.n, header_.window, header_.precision, sink);
      }
      for (const auto& [number, components] : definitions_) {
        integrator_.formulas().sample(number, components, header_.time,
                                      {header_.n, header_.window, header_.precision, sink});
      }
    });
    lock_.write([&] { add_to_index(path); });
    if (header_.is_slice) return;
    job_.log.line("snapshot   {}: {} written in {}", path.string(), readable_bytes(header_.bytes()),
                  readable_duration(stopwatch.seconds()));
  }

  bool is_empty() const override { return !directory_.has_snapshots(name()); }

 private:
  /// The user may have moved or edited the index in the meantime, and then it is written afresh.
  void add_to_index(const Path& path) {
    if (stamp_of(index_) == index_stamp_) {
      xdmf::append(index_, path, header_);
    } else {
      xdmf::write(index_, directory_.files_of(name()));
    }
    index_stamp_ = stamp_of(index_);
  }

  Job& job_;
  const LockedDirectory& lock_;
  const RunDirectory& directory_ = lock_.directory();
  Integrator& integrator_;
  std::vector<VisibleField> fields_;
  std::vector<SampledDefinition> definitions_;
  SnapshotHeader header_;
  Path index_ = directory_.index_of(name());
  std::optional<FileStamp> index_stamp_;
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
  return recorders;
}

}  // namespace whorl
