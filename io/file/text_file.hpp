// These functions read the text files that users write, such as decks and tables of spectra.
#pragma once

#include <string>
#include <string_view>

#include "io/file/files.hpp"

namespace whorl {

/// Reads a text file, removes any byte-order mark, and turns lone carriage returns into line feeds.
/// `what` describes the file in messages, as in "a deck". Throws BadInput if the file cannot be
/// read, is too large, or is HDF5 or UTF-16.
std::string read_text_file(const Path& path, const char* what, int most_mebibytes);

/// Replaces no-break spaces, which come with text copied from the web, with ordinary spaces.
std::string with_plain_spaces(std::string_view text);

}  // namespace whorl
