// Lists the lines and rows of a ragged layout, and gives each line its place in a spectral field.
#include "solver/backend/mode_table.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/error.hpp"

namespace whorl {
namespace {

const Layout& with_countable_lines(const Layout& layout) {
  const Index most = Index{2 * layout.cut[1] + 1} * layout.pitch +
                     Index{layout.my_split.parts} * layout.line_group;
  if (layout.is_ragged() && most > std::numeric_limits<int>::max()) {
    throw BadInput(
        "a rank would hold more than 2^31 modes in a plane; use more ranks along y (q in "
        "run.ranks), or grid.dealias=cube");
  }
  return layout;
}

/// A y transform asks for every my of the grid, and not just for the retained ones.
int largest_my(const Layout& layout) { return layout.n[1] / 2; }

std::vector<RaggedRow> list_rows(const StoredModes& stored) {
  const Layout& layout = stored.layout();
  std::vector<RaggedRow> rows(2 * largest_my(layout) + 1);
  for (int owner = 0; owner < layout.my_split.parts; ++owner) {
    const Band band = layout.my_of(owner);
    int first = 0;
    for (int row = 0; row < band.size(); ++row) {
      const int length = stored.row_length(band.mode(row));
      rows.at(largest_my(layout) + band.mode(row)) = {
          first, std::min(length, layout.used_columns()), static_cast<int>(stored.lines(owner)),
          static_cast<int>(stored.lines_before(owner))};
      first += length;
    }
  }
  return rows;
}

/// A line that is padding has the my of the line before it, and mx = 0.
std::vector<RaggedLine> list_lines(const StoredModes& stored) {
  const Layout& layout = stored.layout();
  std::vector<RaggedLine> lines;
  lines.reserve(stored.lines());
  for (int row = 0; row < layout.my.size(); ++row) {
    const int my = layout.my.mode(row);
    const int length = stored.row_length(my);
    for (int column = 0; column < length; ++column) {
      const int reach = stored.reach(column, my);
      lines.push_back({0, reach < 0 ? 0 : layout.mx.first + column, my, reach});
    }
  }
  lines.resize(stored.lines(), {0, 0, lines.empty() ? 0 : lines.back().my, -1});
  return lines;
}

/// Sets the origin of every line, and returns the size of a field.
Index place_lines(std::span<RaggedLine> lines, int line_group) {
  Index size = 0;
  for (; !lines.empty(); lines = lines.subspan(line_group)) {
    Index reach = -1;
    for (const RaggedLine& line : lines.first(line_group)) {
      reach = std::max(reach, Index{line.reach});
    }
    for (int i = 0; i < line_group; ++i) lines[i].origin = size + reach * line_group + i;
    if (reach >= 0) size += (2 * reach + 1) * line_group;
  }
  return size;
}

}  // namespace

Extent extent_of(const StoredModes& stored) {
  const Layout& layout = stored.layout();
  if (layout.is_ragged()) return {static_cast<int>(stored.lines()), 1, layout.mz.size()};
  return {layout.pitch, layout.my.size(), layout.mz.size()};
}

ModeTable::ModeTable(Backend& backend, const Grid& grid, const Layout& layout)
    : stored_(grid, with_countable_lines(layout)),
      lines_(backend, layout.is_ragged() ? stored_.lines() : 0),
      rows_(backend, layout.is_ragged() ? 2 * largest_my(layout) + 1 : 0),
      map_{layout, grid.k_unit()},
      field_size_(layout.field_size()) {
  if (!layout.is_ragged()) return;
  std::vector<RaggedLine> lines = list_lines(stored_);
  field_size_ = place_lines(lines, layout.line_group);
  lines_.upload(lines);
  rows_.upload(list_rows(stored_));
  map_.lines = lines_.data();
  map_.rows = rows_.data() + largest_my(layout);
}

double ModeTable::bytes(const StoredModes& stored) {
  return stored.layout().is_ragged() ? static_cast<double>(stored.lines()) * sizeof(RaggedLine) : 0;
}

}  // namespace whorl
