// This file reads a text table of points, one in each row, as spreadsheets and scripts save it.
#pragma once

#include <functional>

#include "core/portable.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// Calls `take` for each row in turn, until that returns false. With `is_plane`, z may be left out.
/// Throws BadInput, with the number of the line, for a row that cannot be read.
void read_position_table(const Path& path, bool is_plane,
                         const std::function<bool(const Vec3<double>&)>& take);

}  // namespace whorl
