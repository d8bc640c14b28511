// Carries out the MPI transposes: the all-to-alls that redistribute fields between the z and y
// transforms, and between the y and x transforms. transpose_plan.hpp says what goes where, and
// transform/pipelined_transpose.hpp overlaps the first kind with computation.
//
// A transpose is a set of non-blocking sends and receives. It proceeds while the back end works, as
// long as the host calls `start` or `wait` now and then.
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

/// The ranks that take part: p ranks for the z-y transpose, and q ranks for the y-x transpose. Each
/// has its own queues, so that a large batch among p does not hold up a small chunk among q.
enum class Among { p, q };

/// Whether a transpose goes with the inverse transforms or with the forward ones.
enum class Direction { to_real_space, to_spectral_space };

class Transpose {
 public:
  /// `element_bytes` is the size of a complex number. Collective.
  Transpose(Backend& backend, const Communicator& ranks, const Layout& layout,
            std::size_t element_bytes, const Transport& transport);

  /// Starts a transpose of `fields` fields, and returns a Signal of its completion. Data moves once
  /// the work already queued on the back end is done. The ranks that take part must start their
  /// transposes in the same order.
  ///
  /// Until the Signal is true, neither side may be written and the receiving side may not be read.
  /// Nor may a rank wait for another except through `wait`, since its messages would stall.
  Signal start(Among among, Direction direction, const TransposePlan& transpose_plan,
               Arrays<std::byte> spectral_side, Arrays<std::byte> real_side, int fields);

  /// Keeps all transposes moving until `is_done` is true.
  void wait(const Signal& is_done);

 private:
  /// One MPI message. It can have parts from several fields, which are gathered in the ring buffer
  /// or by MPI.
  struct Piece {
    int rank;
    Signal is_ready;  ///< whether the piece can start its next leg, or is complete after the second
    std::vector<std::span<std::byte>> parts{};
    std::size_t size = 0;
    /// The offset in the ring buffer, before it is taken modulo the ring's size.
    std::size_t place = 0;

    std::size_t end() const { return place + size; }
  };

  /// The pieces that a rank sends, or those that it receives. A piece travels in two legs: for a
  /// send, the copy to the ring buffer and then the message; for a receive, the message and then
  /// the copy from the ring. Without staging the copy is skipped. Pieces keep their order, so the
  /// earliest unfinished piece always has room at both its sender and its receiver, and the rings
  /// cannot deadlock.
  struct Queue {
    bool sends;
    Memory ring;
    std::deque<Piece> pieces{};
    Index finished = 0;  ///< how many pieces are complete, and have been removed from the front
    /// How many pieces at the front have started their second leg, and how many their first.
    Index on_second_leg = 0, under_way = 0;

    Index total() const { return finished + std::ssize(pieces); }
  };

  std::vector<Piece> cut_into_pieces(const Segment& segment, Arrays<std::byte> side, int fields,
                                     const Signal& is_ready) const;
  void enqueue(Queue& queue, Piece piece) const;
  void progress();
  void advance(Queue& queue);
  Signal start_leg(const Queue& queue, const Piece& piece, bool is_first);
  Signal copy_parts(const Piece& piece, std::byte* staging, bool is_sent);

  Backend& backend_;
  Communicator ranks_;
  std::size_t element_bytes_;
  Transport transport_;
  std::array<Queue, 2> sent_, received_;  ///< indexed by Among
};

}  // namespace whorl
