// A codec converts between a deck's value and a setting of the C++ type T. It has three members:
//
//   std::string type() const;        describes valid values; follows "must be" in messages
//   T read(const Value&) const;      throws Mismatch if the value is not valid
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
#include "io/deck/formula.hpp"
#include "io/deck/value.hpp"

namespace whorl {

/// Thrown when a value does not have the codec's type. The message is optional, and gives details.
class Mismatch : public std::runtime_error {
 public:
  explicit Mismatch(const std::string& detail = "", bool follows = false)
      : runtime_error(detail), is_consequence(follows) {}

  bool is_consequence;  ///< whether it only follows from a mistake in another key
};

/// The default codec for the type T. A key's declaration may name another.
template <class T>
struct Codec;

template <>
struct Codec<double> {
  static std::string type() { return "a number"; }
  /// Also accepts a string with a constant formula, such as "1/1600" or "1/Re".
  static double read(const Value& value);
  static Value write(double number);
};

/// Reads an integer, which may also be written as 128.0 or 1e6.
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

/// The codec for a file to read. It makes the path absolute, relative to `base`.
struct InputPath : Codec<std::filesystem::path> {
  std::filesystem::path base;
  bool must_exist;

  std::filesystem::path read(const Value& value) const;
};

/// For a file, `text` is the path.
struct FormulaOrFile : Formula {
  bool is_file = false;
};

struct FormulaOrFileCodec {
  InputPath file;

  static std::string type() { return "a formula in k, or the path of a table"; }
  FormulaOrFile read(const Value& value) const;
  static Value write(const FormulaOrFile& source) { return {source.text}; }
};

/// The codec for a span of wall time, which the setting holds in seconds.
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

/// The codec for a key that takes one value for all three axes, or a list of one for each.
template <class T>
struct PerAxis : Codec<Vec3<T>> {
  static std::string type() { return Codec<T>::type() + ", or three as [x, y, z]"; }

  static Vec3<T> read(const Value& value) {
    if (value.as<Value::List>() != nullptr) return Codec<Vec3<T>>::read(value);
    const T all = Codec<T>::read(value);
    return {all, all, all};
  }
};

/// Returns a string value trimmed and in lower case, or "" if the value is not a string.
std::string read_word(const Value& value);

/// The codec for a choice among a few words. Upper and lower case are both accepted.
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

/// The codec for a field in x, y and z: a formula for each component, or one for them all.
struct FieldFormulas {
  int components;

  std::string type() const;
  std::vector<Formula> read(const Value& value) const;
  static Value write(const std::vector<Formula>& formulas);
};

/// The codec for a formula in t.
struct Envelope {
  static std::string type() { return "a formula in t"; }
  static Formula read(const Value& value);
  static Value write(const Formula& envelope) { return {envelope.text}; }
};

/// The codec for a formula that is checked later, once all names are known. A list of three becomes
/// vector(a, b, c).
struct FormulaText {
  static std::string type() { return "a formula"; }
  static std::string read(const Value& value);
  static Value write(const std::string& text) { return {text}; }
};

}  // namespace whorl
