// This file writes a checkpoint from all ranks, with MPI-IO if HDF5 is parallel and otherwise with
// plain POSIX writes.
#include <fcntl.h>

#include <optional>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "io/checkpoint/format.hpp"
#include "io/hdf5/shared_file.hpp"
#include "io/hdf5/shared_rows.hpp"

namespace whorl {
namespace {

namespace format = checkpoint_format;

class Writer {
 public:
  Writer(const Communicator& ranks, Path path, const CheckpointHeader& header,
         const std::vector<StoredField>& fields, const std::vector<RowSource>& particles)
      : ranks_(ranks),
        path_(std::move(path)),
        header_(header),
        fields_(fields),
        particles_(particles),
        offsets_(fields.size()),
        checksums_(fields.size()) {}

  void write() {
    ranks_.on_root([&] { lay_out(); });
    ranks_.together([&] { on_disk_.emplace(path_, O_WRONLY); });
    if (hdf5::is_parallel() && ranks_.size() > 1) {
      write_together();
    } else {
      write_apart();
    }
    for (Hash& checksum : checksums_) checksum = ranks_.sum(checksum);
    ranks_.on_root([&] { write_checksums(); });
    // Every rank syncs, because each node caches the part that it wrote.
    ranks_.together([&] { on_disk_->sync(); });
    shared_file::write_rows(ranks_, path_, particles_);
  }

 private:
  void lay_out() {
    shared_file::lay_out(path_, [&](const hdf5::File& file) {
      format::write_header(file, header_, fields_);
      shared_file::create_rows(file, particles_);
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        offsets_[i] = static_cast<double>(format::field(file, fields_[i].name).offset());
      }
    });
  }

  void fetch(std::size_t field, const ModeBlock& block) {
    fields_[field].store->get(fields_[field].component, block);
    for (const format::Run& run : format::runs_of(block)) checksums_[field] += run.checksum();
  }

  /// Writes collectively, so that MPI-IO can merge the ranks' short runs of modes into long writes.
  /// After each block the ranks check whether any of them has failed.
  void write_together() {
    std::optional<hdf5::File> file;
    ranks_.together([&] { file = hdf5::File::open_to_write(path_, ranks_); });
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const hdf5::Dataset dataset = format::field(*file, fields_[i].name);
      for_each_block(fields_[i].store->layout(), [&](const ModeBlock& block) {
        ranks_.together([&] { fetch(i, block); });
        ranks_.together([&] {
          dataset.write(format::boxes_of(block, block.layout.cut), block.values);
          on_disk_->start_syncing();
        });
      });
    }
    ranks_.together([&] { file->close(); });
  }

  /// Writes without MPI-IO: each rank puts its runs of modes directly at their offsets in the file.
  void write_apart() {
    ranks_.broadcast(offsets_);
    ranks_.together([&] {
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        for_each_block(fields_[i].store->layout(), [&](const ModeBlock& block) {
          fetch(i, block);
          for (const format::Run& run : format::runs_of(block)) put(i, run);
          on_disk_->start_syncing();
        });
      }
      on_disk_->sync();  // the root, perhaps on another node, will write to the same pages
    });
  }

  void put(std::size_t field, const format::Run& run) {
    const Index place = static_cast<Index>(offsets_[field]) +
                        static_cast<Index>(run.first * complex_bytes(header_.precision));
    if (header_.precision == Precision::float64) {
      return on_disk_->write_at(place, std::as_bytes(run.values));
    }
    narrow_.clear();
    for (const Complex<double> z : run.values) narrow_.push_back(static_cast<Complex<float>>(z));
    on_disk_->write_at(place, std::as_bytes(std::span(narrow_)));
  }

  void write_checksums() const {
    hdf5::File file = hdf5::File::open_to_write(path_);
    for (std::size_t i = 0; i < checksums_.size(); ++i) {
      format::field(file, fields_[i].name).set("checksum", checksums_[i]);
    }
    file.close();
  }

  const Communicator& ranks_;
  Path path_;
  const CheckpointHeader& header_;
  const std::vector<StoredField>& fields_;
  const std::vector<RowSource>& particles_;
  std::vector<double> offsets_;  ///< where each field begins in the file, in bytes
  std::vector<Hash> checksums_;
  std::optional<File> on_disk_;
  std::vector<Complex<float>> narrow_;
};

/// Verifies the new file. On a full disk, MPI-IO has been seen to report success and leave zeros.
void read_back(const Communicator& ranks, const Path& path) {
  try {
    Checkpoint::open_sound(ranks, path);
  } catch (const Error& error) {
    throw Failure("it did not read back as written, so the disk may be full ({})", error.what());
  }
}

}  // namespace

WriteTimes write_checkpoint(const Communicator& ranks, const Path& path,
                            const CheckpointHeader& header, const std::vector<StoredField>& fields,
                            const std::vector<RowSource>& particles) {
  WriteTimes times{};
  try {
    shared_file::write_whole(ranks, path, [&](const Path& partial) {
      times.write = timed([&] { Writer(ranks, partial, header, fields, particles).write(); });
      times.read_back = timed([&] { read_back(ranks, partial); });
    });
  } catch (const Error& error) {
    throw Failure("no checkpoint could be written as {}: {}", path.string(), error.what());
  }
  return times;
}

}  // namespace whorl
