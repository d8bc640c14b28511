#include "core/pieces.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string>

#include "core/communicator.hpp"
#include "core/error.hpp"

namespace whorl {
namespace {

/// MPI-IO counts bytes in an `int`, so this is half of what would still work.
constexpr std::size_t largest_piece = std::size_t{1} << 30U;

std::size_t& agreed_piece_bytes() {
  static std::size_t bytes = std::size_t{1} << 21U;
  return bytes;
}

/// How many of `count` items fit, but at least one.
int fitting(int count, std::size_t item_bytes, std::size_t most_bytes) {
  const std::size_t room = most_bytes / std::max<std::size_t>(item_bytes, 1);
  return std::max(static_cast<int>(std::min<std::size_t>(room, count)), 1);
}

}  // namespace

std::size_t piece_bytes() { return agreed_piece_bytes(); }

void agree_on_piece_bytes(const Communicator& ranks) {
  // A launcher may pass a variable to some nodes only, but all ranks must make the same number of
  // collective calls, which is the number of pieces.
  const char* variable = ranks.is_root() ? std::getenv("WHORL_PIECE_BYTES") : nullptr;
  const std::string text = ranks.first_text(variable != nullptr ? variable : "");
  if (text.empty()) return;

  std::size_t bytes = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, bytes).ptr != end || bytes < 1 || bytes > largest_piece) {
    throw BadInput("WHORL_PIECE_BYTES must be a whole number from 1 to {}, not {}", largest_piece,
                   text);
  }
  agreed_piece_bytes() = bytes;
}

void check_same_piece_bytes(const Communicator& ranks) {
  const auto bytes = static_cast<double>(piece_bytes());
  if (ranks.any(ranks.max(bytes) != bytes)) {
    throw BadInput("WHORL_PIECE_BYTES differs among the ranks; give all of them the same value");
  }
}

Pieces::Pieces(Piece whole, std::size_t row_bytes, std::size_t most_bytes)
    : whole_(whole),
      planes_(fitting(whole.planes.count, row_bytes * whole.rows.count, most_bytes)),
      rows_(fitting(whole.rows.count, row_bytes, most_bytes)),
      per_plane_(ceil_div(whole.rows.count, rows_)) {}

Piece Pieces::operator[](Index number) const {
  const int plane = whole_.planes.first + static_cast<int>(number / per_plane_) * planes_;
  const int row = whole_.rows.first + static_cast<int>(number % per_plane_) * rows_;
  return {overlap({plane, planes_}, whole_.planes), overlap({row, rows_}, whole_.rows)};
}

void for_each_dealt(const Communicator& ranks, const Pieces& pieces,
                    const std::function<void(Piece)>& visit) {
  for (Index i = ranks.rank(); i < pieces.size(); i += ranks.size()) visit(pieces[i]);
}

void for_each_piece(Range rows, int width,
                    const std::function<void(Range piece, std::span<double> room)>& visit) {
  const auto most = static_cast<int>(std::max(piece_bytes() / sizeof(double) / width, 1UL));
  std::vector<double> room;
  for (Range piece{rows.first, 0}; piece.end() < rows.end();) {
    piece = {piece.end(), std::min(most, rows.end() - piece.end())};
    room.resize(Index{piece.count} * width);
    visit(piece, room);
  }
}

}  // namespace whorl
