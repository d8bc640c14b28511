// This file matches an array's indices with axes, using the key `axes` or the dimension names.
#include "io/field_file/axes.hpp"

#include <algorithm>
#include <string_view>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

char axis_of_word(std::string_view word) {
  if (is_among(word, {"t", "time", "times", "frame", "step"})) return 't';
  if (is_among(word, {"c", "comp", "component", "components", "direction", "vector"})) return 'c';
  if (is_among(word, {"lon", "longitude"})) return 'x';
  if (is_among(word, {"lat", "latitude"})) return 'y';
  if (is_among(word, {"nx", "ny", "nz"})) return word[1];
  if (word.find_first_of("xyz") != 0) return '?';
  // Codes with staggered grids add a letter for the centres or the faces of cells: xc, xf, xu.
  const std::string_view rest = word.substr(1);
  const bool is_staggered = rest.size() == 1 && rest.find_first_of("xyz") != 0;
  return is_staggered || is_among(rest, {"", "coor", "coord", "dim", "axis"}) ? word[0] : '?';
}

/// Returns the array's dimensions in the order of numpy's indices.
std::vector<Dimension> dimensions_as_numbered(const StoredArray& array) {
  std::vector<Dimension> dimensions = array.dimensions();
  if (array.is_in_fortran_order()) std::ranges::reverse(dimensions);
  return dimensions;
}

/// Returns whether `letters` keeps every letter of `named` that is not '?'.
bool agrees_with(const std::string& named, const std::string& letters) {
  return std::ranges::equal(named, letters, [](char a, char b) { return a == '?' || a == b; });
}

/// Returns the conventional order of `count` spatial axes, such as "zyx", or "" if there is none.
std::string usual_order(std::size_t count, const std::optional<Vec3<int>>& grid) {
  if (count == 3) return "zyx";
  std::string varying;
  for (const int axis : {2, 1, 0}) {
    if (grid ? (*grid)[axis] > 1 : axis < 2) varying += "xyz"[axis];
  }
  return varying.size() == count ? varying : "";
}

/// Assigns axes to the indices marked '?' in `named`. Returns nothing if that would take more of a
/// guess than assuming the conventional order.
std::optional<ArrayAxes> complete_axes(const std::vector<Dimension>& dimensions, std::string named,
                                       const std::optional<Vec3<int>>& grid) {
  const auto count = [&](std::string_view letters) {
    return std::ranges::count_if(named,
                                 [&](char c) { return letters.find(c) != std::string_view::npos; });
  };
  for (const char letter : {'x', 'y', 'z', 'c', 't'}) {
    if (std::ranges::count(named, letter) > 1) return std::nullopt;
  }
  // Some codes, such as Dedalus, name every index except the one for the components.
  if (const std::size_t open = named.find('?'); count("?") == 1 && count("c") == 0) {
    const bool is_plane = count("xyz") == 2 && (!grid || !usual_order(2, grid).empty());
    const Dimension& last = dimensions[open];
    const bool suits = last.name.empty() && (last.size == 2 || last.size == 3);
    if (suits && (count("xyz") == 3 || is_plane)) named[open] = 'c';
  }
  if (count("?") == 0) {
    return count("xyz") > 0 ? std::optional(ArrayAxes{named, false}) : std::nullopt;
  }

  std::string unused = usual_order(count("xyz?"), grid);
  std::erase_if(unused, [&](char letter) { return named.find(letter) != std::string::npos; });
  if (std::ssize(unused) != count("?")) return std::nullopt;
  for (const char letter : unused) named[named.find('?')] = letter;
  return ArrayAxes{named, unused.size() > 1};
}

}  // namespace

char axis_named(const std::string& name) {
  const std::string lower = lower_case(name);
  for (std::size_t start = 0; start < lower.size();) {
    const std::size_t end =
        std::min(lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz", start), lower.size());
    const char axis = axis_of_word(std::string_view(lower).substr(start, end - start));
    // x1, x2 and x3 are three different axes.
    if (axis != '?' && lower.find_first_of("0123456789", end) != end) return axis;
    start = end + 1;
  }
  return '?';
}

std::optional<ArrayAxes> axes_if_clear(const StoredArray& array,
                                       const std::optional<std::string>& given,
                                       const std::optional<Vec3<int>>& grid) {
  const std::vector<Dimension> dimensions = dimensions_as_numbered(array);
  std::string named;
  for (const Dimension& dimension : dimensions) named += dimension.axis;

  if (!given) return complete_axes(dimensions, named, grid);
  if (given->size() != named.size()) return std::nullopt;
  if (agrees_with(named, *given)) return ArrayAxes{*given, false};
  return ArrayAxes{
      *given, false,
      fmt::format(R"({}, but it is read as axes = "{}" says)", describe_shape(array), *given)};
}

ArrayAxes find_axes(const StoredArray& array, const std::optional<std::string>& given,
                    const std::optional<Vec3<int>>& grid) {
  if (const auto axes = axes_if_clear(array, given, grid)) return *axes;
  constexpr std::size_t most_indices = 5;
  if (array.dimensions().size() > most_indices) {
    throw Failure("{}, and a field has up to {} indices", describe_shape(array), most_indices);
  }
  throw Failure(
      "{}; `axes` must have a letter for each index (x, y, z, c for components or t for time), as "
      "in axes = \"{}\"",
      describe_shape(array), example_of_axes(array));
}

std::string describe_shape(const StoredArray& array) {
  std::vector<std::string> sizes;
  for (const Dimension& dimension : dimensions_as_numbered(array)) {
    sizes.push_back(
        fmt::format("{}{}{}", dimension.name, dimension.name.empty() ? "" : ": ", dimension.size));
  }
  return fmt::format("{} has the shape ({})", array.label(), fmt::join(sizes, ", "));
}

std::string example_of_axes(const StoredArray& array) {
  const std::vector<Dimension> dimensions = dimensions_as_numbered(array);
  std::string letters;
  const auto lacks = [&](char letter) { return letters.find(letter) == std::string::npos; };
  for (const Dimension& dimension : dimensions) {
    letters += lacks(dimension.axis) ? dimension.axis : '?';
  }
  for (const int size : {3, 2}) {
    for (std::size_t i = letters.size(); i-- > 0 && lacks('c');) {
      if (letters.size() > 2 && letters[i] == '?' && dimensions[i].size == size) letters[i] = 'c';
    }
  }
  for (const char letter : {'x', 'y', 'z', 't', 'c'}) {
    if (lacks(letter) && !lacks('?')) letters[letters.rfind('?')] = letter;
  }
  return letters;
}

}  // namespace whorl
