// These classes wrap HDF5's C interface, and own its handles. Every error is a Failure that gives
// the cause in one line; the caller adds the name of the file.
#pragma once

#include <hdf5.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/communicator.hpp"
#include "core/handle.hpp"
#include "core/layout.hpp"
#include "core/portable.hpp"
#include "core/precision.hpp"
#include "io/file/files.hpp"

namespace whorl::hdf5 {

using Id = Handle<hid_t, H5Idec_ref>;
using Shape = Vec3<hsize_t>;

/// Part of a three-dimensional dataset.
struct Box {
  Shape first, count;
  Shape stride{1, 1, 1};  ///< from one index of the box to the next

  static Box of(Range z, Range y, Range x) {
    return {convert<hsize_t>(Vec3<int>{z.first, y.first, x.first}),
            convert<hsize_t>(Vec3<int>{z.count, y.count, x.count})};
  }

  hsize_t size() const { return count[0] * count[1] * count[2]; }
};

/// A file, a group or a dataset.
class Object {
 public:
  explicit Object(Id id) : id_(std::move(id)) {}

  void set(const std::string& attribute, std::span<const double> values) const;
  void set(const std::string& attribute, std::span<const Index> values) const;
  void set(const std::string& attribute, double value) const { set(attribute, {&value, 1}); }
  void set(const std::string& attribute, Index value) const { set(attribute, {&value, 1}); }
  void set(const std::string& attribute, Hash value) const;
  void set(const std::string& attribute, const std::string& text) const;

  bool has_attribute(const std::string& attribute) const;
  std::vector<std::string> attributes() const;
  /// Reads an attribute of exactly N numbers, or throws. T is double, Index or Hash.
  template <class T, int N = 1>
  Array<T, N> numbers(const std::string& attribute) const {
    Array<T, N> values{};
    get(attribute, std::span<T>(values));
    return values;
  }
  template <class T>
  T number(const std::string& attribute) const {
    return numbers<T>(attribute)[0];
  }
  std::string text(const std::string& attribute) const;
  /// Returns all the numbers in an attribute, or none if there is no such attribute.
  std::vector<double> number_list(const std::string& attribute) const;
  /// Returns "" unless the attribute exists and is one string.
  std::string text_if_any(const std::string& attribute) const;

  /// Returns the object's path in its file.
  std::string name() const;

 protected:
  hid_t id() const { return id_.get(); }
  Id& owner() { return id_; }

 private:
  template <class T>
  void get(const std::string& attribute, std::span<T> values) const;

  Id id_;
};

class File;

/// The type of a dataset's elements.
struct ElementType {
  enum class Kind { floating, signed_integer, unsigned_integer, other };

  Kind kind;
  std::size_t bytes;
};

/// An HDF5 dataset. The functions that take boxes refuse to transfer more than one piece or one row
/// at a time; see core/pieces.hpp.
class Dataset : public Object {
 public:
  using Object::Object;

  /// Returns whether the dataset is three-dimensional and holds real numbers of any type.
  bool is_real_field() const;
  /// Returns whether the dataset is a real field whose sizes are valid for a grid.
  bool is_grid_of_reals() const;

  ElementType element_type() const;
  /// Returns the size along each index, for a dataset of any rank.
  std::vector<hsize_t> extent() const;
  /// Reads real numbers of any type from a block, which has a range for each index.
  void read(std::span<const Range> block, std::span<double> values) const;
  /// Returns the value that the writer chose for unwritten elements, if it chose one.
  std::optional<double> fill_value() const;
  bool is_virtual() const;

  /// Throws unless every element of the block was written and can still be found. HDF5 itself
  /// reads the others as the fill value, and reports no error. Returns the source files of a
  /// virtual dataset: while they stay open, HDF5 cannot run out of descriptors for them.
  std::vector<File> require_stored(std::span<const Range> block) const;

  /// Returns the label of an index, or "" if it has none.
  std::string label(int index) const;
  /// Returns the first dimension scale attached to an index. netCDF-4 keeps coordinates in these.
  std::optional<Dataset> scale(int index) const;

  /// Returns the shape of a three-dimensional dataset, real or complex.
  Shape shape() const;
  Precision precision() const;
  /// Writes collectively. `values` are the boxes' elements, in the order that they have in the
  /// file.
  void write(std::span<const Box> boxes, std::span<const Complex<double>> values) const;
  void read(std::span<const Box> boxes, std::span<Complex<double>> values) const;

  /// Returns the text of a dataset that holds a single string.
  std::string contents() const;
  /// Returns one string of a list, or "" if the dataset is not a list of strings.
  std::string string_at(int position) const;

  /// Returns the position of the first element, in bytes from the start of the file.
  Index offset() const;

 private:
  friend class Group;
  friend class StorageCheck;
};

/// A member of a group.
struct Link {
  std::string name;
  std::string target;  ///< where a soft or external link leads; empty for an ordinary member
};

class Group : public Object {
 public:
  using Object::Object;

  Group create_group(const std::string& name) const;
  /// Creates a complex dataset. Its space in the file is allocated at once, but not filled.
  Dataset create_complex(const std::string& name, Shape shape, Precision precision) const;
  /// Creates a real dataset, allocated like a complex one. `scales` are attached to its axes,
  /// slowest first, and their lengths give its shape.
  Dataset create_real(const std::string& name, std::span<const Dataset> scales,
                      Precision precision) const;
  /// Creates a dataset of doubles, allocated likewise.
  Dataset create_doubles(const std::string& name, std::span<const hsize_t> shape) const;
  /// Creates a dimension scale, which holds the coordinates along an axis.
  Dataset create_scale(const std::string& name, std::span<const double> values) const;
  /// Creates a dataset for text, which unlike an attribute may have any length.
  Dataset create_text(const std::string& name, const std::string& text) const;

  /// Returns the group's members, sorted by name.
  std::vector<Link> links() const;
  /// Returns the names of the group's datasets, leaving out soft and external links.
  std::vector<std::string> datasets() const;
  /// Returns whether the group has this member. The name may be a path through other groups. A link
  /// counts even if its target is missing.
  bool has(const std::string& name) const;
  /// These follow links, and throw if a link's target is missing.
  bool is_group(const std::string& name) const;
  bool is_dataset(const std::string& name) const;
  Group group(const std::string& name) const;
  Dataset dataset(const std::string& name) const;
};

class File : public Group {
 public:
  using Group::Group;

  /// Creates a file in the format of HDF5 1.8, whose metadata have checksums.
  static File create(const Path& path);
  static File open_to_read(const Path& path);
  /// Reads through a small buffer, for arrays in which the wanted values lie between others.
  static File open_to_read_buffered(const Path& path);
  static File open_to_write(const Path& path);
  /// Opens a file on all ranks for collective writing. It requires `is_parallel()`.
  static File open_to_write(const Path& path, const Communicator& ranks);

  /// Closes the file. Unlike the destructor, this throws if closing fails.
  void close();
};

/// Returns whether a file that can be read has HDF5's signature.
bool has_signature(const Path& path);

void start();
bool is_parallel();
std::string library();

}  // namespace whorl::hdf5
