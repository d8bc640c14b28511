// These are the limits on a deck's size. They are far above what any run needs, and low enough that
// a deck is read or refused at once.
#pragma once

#include <cstddef>

namespace whorl::deck_limits {

inline constexpr int mebibytes = 1;
inline constexpr std::size_t keys = 4096;
inline constexpr std::size_t tables = 256;
inline constexpr std::size_t key_length = 256;  ///< characters, including the names of its tables
inline constexpr int nesting = 16;              ///< levels of tables and lists
/// The limit on dots in the whole text. toml++ recurses once for each dot in a key, and could
/// overflow the stack before the nesting can be checked.
inline constexpr std::ptrdiff_t dots = 10000;

}  // namespace whorl::deck_limits
