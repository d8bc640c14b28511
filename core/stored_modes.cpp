// Counts the lines and modes of a layout.
#include "core/stored_modes.hpp"

#include <algorithm>
#include <numeric>

namespace whorl {

StoredModes::StoredModes(const Grid& grid, const Layout& layout)
    : retained_(grid.retained()), layout_(layout) {
  if (!layout.is_ragged()) return;
  lines_before_.push_back(0);
  for (int part = 0; part < layout.my_split.parts; ++part) {
    const Band my = layout.my_of(part);
    Index lines = 0;
    for (int row = 0; row < my.count; ++row) {
      lines += (my.mode(row) == 0 ? 1 : 2) * Index{row_length(my.mode(row))};
    }
    const Index groups = std::max<Index>(ceil_div<Index>(lines, layout.line_group), 1);
    lines_before_.push_back(lines_before_.back() + groups * layout.line_group);
  }
}

/// Rows are aligned as well as they would be in a box, where the pitch decides that.
int StoredModes::row_length(int my) const {
  if (!layout_.is_ragged()) return layout_.pitch;
  if (magnitude(my) > layout_.cut[1]) return 0;
  const int retained = overlap(layout_.mx, {0, retained_.reach(0, {0, my, 0}) + 1}).count;
  const int unit = std::gcd(layout_.pitch, layout_.line_group);
  return ceil_div(retained, unit) * unit;
}

Index StoredModes::lines_before(int part) const {
  if (layout_.is_ragged()) return lines_before_.at(part);
  return Index{layout_.rows_before(part)} * layout_.pitch;
}

int StoredModes::reach(int column, int my) const {
  if (column >= layout_.mx.count) return -1;
  return std::min(retained_.reach(2, {layout_.mx.first + column, my, 0}), layout_.cut[2]);
}

double StoredModes::field_size() const {
  if (!layout_.is_ragged()) return static_cast<double>(layout_.field_size());
  // Take every `stride`-th group of lines. The stride is odd so as not to keep step with the rows.
  constexpr Index most_groups = 1 << 16;
  const int group = layout_.line_group;
  const Index stride = lines() / group / most_groups * 2 + 1;
  double sum = 0;
  Index last_group = -1;
  int last_modes = 0;
  Index first = 0;
  for (int row = 0; row < layout_.my.size(); ++row) {
    const int my = layout_.my.mode(row);
    const Index end = first + row_length(my);
    // Of a group's lines in one row the first is the longest, and a group may span several rows.
    for (Index number = ceil_div(first / group, stride) * stride;
         first < end && number * group < end; number += stride) {
      const auto column = static_cast<int>(std::max<Index>(number * group - first, 0));
      const int counted = number == last_group ? last_modes : 0;
      last_modes = std::max(2 * reach(column, my) + 1, counted);
      last_group = number;
      sum += last_modes - counted;
    }
    first = end;
  }
  return sum * group * static_cast<double>(stride);
}

}  // namespace whorl
