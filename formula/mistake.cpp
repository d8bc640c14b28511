// Shows the place of a mistake in a formula's text.
#include "formula/mistake.hpp"

#include <algorithm>

namespace whorl::formula {

std::string Mistake::shown_in(std::string_view text) const {
  if (!offset_) return what();
  constexpr std::size_t reach = 60;  // bytes on either side of the place
  const auto continues_character = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
  };

  // A mistake at the very end belongs after the last word, and not on an empty line below it.
  const std::size_t place = std::min(*offset_, text.find_last_not_of(" \t\r\n") + 1);
  const std::size_t line_start = text.substr(0, place).rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find('\n', place), text.size());
  std::size_t first = place - std::min(place - line_start, reach);
  std::size_t end = std::min(line_end, place + reach);
  while (first < place && continues_character(text[first])) ++first;
  while (end < line_end && continues_character(text[end])) ++end;

  std::string line = first > line_start ? "..." : "";
  line += text.substr(first, place - first);
  const std::size_t column = line.size() - std::ranges::count_if(line, continues_character);
  line += text.substr(place, end - place);
  if (end < line_end) line += "...";
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return fmt::format("{}\n    {}\n    {}^", what(), line, std::string(column, ' '));
}

}  // namespace whorl::formula
