// This file says where a run keeps its files, and which of the files there whorl may remove.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "core/portable.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// A CSV table that a run can write.
struct TableFile {
  std::string name;           ///< without ".csv"
  std::string first_columns;  ///< how the header begins, such as "step,time,"
};

/// No member is collective. Only the root calls those that look at files.
class RunDirectory {
 public:
  /// `tables` are all that any run can write, whether or not this one does.
  RunDirectory(Path path, std::vector<TableFile> tables)
      : path_(std::move(path)), tables_(std::move(tables)) {}
  /// Returns the run's directory if `file` is a run's checkpoint, and otherwise the file's folder.
  static Path around(const Path& file);

  /// The sequences that have an XDMF index: snapshots, slices, and particles/NAME for each set that
  /// has a folder or an index.
  std::vector<std::string> snapshot_sequences() const;

  const Path& path() const { return path_; }
  Path deck() const { return path_ / "deck.toml"; }
  Path log() const { return path_ / "log.txt"; }
  Path table(const std::string& name) const { return path_ / (name + ".csv"); }
  Path diagnostic_table(const std::string& name) const { return table("diagnostics/" + name); }
  /// Whether a diagnostic or a set of particles may have this name.
  static bool can_name_a_table(const std::string& name);
  /// Every built-in table, whether or not the file exists, and those that are in diagnostics/
  /// and particles/.
  std::vector<Path> all_tables() const;
  Path stop_file() const { return path_ / "STOP"; }

  /// A sequence is a folder with a file for each of some steps: checkpoints, snapshots or slices.
  Path file_of(const std::string& sequence, Index step) const;
  Path index_of(const std::string& sequence) const { return path_ / (sequence + ".xdmf"); }
  /// The files are sorted by step, whatever their dates.
  std::vector<Path> files_of(const std::string& sequence, const std::string& suffix = "") const;
  std::vector<Path> snapshots_after(const std::string& sequence, Index step) const;
  bool has_snapshots(const std::string& sequence) const;

  Path checkpoint(Index step) const { return file_of("checkpoints", step); }
  std::vector<Path> checkpoints() const { return files_of("checkpoints"); }
  bool holds_run() const;

  /// Throws BadInput if a run here would replace a file that whorl did not write.
  void check_writable() const;
  /// The same for one table of the deck's own, such as "diagnostics/NAME".
  void check_writable(const std::string& name) const;
  /// Throws BadInput if `clear` would remove `input`.
  void check_spared(const Path& input) const;
  /// Throws BadInput if going on from `step` would remove `input`.
  void check_spared(const Path& input, Index step) const;

  /// Removes all that an earlier run left.
  void clear() const;
  /// Returns the temporary files that a killed run did not finish writing.
  std::vector<Path> partial_files() const;
  /// Removes all but the newest `keep` checkpoints. It spares those that were written to be kept,
  /// those that it cannot read, and `inputs`.
  void prune(int keep, const std::vector<Path>& inputs) const;
  /// Adds ".damaged" to the name of a checkpoint, so that it is not tried again.
  static Path set_aside(const Path& damaged);

  void write_deck(const std::string& text) const;

 private:
  /// A text file that a run writes, and how every such file begins.
  struct TextFile {
    Path path;
    std::string_view beginning;   ///< % stands for any digit
    bool may_be_resaved = false;  ///< true of a run's tables, which users edit

    bool is_ours() const;
    void check_writable() const;
  };
  /// Returns the files in diagnostics/ and particles/ that are named NAME.csv and then `suffix`,
  /// and that begin as such a table does.
  std::vector<Path> tables_of_deck(const std::string& suffix = "") const;
  std::vector<TextFile> text_files() const;
  /// Returns the files that a run has left, except snapshots and slices, which must be opened to be
  /// recognised.
  std::vector<Path> own_files() const;

  Path path_;
  std::vector<TableFile> tables_;
};

}  // namespace whorl
