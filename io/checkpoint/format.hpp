// This file defines the layout of a checkpoint file, which the writer and the reader share.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "io/checkpoint/checkpoint.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl::checkpoint_format {

inline constexpr Index version = 1;

/// Returns the shape [mz][my][mx] of the dataset that holds the modes up to `cut`.
hdf5::Shape shape_of(Vec3<int> cut);
Vec3<int> cut_of(hdf5::Shape shape);

/// Returns where a block's modes lie in a dataset with the modes up to `cut`, as one box for each
/// combination of the signs of mz and my. Modes beyond the cut are left out.
std::array<hdf5::Box, 4> boxes_of(const ModeBlock& block, Vec3<int> cut);

/// Elements that are consecutive in a field's dataset, starting at the element `first`.
struct Run {
  hsize_t first;
  std::span<const Complex<double>> values;

  /// Returns this run's contribution to the field's checksum. Contributions can be added in any
  /// order, so the checksum does not depend on the number of ranks.
  Hash checksum() const;
};

/// Splits a block into runs that are contiguous in a dataset with the cut of the block's layout.
std::vector<Run> runs_of(const ModeBlock& block);

/// Writes the header and creates the datasets. The fields' values and checksums are written later.
void write_header(const hdf5::File& file, const CheckpointHeader& header,
                  const std::vector<StoredField>& fields);

/// Returns the file's format version, or nothing if the file is not a checkpoint.
std::optional<Index> version_of(const hdf5::File& file);

/// Throws Failure, with the cause, if the header is incomplete or invalid.
CheckpointHeader read_header(const hdf5::File& file);

/// Returns the names of the datasets that hold the state of the forces.
std::vector<std::string> force_tables(const hdf5::File& file);

hdf5::Dataset field(const hdf5::File& file, const std::string& component);

}  // namespace whorl::checkpoint_format
