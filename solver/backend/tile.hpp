// Copies a tile, which is a few neighbouring lines of a pass, into a buffer that fits a CPU's
// cache, and back. The copies go through a load or a store, called a map here.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// A map along y or z. The elements of its lines are too far apart for the hardware's prefetcher,
/// so it has a `prefetch` of its own.
template <class Map>
concept StridedMap = requires(const Map& map) { map.prefetch(Line{}, 0, 1); };

/// A map that only copies, so that the elements from `find` can replace its load and its store. A
/// map derived from such a map may do more, and does not satisfy this concept.
template <class Map>
concept CopyingMap =
    std::same_as<decltype(&Map::find),
                 decltype(std::declval<Map>().find(Line{}, 0, 0)) (Map::*)(Line, int, int) const>;

/// `count` lines in neighbouring columns, starting at `first`. The buffer holds element i of
/// line l at `l * distance + i * step`.
struct Tile {
  Line first;
  int count;
  int length;
  Index distance;
  Index step = 1;

  static Tile of_row(int row, int length) { return {{0, 0, row}, 1, length, length}; }

  template <class Map, class Value>
  void gather(const Map& map, Value* buffer) const {
    if constexpr (CopyingMap<Map>) {
      for_each_element(map, [&](int i) {
        const Run<Value> found = map.find(first, i, count);
        for (int l = 0; l < found.count; ++l) buffer[l * distance + i * step] = found.first[l];
        for (int l = found.count; l < count; ++l) buffer[l * distance + i * step] = {};
      });
    } else if constexpr (StridedMap<Map>) {
      for_each_element(map, [&](int i) {
        for (int l = 0; l < count; ++l) buffer[l * distance + i * step] = map.load(line(l), i);
      });
    } else {
      along_row(map, [&](int i, int owner) { buffer[i] = map.load(first, i, owner); });
    }
  }

  template <class Map, class Value>
  void scatter(const Value* buffer, const Map& map) const {
    if constexpr (CopyingMap<Map>) {
      for_each_element(map, [&](int i) {
        const Run<Value> found = map.find(first, i, count);
        for (int l = 0; l < found.count; ++l) found.first[l] = buffer[l * distance + i * step];
      });
    } else if constexpr (StridedMap<Map>) {
      for_each_element(map, [&](int i) {
        for (int l = 0; l < count; ++l) map.store(line(l), i, buffer[l * distance + i * step]);
      });
    } else {
      along_row(map, [&](int i, int owner) { map.store(first, i, buffer[i], owner); });
    }
  }

 private:
  Line line(int l) const { return {first.column + l, first.field, first.row}; }

  /// Calls `visit(i)` for each i, and prefetches ahead. `visit` handles element i of every line of
  /// the tile; those elements are contiguous in memory.
  template <class Map, class Visit>
  void for_each_element(const Map& map, const Visit& visit) const {
    constexpr int ahead = 8;
    for (int i = -ahead; i < length; ++i) {
      if (i + ahead < length) map.prefetch(first, i + ahead, count);
      if (i >= 0) visit(i);
    }
  }

  /// Calls `visit(mx, owner)` along a row. The row is stored in one part for each of the q ranks,
  /// and going part by part saves the division that would find the owner of each mx.
  template <class Map, class Visit>
  void along_row(const Map& map, const Visit& visit) const {
    const Split split = map.layout.mx_split;
    for (int owner = 0; owner < split.parts; ++owner) {
      const Range run = split.range(owner);
      const int end = owner + 1 < split.parts ? std::min(run.end(), length) : length;
      for (int i = run.first; i < end; ++i) visit(i, owner);
    }
  }
};

}  // namespace whorl
