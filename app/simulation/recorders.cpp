#include "app/simulation/recorders.hpp"

#include "core/text.hpp"
#include "io/snapshot/xdmf.hpp"
#include "io/table/table.hpp"

namespace whorl {
namespace {

class TableRecorder final : public Recorder {
 public:
  TableRecorder(const std::string& name, Cadence cadence, const LockedDirectory& lock,
                const Clock& clock, Log& log, std::function<Columns()> measure)
      : Recorder(name, cadence),
        lock_(lock),
        clock_(clock),
        measure_(std::move(measure)),
        table_(lock.directory().table(name), log) {}

  void write() override {
    const Columns rows = measure_();
    Columns times;
    times.add("time", std::vector(rows.rows(), clock_.time()));
    lock_.write([&] { table_.add(clock_.step(), join(times, rows)); });
  }

  bool is_empty() const override { return !table_.has_rows(); }
  void sync() override { table_.sync(); }

 private:
  const LockedDirectory& lock_;
  const Clock& clock_;
  std::function<Columns()> measure_;
  Table table_;
};

class SequenceRecorder final : public Recorder {
 public:
  SequenceRecorder(const SequenceSettings& sequence, Job& job, const Settings& settings,
                   const LockedDirectory& lock, Integrator& integrator)
      : Recorder(sequence.name, sequence.every),
        job_(job),
        lock_(lock),
        integrator_(integrator),
        fields_(sequence.chosen_fields(describe_equations(settings.problem))),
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
  SnapshotHeader header_;
  Path index_ = directory_.index_of(name());
  std::optional<FileStamp> index_stamp_;
};

}  // namespace

std::vector<std::unique_ptr<Recorder>> make_recorders(Job& job, const Settings& settings,
                                                      const LockedDirectory& lock,
                                                      Integrator& integrator) {
  const OutputSettings& output = settings.output;
  const Clock& clock = integrator.clock();
  Diagnostics& diagnostics = integrator.diagnostics();
  std::vector<std::unique_ptr<Recorder>> recorders;

  const auto table = [&](const char* name, Cadence cadence, std::function<Columns()> measure) {
    recorders.push_back(
        std::make_unique<TableRecorder>(name, cadence, lock, clock, job.log, std::move(measure)));
  };
  table("series", output.series, [&] { return integrator.series(); });
  table("spectra", output.spectra, [&] { return diagnostics.spectra(clock.time()); });
  table("statistics", output.statistics, [&] { return diagnostics.statistics(); });
  table("pdfs", output.pdfs, [&] { return diagnostics.pdfs(output.bins); });
  table("structure_functions", output.structure_functions,
        [&] { return diagnostics.structure_functions(); });
  table("profiles", output.profiles, [&] { return diagnostics.profiles(); });
  table("probes", output.probes, [&] { return diagnostics.probes(output.points.value()); });

  for (const SequenceSettings* sequence : {&output.snapshots, &output.slices}) {
    recorders.push_back(
        std::make_unique<SequenceRecorder>(*sequence, job, settings, lock, integrator));
  }
  return recorders;
}

}  // namespace whorl
