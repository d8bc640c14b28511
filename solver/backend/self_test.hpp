// Runs the self-test at start-up: no fast plan is used until it has given the same result as the
// reference path, which is plain cuFFT with the loads and stores as separate kernels.
//
// The test is needed because cuFFT has been known to skip callbacks silently and to give wrong
// results with them, and because the fused kernels are compiled afresh for each size and GPU. It
// compares the fields, but not the peak signal rate or the sums that a plan also computes.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "solver/backend/backend.hpp"
#include "solver/backend/loop_cache.hpp"
#include "solver/kernels/self_test_kernels.hpp"

namespace whorl {

/// Estimates |a - b| / |b| for two arrays from their fingerprints. It is NaN if either array holds
/// a NaN.
double relative_difference(const Fingerprint& a, const Fingerprint& b);

class SelfTest {
 public:
  /// One way to make a fast plan.
  template <class Plan>
  struct Candidate {
    const char* means;  ///< names the method in messages, such as "callbacks"
    /// Whether the user asked for this method, which makes a failure an error rather than a note.
    bool is_demanded;
    std::function<std::unique_ptr<Plan>()> make;
  };

  explicit SelfTest(Backend& backend) : backend_(backend) {}

  /// Plans the test's own loops, so that a GPU back end can compile them in the background.
  void prepare(Precision precision);

  /// Returns the candidate's plan if it can be made and `run` gives the same result with it as with
  /// the reference plan `plain`. Otherwise it logs a note and returns null, or throws if the
  /// candidate is demanded.
  template <class Plan>
  std::unique_ptr<Plan> admit(const std::string& name, const Candidate<Plan>& candidate,
                              Plan& plain, Precision precision, const SelfTestBuffers& buffers,
                              const std::function<void(Plan&)>& run) {
    try {
      std::unique_ptr<Plan> fast = candidate.make();
      const std::vector<Fingerprint> expected = outcome(precision, buffers, [&] { run(plain); });
      compare(precision, outcome(precision, buffers, [&] { run(*fast); }), expected);
      return fast;
    } catch (const Failure& failure) {
      reject(name, candidate.means, candidate.is_demanded, failure.what());
      return nullptr;
    }
  }

  /// Keeps a line for the log. Repeats are dropped, since transforms of one length often give the
  /// same note.
  void note(const std::string& text) {
    if (noted_.insert(text).second) notes_.push_back(text);
  }
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  /// Calls `run` and returns the fingerprints of what it wrote. The source and the destination are
  /// first filled with different noise, so that an element that is not read or not written shows
  /// up.
  std::vector<Fingerprint> outcome(Precision precision, const SelfTestBuffers& buffers,
                                   const std::function<void()>& run);
  static void compare(Precision precision, const std::vector<Fingerprint>& fast,
                      const std::vector<Fingerprint>& plain);
  void reject(const std::string& name, const char* means, bool is_demanded,
              const std::string& reason);

  Backend& backend_;
  LoopCache loops_{backend_, {Striding::columns, Striding::rows, 1}};
  std::vector<std::string> notes_;  ///< those that `take_notes` has not yet returned
  std::set<std::string> noted_;
};

}  // namespace whorl
