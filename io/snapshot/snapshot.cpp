// This file writes snapshots and slices. The root creates the file, and each rank writes its points
// directly at their offsets. So the ranks need not synchronise, and a serial HDF5 works as well as
// a parallel one.
#include "io/snapshot/snapshot.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/hdf5/shared_file.hpp"

namespace whorl {
namespace {

constexpr Index format_version = 1;
constexpr std::array axis_names{"x", "y", "z"};

std::string format_name(bool is_slice) { return is_slice ? "whorl-slice" : "whorl-snapshot"; }

/// Writes the header and creates the datasets. Returns where each component begins in the file.
std::vector<double> describe_snapshot(const hdf5::File& file, const SnapshotHeader& header) {
  file.set("format", format_name(header.is_slice));
  file.set("format_version", format_version);
  file.set("whorl_version", header.version);
  file.set("step", header.step);
  file.set("time", header.time);
  const Vec3<Index> n = convert<Index>(header.n);
  const Vec3<Index> first{header.window[0].first, header.window[1].first, header.window[2].first};
  file.set("n", n);
  file.set("first", first);
  file.set("length", header.length);
  if (header.strain) file.set("strain", *header.strain);
  file.create_text("deck", header.deck);

  std::vector<hdf5::Dataset> scales;
  for (int axis = 2; axis >= 0; --axis) {
    std::vector<double> coordinates;
    for (int i = header.window[axis].first; i < header.window[axis].end(); ++i) {
      coordinates.push_back(header.coordinate(axis, i));
    }
    scales.push_back(file.create_scale(axis_names.at(axis), coordinates));
  }
  std::vector<double> offsets;
  for (const std::string& component : header.components) {
    offsets.push_back(
        static_cast<double>(file.create_real(component, scales, header.precision).offset()));
  }
  return offsets;
}

/// Writes one rank's part of the fields. `write` records an error rather than throwing, because the
/// other ranks are in the middle of a transform. `sync` throws the error afterwards.
class PointWriter {
 public:
  PointWriter(const Path& path, const SnapshotHeader& header, std::vector<double> offsets)
      : path_(path), header_(header), offsets_(std::move(offsets)) {}

  void write(const std::string& component, const Window& window, std::span<const std::byte> bytes) {
    if (!fault_.empty()) return;
    const auto number =
        std::ranges::find(header_.components, component) - header_.components.begin();
    const int runs = window[1].count == header_.window[1].count ? 1 : window[2].count;
    const std::size_t run_bytes = bytes.size() / runs;
    try {
      for (int run = 0; run < runs; ++run) {
        put(static_cast<Index>(offsets_.at(number)) +
                header_.row_offset(window[1].first, window[2].first + run),
            bytes.subspan(run * run_bytes, run_bytes));
      }
    } catch (const Failure& failure) {
      fault_ = failure.what();
    }
  }

  void sync() {
    if (!fault_.empty()) throw Failure("{}", fault_);
    if (file_) file_->sync();
  }

  void read_back() const {
    if (!file_) return;
    File file(path_, O_RDONLY);
    std::vector<std::byte> room;
    for (const Written& part : written_) {
      room.resize(std::max(room.size(), part.size));
      const std::span bytes = std::span(room).first(part.size);
      if (!file.read_at(part.offset, bytes) || shared_file::checksum(0, bytes) != part.checksum) {
        throw Failure("it did not read back as written, so the disk may be full");
      }
    }
  }

 private:
  struct Written {
    Index offset;
    std::size_t size;
    Hash checksum;
  };

  void put(Index offset, std::span<const std::byte> bytes) {
    // The file is opened on first use, because most ranks hold no part of a slice.
    if (!file_) file_.emplace(path_, O_WRONLY);
    for (std::size_t done = 0; done < bytes.size(); done += written_.back().size) {
      const auto part = bytes.subspan(done, std::min(piece_bytes(), bytes.size() - done));
      written_.push_back(
          {offset + static_cast<Index>(done), part.size(), shared_file::checksum(0, part)});
      file_->write_at(written_.back().offset, part);
      unsynced_ += part.size();
      if (unsynced_ < bytes_between_syncs) continue;
      file_->start_syncing();
      unsynced_ = 0;
    }
  }

  /// Syncing starts only after this many bytes, because a disk is faster with long writes.
  static constexpr std::size_t bytes_between_syncs = std::size_t{1} << 23U;

  const Path& path_;
  const SnapshotHeader& header_;
  std::vector<double> offsets_;
  std::optional<File> file_;
  std::vector<Written> written_;
  std::size_t unsynced_ = 0;
  std::string fault_;
};

/// Sets the components, the precision and the extent of the window.
void describe_datasets(const hdf5::File& file, SnapshotHeader& header) {
  header.precision = Precision::float64;
  for (const std::string& name : file.datasets()) {
    const hdf5::Dataset dataset = file.dataset(name);
    if (!dataset.is_grid_of_reals()) continue;
    for (int axis = 0; axis < 3 && header.components.empty(); ++axis) {
      header.window[axis].count = static_cast<int>(dataset.shape()[2 - axis]);
    }
    header.components.push_back(name);
    header.precision = std::min(header.precision, dataset.precision());
  }
  if (header.components.empty()) throw Failure("it holds no field");
}

SnapshotHeader read_header(const hdf5::File& file, bool is_slice) {
  if (const auto version = file.number<Index>("format_version"); version > format_version) {
    throw Failure(
        "it has format version {}, and this whorl reads versions up to {}; use a newer whorl",
        version, format_version);
  }
  SnapshotHeader header{};
  describe_datasets(file, header);
  const Vec3<int> first = convert<int>(file.numbers<Index, 3>("first"));
  for (int axis = 0; axis < 3; ++axis) header.window[axis].first = first[axis];
  header.version = file.text("whorl_version");
  header.is_slice = is_slice;
  header.step = file.number<Index>("step");
  header.time = file.number<double>("time");
  header.n = convert<int>(file.numbers<Index, 3>("n"));
  header.length = file.numbers<double, 3>("length");
  if (file.has_attribute("strain")) header.strain = file.number<double>("strain");
  header.deck = file.dataset("deck").contents();
  return header;
}

}  // namespace

Index SnapshotHeader::row_offset(int y, int z) const {
  const Index row = Index{z - window[2].first} * window[1].count + y - window[1].first;
  return row * window[0].count * static_cast<Index>(real_bytes(precision));
}

double SnapshotHeader::bytes() const {
  return 1.0 * window[0].count * window[1].count * window[2].count *
         static_cast<double>(components.size() * real_bytes(precision));
}

void write_snapshot(const Communicator& ranks, const Path& path, const SnapshotHeader& header,
                    const std::function<void(const PointSink&)>& produce) {
  try {
    shared_file::write_whole(ranks, path, [&](const Path& partial) {
      std::vector<double> offsets(header.components.size());
      ranks.on_root([&] {
        shared_file::lay_out(
            partial, [&](const hdf5::File& file) { offsets = describe_snapshot(file, header); });
      });
      ranks.broadcast(offsets);

      PointWriter writer(partial, header, offsets);
      produce(std::bind_front(&PointWriter::write, &writer));
      ranks.together([&] { writer.sync(); });
      ranks.together([&] { writer.read_back(); });
      ranks.on_root([&] { read_snapshot_header(partial); });
    });
  } catch (const Error& error) {
    throw Failure("{} could not be written: {}", path.string(), error.what());
  }
}

std::optional<SnapshotHeader> read_snapshot_header(const Path& path) {
  try {
    const hdf5::File file = hdf5::File::open_to_read(path);
    const std::string format = file.has_attribute("format") ? file.text("format") : "";
    if (format != format_name(false) && format != format_name(true)) return std::nullopt;
    return read_header(file, format == format_name(true));
  } catch (const Failure& failure) {
    throw Failure("cannot read {}: {}", path.string(), failure.what());
  }
}

}  // namespace whorl
