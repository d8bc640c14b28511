// MpiSession starts and ends MPI for the program.
#pragma once

#include <memory>
#include <string>

#include "core/communicator.hpp"
#include "core/error.hpp"

namespace whorl {

/// Keeps MPI initialised, and ends the whole job when any rank fails.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  /// Prints `error` once for the whole job, and returns the status to exit with.
  ///
  /// If the other ranks do not also fail within a few seconds, they must be waiting for this rank
  /// in a collective call. In that case this function aborts the job, and does not return.
  Exit fail(const Error& error) const;

  /// Returns the name and version of the MPI library.
  static std::string library();
  /// Returns whether the MPI library reports that it accepts pointers to GPU memory.
  static bool is_cuda_aware();

 private:
  bool all_ranks_failed() const;

  /// Only ranks that have failed use this communicator, so their calls cannot be matched with those
  /// of healthy ranks.
  std::unique_ptr<Communicator> failed_;
};

}  // namespace whorl
