// This file writes and verifies datasets that have one row for each particle. Every rank holds some
// consecutive rows, and writes them directly at their offset in the file.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/streams.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl::shared_file {

/// Creates the datasets, on the root, while the file is being laid out.
void create_rows(const hdf5::File& file, const std::vector<RowSource>& sources);

/// Fills those datasets and stores their checksums. The file must be closed. Collective.
void write_rows(const Communicator& ranks, const Path& path, const std::vector<RowSource>& sources);

/// One rank's part in verifying such a dataset.
struct RowChecksum {
  Hash share = 0;     ///< of the rows that this rank has read
  Hash expected = 0;  ///< of all rows, as the file states it

  /// Reads this rank's rows, without a message to the others.
  static RowChecksum read(const Communicator& ranks, const hdf5::Dataset& dataset);
  /// Collective.
  bool matches(const Communicator& ranks) const { return !ranks.any(ranks.sum(share) != expected); }
};

}  // namespace whorl::shared_file
