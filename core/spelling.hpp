// These functions find the word that a misspelt one was meant to be.
#pragma once

#include <span>
#include <string_view>

namespace whorl {

/// Returns the fewest insertions, deletions and replacements that turn one word into the other.
int edit_distance(std::string_view a, std::string_view b);

/// Returns the word that `typed` is most like, or "" if none is close. Case counts for nothing.
std::string_view nearest_word(std::string_view typed, std::span<const std::string_view> words);

}  // namespace whorl
