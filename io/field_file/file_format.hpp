// This file tells the format of a field's file from its first bytes, never from its name.
#pragma once

#include "io/field_file/source.hpp"

namespace whorl {

/// A netCDF-4 file is an HDF5 file, so it counts as `hdf5`.
enum class FileFormat { checkpoint, hdf5, npy, raw };

/// Returns the format of the source's files. Throws Failure, with the remedy, if it is not one of
/// these, if the files differ in it, or if a key was given that does not apply to it.
FileFormat format_of(const FieldSource& source);

/// Returns whether whorl wrote this HDF5 file. Returns false if the file cannot be read.
bool is_written_by_whorl(const Path& path);

}  // namespace whorl
