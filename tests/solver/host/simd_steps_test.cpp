// These tests take whole steps with the CPU's vectorised transforms and update. They compare them
// with FFTW and an update of one mode at a time, in double precision. CTest runs them for each
// instruction set.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "solver/backend/lengths.hpp"
#include "solver/host/host.hpp"
#include "tests/support/forwarding_backend.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::simd_steps_test {
namespace {

constexpr std::array rules{Truncation::cube, Truncation::sphere, Truncation::phase_shift,
                           Truncation::half};
constexpr NavierStokes viscous{{.viscosity = 1e-3}};

struct Outcome {
  double dt, dissipated;
  FieldSet fields;

  bool operator==(const Outcome&) const = default;
};

/// A flow that varies along one axis alone has a low signal rate. Its step is kept short, because a
/// long one would magnify the round-off.
Outcome one_step(Backend& backend, const Problem& problem, const FieldSet& start,
                 const Sharing& sharing = {}) {
  TestSimulation flow(backend, problem, sharing);
  flow.set_fields(start);
  const Step step = flow->adaptive_step([](double rate) { return 1 / (10 + rate); });
  return {step.dt, step.budgets.at(0).dissipated, flow.fields()};
}

void expect_close(const Outcome& actual, const Outcome& expected, Precision precision) {
  const double tolerance = precision == Precision::float64 ? 1e-13 : 2e-6;
  EXPECT_NEAR(actual.dt / expected.dt, 1, tolerance);
  EXPECT_NEAR(actual.dissipated, expected.dissipated, tolerance * expected.dissipated);
  for (std::size_t field = 0; field < expected.fields.size(); ++field) {
    EXPECT_LT(relative_error(actual.fields[field], expected.fields[field]), tolerance) << field;
  }
}

/// In both precisions, with and without the fused plans.
void expect_the_step_of_fftw(Problem problem, const Sharing& sharing = {}) {
  SCOPED_TRACE(fmt::format("{}, {}, {}", describe_equations(problem).name,
                           dimensions(problem.grid.n), name_of(problem.grid.truncation)));
  const host::ThreadScope one(1);
  const FieldSet start = random_fields(problem);
  const Outcome expected =
      one_step(*host::make_backend({.fuses = false, .always_fftw = true}), problem, start);
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    for (const bool fuses : {true, false}) {
      SCOPED_TRACE(fmt::format("{}, {}", name_of(precision), fuses ? "fused" : "not fused"));
      problem.precision = precision;
      expect_close(one_step(*host::make_backend({.fuses = fuses}), problem, start, sharing),
                   expected, precision);
    }
  }
}

/// Each length takes two rules in turn, one of which has a box of modes and one a ragged layout.
void expect_every_length(Vec3<int> n, int axis) {
  int turn = 0;
  for (int length = 1; length <= 2048; ++length) {
    const bool is_long = length == 360 || length == 448 || length == 1024 || length == 2048;
    if (!is_long && (length > 135 || !is_fast_length(length))) continue;
    n[axis] = length;
    const bool is_even = turn++ % 2 == 0;
    expect_the_step_of_fftw(
        {uneven_box(n, is_even ? Truncation::cube : Truncation::half), viscous});
    expect_the_step_of_fftw(
        {uneven_box(n, is_even ? Truncation::sphere : Truncation::phase_shift), viscous});
  }
}

TEST(SimdSteps, AgreeWithFftwAtEveryLengthAlongX) { expect_every_length({0, 5, 5}, 0); }
TEST(SimdSteps, AgreeWithFftwAtEveryLengthAlongY) { expect_every_length({14, 0, 2}, 1); }
TEST(SimdSteps, AgreeWithFftwAtEveryLengthAlongZ) { expect_every_length({14, 2, 0}, 2); }

/// The rows are long enough to fill the widest vectors, and end at different lanes of them.
TEST(SimdSteps, AgreeWithFftwOnPlaneFlows) {
  for (const Truncation rule : rules) {
    for (const Vec3<int> n : {Vec3<int>{105, 35, 1}, {96, 36, 1}, {54, 1, 21}, {1, 15, 14}}) {
      expect_the_step_of_fftw({uneven_box(n, rule), viscous});
    }
  }
}

TEST(SimdSteps, AgreeWithFftwIfOnlyTheOtherAxesHaveFastLengths) {
  for (const Truncation rule : {Truncation::cube, Truncation::phase_shift}) {
    for (const Vec3<int> n : {Vec3<int>{55, 6, 5}, {56, 11, 5}, {56, 6, 11}}) {
      expect_the_step_of_fftw({uneven_box(n, rule), viscous});
    }
  }
}

/// Hall MHD has more inputs than products, and some of its inputs are derived from the state.
std::vector<Problem> larger_sets(const Grid& grid) {
  const HallMhd hall{{viscous, 0.002}, 0.1};
  const std::vector<NamedScalar> scalars{{"dye", {0.002}}, {"salt", {0.003, {1, 0, 2}}}};
  return {{grid, hall},
          {grid, Boussinesq{viscous, 0.002, 3}, Scheme::etdrk4},
          {grid, hall, Scheme::rk4, Precision::float64, scalars}};
}

TEST(SimdSteps, AgreeWithFftwForLargerSetsAndPassiveScalars) {
  for (const Truncation rule : {Truncation::cube, Truncation::phase_shift_exact}) {
    for (const Problem& problem : larger_sets(uneven_box({105, 7, 6}, rule))) {
      expect_the_step_of_fftw(problem);
    }
  }
}

/// The chunks have two planes, so on some ranks the last is partly or wholly empty.
TEST(SimdRanks, SlabsAndPencilsAgreeWithFftw) {
  const Communicator world = Communicator::world();
  for (int p = 1; p <= world.size(); ++p) {
    if (world.size() % p != 0) continue;
    SCOPED_TRACE(p);
    const int q = world.size() / p;
    for (const Truncation rule : {Truncation::cube, Truncation::phase_shift}) {
      const Grid grid = uneven_box({70, 15, 9}, rule);
      const Sharing sharing{world, {p, q}, Index{2} * 70 * ceil_div(15, q)};
      expect_the_step_of_fftw({grid, viscous}, sharing);
      expect_the_step_of_fftw(larger_sets(grid).front(), sharing);
    }
  }
}

/// The CPU's back end, which can be denied its plan for whole planes.
class PlaneSwitch final : public ForwardingBackend {
 public:
  explicit PlaneSwitch(bool allows_planes) : allows_planes_(allows_planes) {}

  bool has_planes() const { return has_planes_; }

  std::unique_ptr<PlaneProduct> plane_product(const ProductPlanes& work, PlaneProduct& separate,
                                              const SelfTestBuffers& buffers) override {
    if (!allows_planes_) return nullptr;
    auto plan = ForwardingBackend::plane_product(work, separate, buffers);
    has_planes_ = plan != nullptr;
    return plan;
  }

 private:
  bool allows_planes_;
  bool has_planes_ = false;
};

/// Whole planes are taken only if a chunk has one for each thread.
void expect_the_same_bits(const Problem& problem) {
  const FieldSet start = random_fields(problem);
  const auto outcome = [&](bool allows_planes, int threads, int chunk_planes) {
    const host::ThreadScope scope(threads);
    PlaneSwitch backend(allows_planes);
    const Index plane = Index{problem.grid.n[0]} * problem.grid.n[1];
    Outcome result = one_step(backend, problem, start, {.chunk_points = plane * chunk_planes});
    EXPECT_EQ(backend.has_planes(), allows_planes && chunk_planes >= threads);
    return result;
  };
  const Outcome separate = outcome(false, 1, 1);
  EXPECT_TRUE(outcome(true, 1, 1) == separate);
  EXPECT_TRUE(outcome(true, 3, 5) == separate);
  EXPECT_TRUE(outcome(true, 7, 10) == separate);
  EXPECT_TRUE(outcome(true, 3, 2) == separate);
  EXPECT_TRUE(outcome(false, 16, 10) == separate);
}

TEST(SimdSteps, HaveTheSameBitsWithWholePlanesAsWithSeparatePassesOnAnyNumberOfThreads) {
  for (const Grid& grid :
       {uneven_box({45, 9, 10}), uneven_box({48, 6, 10}, Truncation::phase_shift)}) {
    for (Problem problem : {Problem{grid, viscous}, larger_sets(grid).front()}) {
      for (const Precision precision : {Precision::float64, Precision::float32}) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", describe_equations(problem).name,
                                 name_of(grid.truncation), name_of(precision)));
        problem.precision = precision;
        expect_the_same_bits(problem);
      }
    }
  }
}

/// Runs a plan for whole planes as if other plans had just filled its scratch memory, and expects
/// none of that in the results, and zeros in the padding afterwards.
class AmongOtherPlans final : public PlaneProduct {
 public:
  AmongOtherPlans(std::unique_ptr<PlaneProduct> plan, const ProductPlanes& work,
                  std::span<std::byte> results)
      : plan_(std::move(plan)),
        chunk_(static_cast<Complex<double>*>(work.scratch),
               work.along_y.lines() * work.along_y.length),
        results_(reinterpret_cast<double*>(results.data()), results.size() / sizeof(double)),
        layout_(work.along_x.load.layout().value()) {}

  void run(const Load& load, const Store& store, int planes, double* peak) override {
    for (Index i = 0; i < std::ssize(chunk_); ++i) {
      if (!is_padding(i)) chunk_[i] = {std::nan(""), 0};
    }
    plan_->run(load, store, planes, peak);
    EXPECT_TRUE(std::ranges::none_of(results_, [](double value) { return std::isnan(value); }));
    for (Index i = 0; i < std::ssize(chunk_); ++i) {
      ASSERT_FALSE(is_padding(i) && (chunk_[i].re != 0 || chunk_[i].im != 0)) << i;
    }
  }
  void set_kernel(const PointKernel& kernel) override { plan_->set_kernel(kernel); }

 private:
  bool is_padding(Index i) const { return i % layout_.pitch >= layout_.mx.count; }

  std::unique_ptr<PlaneProduct> plan_;
  std::span<Complex<double>> chunk_;
  std::span<double> results_;
  Layout layout_;
};

TEST(SimdSteps, WholePlanesShareTheirMemoryWithOtherPlans) {
  struct Wrapping final : ForwardingBackend {
    std::unique_ptr<PlaneProduct> plane_product(const ProductPlanes& work, PlaneProduct& separate,
                                                const SelfTestBuffers& buffers) override {
      // Eight fields of 33 modes and their padding fill an even number of cache lines.
      EXPECT_EQ(work.along_y.columns * work.along_y.fields, 36 * 8);
      auto plan = ForwardingBackend::plane_product(work, separate, buffers);
      if (!plan) throw Failure("there is no plan for whole planes");
      return std::make_unique<AmongOtherPlans>(std::move(plan), work, buffers.destination);
    }
  } backend;
  const Problem problem{uneven_box({98, 6, 10}), Mhd{}};
  const FieldSet start = random_fields(problem);
  const host::ThreadScope threads(3);
  const Sharing sharing{.chunk_points = Index{98} * 6 * 5};
  EXPECT_TRUE(one_step(backend, problem, start, sharing) ==
              one_step(*host::make_backend(), problem, start, sharing));
}

}  // namespace
}  // namespace whorl::simd_steps_test
