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

/// Returns this rank's contribution to the checksum of such a dataset.
Hash checksum_of_rows(const Communicator& ranks, const hdf5::Dataset& dataset);

}  // namespace whorl::shared_file
