// This file makes pseudo-random numbers by hashing. Each number is a function of a key alone, so it
// does not depend on which rank or thread asks for it, or in which order.
#pragma once

namespace whorl {

using Hash = unsigned long long;

/// 2^64 divided by the golden ratio. Its multiples, modulo 2^64, lie far apart.
inline constexpr Hash golden_gamma = 0x9e3779b97f4a7c15ULL;

/// Scrambles 64 bits, one to one, so that each input bit affects all output bits. The constants are
/// those of SplitMix64 (Steele, Lea and Flood 2014; Stafford's variant 13).
constexpr Hash mix(Hash bits) {
  bits += golden_gamma;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

template <class... Integers>
constexpr Hash hash_of(Integers... keys) {
  Hash hash = 0;
  ((hash = mix(hash ^ static_cast<Hash>(keys))), ...);
  return hash;
}

template <class Text>
constexpr Hash hash_of_text(const Text& text) {
  Hash hash = 0;
  for (const char c : text) hash = mix(hash ^ static_cast<unsigned char>(c));
  return hash;
}

/// Maps a hash to a number that is uniformly distributed in [-1, 1).
constexpr double uniform(Hash hash) { return static_cast<double>(hash >> 11U) * 0x1p-52 - 1; }

/// Returns +1 or -1, according to one of the hash's 64 bits.
constexpr double random_sign(Hash hash, int bit) {
  return ((hash >> static_cast<unsigned>(bit)) & 1U) != 0 ? 1 : -1;
}

}  // namespace whorl
