#include "solver/backend/tilings.hpp"

#include <gtest/gtest.h>

#include "solver/backend/lengths.hpp"
#include "solver/backend/plane_tilings.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/planning/footprint.hpp"
#include "tests/support/gpu_models.hpp"

namespace whorl::fused {
namespace {

void expect_sound(const GpuModel& gpu, const Task& task, const Tiling& tiling) {
  SCOPED_TRACE(gpu);
  EXPECT_GE(tiling.rounds, 2);
  EXPECT_EQ(tiling.radices[0] * tiling.stride(0), task.length);
  EXPECT_LE(tiling.cluster, task.card.largest_cluster);
  EXPECT_EQ(tiling.radices[0] % tiling.cluster, 0);
  EXPECT_EQ(tiling.stride(0) % tiling.cluster, 0);
  EXPECT_LE(tiling.threads, 1024);
  EXPECT_EQ(tiling.threads % (warp * tiling.groups), 0);
  EXPECT_LE(tiling.threads * tiling.blocks, gpu.resident_threads);
  EXPECT_LE(tiling.blocks, gpu.resident_blocks);
  EXPECT_LE(task.shared_bytes(tiling) * tiling.blocks, task.card.shared_limit);

  std::vector<bool> taken(tiling.line_size());
  for (int position = 0; position < task.length / tiling.cluster; ++position) {
    ASSERT_FALSE(taken.at(tiling.moved(position))) << position;
    taken.at(tiling.moved(position)) = true;
  }
}

template <class Visit>
void for_each_task(Card card, int n_inputs, int n_products, const Visit& visit) {
  for (int n = 1; n <= 2048; ++n) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      SCOPED_TRACE(n);
      visit(Task{Kernel::pass, precision, n, (n - 1) / 3, 1, 1, card});
      visit(Task{Kernel::product, precision, n, (n - 1) / 3, n_inputs, n_products, card});
      visit(Task{Kernel::update, precision, n, (n - 1) / 3, n_inputs, n_products, card});
    }
  }
}

/// The longest lengths, up to 2048, for which docs/performance.md promises a fused real-space
/// product and a fused spectral update.
struct Promise {
  int product, update;
};

/// A length with a factor of 7 has fewer tilings, so it has a promise of its own.
void expect_covered(const GpuModel& gpu, int n_inputs, int n_products, Promise without_seven,
                    Promise with_seven) {
  for_each_task(gpu.card, n_inputs, n_products, [&](const Task& task) {
    const Promise promise = task.length % 7 == 0 ? with_seven : without_seven;
    const std::optional<Tiling> tiling = tiling_for(task);
    const int longest = task.kernel == Kernel::product  ? promise.product
                        : task.kernel == Kernel::update ? promise.update
                                                        : 2048;
    if (task.length <= longest) {
      EXPECT_EQ(tiling.has_value(), is_fast_length(task.length)) << gpu;
    }
    if (tiling) expect_sound(gpu, task, *tiling);
  });
}

TEST(Tilings, CoverTheFastLengthsOfNavierStokesAndNoOther) {
  expect_covered(a100, 3, 5, {2048, 972}, {2048, 1008});
  EXPECT_TRUE(tiling_for({Kernel::update, Precision::float64, 1024, 341, 3, 5, a100.card}));
  expect_covered(l40s, 3, 5, {1215, 576}, {1225, 588});
  expect_covered(h100, 3, 5, {2048, 2048}, {2048, 1890});
  expect_covered(b200, 3, 5, {2048, 2048}, {2048, 1890});
}

TEST(Tilings, CoverTheFastLengthsOfMhdAndNoOther) {
  expect_covered(a100, 6, 8, {1280, 576}, {1225, 588});
  expect_covered(l40s, 6, 8, {768, 324}, {686, 378});
  expect_covered(h100, 6, 8, {1600, 2048}, {1750, 1134});
  expect_covered(b200, 6, 8, {1600, 2048}, {1750, 1134});
}

TEST(Tilings, AreSoundOrAbsentForLargeSets) {
  for (const GpuModel& gpu : {a100, l40s, h100}) {
    for_each_task(gpu.card, 10, 11, [&](const Task& task) {
      if (const auto tiling = tiling_for(task)) expect_sound(gpu, task, *tiling);
    });
  }
  EXPECT_FALSE(tiling_for({Kernel::product, Precision::float64, 2048, 682, 6, 8}));
}

TEST(FastLengths, AreTheNearestWithNoFactorAboveSeven) {
  EXPECT_EQ(nearest_fast_length(512), 512);
  EXPECT_EQ(nearest_fast_length(131), 128);
  EXPECT_EQ(nearest_fast_length(705), 700);
  EXPECT_EQ(nearest_fast_length(11), 12);
}

/// A tile's 384 butterflies would leave half of 256 threads idle in their second round.
TEST(Tilings, APassOfLength768TakesFourSmallBlocks) {
  const Tiling tiling = tiling_for({Kernel::pass, Precision::float64, 768, 255}).value_or(Tiling{});
  EXPECT_EQ(tiling.threads, 128);
  EXPECT_EQ(tiling.blocks, 4);
}

/// The task that one GPU has for the planes of a problem.
PlaneTask plane_task(const Problem& problem, Card card) {
  const Layout layout = plan_layout(problem, {}, 0, true);
  const EquationDescription equations = describe_equations(problem);
  return {{Kernel::pass, problem.precision, layout.n[1], layout.cut[1], 1, 1, card},
          {Kernel::product, problem.precision, layout.n[0], XMap<double>::last_stored(layout),
           equations.n_inputs, equations.n_products, card},
          layout.pitch,
          layout.chunk_planes};
}

void expect_sound(const GpuModel& gpu, const PlaneTask& task, const PlaneTiling& tiling) {
  expect_sound(gpu, task.along_y, tiling.along_y);
  expect_sound(gpu, task.along_x, tiling.along_x);
  EXPECT_EQ(tiling.along_y.threads, tiling.along_x.threads);
  EXPECT_EQ(tiling.along_y.cluster, 1);
  EXPECT_GE(tiling.shared_bytes, task.along_y.shared_bytes(tiling.along_y));
  EXPECT_GE(tiling.shared_bytes, task.along_x.shared_bytes(tiling.along_x));
  EXPECT_LE((tiling.shared_bytes + shared_overhead) * tiling.along_y.blocks, gpu.card.shared_limit);

  const PlaneSchedule& schedule = tiling.schedule;
  EXPECT_GE(schedule.lag, 1);
  EXPECT_GT(schedule.ring, 2 * schedule.lag);
  EXPECT_LE(schedule.ring, task.chunk_planes);
  EXPECT_LE(schedule.ring * task.plane_bytes(), gpu.card.l2_bytes);
  EXPECT_GE(schedule.tiles[0] * tiling.along_y.width, task.along_x.n_inputs * task.pitch);
  EXPECT_GE(schedule.tiles[1] * tiling.along_x.width * 2, task.along_y.length);
  EXPECT_GE(schedule.tiles[2] * tiling.along_y.width, task.along_x.n_products * task.pitch);
}

TEST(PlaneTilings, AreSoundOrAbsent) {
  int found = 0;
  for (int n = 96; n <= 1100; ++n) {
    if (!has_factors_up_to(n, 11)) continue;
    for (const Grid& grid : {Grid{{n, n, n}}, Grid{{n, 300, 20}}, Grid{{320, n, 64}},
                             Grid{.n = {n, n, n}, .truncation = Truncation::phase_shift}}) {
      for (const Problem& problem : {Problem{grid, NavierStokes{}}, Problem{grid, HallMhd{}},
                                     Problem{grid, Mhd{}, Scheme::rk4, Precision::float32}}) {
        SCOPED_TRACE(n);
        const PlaneTask task = plane_task(problem, h100.card);
        const std::optional<PlaneTiling> tiling = plane_tiling_for(task);
        if (!tiling) continue;
        ++found;
        EXPECT_TRUE(is_fast_length(n));
        expect_sound(h100, task, *tiling);
      }
    }
  }
  EXPECT_GT(found, 100);
}

bool has_plane_tiling(const GpuModel& gpu, int n, Truncation truncation = Truncation::cube,
                      const Equations& equations = NavierStokes{}) {
  const Problem problem{{.n = {n, n, n}, .truncation = truncation}, equations};
  return plane_tiling_for(plane_task(problem, gpu.card)).has_value();
}

TEST(PlaneTilings, ExistForTheMainCasesOnAnH100) {
  EXPECT_TRUE(has_plane_tiling(h100, 360, Truncation::phase_shift));
  EXPECT_TRUE(has_plane_tiling(h100, 384, Truncation::phase_shift));
  EXPECT_TRUE(has_plane_tiling(h100, 512));
  EXPECT_TRUE(has_plane_tiling(h100, 256, Truncation::cube, Mhd{}));
}

TEST(PlaneTilings, AreAbsentForSmallAndLargePlanesAndOnCardsWithoutClusters) {
  EXPECT_FALSE(has_plane_tiling(h100, 128));
  EXPECT_FALSE(has_plane_tiling(h100, 1024));
  EXPECT_FALSE(has_plane_tiling(a100, 512));
  EXPECT_FALSE(has_plane_tiling(l40s, 512));
}

}  // namespace
}  // namespace whorl::fused
