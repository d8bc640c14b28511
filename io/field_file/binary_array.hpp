// This file opens raw files and numpy's .npy files, which both hold one plain array.
#pragma once

#include <memory>
#include <string_view>

#include "io/field_file/source.hpp"
#include "io/field_file/stored_array.hpp"

namespace whorl {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

std::unique_ptr<StoredArray> open_npy(const Path& path);

/// The file must hold exactly the array, with its last index running fastest.
std::unique_ptr<StoredArray> open_raw(const Path& path, const std::vector<int>& shape,
                                      NumberType type);

}  // namespace whorl
