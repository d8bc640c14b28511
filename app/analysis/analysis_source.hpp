// This file finds the files that the source of an analysis stands for, and reads their headers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/communicator.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/snapshot/snapshot.hpp"

namespace whorl {

/// A checkpoint or a snapshot.
struct StoredFile {
  Path path;
  Index step;
  double time;
  std::string deck;
  std::vector<std::string> components;
  std::optional<SnapshotHeader> snapshot{};  ///< empty for a checkpoint
};

/// A file that an analysis does not use, and why.
struct PassedOver {
  Path path;
  std::string reason;
};

struct AnalysisSource {
  std::string name;  ///< as the user gave it
  Path home;         ///< the run's directory, or else the folder of the file
  bool is_run = false;
  /// Sorted by step, with a checkpoint before the snapshot of its step. Another program's file is
  /// not listed, so it leaves this empty.
  std::vector<StoredFile> files{};
  std::vector<PassedOver> unreadable{};
};

/// `name` is a run's directory or one file, or a list of another program's files. Nothing is locked
/// or changed. Collective. Throws BadInput if there is nothing to analyse.
AnalysisSource find_source(const Communicator& ranks, const std::string& name);

/// Returns whether `name` is a list of files, such as [ux.npy,uy.npy,uz.npy].
bool is_list_of_files(const std::string& name);

}  // namespace whorl
