// These are the limits on the size of formulas. They are far above what any equation needs, and low
// enough that a deck is read or refused at once.
#pragma once

#include <cstddef>

namespace whorl::formula::limits {

inline constexpr std::size_t length = 16000;  ///< characters in one formula
/// Levels of parentheses, signs and exponents. Only these make the parser recurse.
inline constexpr int depth = 256;
inline constexpr std::size_t name_length = 32;
inline constexpr std::size_t parameters = 1000;
inline constexpr std::size_t definitions = 1000;
inline constexpr std::size_t fields = 32;  ///< in [fields]

}  // namespace whorl::formula::limits
