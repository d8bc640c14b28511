// This file gives forces the data that they had before: the pattern that came from a file, or the
// state of a random process.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/checkpoint/checkpoint.hpp"

namespace whorl {

class SavedForces {
 public:
  /// The data in a checkpoint, or none if it is null.
  explicit SavedForces(const Checkpoint* checkpoint) : checkpoint_(checkpoint) {}
  /// A copy of this rank's part of a running solver's tables.
  explicit SavedForces(std::span<const StoredField> tables);

  bool is_checkpoint() const { return checkpoint_ != nullptr; }
  /// The grid of the checkpoint, which there must be.
  const Grid& grid() const { return checkpoint_->header().grid; }
  bool has(const std::string& dataset) const;
  /// Modes that were not saved are set to zero. Collective.
  void get(const Communicator& ranks, const std::string& dataset, const ModeBlock& block) const;

 private:
  struct Copy {
    Layout layout;
    std::vector<Complex<double>> values;  ///< as in a ModeBlock of the whole layout
  };

  const Checkpoint* checkpoint_ = nullptr;
  std::map<std::string, Copy> copies_;
};

}  // namespace whorl
