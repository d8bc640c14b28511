#pragma once

#include <string>
#include <string_view>

#include "io/file/files.hpp"

namespace whorl {

/// A file that a person wrote, such as "a deck", without a byte-order mark. A line that ends in a
/// carriage return alone gets a line feed. Throws BadInput if it cannot be read, is too large,
/// or is HDF5 or UTF-16.
std::string read_text_file(const Path& path, const char* what, int most_mebibytes);

/// In place of the no-break spaces that come with text from the web.
std::string with_plain_spaces(std::string_view text);

}  // namespace whorl
