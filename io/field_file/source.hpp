// FieldSource holds the keys that say where a field is stored and how it is laid out. A deck gives
// them with kind = "file", and `whorl compare` takes them for either of its files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/deck/codecs.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// The type of the numbers in a raw or a .npy file.
struct NumberType {
  char kind = 'f';  ///< as in numpy: 'f' is floating point, 'i' signed and 'u' unsigned
  int bytes = 8;
  bool is_big_endian = false;

  /// Takes numpy's spellings, such as "float32" and ">f4". Returns nothing for any other type.
  static std::optional<NumberType> parse(std::string_view text);
  std::string name() const;
};

/// These codecs convert the keys of a FieldSource to and from a deck's values.
namespace field_keys {

struct Paths {
  InputPath file;

  static std::string type() { return "a path, or a list of one for each component"; }
  std::vector<Path> read(const Value& value) const;
  static Value write(const std::vector<Path>& paths);
};

struct Datasets {
  static std::string type() { return "a name, or a list of one for each component"; }
  static std::vector<std::string> read(const Value& value);
  static Value write(const std::vector<std::string>& names);
};

struct AxisLetters {
  static std::string type() { return R"(letters out of x, y, z, c and t, such as "tzyxc")"; }
  static std::string read(const Value& value);
  static Value write(const std::string& letters) { return {letters}; }
};

struct Shape {
  static std::string type() { return "a list of up to 5 whole numbers above 0"; }
  static std::vector<int> read(const Value& value);
  static Value write(const std::vector<int>& shape);
};

struct Type {
  static std::string type() {
    return R"(numpy's name for a real type, such as "float32", "float64", ">f4" or "int16")";
  }
  static NumberType read(const Value& value);
  static Value write(const NumberType& number) { return {number.name()}; }
};

/// The codec for `endpoint`. The setting lists the axes whose last point repeats the first.
struct Endpoint {
  static std::string type() { return R"(true, false, or the axes that repeat, such as "xy")"; }
  static std::string read(const Value& value);
  static Value write(const std::string& letters);
};

}  // namespace field_keys

/// The files and the layout of a stored field. The layout keys have no defaults, so they do not
/// appear in a run's full deck unless they were given, and older runs can still be resumed.
struct FieldSource {
  std::vector<Path> paths;
  std::optional<std::vector<std::string>> datasets{};
  std::optional<std::string> axes{};
  std::optional<int> frame{};
  std::optional<std::vector<int>> shape{};
  std::optional<NumberType> type{};
  std::optional<std::string> endpoint{};
  std::optional<bool> uses_coordinates{};

  /// `others` says what else the path may name.
  void keys(auto& deck, const std::string& others = "") {
    deck.required(paths, "path",
                  "a checkpoint, a snapshot, or an HDF5, netCDF-4, .npy or raw file, of any "
                  "resolution" +
                      others,
                  field_keys::Paths{deck.input_path("path")});
    deck.if_given(datasets, "dataset",
                  "where the field is in an HDF5 or netCDF file; ux, uy, ... if not given",
                  field_keys::Datasets{});
    deck.if_given(axes, "axes",
                  "what each index runs along, with c for components and t for time; the file's "
                  "dimension names, or else zyx, if not given",
                  field_keys::AxisLetters{});
    deck.if_given(
        frame, "frame",
        "the index along t, counted from 0, or from the end if negative; the last if not given");
    deck.if_given(shape, "shape", "the shape of a raw file's array, as numpy would give it",
                  field_keys::Shape{});
    deck.if_given(type, "type", "the type of a raw file's numbers", field_keys::Type{});
    deck.if_given(endpoint, "endpoint", "whether the last point of each axis repeats the first",
                  field_keys::Endpoint{});
    deck.if_given(
        uses_coordinates, "coordinates",
        "whether to position the points by the file's coordinates; they are used if not given",
        Choice<bool>{{{"use", true}, {"ignore", false}}});
  }

  /// Returns the keys that were given, other than `path`, with their values.
  std::vector<std::pair<std::string, Value>> layout_keys() const;

  /// Returns the paths, for a message.
  std::string files() const;
};

}  // namespace whorl
