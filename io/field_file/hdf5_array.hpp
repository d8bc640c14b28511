// This file opens a dataset of an HDF5 or a netCDF-4 file as an array of real numbers.
#pragma once

#include <memory>

#include "io/field_file/stored_array.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// The dataset must exist, and hold real numbers.
std::unique_ptr<StoredArray> open_dataset(const Path& path, const std::string& name);

}  // namespace whorl
