// A codec carries a setting to and from a deck:
//
//   std::string type() const;        what a value must be, to follow "must be"
//   T read(const Value&) const;      throws Mismatch if the value is something else
//   Value write(const T&) const;
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "io/deck/cadence.hpp"
#include "io/deck/value.hpp"

namespace whorl {

/// The value is not of the codec's type. The message, if there is one, says more.
class Mismatch : public std::runtime_error {
 public:
  explicit Mismatch(const std::string& detail = "") : runtime_error(detail) {}
};

/// The codec that a type has unless its key names another.
template <class T>
struct Codec;

template <>
struct Codec<double> {
  static std::string type() { return "a number"; }
  /// A string is a constant formula.
  static double read(const Value& value);
  static Value write(double number);
};

/// Takes 128.0 and 1e6 too.
Index read_whole_number(const Value& value, Index largest);

template <std::signed_integral T>
struct Codec<T> {
  static std::string type() { return "a whole number"; }
  static T read(const Value& value) {
    return static_cast<T>(read_whole_number(value, std::numeric_limits<T>::max()));
  }
  static Value write(T number) { return {Index{number}}; }
};

template <>
struct Codec<std::filesystem::path> {
  static std::string type() { return "a path"; }
  static std::filesystem::path read(const Value& value);
  static Value write(const std::filesystem::path& path) { return {path.string()}; }
};

template <>
struct Codec<Cadence> {
  static std::string type();
  static Cadence read(const Value& value);
  static Value write(Cadence cadence);
};

/// A file to read, made absolute.
struct InputPath : Codec<std::filesystem::path> {
  std::filesystem::path base;
  bool must_exist;

  std::filesystem::path read(const Value& value) const;
};

struct FormulaOrFile {
  std::string text;
  bool is_file = false;
};

struct FormulaOrFileCodec {
  std::string variable;
  InputPath file;

  std::string type() const { return "a formula in " + variable + ", or the path of a table"; }
  FormulaOrFile read(const Value& value) const;
  static Value write(const FormulaOrFile& source) { return {source.text}; }
};

/// In seconds.
struct WallTime {
  static std::string type() {
    return R"(a wall time, such as "90 s", "30 min", "12 h", "12:00:00" or "2-00:00:00")";
  }
  static double read(const Value& value);
  static Value write(double seconds) {
    return Codec<Cadence>::write({Cadence::Unit::wall, seconds});
  }
};

template <class T, int N>
struct Codec<Array<T, N>> {
  static std::string type() {
    return "a list of " + std::to_string(N) + ", each " + Codec<T>::type();
  }

  static Array<T, N> read(const Value& value) {
    const auto* list = value.as<Value::List>();
    if (list == nullptr || list->size() != N) throw Mismatch();
    Array<T, N> items{};
    std::ranges::transform(*list, items.begin(), Codec<T>::read);
    return items;
  }

  static Value write(const Array<T, N>& items) {
    Value::List list;
    for (const T& item : items) list.push_back(Codec<T>::write(item));
    return {list};
  }
};

/// One value for all three axes, or one for each.
template <class T>
struct PerAxis : Codec<Vec3<T>> {
  static std::string type() { return Codec<T>::type() + ", or three as [x, y, z]"; }

  static Vec3<T> read(const Value& value) {
    if (value.as<Value::List>() != nullptr) return Codec<Vec3<T>>::read(value);
    const T all = Codec<T>::read(value);
    return {all, all, all};
  }
};

/// A string in lower case, or "" if the value is no string.
std::string read_word(const Value& value);

/// One of a few words, in any case.
template <class T>
struct Choice {
  std::vector<std::pair<std::string, T>> options;

  std::string type() const {
    std::vector<std::string> words;
    for (const auto& option : options) words.push_back(to_text({option.first}));
    return listed(words, "or");
  }

  T read(const Value& value) const {
    const auto found =
        std::ranges::find(options, read_word(value), &std::pair<std::string, T>::first);
    if (found == options.end()) throw Mismatch();
    return found->second;
  }

  Value write(const T& chosen) const {
    return {std::ranges::find(options, chosen, &std::pair<std::string, T>::second)->first};
  }
};

/// The text of a formula for each component of a field.
struct Formulas {
  int components;
  std::vector<std::string> variables;

  std::string type() const;
  std::vector<std::string> read(const Value& value) const;
  static Value write(const std::vector<std::string>& texts);
};

}  // namespace whorl
