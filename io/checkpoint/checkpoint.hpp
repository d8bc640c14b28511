// This is the interface for writing and reading checkpoints. A checkpoint is one HDF5 file with
// everything that the next time step depends on. docs/files.md describes the format.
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

/// Everything about a set of particles except its arrays.
struct StoredSet {
  int count;
  std::string origin;               ///< says where and when the set starts
  std::vector<std::string> arrays;  ///< the names of those that have a vector for each particle
  std::map<std::string, double> carried;
};

/// Returns the path of such an array in a checkpoint.
std::string particle_dataset(const std::string& set, const std::string& array);

/// Everything in a checkpoint except the fields and the particles' arrays.
struct CheckpointHeader {
  std::string version;  ///< the version of whorl that wrote the file
  Grid grid;
  Precision precision;
  std::vector<std::string> components;
  Index step;
  double time;
  /// The numbers that carry over from step to step, such as running time integrals.
  std::map<std::string, double> carried;
  std::string deck;
  std::string history;  ///< the changes to the deck at restarts, one per line
  bool permanent;       ///< whether the run was keeping all of its checkpoints
  std::map<std::string, StoredSet> particles{};

  double carried_or_zero(const std::string& name) const {
    return carried.contains(name) ? carried.at(name) : 0;
  }
  /// The strain of a sheared box. The wavevector of a mode is then (kx, ky, kz - strain kx).
  double strain() const { return carried_or_zero("strain"); }
};

/// One component that goes into a checkpoint.
struct StoredField {
  std::string name;  ///< "ux" for the state, or "forcing/..." for a force's state
  const ModeStore* store;
  int component;
};

/// The seconds spent on writing a checkpoint, and on reading it back.
struct WriteTimes {
  double write, read_back;
};

/// Writes a checkpoint; all ranks must call it. The file gets its name only after it has been
/// synced to disk and read back correctly.
WriteTimes write_checkpoint(const Communicator& ranks, const Path& path,
                            const CheckpointHeader& header, const std::vector<StoredField>& fields,
                            const std::vector<RowSource>& particles = {});

/// Returns the size of the fields in a checkpoint, in bytes.
double checkpoint_bytes(const Grid& grid, Precision precision, int components);

/// The same, with the particles.
double checkpoint_bytes(const CheckpointHeader& header);

/// The error for a file whose contents are damaged. It is not used for a file that the user has no
/// permission to read, or whose format is too new.
class DamagedFile : public Failure {
 public:
  DamagedFile(const Path& path, const std::string& cause)
      : Failure("cannot read {}: {}", path.string(), cause) {}
  explicit DamagedFile(const std::string& message) : Failure("{}", message) {}
};

/// A checkpoint, open for reading. Failures name the file and the cause.
class Checkpoint {
 public:
  /// Opens the file on this rank alone, and reads the header but not the fields.
  explicit Checkpoint(Path path);
  /// Opens the file on every rank, and verifies its checksums. All ranks throw the same error.
  static Checkpoint open_sound(const Communicator& ranks, const Path& path);

  const Path& path() const { return path_; }
  const CheckpointHeader& header() const { return header_; }
  bool has(const std::string& component) const;

  /// Reads all the fields, with the ranks sharing the work. Throws DamagedFile unless they match
  /// their checksums.
  void verify(const Communicator& ranks);
  /// Returns a component's energy, <f^2> / 2. `verify` computes it, and must be called first.
  double energy(const std::string& component) const { return energies_.at(component); }

  /// Reads a component's modes into `block`, which may belong to a grid of another size. Modes that
  /// the file lacks are set to zero.
  void get(const std::string& component, const ModeBlock& block) const;
  /// This overload is collective: if the read fails on any rank, all ranks throw the same error.
  void get(const Communicator& ranks, const std::string& component, const ModeBlock& block) const {
    ranks.together([&] { get(component, block); });
  }
  /// Passes some rows of an array of particles to `sink`, a piece at a time.
  void get(const std::string& set, const std::string& array, Range rows,
           const std::function<void(Range rows, std::span<const double>)>& sink) const;

 private:
  void verify_particles(const Communicator& ranks) const;

  Path path_;
  std::shared_ptr<hdf5::File> file_;
  CheckpointHeader header_;
  std::vector<std::string> stored_;  ///< the names of the state's and the forces' datasets
  std::map<std::string, double> energies_;
};

/// Returns whether an HDF5 file's `format` attribute marks it as a checkpoint. Throws Failure if
/// the file cannot be opened.
bool is_checkpoint(const Path& path);

/// Initialises HDF5. Call it before MPI starts, so that HDF5 skips its own shutdown, which crashes
/// if a file has failed to close, as on a full disk.
void start_hdf5();

/// Returns the version of HDF5, and says whether it is a parallel or a serial build.
std::string hdf5_library();

}  // namespace whorl
