// These tests read fields from a back end whose memory the host cannot address, like a GPU's.
#include <gtest/gtest.h>

#include "solver/planning/footprint.hpp"
#include "tests/support/forwarding_backend.hpp"

namespace whorl::staging_test {
namespace {

TEST(Staging, ModesAndPointsAreThoseOfTheHost) {
  const Problem problem{{{45, 9, 8}, {1, 2, 3}, Truncation::sphere}, NavierStokes{}};
  const Layout layout = plan_layout(problem, {}, 0, false);
  ASSERT_GT(layout.pitch, layout.mx.count);

  const auto seen_through = [&](Backend& backend) {
    const auto solver = make_solver(backend, Communicator::self(), problem, layout);
    std::vector<std::byte> seen;
    const auto keep = [&](std::span<const std::byte> bytes) {
      seen.insert(seen.end(), bytes.begin(), bytes.end());
    };
    std::vector<Complex<double>> room;
    const Pieces pieces = pieces_of(layout, 600);  // two rows each
    for (Index i = 0; i < pieces.size(); ++i) {
      const ModeBlock block = ModeBlock::of(layout, pieces[i], room);
      block.for_each([](Vec3<int> m, Complex<double>& value) {
        value = {uniform(hash_of(m[0], m[1], m[2])), 1};
      });
      solver->state().set(1, block);
    }
    for_each_block(layout, [&](const ModeBlock& block) {
      solver->state().get(1, block);
      block.for_each([&](Vec3<int> m, Complex<double> value) {
        EXPECT_EQ(value.re, problem.grid.retains(m) ? uniform(hash_of(m[0], m[1], m[2])) : 0);
      });
    });
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      solver->diagnostics().sample({"u", {"ux", "uy", "uz"}}, problem.grid.n,
                                   {{{0, 45}, {0, 9}, {0, 8}}}, precision,
                                   [&](const std::string& /*component*/, const Window& /*window*/,
                                       std::span<const std::byte> bytes) { keep(bytes); });
    }
    return seen;
  };

  ForwardingBackend host;
  OutOfReach device;
  const std::vector<std::byte> expected = seen_through(host);
  EXPECT_EQ(expected.size(), 3 * 45 * 9 * 8 * (4 + 8));
  EXPECT_TRUE(seen_through(device) == expected);
}

}  // namespace
}  // namespace whorl::staging_test
