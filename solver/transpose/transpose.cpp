// Cuts a transpose into messages, and moves each through its queue until it is complete.
#include "solver/transpose/transpose.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace whorl {

Transpose::Transpose(Backend& backend, const Communicator& ranks, const Layout& layout,
                     std::size_t element_bytes, const Transport& transport)
    : backend_(backend),
      ranks_(ranks.split(0)),
      element_bytes_(element_bytes),
      transport_(transport) {
  const std::array sizes{layout.z_split.parts, layout.y_split.parts};
  for (std::size_t among = 0; among < sizes.size(); ++among) {
    const std::size_t bytes = sizes[among] > 1 ? transport.ring_bytes : 0;
    sent_[among] = {true, backend.allocate_staging(bytes)};
    received_[among] = {false, backend.allocate_staging(bytes)};
  }
}

Signal Transpose::start(Among among, Direction direction, const TransposePlan& transpose_plan,
                        Arrays<std::byte> spectral_side, Arrays<std::byte> real_side, int fields) {
  if (transpose_plan.spectral_side.empty() || fields == 0) return at_once;
  Queue& sent = sent_[static_cast<std::size_t>(among)];
  Queue& received = received_[static_cast<std::size_t>(among)];
  const Signal is_ready = backend_.mark();
  const auto enqueue_side = [&](Queue& queue, const std::vector<Segment>& segments,
                                Arrays<std::byte> side) {
    for (const Segment& segment : segments) {
      for (Piece& piece : cut_into_pieces(segment, side, fields, is_ready)) {
        enqueue(queue, std::move(piece));
      }
    }
  };
  enqueue_side(direction == Direction::to_real_space ? sent : received,
               transpose_plan.spectral_side, spectral_side);
  enqueue_side(direction == Direction::to_real_space ? received : sent, transpose_plan.real_side,
               real_side);
  Signal is_done = [&sent, &received, last_sent = sent.total(), last_received = received.total()] {
    return sent.finished >= last_sent && received.finished >= last_received;
  };
  progress();
  return is_done;
}

/// Cuts the segment for one peer into messages. The cuts depend only on sizes, so the sender and
/// the receiver make the same ones.
std::vector<Transpose::Piece> Transpose::cut_into_pieces(const Segment& segment,
                                                         Arrays<std::byte> side, int fields,
                                                         const Signal& is_ready) const {
  // Several fields share a message if it is staged anyway, or if MPI can gather them cheaply. MPI
  // gathers by copying, which pays only for short parts, and never from GPU memory.
  constexpr std::size_t short_part = std::size_t{1} << 15U;
  const bool gathers =
      transport_.is_staged || (backend_.is_host() && segment.count * element_bytes_ < short_part);
  std::vector<Piece> pieces;
  for (int field = 0; field < fields; ++field) {
    std::span<std::byte> rest{side[field] + segment.first * element_bytes_,
                              segment.count * element_bytes_};
    while (!rest.empty()) {
      if (pieces.empty() || pieces.back().size == transport_.piece_bytes || !gathers) {
        pieces.push_back({segment.rank, is_ready});
      }
      Piece& piece = pieces.back();
      const std::size_t bytes = std::min(rest.size(), transport_.piece_bytes - piece.size);
      piece.parts.push_back(rest.first(bytes));
      piece.size += bytes;
      rest = rest.subspan(bytes);
    }
  }
  return pieces;
}

/// Appends a piece to the queue. A staged piece gets the next place in the ring at which it does
/// not wrap around the end.
void Transpose::enqueue(Queue& queue, Piece piece) const {
  if (transport_.is_staged && !queue.pieces.empty()) {
    piece.place = queue.pieces.back().end();
    const std::size_t left_of_lap = transport_.ring_bytes - piece.place % transport_.ring_bytes;
    if (piece.size > left_of_lap) piece.place += left_of_lap;
  }
  queue.pieces.push_back(std::move(piece));
}

void Transpose::progress() {
  for (Queue& queue : received_) advance(queue);
  for (Queue& queue : sent_) advance(queue);
}

void Transpose::wait(const Signal& is_done) {
  for (progress(); !is_done(); progress()) std::this_thread::yield();
}

/// Moves a queue on without blocking: starts the first leg of pieces that are ready and have room,
/// starts the second leg of those whose first is done, and removes those that are complete.
void Transpose::advance(Queue& queue) {
  const auto is_ready = [&](Index position) { return queue.pieces[position].is_ready(); };
  const auto has_room = [&](Index position) {
    return !transport_.is_staged ||
           queue.pieces[position].end() - queue.pieces.front().place <= transport_.ring_bytes;
  };
  const Index most = std::min<Index>(std::ssize(queue.pieces), transport_.pieces);
  for (Index& next = queue.under_way; next < most && has_room(next) && is_ready(next); ++next) {
    queue.pieces[next].is_ready = start_leg(queue, queue.pieces[next], true);
  }
  for (Index& next = queue.on_second_leg; next < queue.under_way && is_ready(next); ++next) {
    queue.pieces[next].is_ready = start_leg(queue, queue.pieces[next], false);
  }
  while (queue.on_second_leg > 0 && is_ready(0)) {
    queue.pieces.pop_front();
    ++queue.finished;
    --queue.on_second_leg;
    --queue.under_way;
  }
}

Signal Transpose::start_leg(const Queue& queue, const Piece& piece, bool is_first) {
  const bool is_copy = is_first == queue.sends;
  const auto start_message = [&](std::span<const std::span<std::byte>> parts) {
    return queue.sends ? ranks_.send(parts, piece.rank) : ranks_.receive(parts, piece.rank);
  };
  if (!transport_.is_staged) return is_copy ? at_once : start_message(piece.parts);

  const std::span staging(
      static_cast<std::byte*>(queue.ring.get()) + piece.place % transport_.ring_bytes, piece.size);
  return is_copy ? copy_parts(piece, staging.data(), queue.sends) : start_message({&staging, 1});
}

Signal Transpose::copy_parts(const Piece& piece, std::byte* staging, bool is_sent) {
  std::vector<Signal> copies;
  for (const std::span<std::byte> part : piece.parts) {
    copies.push_back(is_sent ? backend_.copy_out(part, staging) : backend_.copy_in(staging, part));
    staging += part.size();
  }
  return [copies = std::move(copies)]() mutable {
    while (!copies.empty() && copies.back()()) copies.pop_back();
    return copies.empty();
  };
}

}  // namespace whorl
