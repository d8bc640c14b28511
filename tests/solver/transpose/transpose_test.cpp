// These tests run transposes beside a back end that, like a GPU, does its work some time after it
// was asked to.
#include "solver/transpose/transpose.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <deque>

#include "core/format.hpp"
#include "tests/support/forwarding_backend.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::transpose_test {
namespace {

int& messages_sent() {
  static int count = 0;
  return count;
}

using Work = std::deque<std::function<void()>>;

template <class Plan, class... Args>
class Deferred : public Plan {
 public:
  Deferred(Work& queue, std::unique_ptr<Plan> plan) : queue_(queue), plan_(std::move(plan)) {}

  void run(Args... args) override {
    queue_.emplace_back([plan = plan_, args...] { plan->run(args...); });
  }

 protected:
  Work& queue_;
  std::shared_ptr<Plan> plan_;
};

class DeferredProduct final : public Deferred<RealSpaceProduct, double*> {
 public:
  using Deferred::Deferred;

  void set_kernel(const PointKernel& kernel) override {
    queue_.emplace_back([plan = plan_, kernel] { plan->set_kernel(kernel); });
  }
};

class DeferredReduction final : public BinnedReduction {
 public:
  DeferredReduction(Backend& backend, Work& queue,
                    std::unique_ptr<BinnedReduction> binned_reduction)
      : backend_(backend), queue_(queue), reduction_(std::move(binned_reduction)) {}

  void add(const BinnedKernel& kernel) override {
    queue_.emplace_back([binned_reduction = reduction_, kernel] { binned_reduction->add(kernel); });
  }
  std::vector<double> totals() override {
    backend_.synchronize();
    return reduction_->totals();
  }

 private:
  Backend& backend_;
  Work& queue_;
  std::shared_ptr<BinnedReduction> reduction_;
};

/// A back end that does nothing until the host waits for it, and then one piece of work at a time.
class DeferringBackend final : public OutOfReach {
 public:
  /// The pieces of work that were done while a copy was under way.
  int overlapped() const { return overlapped_; }

  /// Like a GPU's, it is freed only once the queue is done.
  Memory allocate(std::size_t bytes) override {
    const Memory memory = ForwardingBackend::allocate(bytes);
    return {memory.get(), [this, memory](void* /*address*/) { synchronize(); }};
  }
  void synchronize() override {
    while (!queue_.empty()) work();
  }
  Signal mark() override {
    return [this, last = done_ + std::ssize(queue_)] {
      if (done_ < last) work();
      return done_ >= last;
    };
  }
  Signal copy_out(std::span<const std::byte> from, std::byte* staging) override {
    return copy_later(from.data(), staging, from.size());
  }
  Signal copy_in(const std::byte* staging, std::span<std::byte> to) override {
    return copy_later(staging, to.data(), to.size());
  }

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& sample,
                                            const SelfTestBuffers& buffers) override {
    return defer<const Load&, void*>(ForwardingBackend::inverse_pass(shape, sample, buffers));
  }
  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& sample,
                                            const SelfTestBuffers& buffers) override {
    return defer<void*, const Store&>(ForwardingBackend::forward_pass(shape, sample, buffers));
  }
  std::unique_ptr<RealSpaceProduct> real_space_product(const ProductRows& product,
                                                       const SelfTestBuffers& buffers) override {
    return std::make_unique<DeferredProduct>(
        queue_, ForwardingBackend::real_space_product(product, buffers));
  }
  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields dense,
                                                  const SelfTestBuffers& buffers) override {
    return defer<const ModeKernel&, DenseFields, double*>(
        ForwardingBackend::spectral_update(shape, sample, dense, buffers));
  }
  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                      const SelfTestBuffers& buffers) override {
    return defer<void*>(ForwardingBackend::real_pass(rows, buffers));
  }
  std::unique_ptr<BinnedReduction> binned_reduction(Extent extent, int bins,
                                                    const BinnedKernel& sample) override {
    return std::make_unique<DeferredReduction>(
        *this, queue_, ForwardingBackend::binned_reduction(extent, bins, sample));
  }
  std::unique_ptr<Loop> loop(Extent extent, const LoopKernel& sample) override {
    return defer<const LoopKernel&, double*>(ForwardingBackend::loop(extent, sample));
  }

 private:
  template <class... Args, class Plan>
  std::unique_ptr<Plan> defer(std::unique_ptr<Plan> plan) {
    return std::make_unique<Deferred<Plan, Args...>>(queue_, std::move(plan));
  }

  void work() {
    queue_.front()();
    queue_.pop_front();
    ++done_;
    if (copies_ > 0) ++overlapped_;
  }

  Signal copy_later(const std::byte* from, std::byte* to, std::size_t bytes) {
    ++copies_;
    return [=, this, delay = 3]() mutable {
      if (--delay == 0) {
        std::memcpy(to, from, bytes);
        --copies_;
      }
      return delay <= 0;
    };
  }

  Work queue_;
  Index done_ = 0;
  int copies_ = 0, overlapped_ = 0;
};

/// Samples go in, a step is taken, and real space is looked at.
std::pair<FieldSet, std::vector<std::vector<double>>> after_a_step(Backend& backend,
                                                                   const Problem& problem,
                                                                   const Sharing& sharing) {
  TestSimulation flow(backend, problem, sharing);
  flow.set_fields(random_fields(problem));
  flow.add_samples([](int component, std::array<int, 3> i) {
    return uniform(hash_of(component, i[0], i[1], i[2]));
  });
  flow.advance(0.01, 1);
  return {flow.fields(), flow->diagnostics().statistics().values};
}

TEST(Overlap, WorkGoesOnDuringTransposesAndChangesNoBit) {
  const Communicator world = Communicator::world();
  if (world.size() != 6) GTEST_SKIP() << "it needs six ranks";
  for (const auto& [ranks, planes] :
       {std::pair{RankGrid{6, 1}, 43}, {{3, 2}, 43}, {{1, 6}, 7}, {{3, 2}, 3}, {{1, 6}, 1}}) {
    // One arrangement has a ragged layout, and two evaluations in a stage.
    const Truncation truncation =
        ranks.p == 3 && planes == 43 ? Truncation::phase_shift_exact : Truncation::cube;
    Problem problem{uneven_box({17, 19, planes}, truncation), Mhd{}};
    damping_of(problem.equations).viscosity = 0.01;
    Sharing sharing{world, ranks, 1, Transport{}};
    OutOfReach prompt;
    const auto expected = after_a_step(prompt, problem, sharing);
    for (const bool is_staged : {false, true}) {
      SCOPED_TRACE(
          fmt::format("on {} x {} ranks, {}", ranks.p, ranks.q, is_staged ? "staged" : "direct"));
      DeferringBackend backend;
      sharing.transport = {
          .is_staged = is_staged, .piece_bytes = 4096, .pieces = 4, .ring_bytes = 10000};
      const auto actual = after_a_step(backend, problem, sharing);
      EXPECT_EQ(actual.first, expected.first);
      EXPECT_EQ(fmt::format("{}", actual.second), fmt::format("{}", expected.second));  // NaN too
      if (planes == 43) {
        EXPECT_EQ(world.any(backend.overlapped() > 0), is_staged);
      }
    }
  }
}

/// One field of a run takes `bytes`, and each rank swaps it with its neighbour.
int messages_for_three_fields(std::size_t bytes, bool is_staged) {
  const Communicator world = Communicator::world();
  const auto backend = host::make_backend();
  const Layout layout = make_layout({{24, 24, 24}}, {6, 1}, world.rank(), Precision::float64, 1);
  Transpose transpose(*backend, world, layout, bytes, {is_staged});

  const int neighbour = world.rank() ^ 1;
  const Segment run{.rank = neighbour, .first = 1, .count = 1};
  const auto stride = 2 * static_cast<Index>(bytes);
  std::vector<std::byte> spectral_side(3 * stride, static_cast<std::byte>(1 + world.rank()));
  std::vector<std::byte> real_side(spectral_side.size());
  const int before = messages_sent();
  transpose.wait(transpose.start(Among::p, Direction::to_real_space, {{run}, {run}, {}, {}},
                                 {spectral_side.data(), stride}, {real_side.data(), stride}, 3));
  EXPECT_EQ(std::ranges::count(real_side, static_cast<std::byte>(1 + neighbour)), 3 * bytes);
  return messages_sent() - before;
}

TEST(Overlap, ShortFieldsShareAMessageAndLongOnesAreCopiedOnlyToBeStaged) {
  if (Communicator::world().size() != 6) GTEST_SKIP() << "it needs six ranks";
  EXPECT_EQ(messages_for_three_fields(1000, false), 1);
  EXPECT_EQ(messages_for_three_fields(100000, false), 3);
  EXPECT_EQ(messages_for_three_fields(100000, true), 1);
}

}  // namespace
}  // namespace whorl::transpose_test

// NOLINTNEXTLINE(readability-*): it stands in for MPI's, through the profiling interface
int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  ++whorl::transpose_test::messages_sent();
  return PMPI_Isend(buffer, count, type, to, tag, ranks, request);
}
