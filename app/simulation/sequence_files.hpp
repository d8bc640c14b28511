// This file adds files to a sequence of snapshots, slices or particles, and to its XDMF index.
#pragma once

#include "app/simulation/locked_directory.hpp"
#include "io/snapshot/xdmf.hpp"

namespace whorl {

/// Both members are collective.
class SequenceFiles {
 public:
  SequenceFiles(const LockedDirectory& lock, std::string name)
      : lock_(lock), name_(std::move(name)) {}

  /// Returns the path of a step's file. Throws Failure if a file is there already.
  Path free_path(Index step) const {
    Path path = lock_.directory().file_of(name_, step);
    lock_.write([&] {
      if (!std::filesystem::exists(path)) return;
      throw Failure(
          "{} is in the way, and whorl did not write it or cannot read it; move it, and go on with "
          "`whorl restart`",
          path.string());
    });
    return path;
  }

  /// Takes the arguments of xdmf::append that describe the new file. The user may have moved or
  /// edited the index in the meantime, and then it is written afresh.
  void add_to_index(const auto&... file) {
    lock_.write([&] {
      const Path index = lock_.directory().index_of(name_);
      if (stamp_of(index) == index_stamp_) {
        xdmf::append(index, file...);
      } else {
        xdmf::write(index, lock_.directory().files_of(name_));
      }
      index_stamp_ = stamp_of(index);
    });
  }

 private:
  const LockedDirectory& lock_;
  std::string name_;
  std::optional<FileStamp> index_stamp_;
};

}  // namespace whorl
