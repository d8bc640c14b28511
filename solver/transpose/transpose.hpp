// The all-to-alls between passes. They go on while the back end works, as long as the host calls
// `start` or `wait` now and then.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "core/communicator.hpp"
#include "solver/backend/backend.hpp"
#include "solver/transpose/transport.hpp"
#include "solver/transpose/transpose_plan.hpp"

namespace whorl {

/// Each has a queue of its own, so that a large batch does not hold a small chunk up.
enum class Among { p, q };

/// Towards real space, or back.
enum class Direction { to_real_space, to_spectral_space };

class Transpose {
 public:
  /// Collective.
  Transpose(Backend& backend, const Communicator& ranks, const Layout& layout,
            std::size_t row_bytes, const Transport& transport);

  /// Moves the rows of some fields, once the work that is queued on the back end is done. The ranks
  /// that take part must start their exchanges in the same order. Until it has signalled, neither
  /// side may be written, nor the receiving one read, and no rank may wait for another but through
  /// `wait`.
  Signal start(Among among, Direction direction, const TransposePlan& transpose_plan,
               Arrays<std::byte> spectral_side, Arrays<std::byte> real_side, int fields);

  void wait(const Signal& is_done);

 private:
  /// One message. It can hold several fields, which are gathered in the ring or by MPI.
  struct Piece {
    int rank;
    Signal is_ready;  ///< for its next leg
    std::vector<std::span<std::byte>> parts{};
    std::size_t size = 0;
    std::size_t place = 0;  ///< in the ring, counting every lap

    std::size_t end() const { return place + size; }
  };

  /// Pieces in one direction. Each has two legs, of which a copy to or from the ring may be one,
  /// and they keep their order. So the earliest piece of all has a place at both of its ends.
  struct Queue {
    bool sends;
    Memory ring;
    std::deque<Piece> pieces{};
    Index finished = 0;  ///< how many have left the front
    Index on_second_leg = 0, under_way = 0;

    Index total() const { return finished + std::ssize(pieces); }
  };

  std::vector<Piece> cut_into_pieces(const RowRun& run, Arrays<std::byte> side, int fields,
                                     const Signal& is_ready) const;
  void enqueue(Queue& queue, Piece piece) const;
  void progress();
  void advance(Queue& queue);
  Signal start_leg(const Queue& queue, const Piece& piece, bool is_first);
  Signal copy_parts(const Piece& piece, std::byte* staging, bool is_sent);

  Backend& backend_;
  Communicator ranks_;
  std::size_t row_bytes_;
  Transport transport_;
  std::array<Queue, 2> sent_, received_;  ///< by Among
};

}  // namespace whorl
