// This file works out what each index of a stored array runs along: x, y or z, the components (c)
// or time (t).
#pragma once

#include <optional>
#include <string>

#include "core/portable.hpp"
#include "io/field_file/stored_array.hpp"

namespace whorl {

/// Returns the letter that a dimension's name stands for, as x for "x_face", or else '?'.
char axis_named(const std::string& name);

struct ArrayAxes {
  std::string letters;  ///< one for each index, in the order that `axes` lists them
  bool is_assumed;      ///< neither the deck nor the file gave the order of x, y and z
  std::string note{};   ///< a note for the user if `axes` contradicts the dimension names
};

/// Determines the axes from the key `axes` if it was given, then from the file's dimension names,
/// and otherwise assumes "zyx", or "yx" for a 2D flow. `grid` is the run's grid, if there is one.
/// Returns nothing if the axes remain ambiguous.
std::optional<ArrayAxes> axes_if_clear(const StoredArray& array,
                                       const std::optional<std::string>& given,
                                       const std::optional<Vec3<int>>& grid);

/// Works like `axes_if_clear`, but throws Failure, with a value of `axes` to try, if the axes are
/// ambiguous.
ArrayAxes find_axes(const StoredArray& array, const std::optional<std::string>& given,
                    const std::optional<Vec3<int>>& grid);

/// Returns "ux in a.h5 has the shape (3, 8, 8)", with the names of the dimensions if it has any.
std::string describe_shape(const StoredArray& array);

/// Returns a value of `axes` that might suit an array. It takes an index of size 2 or 3 for c.
std::string example_of_axes(const StoredArray& array);

}  // namespace whorl
