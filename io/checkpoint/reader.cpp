// This file opens checkpoints, verifies their checksums and reads their modes.
#include <algorithm>
#include <optional>
#include <utility>

#include "io/checkpoint/format.hpp"
#include "io/hdf5/shared_rows.hpp"

namespace whorl {
namespace {

namespace format = checkpoint_format;

/// Runs `action`, and rethrows any Failure as a DamagedFile that names the file.
template <class Action>
auto reading(const Path& path, const Action& action) {
  try {
    return action();
  } catch (const Failure& failure) {
    throw DamagedFile(path, failure.what());
  }
}

/// Works like Communicator::together, but a DamagedFile keeps its type on all ranks.
void together(const Communicator& ranks, const std::function<void()>& action) {
  std::string damage;
  ranks.together([&] {
    try {
      action();
    } catch (const DamagedFile& error) {
      damage = error.what();
    }
  });
  if (damage = ranks.first_text(damage); !damage.empty()) throw DamagedFile(damage);
}

hdf5::File open_file(const Path& path) {
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) {
    throw Failure(
        "{} is a directory; name a file, such as one in a run's checkpoints/ or snapshots/",
        path.string());
  }
  // If the file is missing or may not be read, read_start throws with the system's own message.
  if (read_start(path, 1).empty()) throw DamagedFile(path, "it is empty");
  return reading(path, [&] { return hdf5::File::open_to_read(path); });
}

struct Sums {
  Hash checksum = 0;
  double energy = 0;
};

/// Returns the checksum and energy of this rank's share of a field. The ranks take its pieces in
/// turn.
Sums sum_share(const hdf5::Dataset& dataset, const Communicator& ranks) {
  const hdf5::Shape shape = dataset.shape();
  const auto columns = shape[2];
  const Pieces pieces({{0, static_cast<int>(shape[0])}, {0, static_cast<int>(shape[1])}},
                      columns * sizeof(Complex<double>));
  Sums sums;
  std::vector<Complex<double>> values;
  for_each_dealt(ranks, pieces, [&](Piece piece) {
    const auto box = hdf5::Box::of(piece.planes, piece.rows, {0, static_cast<int>(columns)});
    values.resize(box.size());
    dataset.read({&box, 1}, values);
    sums.checksum +=
        format::Run{(box.first[0] * shape[1] + box.first[1]) * columns, values}.checksum();

    double energy = 0;
    for (const Complex<double> value : values) energy += inner(value, value);
    for (std::size_t i = 0; i < values.size(); i += columns) {
      energy -= inner(values[i], values[i]) / 2;
    }
    sums.energy += energy;
  });
  return sums;
}

}  // namespace

Checkpoint::Checkpoint(Path path)
    : path_(std::move(path)), file_(std::make_shared<hdf5::File>(open_file(path_))), header_{} {
  const std::optional<Index> version = reading(path_, [&] { return format::version_of(*file_); });
  if (!version) throw DamagedFile(path_, "it is an HDF5 file, but not a checkpoint of whorl's");
  if (*version > format::version) {
    throw Failure(
        "cannot read {}: it has format version {}, and this whorl reads versions up to {}; use a "
        "newer whorl",
        path_.string(), *version, format::version);
  }
  header_ = reading(path_, [&] { return format::read_header(*file_); });
  stored_ = reading(path_, [&] { return format::force_tables(*file_); });
  stored_.insert(stored_.begin(), header_.components.begin(), header_.components.end());
}

Checkpoint Checkpoint::open_sound(const Communicator& ranks, const Path& path) {
  std::optional<Checkpoint> checkpoint;
  together(ranks, [&] { checkpoint.emplace(path); });
  checkpoint->verify(ranks);
  return *checkpoint;
}

bool Checkpoint::has(const std::string& component) const {
  return std::ranges::count(stored_, component) > 0;
}

void Checkpoint::verify(const Communicator& ranks) {
  for (const std::string& component : stored_) {
    Sums share;
    Hash expected = 0;
    together(ranks, [&] {
      reading(path_, [&] {
        const hdf5::Dataset dataset = format::field(*file_, component);
        share = sum_share(dataset, ranks);
        expected = dataset.number<Hash>("checksum");
      });
    });
    if (ranks.any(ranks.sum(share.checksum) != expected)) {
      throw DamagedFile(path_, fmt::format("its field {} does not match its checksum", component));
    }
    energies_[component] = ranks.sum(share.energy);
  }
  verify_particles(ranks);
}

void Checkpoint::verify_particles(const Communicator& ranks) const {
  for (const auto& [name, set] : header_.particles) {
    for (const std::string& array : set.arrays) {
      const std::string path = particle_dataset(name, array);
      const auto read = [&] { return shared_file::RowChecksum::read(ranks, file_->dataset(path)); };
      shared_file::RowChecksum sum;
      together(ranks, [&] { sum = reading(path_, read); });
      if (!sum.matches(ranks)) {
        throw DamagedFile(path_, fmt::format("its {} does not match its checksum", path));
      }
    }
  }
}

void Checkpoint::get(const std::string& set, const std::string& array, Range rows,
                     const std::function<void(Range rows, std::span<const double>)>& sink) const {
  for_each_piece(rows, 3, [&](Range piece, std::span<double> values) {
    reading(path_, [&] {
      file_->dataset(particle_dataset(set, array)).read(std::array{piece, Range{0, 3}}, values);
    });
    sink(piece, values);
  });
}

std::string particle_dataset(const std::string& set, const std::string& array) {
  return "particles/" + set + "/" + array;
}

void Checkpoint::get(const std::string& component, const ModeBlock& block) const {
  const hdf5::Dataset dataset = reading(path_, [&] { return format::field(*file_, component); });
  const Vec3<int> cut = format::cut_of(dataset.shape());
  const auto boxes = format::boxes_of(block, cut);
  const auto read = [&](std::span<Complex<double>> values) {
    reading(path_, [&] { dataset.read(boxes, values); });
  };
  hsize_t count = 0;
  for (const hdf5::Box& box : boxes) count += box.size();
  if (count == block.values.size()) return read(block.values);

  std::vector<Complex<double>> stored(count);
  read(stored);
  auto next = stored.begin();
  block.for_each([&](Vec3<int> m, Complex<double>& value) {
    const bool is_stored = m[0] <= cut[0] && magnitude(m[1]) <= cut[1] && magnitude(m[2]) <= cut[2];
    value = is_stored ? *next++ : Complex<double>{};
  });
}

bool is_checkpoint(const Path& path) {
  const hdf5::File file = open_file(path);
  return reading(path, [&] { return format::version_of(file); }).has_value();
}

double checkpoint_bytes(const Grid& grid, Precision precision, int components) {
  const Vec3<double> shape = convert<double>(format::shape_of(grid.cut()));
  return shape[0] * shape[1] * shape[2] * components *
         static_cast<double>(complex_bytes(precision));
}

double checkpoint_bytes(const CheckpointHeader& header) {
  double bytes =
      checkpoint_bytes(header.grid, header.precision, static_cast<int>(header.components.size()));
  for (const auto& [name, set] : header.particles) {
    bytes += set.count * static_cast<double>(set.arrays.size() * sizeof(Vec3<double>));
  }
  return bytes;
}

void start_hdf5() { hdf5::start(); }

std::string hdf5_library() { return hdf5::library(); }

}  // namespace whorl
