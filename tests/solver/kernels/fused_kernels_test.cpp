// These tests run the GPU's fused kernels on the CPU, with the tilings of an H100, and compare them
// with FFTW.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "core/decomposition.hpp"
#include "core/hash.hpp"
#include "physics/navier_stokes.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/backend/plane_tilings.hpp"
#include "solver/host/host.hpp"
#include "solver/kernels/equation_kernels.hpp"
#include "solver/kernels/fused/planes.hpp"
#include "solver/kernels/fused/product.hpp"
#include "solver/kernels/fused/strided.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/update_kernels.hpp"
#include "solver/problem/schemes.hpp"
#include "solver/transform/grid_shifts.hpp"
#include "solver/transform/workspace.hpp"
#include "tests/support/gpu_models.hpp"
#include "tests/support/spectrum.hpp"

namespace whorl::fused {
namespace {

using Value = Complex<double>;
using Values = std::vector<Value>;

/// The truncation is the cube, or one with phase shifts.
constexpr Tiling tiling(Kernel kernel, int n, Truncation truncation = Truncation::cube,
                        int n_inputs = 1, int n_products = 1, Card card = {}) {
  int cut = (n - 1) / 3;
  while (needs_shifts(truncation) && 9 * (cut + 1) * (cut + 1) < 2 * n * n) ++cut;
  return tiling_for({kernel, Precision::float64, n, cut, n_inputs, n_products, card})
      .value_or(Tiling{});
}

/// A cluster whose threads take turns, from the last to the first, in memory that starts as NaN.
struct Cluster {
  template <class T>
  struct Own {
    std::map<int, T> values;
    T& operator[](int thread) { return values[thread]; }
  };
  struct Thread {
    unsigned block, thread;
  };

  static void begin(const Tiling& plan, int fields) {
    threads().clear();
    for (unsigned i = plan.cluster * plan.threads; i-- > 0;) {
      threads().push_back({i / plan.threads, i % plan.threads});
    }
    blocks().assign(plan.cluster,
                    Values(Index{fields} * plan.field_size(), {std::nan(""), std::nan("")}));
  }

  static std::vector<Thread>& threads() {
    static std::vector<Thread> all;
    return all;
  }
  static std::vector<Values>& blocks() {
    static std::vector<Values> all;
    return all;
  }
  template <bool = false>
  static Value* memory(int block) {
    return blocks().at(block).data();
  }
  template <bool = false>
  static void barrier() {}
  static void start() {}
  static void finish() {}
};

Values roots(int n) {
  Values values;
  for (int i = 0; i < n; ++i) {
    values.push_back({std::cos(2 * pi * i / n), std::sin(2 * pi * i / n)});
  }
  return values;
}

Values noise(Index count, int seed) {
  Values values;
  for (Index i = 0; i < count; ++i) {
    values.push_back({uniform(hash_of(seed, i, 0)), uniform(hash_of(seed, i, 1))});
  }
  return values;
}

void expect_same(const Values& actual, const Values& expected, Index count = -1) {
  double error = 0;
  double norm = 0;
  for (Index i = 0; i < (count < 0 ? std::ssize(expected) : count); ++i) {
    error += inner(actual[i] - expected[i], actual[i] - expected[i]);
    norm += inner(expected[i], expected[i]);
  }
  EXPECT_LT(std::sqrt(error / norm), 5e-15);
}

/// Calls `run(tile)` for every tile of a pass, with shared memory for `fields` fields.
template <Tiling Plan, class Run>
void for_each_tile(const PassShape& shape, int fields, const Run& run) {
  const Values table = roots(Plan.length);
  const auto count = [](int value) { return static_cast<unsigned>(value); };
  for (unsigned tile = 0; tile < ceil_div<Index>(shape.lines(), Plan.width); ++tile) {
    Cluster::begin(Plan, fields);
    run(StridedTile<Plan, double, Cluster>{{table.data()},
                                           count(shape.columns),
                                           count(shape.fields),
                                           count(shape.rows),
                                           count(shape.used_columns),
                                           tile});
  }
}

/// The modes of a small grid, aligned as on a GPU. The last tile of its lines is not full.
struct Modes {
  Grid grid;
  Layout layout = make_layout(grid, {}, 0, Precision::float64, grid.points(), 128);
  std::unique_ptr<Backend> cpu = host::make_backend({.always_fftw = true});
  ModeTable table{*cpu, grid, layout};
  PassShape along_z{Precision::float64,  grid.n[2],    table.extent().columns, 1,
                    table.extent().rows, layout.cut[2]};
  Index dense_size = along_z.lines() * along_z.length;

  /// Fields with noise in their retained modes, and zeros elsewhere.
  Values noisy(int fields, int seed) const {
    Values values(fields * table.field_size());
    for (const auto& [m, amplitude] : random_field(grid)) {
      for (int field = 0; field < fields; ++field) {
        const Index i = field * table.field_size() + table.map().index_of({m[0], m[1], m[2]});
        values.at(i) = {uniform(hash_of(seed, i, 0)), uniform(hash_of(seed, i, 1))};
      }
    }
    return values;
  }
};

Grid long_in_z(int n, Truncation truncation) { return {.n = {7, 10, n}, .truncation = truncation}; }

/// Compares an inverse pass with FFTW's, and then runs a forward pass on the result.
template <Tiling Plan, class LoadMap, class StoreMap>
void there_and_back(Backend& cpu, const PassShape& shape, const LoadMap& load,
                    const StoreMap& store) {
  Values expected(shape.lines() * shape.length);
  cpu.inverse_pass(shape, Load(load), {})->run(Load(load), expected.data());

  Values dense(expected.size());
  for_each_tile<Plan>(shape, 1, [&](const auto& tile) { tile.inverse_pass(load, dense.data()); });
  expect_same(dense, expected);
  for_each_tile<Plan>(shape, 1,
                      [&](const auto& tile) { tile.forward_pass(expected.data(), store); });
}

template <int N>
void expect_passes() {
  SCOPED_TRACE(N);
  const Modes lines{long_in_z(N, Truncation::cube)};
  Values modes = noise(lines.table.field_size(), 0);
  Values back(modes.size());
  there_and_back<tiling(Kernel::pass, N)>(*lines.cpu, lines.along_z,
                                          ZMap<double>{lines.table.map(), modes.data(), 1},
                                          ZMap<double>{lines.table.map(), back.data(), 1.0 / N});
  expect_same(back, modes);
}

template <int N, Card Gpu = Card{}, Truncation Rule = Truncation::cube>
void expect_spectral_update() {
  SCOPED_TRACE(N);
  constexpr Tiling plan = tiling(Kernel::update, N, Rule, 3, 5, Gpu);
  const Modes lines{long_in_z(N, Rule)};
  const Index size = lines.table.field_size();
  const GridShifts<double> shifts(*lines.cpu, lines.grid.n);
  Values earlier = lines.noisy(5, 2);
  InPass<double> how{1 / std::sqrt(N), true, true};
  if (needs_shifts(Rule)) {
    how.evaluation = {shifts.of_stage(2), 1, {earlier.data(), size}};
    how.next_shift = shifts.of_stage(3);
  }

  using Updater = UpdateInPass<NavierStokes, double, Stage>;
  struct Outcome {
    Values registers, dense;
    Updater::Sums sums{};
  };
  const Outcome start{lines.noisy(9, 0), noise(5 * lines.dense_size, 1)};
  const auto outcome = [&](const auto& run) {
    Outcome result = start;
    const Fields<double> all{result.registers.data(), size};
    const Updater updater{{{lines.table.map(), {{.viscosity = 1e-3}}, {all, all, {}, {}}},
                           registers_for(rk4_stages[2], all, 3),
                           rk4_stages[2],
                           1.0 / N},
                          how};
    run(updater, Fields<double>{result.dense.data(), lines.dense_size}, result.sums);
    return result;
  };
  const Outcome expected =
      outcome([&](const Updater& updater, Fields<double> dense, Updater::Sums& sums) {
        lines.cpu->spectral_update(lines.along_z, ModeKernel(updater), {}, {})
            ->run(ModeKernel(updater), dense_fields(dense), sums.begin());
      });
  const Outcome actual =
      outcome([&](const Updater& updater, Fields<double> dense, Updater::Sums& sums) {
        for_each_tile<plan>(lines.along_z, 5,
                            [&](const auto& tile) { tile.spectral_update(updater, dense, sums); });
      });
  expect_same(actual.dense, expected.dense, 3 * lines.dense_size);
  expect_same(actual.registers, expected.registers);
  EXPECT_NEAR(actual.sums[0] / expected.sums[0], 1, 1e-13);
}

/// With passive scalars, and an odd number of rows.
template <int N, Truncation Rule = Truncation::cube, int Scalars = 1>
void expect_product() {
  SCOPED_TRACE(N);
  using Map = WithScalars<Products<NavierStokes, double>, Scalars>;
  constexpr int rows = 7;
  constexpr Tiling plan = tiling(Kernel::product, N, Rule, Map::n_inputs, Map::n_products);
  Layout layout =
      make_layout({.n = {N, rows, 1}, .truncation = Rule}, {}, 0, Precision::float64, 1);
  layout.pitch = layout.mx.count;
  Values inputs = noise(Index{Map::n_inputs} * rows * layout.pitch, 0);
  const XMap<double> load{layout, inputs.data()};
  const Products<NavierStokes, double> map{{}, {{1, 2, 3}, 0}, Scalars};

  Values expected(Index{Map::n_products} * rows * layout.pitch);
  double expected_peak = 0;
  const auto cpu = host::make_backend({.always_fftw = true});
  cpu->real_space_product({Precision::float64, N, rows, Load(load), PointKernel(map),
                           Store(XMap<double>{layout, expected.data()}), plan.cut},
                          {})
      ->run(&expected_peak);

  Values actual(expected.size());
  double peak = 0;
  const Values table = roots(N);
  for (int tile = 0; 2 * plan.width * tile < rows; ++tile) {
    Cluster::begin(plan, Map::n_products);
    XTile<plan, Map, Cluster>{{table.data()}, rows, tile}.real_space_product(
        load, {map}, XMap<double>{layout, actual.data()}, true, peak);
  }
  expect_same(actual, expected);
  EXPECT_NEAR(peak / expected_peak, 1, 1e-14);
}

/// Takes the planes of `slots` through FFTW's three separate plans, and returns the peak.
double separate_passes(const Modes& modes, const PointKernel& map, const YMap<double>& slots) {
  const Layout& layout = modes.layout;
  const PassShape of_inputs = Workspace<double>::y_shape(layout, map.n_inputs());
  const PassShape of_products = Workspace<double>::y_shape(layout, map.n_products());
  Values inputs(of_inputs.lines() * of_inputs.length);
  Values products(of_products.lines() * of_products.length);
  double peak = 0;
  modes.cpu->inverse_pass(of_inputs, Load(slots), {})->run(Load(slots), inputs.data());
  modes.cpu
      ->real_space_product({Precision::float64, layout.n[0], layout.chunk_rows(),
                            Load(XMap<double>{layout, inputs.data()}), map,
                            Store(XMap<double>{layout, products.data()}),
                            XMap<double>::last_stored(layout), layout.chunk_planes},
                           {})
      ->run(&peak);
  modes.cpu->forward_pass(of_products, Store(slots), {})->run(products.data(), Store(slots));
  return peak;
}

/// Blocks of one warp, whose tiles have `width` lines or pairs of rows.
constexpr Tiling small_tiling(const Task& task, int width) {
  return fitted(task, factors_of(task).value_or(Tiling{}), {warp, 1}, width).value_or(Tiling{});
}

/// With a passive scalar. The card has a single multiprocessor, which makes the ring short.
template <int Nx, int Ny, Truncation Rule>
void expect_planes() {
  using Map = WithScalars<Products<NavierStokes, double>, 1>;
  constexpr int planes = 12;
  constexpr Card card{.multiprocessors = 1};
  constexpr int last_stored = tiling(Kernel::pass, Nx, Rule).cut / 4 * 4 + 3;
  constexpr Task along_y{
      Kernel::pass, Precision::float64, Ny, tiling(Kernel::pass, Ny, Rule).cut, 1, 1, card};
  constexpr Task along_x{Kernel::product, Precision::float64, Nx,  last_stored,
                         Map::n_inputs,   Map::n_products,    card};
  constexpr Tiling y = small_tiling(along_y, 16);
  constexpr Tiling x = small_tiling(along_x, 3);

  const Modes modes{{.n = {Nx, Ny, planes}, .truncation = Rule}};
  const Layout& layout = modes.layout;
  ASSERT_EQ(layout.used_columns(), last_stored + 1);
  const PlaneSchedule schedule = scheduled({along_y, along_x, layout.pitch, planes}, y, x).schedule;
  ASSERT_GT(planes, 2 * schedule.ring);

  const Products<NavierStokes, double> map{{}, {{1, 2, 3}, 0}, 1};
  Values expected = noise(Map::n_products * modes.dense_size, 0);
  Values actual = expected;
  const auto map_of = [&](Values& slots) {
    return YMap<double>{layout, modes.table.map().rows, {slots.data(), modes.dense_size}, 0};
  };
  const double expected_peak = separate_passes(modes, PointKernel(map), map_of(expected));

  Values ring(Index{schedule.ring} * Ny * Map::n_products * layout.pitch,
              {std::nan(""), std::nan("")});
  const Values y_roots = roots(Ny);
  const Values x_roots = roots(Nx);
  double peak = 0;
  for (unsigned block = 0; block < schedule.blocks(planes); ++block) {
    const PlaneSchedule::Task task = schedule.task_of(block);
    if (task.plane < 0 || task.plane >= planes) continue;
    task.part == PlaneSchedule::product ? Cluster::begin(x, Map::n_products) : Cluster::begin(y, 1);
    PlaneTile<y, x, Map, Cluster>{y_roots.data(), x_roots.data(), ring.data(), schedule}.run(
        task, map_of(actual), {map}, map_of(actual), true, peak);
  }
  expect_same(actual, expected);
  EXPECT_NEAR(peak / expected_peak, 1, 1e-14);
}

template <int N>
void expect_small_dft() {
  const Values in = noise(N, 0);
  const Values table = roots(N);
  Values expected(N);
  for (int i = 0; i < N * N; ++i) {
    expected[i / N] = expected[i / N] + in[i % N] * table[i / N * (i % N) % N];
  }
  Array<Value, N> points{};
  std::ranges::copy(in, points.begin());
  points = dft<inverse>(points);
  expect_same({points.begin(), points.end()}, expected);
  points = 1.0 / N * dft<forward>(points);
  expect_same({points.begin(), points.end()}, in);
}

TEST(FusedKernels, EveryRadixIsTheSumOfItsSeries) {
  []<int... N>(std::integer_sequence<int, N...>) {
    (expect_small_dft<N>(), ...);
  }(std::integer_sequence<int, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16>{});
}

TEST(FusedKernels, PassesAgreeWithFftw) {
  expect_passes<1>();
  expect_passes<45>();
  expect_passes<448>();
  expect_passes<500>();
  expect_passes<2048>();
}

TEST(FusedKernels, TheSpectralUpdateAgreesWithFftw) {
  expect_spectral_update<5>();
  expect_spectral_update<96>();
  expect_spectral_update<512>();
  expect_spectral_update<270, l40s.card>();  // a narrow tile, without a cluster
}

TEST(FusedKernels, TheRealSpaceProductAgreesWithFftw) {
  expect_product<4>();
  expect_product<90>();
  expect_product<768>();
}

TEST(FusedKernels, TheRealSpaceProductAgreesWithFftwInTwoGroupsOfThreads) {
  ASSERT_EQ(tiling(Kernel::product, 512, Truncation::cube, 5, 11).groups, 2);
  expect_product<512, Truncation::cube, 2>();  // one group has a product fewer
}

/// Phase shifts retain modes up to 0.47 n, so that even the middle point of a butterfly can be one.
TEST(FusedKernels, TheRealSpaceProductAgreesWithFftwWithACutNearTheNyquistMode) {
  expect_product<15, Truncation::phase_shift>();
  expect_product<448, Truncation::phase_shift>();
}

TEST(FusedKernels, TheSpectralUpdateAgreesWithFftwOnARaggedShiftedLayout) {
  expect_spectral_update<21, Card{}, Truncation::phase_shift>();
  expect_spectral_update<448, Card{}, Truncation::phase_shift>();
}

TEST(FusedKernels, ZPassesAgreeWithFftwOnARaggedShiftedLayout) {
  constexpr int n = 126;
  const Modes lines{long_in_z(n, Truncation::phase_shift)};
  const GridShifts<double> shifts(*lines.cpu, lines.grid.n);
  Values modes = lines.noisy(1, 0);
  const Values earlier = lines.noisy(1, 1);
  Values back(modes.size());
  const ModeMap& map = lines.table.map();
  there_and_back<tiling(Kernel::pass, n, Truncation::phase_shift)>(
      *lines.cpu, lines.along_z,
      ShiftedLoad<ZMap<double>, double>{{map, modes.data(), 1}, shifts.of_stage(1)},
      ShiftedStore<double>{{map, back.data(), 1.0 / n}, shifts.of_stage(1), earlier.data()});
  std::ranges::transform(modes, earlier, modes.begin(), std::plus{});
  expect_same(back, modes);
}

TEST(FusedKernels, YPassesAgreeWithFftwOnARaggedLayout) {
  constexpr int n = 56;
  constexpr int fields = 2;
  const Modes lines{{.n = {62, n, 3}, .truncation = Truncation::phase_shift}};
  const PassShape shape = Workspace<double>::y_shape(lines.layout, fields);
  Values slots = noise(fields * lines.dense_size, 0);
  Values back(slots.size());
  const auto map_of = [&](Values& values) {
    return YMap<double>{lines.layout, lines.table.map().rows, {values.data(), lines.dense_size}, 0};
  };
  there_and_back<tiling(Kernel::pass, n, Truncation::phase_shift)>(*lines.cpu, shape, map_of(slots),
                                                                   map_of(back));
  // Each row is whole groups of lines, so every element makes the round trip.
  for (Value& value : back) value = 1.0 / n * value;
  expect_same(back, slots);
}

/// The rows of modes have padding, and the number of rows in a plane is odd.
TEST(FusedKernels, WholePlanesAgreeWithFftw) { expect_planes<100, 15, Truncation::cube>(); }

TEST(FusedKernels, WholePlanesAgreeWithFftwOnARaggedLayout) {
  expect_planes<48, 20, Truncation::phase_shift>();
}

}  // namespace
}  // namespace whorl::fused
