// This file implements the formatting and string helpers that messages use.
#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>

#include "core/format.hpp"

namespace whorl {

std::string dimensions(Vec3<int> n) { return fmt::format("{} x {} x {}", n[0], n[1], n[2]); }

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string readable_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units.at(unit));
}

std::string readable_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  if (!(seconds < 1e9)) return "decades";
  const Index whole = std::llround(seconds);
  const Index minutes = whole / 60;
  const Index hours = minutes / 60;
  if (minutes == 0) return fmt::format("{} s", whole);
  if (hours == 0) return fmt::format("{} min {:02} s", minutes, whole % 60);
  if (hours < 48) return fmt::format("{} h {:02} min", hours, minutes % 60);
  return fmt::format("{} d {:02} h", hours / 24, hours % 24);
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    text += items[i];
  }
  return text;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(space) + 1);
  return text.substr(std::min(text.find_first_not_of(space), text.size()));
}

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

}  // namespace whorl
