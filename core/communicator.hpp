// Communicator wraps an MPI communicator. Every member function is collective, except for the
// accessors, `send` and `receive`.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/signal.hpp"

namespace whorl {

/// Throws Failure unless `code` is MPI_SUCCESS.
void check_mpi(int code, const char* call);

/// Returns whether an error has left a message unfinished. The message's buffer has then been
/// freed, so MPI communication must not continue.
bool has_abandoned_messages();

/// Where each rank's part lies in a buffer. Counts and offsets are in rows, because a count of
/// bytes could overflow MPI's `int`.
struct Parts {
  std::vector<int> counts, offsets;
};

class Communicator {
 public:
  static Communicator world();
  static Communicator self();
  /// A private copy of the caller's communicator, whose messages and error handler are left alone.
  static Communicator duplicate(MPI_Comm ranks);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm handle() const { return *handle_; }
  /// Describes this rank for a message, as in "rank 3 on node7".
  std::string whereabouts() const;

  /// Returns a communicator of the ranks that pass the same `group`, in their present order.
  Communicator split(int group) const;
  /// Returns a communicator of the ranks that share this rank's memory.
  Communicator node() const;

  void barrier() const;
  void sum(std::span<double> values) const;
  double sum(double value) const;
  /// Sums over the ranks, modulo 2^64.
  Hash sum(Hash value) const;
  void max(std::span<double> values) const;
  double max(double value) const;
  bool any(bool value) const;

  void broadcast(std::span<double> values) const;
  /// Returns, on every rank, the text of the lowest rank whose text is not empty.
  std::string first_text(std::string text) const;

  void all_to_all(const void* from, const Parts& sent, void* to, const Parts& received,
                  std::size_t row_bytes) const;

  /// `send` and `receive` start a non-blocking message of under 2 GiB, which may consist of several
  /// parts of one array. Messages between two ranks are matched in the order that they were
  /// started.
  Signal send(std::span<const std::span<std::byte>> parts, int to) const;
  Signal receive(std::span<const std::span<std::byte>> parts, int from) const;

  /// Runs `action` on every rank. If it throws on any rank, all ranks throw the error of the lowest
  /// such rank. A Failure on only some ranks also names the rank and its node, which may be faulty.
  void together(const std::function<void()>& action) const;
  /// Runs `action` on the root alone. If it throws, all ranks throw the same error.
  void on_root(const std::function<void()>& action) const;

 private:
  Communicator(MPI_Comm handle, bool owned);

  /// If any rank has an error, throws the lowest such rank's error on all ranks.
  void spread(const std::optional<Error>& error) const;

  std::shared_ptr<MPI_Comm> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace whorl
