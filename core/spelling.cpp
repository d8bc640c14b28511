// This file measures how far apart two words are.
#include "core/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace whorl {

int edit_distance(std::string_view a, std::string_view b) {
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    int diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const int replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view nearest_word(std::string_view typed, std::span<const std::string_view> words) {
  const std::string lower = lower_case(typed);
  // A short word must match more closely, since a few edits turn it into any other.
  int least = std::min(static_cast<int>(typed.size() + 1) / 3, 3) + 1;
  std::string_view nearest;
  for (const std::string_view word : words) {
    if (std::abs(std::ssize(word) - std::ssize(typed)) >= least) continue;
    const std::string other = lower_case(word);
    const bool is_shuffled = other != lower && std::ranges::is_permutation(other, lower);
    const int distance = is_shuffled ? 1 : edit_distance(lower, other);
    if (distance >= least) continue;
    least = distance;
    nearest = word;
  }
  return nearest;
}

}  // namespace whorl
