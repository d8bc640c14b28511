// This file cuts whatever passes between the solver and a file into pieces of a fixed size, so that
// no copy, and no call of HDF5 or MPI-IO, grows with the grid.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "core/layout.hpp"

namespace whorl {

class Communicator;

/// The most bytes in a piece, counted in double precision. Only a single row may be larger.
std::size_t piece_bytes();

/// Sets the size of a piece, for the whole process, from the root's WHORL_PIECE_BYTES if that is
/// set. Collective. Throws BadInput if the variable is not a valid size.
void agree_on_piece_bytes(const Communicator& ranks);

/// Throws BadInput unless all ranks have the same size of piece, which their collective reads and
/// writes rely on. Collective.
void check_same_piece_bytes(const Communicator& ranks);

/// Some rows of some planes.
struct Piece {
  Range planes, rows;

  Index row_count() const { return Index{planes.count} * rows.count; }
};

/// Cuts a box up, in storage order: into runs of whole planes or, if one of those is too large,
/// into runs of one plane's rows.
class Pieces {
 public:
  Pieces(Piece whole, std::size_t row_bytes, std::size_t most_bytes = piece_bytes());

  Index size() const { return Index{ceil_div(whole_.planes.count, planes_)} * per_plane_; }
  Piece operator[](Index number) const;

 private:
  Piece whole_;
  int planes_, rows_;  ///< of a full piece
  int per_plane_;
};

/// Visits this rank's share of the pieces: piece i goes to rank i modulo the number of ranks.
void for_each_dealt(const Communicator& ranks, const Pieces& pieces,
                    const std::function<void(Piece)>& visit);

/// Calls `visit` with room for each piece of some rows, which have `width` numbers each.
void for_each_piece(Range rows, int width,
                    const std::function<void(Range piece, std::span<double> room)>& visit);

}  // namespace whorl
