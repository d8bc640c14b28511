// This file tells the format of a field's file from its first bytes, never from its name.
#pragma once

#include "io/field_file/source.hpp"

namespace whorl {

/// netCDF-4 is HDF5.
enum class FileFormat { checkpoint, hdf5, npy, raw };

/// Returns the format of the source's files. Throws Failure, with the remedy, if it is not one of
/// these, if the files differ in it, or if a key was given that does not apply to it.
FileFormat format_of(const FieldSource& source);

/// Returns false also for a file that cannot be read.
bool is_written_by_whorl(const Path& path);

}  // namespace whorl
