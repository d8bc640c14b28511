// The root lays the file out, and the ranks write their points straight to their places in it. So
// they need not keep in step, and a serial HDF5 does as well as a parallel one.
#include "io/snapshot.hpp"

#include <fcntl.h>

#include <array>
#include <bit>
#include <numeric>

#include "core/error.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/real_fields.hpp"

namespace whorl {
namespace {

constexpr Index format_version = 1;
constexpr std::array axis_names{"x", "y", "z"};

std::string format_name(bool is_slice) { return is_slice ? "whorl-slice" : "whorl-snapshot"; }

/// Returns where each component begins in the file.
std::vector<double> lay_out(const Path& path, const SnapshotHeader& header) {
  make_directories(path.parent_path());
  remove_file(path);  // ranks of a job that was killed may still have it open
  hdf5::File file = hdf5::File::create(path);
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
  scales.clear();
  file.close();
  File(path, O_WRONLY).reserve();
  return offsets;
}

/// Of the values as they are once stored.
Hash checksum(std::span<const double> values, Precision precision) {
  Hash sum = 0;
  Hash place = 0;
  for (double value : values) {
    if (precision == Precision::float32) value = static_cast<float>(value);
    sum += mix(std::bit_cast<Hash>(value) + golden_gamma * place++);
  }
  return sum;
}

/// One rank's part of the fields. It notes a fault rather than throwing, because the other ranks
/// are in the midst of a transform.
class PointWriter {
 public:
  PointWriter(const Path& path, const SnapshotHeader& header, std::vector<double> offsets)
      : path_(path), header_(header), offsets_(std::move(offsets)), file_(path, O_WRONLY) {}

  void write(const std::string& component, Window window, std::span<const double> values) {
    if (!fault_.empty()) return;
    for (int axis = 0; axis < 3; ++axis) window[axis].first -= header_.window[axis].first;
    pieces_.push_back({component, window, checksum(values, header_.precision)});
    try {
      with_real(header_.precision, [&]<class Real>(Real) {
        const std::vector<Real> stored(values.begin(), values.end());
        put(component, window, std::as_bytes(std::span(stored)));
      });
      file_.start_syncing();
    } catch (const Failure& failure) {
      fault_ = failure.what();
    }
  }

  void sync() {
    if (!fault_.empty()) throw Failure("{}", fault_);
    file_.sync();
  }

  void read_back() const {
    const RealFields file(path_);
    std::vector<double> values;
    for (const Piece& piece : pieces_) {
      const Window& window = piece.window;
      values.resize(Index{window[0].count} * window[1].count * window[2].count);
      file.read(piece.component, window[2], window[1], values);
      if (checksum(values, header_.precision) != piece.checksum) {
        throw Failure("it did not read back as written, so the disk may be full");
      }
    }
  }

 private:
  struct Piece {
    std::string component;
    Window window;  ///< within the dataset; it spans x
    Hash checksum;
  };

  void put(const std::string& component, const Window& window, std::span<const std::byte> bytes) {
    const auto number =
        std::ranges::find(header_.components, component) - header_.components.begin();
    const Vec3<int> shape = header_.shape();
    const Index row_bytes = shape[0] * static_cast<Index>(real_bytes(header_.precision));
    const int runs = window[1].count == shape[1] ? 1 : window[2].count;
    const std::size_t run_bytes = bytes.size() / runs;
    for (int run = 0; run < runs; ++run) {
      const Index row = Index{window[2].first + run} * shape[1] + window[1].first;
      file_.write_at(static_cast<Index>(offsets_.at(number)) + row * row_bytes,
                     bytes.subspan(run * run_bytes, run_bytes));
    }
  }

  const Path& path_;
  const SnapshotHeader& header_;
  std::vector<double> offsets_;
  File file_;
  std::vector<Piece> pieces_;
  std::string fault_;
};

SnapshotHeader read_header(const hdf5::File& file, const RealFields& fields, bool is_slice) {
  if (const auto version = file.number<Index>("format_version"); version > format_version) {
    throw Failure("it has format version {}, and this whorl knows up to {}; use a newer whorl",
                  version, format_version);
  }
  const std::vector<std::string> components = fields.components();
  if (components.empty()) throw Failure("it holds no field");
  const Vec3<int> first = convert<int>(file.numbers<Index, 3>("first"));
  const Vec3<int> shape = fields.n(components.front());
  return {file.text("whorl_version"),
          is_slice,
          file.number<Index>("step"),
          file.number<double>("time"),
          convert<int>(file.numbers<Index, 3>("n")),
          file.numbers<double, 3>("length"),
          {{{first[0], shape[0]}, {first[1], shape[1]}, {first[2], shape[2]}}},
          fields.precision(),
          components,
          file.dataset("deck").contents()};
}

}  // namespace

double SnapshotHeader::bytes() const {
  return 1.0 * window[0].count * window[1].count * window[2].count *
         static_cast<double>(components.size() * real_bytes(precision));
}

void write_snapshot(const Communicator& ranks, const Path& path, const SnapshotHeader& header,
                    const std::function<void(const PointSink&)>& produce) {
  const Path partial = temporary_for(path);
  try {
    std::vector<double> offsets(header.components.size());
    ranks.on_root([&] { offsets = lay_out(partial, header); });
    ranks.broadcast(offsets);

    std::optional<PointWriter> writer;
    ranks.together([&] { writer.emplace(partial, header, offsets); });
    produce(std::bind_front(&PointWriter::write, &*writer));
    ranks.together([&] { writer->sync(); });
    ranks.together([&] { writer->read_back(); });
    ranks.on_root([&] { move_into_place(partial, path); });
  } catch (const Error& error) {
    if (std::error_code ignored; ranks.is_root()) std::filesystem::remove(partial, ignored);
    throw Failure("{} could not be written: {}", path.string(), error.what());
  }
}

std::optional<SnapshotHeader> read_snapshot_header(const Path& path) {
  const RealFields fields(path);
  try {
    const hdf5::File file = hdf5::File::open_to_read(path);
    const std::string format = file.has_attribute("format") ? file.text("format") : "";
    if (format != format_name(false) && format != format_name(true)) return std::nullopt;
    return read_header(file, fields, format == format_name(true));
  } catch (const Failure& failure) {
    throw Failure("cannot read {}: {}", path.string(), failure.what());
  }
}

}  // namespace whorl
