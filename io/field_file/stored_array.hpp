// StoredArray is the interface that every file format implements: an array of real numbers that is
// read in blocks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/layout.hpp"
#include "core/precision.hpp"

namespace whorl {

/// The positions of the points along one index.
struct Coordinates {
  std::vector<double> values;
  Precision precision;
};

/// What a file says about one index of an array.
struct Dimension {
  int size;
  std::string name{};  ///< empty if the file gives none
  char axis = '?';     ///< x, y, z, c or t, if the file makes that clear
};

/// An array that is open on this rank alone. Failures name the array and the cause.
class StoredArray {
 public:
  StoredArray(const StoredArray&) = delete;
  StoredArray& operator=(const StoredArray&) = delete;
  virtual ~StoredArray() = default;

  /// Returns the array's name for messages, as in "ux in /data/field.h5".
  const std::string& label() const { return label_; }
  /// Returns the dimensions in the order of storage, with the slowest index first.
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  /// Returns whether numpy's indices are in the reverse of the order of storage.
  bool is_in_fortran_order() const { return is_in_fortran_order_; }
  Precision precision() const { return precision_; }
  /// Returns notes for the user on how the array was interpreted.
  const std::vector<std::string>& notes() const { return notes_; }

  virtual std::optional<Coordinates> coordinates(int /*index*/) const { return std::nullopt; }
  /// Returns the file's labels for the positions along a short index, such as "x", "y" and "z".
  virtual std::vector<std::string> names_along(int /*index*/) const { return {}; }
  /// Throws unless the whole block is on the disk. A block has a range for each index.
  virtual void require_stored(std::span<const Range> /*block*/) {}
  /// Fills `values` in the order of storage. Throws if any is marked as missing.
  virtual void read(std::span<const Range> block, std::span<double> values) = 0;

 protected:
  explicit StoredArray(std::string label) : label_(std::move(label)) {}

  std::string label_;
  std::vector<Dimension> dimensions_;
  bool is_in_fortran_order_ = false;
  Precision precision_ = Precision::float64;
  std::vector<std::string> notes_;
};

}  // namespace whorl
