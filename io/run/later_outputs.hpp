// This file finds and removes the outputs that a run wrote after the checkpoint it goes on from.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/file/log.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {

/// Only the root uses this. It covers every output, including those that the deck has turned off.
class LaterOutputs {
 public:
  explicit LaterOutputs(RunDirectory directory) : directory_(std::move(directory)) {}

  /// Reads every table to its end, and changes no file. Throws BadInput, with the line, if a table
  /// cannot be read.
  void find_after(Index step);
  /// Whether there are any rows, snapshots, slices or half-written files to remove.
  bool any() const;
  /// Also rewrites the XDMF indexes, and says what was removed.
  void remove(Log& log) const;

 private:
  RunDirectory directory_;
  Index step_ = 0;
  std::vector<Path> tables_, partial_files_;
  std::map<std::string, std::vector<Path>> snapshots_;  ///< by sequence
};

}  // namespace whorl
