// The start-up check. cuFFT has been known to skip callbacks without a word, and to give wrong
// results with them, and the fused kernels are compiled afresh for each size and card. So no fast
// plan is used until it has matched its plain twin. The fields are compared, not the peak or the
// sums that a plan leaves beside them.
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

/// An estimate of |a - b| / |b| for the arrays behind two fingerprints. NaN if either has one.
double relative_difference(const Fingerprint& a, const Fingerprint& b);

class SelfTest {
 public:
  /// One way to make a fast plan.
  template <class Plan>
  struct Candidate {
    const char* means;  ///< "callbacks"
    bool is_demanded;   ///< so that a fault is an error rather than a note
    std::function<std::unique_ptr<Plan>()> make;
  };

  explicit SelfTest(Backend& backend) : backend_(backend) {}

  /// The candidate's plan, if it can be made and `run` gives the same with it as with `plain`.
  /// Otherwise null.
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

  /// Keeps a line for the log. Passes of one length often have the same to say, and say it once.
  void note(const std::string& text) {
    if (noted_.insert(text).second) notes_.push_back(text);
  }
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  /// Fills the source with noise and the destination with other noise, so that an element that is
  /// not read or not written shows.
  std::vector<Fingerprint> outcome(Precision precision, const SelfTestBuffers& buffers,
                                   const std::function<void()>& run);
  static void compare(Precision precision, const std::vector<Fingerprint>& fast,
                      const std::vector<Fingerprint>& plain);
  void reject(const std::string& name, const char* means, bool is_demanded,
              const std::string& reason);

  Backend& backend_;
  LoopCache loops_{backend_, {Striding::columns, Striding::rows, 1}};
  std::vector<std::string> notes_;  ///< not yet taken
  std::set<std::string> noted_;
};

}  // namespace whorl
