// GoogleTest's main, for any number of ranks. Every rank runs every test.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <memory>

#include "core/mpi_session.hpp"
#include "solver/host/host.hpp"

namespace whorl {
namespace {

/// Fails a test on the first rank, which reports, if it has failed on any.
class SharedVerdict : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    const bool failed = test.result()->Failed();
    if (ranks_.any(failed) && !failed && ranks_.is_root()) ADD_FAILURE() << "on another rank";
  }

  /// Its own, so that a rank that leaves a test early cannot match a call inside the test.
  Communicator ranks_ = Communicator::world().split(0);
};

/// All that the ranks but the first print.
class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << fmt::format("rank {}: ", rank_) << result;
  }

  int rank_ = Communicator::world().rank();
};

int run_tests() {
  const Communicator world = Communicator::world();
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  testing::TestEventListeners& listeners = tests.listeners();
  const auto remove = [&](testing::TestEventListener* listener) {
    const std::unique_ptr<testing::TestEventListener> owner(listeners.Release(listener));
  };

  if (!world.is_root()) {
    remove(listeners.default_result_printer());
    remove(listeners.default_xml_generator());
    listeners.Append(new FailurePrinter);
  }
  // The last listener is the first to hear that a test has ended. It must go before MPI does.
  auto* verdict = new SharedVerdict;
  listeners.Append(verdict);
  const bool failed = world.any(RUN_ALL_TESTS() != 0);
  remove(verdict);

  if (failed) return 1;
  if (tests.reportable_test_count() == 0 && std::getenv("GTEST_TOTAL_SHARDS") == nullptr) {
    if (world.is_root()) std::cerr << "No test matches the filter.\n";
    return 1;
  }
  if (world.is_root() && tests.skipped_test_count() > 0 && tests.successful_test_count() == 0) {
    std::cout << "Every test was skipped.\n";
  }
  return 0;
}

}  // namespace
}  // namespace whorl

int main(int argc, char** argv) {
  const whorl::MpiSession session;
  const whorl::host::Runtime runtime(whorl::Communicator::world());
  testing::InitGoogleTest(&argc, argv);
  return whorl::run_tests();
}
