// Checkpoints: all that the next step depends on, in one HDF5 file. docs/files.md has the format.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/communicator.hpp"
#include "core/error.hpp"
#include "core/grid.hpp"
#include "core/precision.hpp"
#include "core/streams.hpp"
#include "io/file/files.hpp"

namespace whorl {

namespace hdf5 {
class File;
}

/// All of a checkpoint but the fields.
struct CheckpointHeader {
  std::string version;  ///< of the program that wrote it
  Grid grid;
  Precision precision;
  std::vector<std::string> components;
  Index step;
  double time;
  /// The numbers that pass from step to step, such as running integrals.
  std::map<std::string, double> carried;
  std::string deck;
  std::string history;  ///< how the deck has changed along the way, a line each
  bool permanent;       ///< whether it was written with every checkpoint to be kept

  double carried_or_zero(const std::string& name) const {
    return carried.contains(name) ? carried.at(name) : 0;
  }
};

/// One component that goes into a checkpoint.
struct StoredField {
  std::string name;  ///< "ux", or for what is not part of the state "forcing/..."
  const ModeStore* store;
  int component;
};

/// How long the parts of writing took.
struct WriteTimes {
  double write, read_back;
};

/// Collective. The file appears only once it is synced and has been read back.
WriteTimes write_checkpoint(const Communicator& ranks, const Path& path,
                            const CheckpointHeader& header, const std::vector<StoredField>& fields);

/// The size of the fields in a checkpoint.
double checkpoint_bytes(const Grid& grid, Precision precision, int components);

inline double checkpoint_bytes(const CheckpointHeader& header) {
  return checkpoint_bytes(header.grid, header.precision,
                          static_cast<int>(header.components.size()));
}

/// The fault lies in the file's bytes: not in the right to read it, or in its being too new.
class DamagedFile : public Failure {
 public:
  DamagedFile(const Path& path, const std::string& cause)
      : Failure("cannot read {}: {}", path.string(), cause) {}
  explicit DamagedFile(const std::string& message) : Failure("{}", message) {}
};

/// A checkpoint, open for reading. Failures name the file and the cause.
class Checkpoint {
 public:
  /// On this rank alone, and without looking at the fields.
  explicit Checkpoint(Path path);
  /// Opens it on every rank, and verifies it. All ranks throw alike.
  static Checkpoint open_sound(const Communicator& ranks, const Path& path);

  const Path& path() const { return path_; }
  const CheckpointHeader& header() const { return header_; }
  bool has(const std::string& component) const;

  /// Reads all the fields, with the ranks sharing the work. Throws DamagedFile unless they match
  /// their checksums.
  void verify(const Communicator& ranks);
  /// Known once it is verified.
  double energy(const std::string& component) const { return energies_.at(component); }

  /// The block may be of any grid. Modes that the file lacks are zero.
  void get(const std::string& component, const ModeBlock& block) const;
  /// The same on every rank, which all throw alike.
  void get(const Communicator& ranks, const std::string& component, const ModeBlock& block) const {
    ranks.together([&] { get(component, block); });
  }

 private:
  Path path_;
  std::shared_ptr<hdf5::File> file_;
  CheckpointHeader header_;
  std::vector<std::string> stored_;  ///< the components, and the forces' tables
  std::map<std::string, double> energies_;
};

/// Whether an HDF5 file calls itself a checkpoint. Throws Failure if it cannot be opened.
bool is_checkpoint(const Path& path);

/// To be called before MPI starts. HDF5 then leaves out its own shutdown, which crashes if a file
/// has failed to close, as on a full disk.
void start_hdf5();

/// The version of HDF5, and whether ranks can write together.
std::string hdf5_library();

}  // namespace whorl
