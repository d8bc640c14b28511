// These functions format numbers and lists for messages, and do simple work on strings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/portable.hpp"

namespace whorl {

/// Formats a grid's size, as in "64 x 32 x 32".
std::string dimensions(Vec3<int> n);

/// Formats a count with its noun, as in "1 rank" or "4 ranks".
std::string counted(Index count, std::string_view noun);

/// Formats a size in powers of 1000, as in "5.83 GB".
std::string readable_bytes(double bytes);

/// Formats a duration, as in "0.42 s", "3 min 20 s", "2 h 05 min" or "3 d 04 h".
std::string readable_duration(double seconds);

/// Joins items into a list, as in "a, b or c".
std::string listed(const std::vector<std::string>& items, std::string_view conjunction);

std::vector<std::string> lines_of(const std::string& text);

std::string lower_case(std::string_view text);

/// Returns the text without the white space at either end.
std::string_view trimmed(std::string_view text);

}  // namespace whorl
