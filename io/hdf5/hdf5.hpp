// HDF5's C interface behind owners. Whatever goes wrong is a Failure that gives the cause in one
// line; the caller adds which file it was.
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
  /// T is double, Index or Hash. Throws unless there are exactly N.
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

/// It refuses to move more of a field at once than a piece, or a row. See core/pieces.hpp.
class Dataset : public Object {
 public:
  using Object::Object;

  /// Whether it holds real numbers, of any type, in three dimensions.
  bool is_real_field() const;
  /// And whether those could be the points of a grid.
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

  /// Of a field, real or complex.
  Shape shape() const;
  Precision precision() const;
  /// `values` are the boxes' elements, in the order that they have in the file. Collective.
  void write(std::span<const Box> boxes, std::span<const Complex<double>> values) const;
  void read(std::span<const Box> boxes, std::span<Complex<double>> values) const;

  /// Of one string.
  std::string contents() const;
  /// Returns one string of a list, or "" if the dataset is no list of strings.
  std::string string_at(int position) const;

  /// Of its first element, in bytes from the start of the file.
  Index offset() const;

 private:
  friend class Group;
  friend class StorageCheck;
};

/// A member of a group.
struct Link {
  std::string name;
  std::string target;  ///< of a soft or an external link; empty for an ordinary member
};

class Group : public Object {
 public:
  using Object::Object;

  Group create_group(const std::string& name) const;
  /// Its place in the file is settled at once, and not filled.
  Dataset create_complex(const std::string& name, Shape shape, Precision precision) const;
  /// Likewise, with a scale attached to each axis, slowest first, which gives it its length.
  Dataset create_real(const std::string& name, std::span<const Dataset> scales,
                      Precision precision) const;
  /// The coordinates along an axis.
  Dataset create_scale(const std::string& name, std::span<const double> values) const;
  /// For text of any length, which an attribute cannot hold.
  Dataset create_text(const std::string& name, const std::string& text) const;

  /// Returns its members, sorted by name.
  std::vector<Link> links() const;
  /// The names of the datasets in it, without those that are only linked to.
  std::vector<std::string> datasets() const;
  /// The name may be a path through other groups. A link counts even if its target is missing.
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

  /// In a format whose metadata carry checksums.
  static File create(const Path& path);
  static File open_to_read(const Path& path);
  /// Reads through a small buffer, for arrays in which the wanted values lie between others.
  static File open_to_read_buffered(const Path& path);
  static File open_to_write(const Path& path);
  /// Collective. Only if `is_parallel()`.
  static File open_to_write(const Path& path, const Communicator& ranks);

  /// Unlike the destructor, it says whether it worked.
  void close();
};

/// Returns whether a file that can be read has HDF5's signature.
bool has_signature(const Path& path);

void start();
bool is_parallel();
std::string library();

}  // namespace whorl::hdf5
