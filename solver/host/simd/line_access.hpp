// Connects the first or last round of the CPU's FFT to the lines of a pass along y or z.
//
// Where a load or a store only copies, the round reads or writes memory itself, through a table of
// addresses that serves all the tiles of a row. Otherwise, and where a row ends within half a
// vector, the tile is staged in a small buffer, which the load fills or the store empties.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "solver/host/simd/fft.hpp"
#include "solver/host/tiles.hpp"

namespace whorl::host::simd {

/// Moves the runs that a map has given for one row and field to another, which is much quicker than
/// finding them again. The first run must be that of element 0. Returns false if the two rows may
/// be laid out differently, as when some of their modes belong to other ranks.
inline bool move_runs(const IndexMap& map, Line line, std::span<Run<void>> runs) {
  const Run<void> old = runs.front();
  if (old.count == 0 || map.layout().value().z_split.parts > 1) return false;
  Run<void> first{};
  if (!map.find(line, old.count, std::array{0}, &first) || first.count != old.count) return false;
  const auto distance = static_cast<std::byte*>(first.first) - static_cast<std::byte*>(old.first);
  for (Run<void>& run : runs) {
    if (run.first != nullptr) run.first = static_cast<std::byte*>(run.first) + distance;
  }
  return true;
}

/// Each thread needs its own, for reading or for writing but not for both.
template <class Real>
class LineAccess {
 public:
  /// Position p of a transform is element `elements[p]` of a line.
  LineAccess(Backend& backend, const PassShape& shape, int lanes, std::vector<int> elements)
      : lanes_(lanes),
        columns_(std::min(ceil_div(shape.used_columns, half()) * half(), shape.columns)),
        elements_(std::move(elements)),
        buffer_(backend, Index{shape.length + 1} * lanes),
        tables_(backend, Index{2} * shape.length),
        runs_(tables_.data(), shape.length),
        staged_runs_(tables_.data() + shape.length, shape.length) {
    for (int p = 0; p < shape.length; ++p) {
      staged_runs_[p] = {buffer_.data() + Index{elements_[p]} * lanes, lanes};
    }
  }

  /// Call this before a pass, whose load or store may point elsewhere than the last one's.
  void forget() { found_for_.reset(); }

  /// `source` is a Load or a DenseArray.
  template <class Source>
  StridedLines<Real> read(const Source& source, Tile tile) {
    if (const auto lines = find(source, tile)) return *lines;
    source.gather(tile, buffer_.data());
    return staged();
  }

  /// `destination` is a Store or a DenseArray. `produce(lines)` must write the tile.
  template <class Destination, class Produce>
  void write(const Destination& destination, Tile tile, const Produce& produce) {
    if (const auto lines = find(destination, tile)) return produce(*lines);
    produce(staged());
    destination.scatter(tile, buffer_.data());
  }

  /// The tile that follows `lines` in memory, unless they are staged.
  Upcoming after(StridedLines<Real> lines) const {
    if (lines.runs != runs_.data()) return {};
    return {lines.runs, lines.offset + std::min(lanes_, columns_ - lines.column)};
  }

 private:
  int half() const { return lanes_ / 2; }
  Complex<Real>* filler() const { return buffer_.data() + buffer_.size() - lanes_; }
  StridedLines<Real> staged() const { return {staged_runs_.data(), 0, 0, filler()}; }

  /// These two return where a tile is in memory, or nothing if it must be staged.
  std::optional<StridedLines<Real>> find(const IndexMap& map, Tile tile) {
    const std::pair row{tile.first.row, tile.first.field};
    const Line start{0, tile.first.field, tile.first.row};
    if (found_for_ != row && !(found_for_ && move_runs(map, start, runs_))) {
      const bool copies = map.find(start, columns_, elements_, runs_.data());
      // A prefetch from an address that does not exist is harmless, but slow.
      void* const nearby = runs_.front().count > 0 ? runs_.front().first : buffer_.data();
      for (Run<void>& run : runs_) run.first = run.count > 0 ? run.first : nearby;
      first_ragged_end_ = copies ? shortest_ragged_run() : 0;
    }
    found_for_ = row;
    return lines_of(tile, tile.first.column);
  }

  /// All rows of all dense arrays of one shape are alike, so one table serves them all.
  std::optional<StridedLines<Real>> find(const DenseArray<Real>& array, Tile tile) {
    if (!found_for_) {
      found_for_.emplace();
      origin_ = array.data;
      for (std::size_t p = 0; p < runs_.size(); ++p) {
        runs_[p] = {array.find({0, 0, array.first_row}, elements_[p], 0).first, columns_};
      }
      first_ragged_end_ = shortest_ragged_run();
    }
    return lines_of(tile, array.find(tile.first, 0, 0).first - origin_);
  }

  std::optional<StridedLines<Real>> lines_of(Tile tile, Index offset) const {
    if (tile.first.column + lanes_ > first_ragged_end_) return std::nullopt;
    return StridedLines<Real>{runs_.data(), tile.first.column, offset, filler()};
  }

  /// If no run ends within half a vector, this returns a column that no tile reaches.
  int shortest_ragged_run() const {
    int shortest = columns_ + lanes_;
    for (const Run<void>& run : runs_) {
      if ((run.count & (half() - 1)) != 0) shortest = std::min(shortest, run.count);
    }
    return shortest;
  }

  int lanes_;
  int columns_;  ///< those that are used, and any padding that fills half a vector
  std::vector<int> elements_;
  Buffer<Complex<Real>> buffer_;  ///< a staged tile, as [i][lane], and then the filler
  Buffer<Run<void>> tables_;
  std::span<Run<void>> runs_, staged_runs_;  ///< where each position is in memory, and if staged

  std::optional<std::pair<int, int>> found_for_;  ///< the row and the field that `runs_` is for
  Complex<Real>* origin_ = nullptr;               ///< or the dense array that it is for
  /// Tiles that reach beyond this column are staged. It is 0 if the map does more than copy.
  int first_ragged_end_ = 0;
};

}  // namespace whorl::host::simd
