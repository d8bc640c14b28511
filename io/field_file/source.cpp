// This file reads and writes the values of the keys that describe a stored field.
#include "io/field_file/source.hpp"

#include <algorithm>
#include <bit>

#include "core/format.hpp"

namespace whorl {
namespace {

std::string_view word_for_kind(char kind) {
  if (kind == 'f') return "float";
  return kind == 'i' ? "int" : "uint";
}

/// Returns the items of a list with one for each component, or the value itself if it is no list.
Value::List per_component(const Value& value) {
  const auto* list = value.as<Value::List>();
  if (list == nullptr) return {value};
  if (list->empty() || list->size() > 3) throw Mismatch("a field has one to three components");
  return *list;
}

template <class Text>
Value text_or_list(const std::vector<Text>& texts) {
  Value::List list;
  for (const Text& text : texts) list.push_back({std::string(text)});
  return list.size() == 1 ? list.front() : Value{list};
}

std::string distinct_letters(const Value& value, std::string_view allowed) {
  const std::string letters = read_word(value);
  if (letters.empty() || letters.find_first_not_of(allowed) != std::string::npos) throw Mismatch();
  for (const char letter : allowed) {
    if (std::ranges::count(letters, letter) > 1) {
      throw Mismatch(fmt::format("{} comes twice", letter));
    }
  }
  return letters;
}

}  // namespace

std::optional<NumberType> NumberType::parse(std::string_view text) {
  bool is_big_endian = std::endian::native == std::endian::big;
  if (text.find_first_of("<>=|") == 0) {
    if (text[0] == '<' || text[0] == '>') is_big_endian = text[0] == '>';
    text.remove_prefix(1);
  }
  if (text == "single") text = "f4";
  if (text == "double") text = "f8";
  for (const char kind : {'f', 'i', 'u'}) {
    for (int bytes = kind == 'f' ? 4 : 1; bytes <= 8; bytes *= 2) {
      if (text == fmt::format("{}{}", kind, bytes) ||
          text == fmt::format("{}{}", word_for_kind(kind), 8 * bytes)) {
        return NumberType{kind, bytes, is_big_endian};
      }
    }
  }
  return std::nullopt;
}

std::string NumberType::name() const {
  if (is_big_endian == (std::endian::native == std::endian::big)) {
    return fmt::format("{}{}", word_for_kind(kind), 8 * bytes);
  }
  return fmt::format("{}{}{}", is_big_endian ? '>' : '<', kind, bytes);
}

namespace field_keys {

std::vector<Path> Paths::read(const Value& value) const {
  std::vector<Path> paths;
  for (const Value& item : per_component(value)) paths.push_back(file.read(item));
  return paths;
}

Value Paths::write(const std::vector<Path>& paths) { return text_or_list(paths); }

std::vector<std::string> Datasets::read(const Value& value) {
  constexpr std::size_t longest = 4096;
  std::vector<std::string> names;
  for (const Value& item : per_component(value)) {
    const auto* quoted = item.as<std::string>();
    names.push_back(quoted != nullptr ? *quoted : item.spelling);
    if (names.back().empty()) throw Mismatch();
    if (names.back().size() > longest) throw Mismatch("a name can have up to 4096 characters");
  }
  return names;
}

Value Datasets::write(const std::vector<std::string>& names) { return text_or_list(names); }

std::string AxisLetters::read(const Value& value) {
  const std::string letters = distinct_letters(value, "xyzct");
  if (letters.find_first_of("xyz") == std::string::npos) throw Mismatch("it has no x, y or z");
  return letters;
}

std::vector<int> Shape::read(const Value& value) {
  const auto* list = value.as<Value::List>();
  if (list == nullptr || list->empty() || list->size() > 5) throw Mismatch();
  std::vector<int> shape;
  for (const Value& item : *list) shape.push_back(Codec<int>::read(item));
  if (std::ranges::min(shape) < 1) throw Mismatch();
  return shape;
}

Value Shape::write(const std::vector<int>& shape) {
  Value::List list;
  for (const int size : shape) list.push_back(Codec<int>::write(size));
  return {list};
}

NumberType Type::read(const Value& value) {
  if (const auto number = NumberType::parse(read_word(value))) return *number;
  throw Mismatch();
}

std::string Endpoint::read(const Value& value) {
  const auto* flag = value.as<bool>();
  if (flag != nullptr ? *flag : read_word(value) == "true") return "xyz";
  if (flag != nullptr || read_word(value) == "false") return "";
  std::string letters = distinct_letters(value, "xyz");
  std::ranges::sort(letters);
  return letters;
}

Value Endpoint::write(const std::string& letters) {
  return letters.empty() || letters == "xyz" ? Value{!letters.empty()} : Value{letters};
}

}  // namespace field_keys

std::vector<std::pair<std::string, Value>> FieldSource::layout_keys() const {
  std::vector<std::pair<std::string, Value>> given;
  if (datasets) given.emplace_back("dataset", field_keys::Datasets::write(*datasets));
  if (axes) given.emplace_back("axes", field_keys::AxisLetters::write(*axes));
  if (frame) given.emplace_back("frame", Codec<int>::write(*frame));
  if (shape) given.emplace_back("shape", field_keys::Shape::write(*shape));
  if (type) given.emplace_back("type", field_keys::Type::write(*type));
  if (endpoint) given.emplace_back("endpoint", field_keys::Endpoint::write(*endpoint));
  if (uses_coordinates) {
    given.emplace_back("coordinates", Value{std::string(*uses_coordinates ? "use" : "ignore")});
  }
  return given;
}

std::string FieldSource::files() const { return listed({paths.begin(), paths.end()}, "and"); }

}  // namespace whorl
