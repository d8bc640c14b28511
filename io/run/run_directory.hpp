// Where a run keeps its files, and which of the files there are whorl's to remove.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "core/portable.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// Nothing here is collective: the root calls it.
class RunDirectory {
 public:
  explicit RunDirectory(Path path) : path_(std::move(path)) {}
  /// The run's directory if `file` is one of a run's checkpoints, and otherwise the one it lies in.
  static RunDirectory around(const Path& file);

  /// The sequences of fields in real space, each of which has an XDMF index.
  static constexpr std::array pictures{"snapshots", "slices"};

  const Path& path() const { return path_; }
  Path deck() const { return path_ / "deck.toml"; }
  Path log() const { return path_ / "log.txt"; }
  Path table(const std::string& name) const { return path_ / (name + ".csv"); }
  /// Every table that a run can write, whether or not the file exists.
  std::vector<Path> all_tables() const;
  Path stop_file() const { return path_ / "STOP"; }

  /// A sequence is a folder with a file for each of some steps: checkpoints, snapshots or slices.
  Path file_of(const std::string& sequence, Index step) const;
  Path index_of(const std::string& sequence) const { return path_ / (sequence + ".xdmf"); }
  /// By step, whatever their dates.
  std::vector<Path> files_of(const std::string& sequence, const std::string& suffix = "") const;
  std::vector<Path> snapshots_after(const std::string& sequence, Index step) const;
  bool has_snapshots(const std::string& sequence) const;

  Path checkpoint(Index step) const { return file_of("checkpoints", step); }
  std::vector<Path> checkpoints() const { return files_of("checkpoints"); }
  bool holds_run() const;

  /// Throws BadInput if a run here would replace a file that whorl did not write.
  void check_writable() const;
  /// Throws BadInput if `clear` would remove `input`.
  void check_spared(const Path& input) const;
  /// The same for going on from `step`.
  void check_spared(const Path& input, Index step) const;

  /// Removes all that an earlier run left.
  void clear() const;
  /// The files that were never finished.
  std::vector<Path> partial_files() const;
  /// Removes all but the newest `keep` checkpoints. It spares those that were written to be kept,
  /// those that it cannot read, and `inputs`.
  void prune(int keep, const std::vector<Path>& inputs) const;
  /// Renames a checkpoint, so that it is not tried again.
  static Path set_aside(const Path& damaged);

  void write_deck(const std::string& text) const;

 private:
  /// A text file that a run writes, and how every such file begins.
  struct Record {
    Path path;
    std::string_view beginning;   ///< in which % is any digit
    bool may_be_resaved = false;  ///< a table, in a directory that is known to be a run's

    bool is_ours() const;
  };
  std::vector<Record> records() const;
  /// All that a run has left, but for snapshots and slices, which must be opened to be known.
  std::vector<Path> own_records() const;

  Path path_;
};

}  // namespace whorl
