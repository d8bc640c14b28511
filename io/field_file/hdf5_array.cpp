// This file reads a dataset as netCDF's attribute conventions and the CF conventions define it:
// with its scale and offset, its marks for missing values, its dimension names and its coordinates.
#include "io/field_file/hdf5_array.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/field_file/axes.hpp"
#include "io/field_file/file_format.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl {
namespace {

using ElementKind = hdf5::ElementType::Kind;

/// Returns the array indices of the value at position `place` in a block.
std::vector<int> indices_of(std::size_t place, std::span<const Range> block) {
  std::vector<int> indices(block.size());
  for (std::size_t i = block.size(); i-- > 0; place /= block[i].count) {
    indices[i] = block[i].first + static_cast<int>(place % block[i].count);
  }
  return indices;
}

/// Applies a dataset's scale and offset to its stored numbers, and refuses missing values.
class Unpacker {
 public:
  explicit Unpacker(const hdf5::Dataset& dataset)
      : type_(dataset.element_type()),
        scale_(one_number(dataset, "scale_factor").value_or(1)),
        offset_(one_number(dataset, "add_offset").value_or(0)) {
    if (type_.kind == ElementKind::signed_integer &&
        lower_case(dataset.text_if_any("_Unsigned")) == "true") {
      wrap_ = std::ldexp(1.0, static_cast<int>(8 * type_.bytes));
    }
    find_fill_values(dataset);
    // Programs disagree on whether the valid range of packed data is itself packed.
    if (scale_ != 1 || offset_ != 0 || wrap_ != 0) return;
    if (const auto range = dataset.number_list("valid_range"); range.size() == 2) {
      least_ = as_stored(range[0]);
      most_ = as_stored(range[1]);
    }
    least_ = as_stored(one_number(dataset, "valid_min").value_or(least_));
    most_ = as_stored(one_number(dataset, "valid_max").value_or(most_));
  }

  void unpack(std::span<const Range> block, std::span<double> values) const {
    const auto missing = std::ranges::find_if(
        values, [&](double value) { return value < least_ || value > most_ || is_fill(value); });
    if (missing != values.end()) {
      throw Failure(
          "its element ({}) is {}, {} that marks missing data; a field needs a value at every "
          "point",
          fmt::join(indices_of(missing - values.begin(), block), ", "), *missing,
          is_fill(*missing) ? "a fill value" : "a fill value outside the valid range");
    }
    if (scale_ == 1 && offset_ == 0 && wrap_ == 0) return;
    for (double& value : values) value = (value < 0 ? value + wrap_ : value) * scale_ + offset_;
  }

 private:
  static std::optional<double> one_number(const hdf5::Dataset& dataset, const std::string& name) {
    const std::vector<double> numbers = dataset.number_list(name);
    if (numbers.size() > 1) throw Failure("its attribute {} is not a single number", name);
    return numbers.empty() ? std::nullopt : std::optional(numbers.front());
  }

  /// Rounds a value to the data's precision, since an attribute may be double while they are
  /// single.
  double as_stored(double value) const {
    const bool is_single = type_.kind == ElementKind::floating && type_.bytes == sizeof(float);
    return is_single ? static_cast<float>(value) : value;
  }

  void find_fill_values(const hdf5::Dataset& dataset) {
    for (const char* name : {"_FillValue", "missing_value"}) {
      for (const double value : dataset.number_list(name)) fills_.push_back(as_stored(value));
    }
    constexpr double netcdf_default_fill = 9.9692099683868690e+36;
    fills_.push_back(netcdf_default_fill);
    // netCDF gives HDF5 a default fill value for each type, but does not treat it as missing in
    // data of one byte. A fill value of zero is ignored, since zero is ordinary data. The gaps of a
    // virtual dataset are found by checking its sources instead.
    const std::optional<double> fill = dataset.fill_value();
    if (fill && *fill != 0 && type_.bytes > 1 && !dataset.is_virtual()) fills_.push_back(*fill);
  }

  bool is_fill(double value) const {
    return std::ranges::any_of(fills_, [&](double fill) {
      return value == fill || (std::isnan(fill) && std::isnan(value));
    });
  }

  hdf5::ElementType type_;
  double scale_, offset_;
  double wrap_ = 0;  ///< 2^bits, added to negative integers if the data are really unsigned
  double least_ = -std::numeric_limits<double>::infinity();
  double most_ = std::numeric_limits<double>::infinity();
  std::vector<double> fills_;
};

/// Returns whether a dimension scale holds coordinates. netCDF also makes a scale for a dimension
/// without coordinates, and marks it with the NAME below.
bool holds_coordinates(const hdf5::Dataset& scale) {
  return scale.element_type().kind != ElementKind::other &&
         !scale.text_if_any("NAME").starts_with("This is a netCDF dimension but not");
}

class Hdf5Array final : public StoredArray {
 public:
  Hdf5Array(const Path& path, const std::string& name, const std::string& label)
      : StoredArray(label),
        dataset_(hdf5::File::open_to_read_buffered(path).dataset(name)),
        unpacker_(dataset_) {
    precision_ = dataset_.precision();
    const std::vector<hsize_t> extent = dataset_.extent();
    for (const hsize_t size : extent) {
      if (size < 1 || size > std::numeric_limits<int>::max()) {
        throw Failure("it has the shape ({}), so it cannot be a field", fmt::join(extent, ", "));
      }
      dimensions_.push_back({static_cast<int>(size)});
    }
    scales_.resize(extent.size());
    // whorl's own files need no dimension names. References to scales have no checksum, so it is
    // safer not to follow them.
    if (!is_written_by_whorl(path)) name_dimensions(path);
  }

  std::optional<Coordinates> coordinates(int index) const override {
    const std::optional<hdf5::Dataset>& scale = scales_[index];
    const Range all{0, dimensions_[index].size};
    try {
      if (!scale || !holds_coordinates(*scale) ||
          scale->extent() != std::vector{static_cast<hsize_t>(all.count)}) {
        return std::nullopt;
      }
      Coordinates coordinates{std::vector<double>(all.count), scale->precision()};
      scale->read({&all, 1}, coordinates.values);
      Unpacker(*scale).unpack({&all, 1}, coordinates.values);
      return coordinates;
    } catch (const Failure& failure) {
      throw Failure(
          "cannot read the coordinate {} of {}: {}; set coordinates = \"ignore\" to read the field "
          "without it",
          dimensions_[index].name, label_, failure.what());
    }
  }

  std::vector<std::string> names_along(int index) const override {
    std::vector<std::string> names;
    if (const std::optional<Coordinates> numbers = coordinates(index)) {
      for (const double number : numbers->values) names.push_back(fmt::format("{}", number));
    } else if (const std::optional<hdf5::Dataset>& scale = scales_[index]) {
      naming_the_array([&] {
        for (int i = 0; i < dimensions_[index].size; ++i) names.push_back(scale->string_at(i));
      });
    }
    return names;
  }

  void require_stored(std::span<const Range> block) override {
    naming_the_array([&] { sources_ = dataset_.require_stored(block); });
  }

  void read(std::span<const Range> block, std::span<double> values) override {
    naming_the_array([&] {
      dataset_.read(block, values);
      unpacker_.unpack(block, values);
    });
  }

 private:
  template <class Action>
  void naming_the_array(const Action& action) const {
    try {
      action();
    } catch (const Failure& failure) {
      throw Failure("cannot read {}: {}", label_, failure.what());
    }
  }

  /// Reads the dimensions' names from their scales. A dataset that was copied from another file may
  /// have broken references to scales, which only earns a note. The netCDF library never leaves
  /// such references, so in its files they are an error.
  void name_dimensions(const Path& path) {
    try {
      for (int index = 0; index < std::ssize(dimensions_); ++index) name_dimension(index);
    } catch (const Failure&) {
      if (hdf5::File::open_to_read_buffered(path).has_attribute("_NCProperties")) throw;
      notes_.push_back(fmt::format(
          "{} refers to dimension scales that cannot be read, so its coordinates are not known",
          label_));
    }
  }

  void name_dimension(int index) {
    std::vector<std::string> names{dataset_.label(index)};
    scales_[index] = dataset_.scale(index);
    if (const std::optional<hdf5::Dataset>& scale = scales_[index]) {
      names.push_back(Path(scale->name()).filename());
      if (holds_coordinates(*scale)) names.push_back(scale->text_if_any("NAME"));
      names.push_back(scale->text_if_any("axis"));
    }
    Dimension& dimension = dimensions_[index];
    for (const std::string& name : names) {
      if (dimension.name.empty()) dimension.name = name;
      if (dimension.axis == '?') dimension.axis = axis_named(name);
    }
  }

  hdf5::Dataset dataset_;
  Unpacker unpacker_;
  std::vector<std::optional<hdf5::Dataset>> scales_;
  std::vector<hdf5::File> sources_;
};

}  // namespace

std::unique_ptr<StoredArray> open_dataset(const Path& path, const std::string& name) {
  const std::string label = fmt::format("{} in {}", name, path.string());
  try {
    return std::make_unique<Hdf5Array>(path, name, label);
  } catch (const Failure& failure) {
    throw Failure("cannot read {}: {}", label, failure.what());
  }
}

}  // namespace whorl
