// These tests run the GPU's fused kernels on the CPU, with the tilings of an H100, and compare them
// with FFTW.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "core/decomposition.hpp"
#include "core/hash.hpp"
#include "physics/navier_stokes.hpp"
#include "solver/backend/tilings.hpp"
#include "solver/host/host.hpp"
#include "solver/kernels/equation_kernels.hpp"
#include "solver/kernels/fused/product.hpp"
#include "solver/kernels/fused/strided.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/update_kernels.hpp"
#include "solver/problem/schemes.hpp"
#include "tests/support/gpu_models.hpp"

namespace whorl::fused {
namespace {

using Value = Complex<double>;
using Values = std::vector<Value>;

constexpr Tiling tiling(Kernel kernel, int n, int n_inputs = 1, int n_products = 1,
                        Card card = {}) {
  return tiling_for({kernel, Precision::float64, n, (n - 1) / 3, n_inputs, n_products, card})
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

/// Lines along z, of which the last tile is not full.
template <Tiling Plan>
struct AlongZ {
  Grid grid{{7, 10, Plan.length}};
  Layout layout = make_layout(grid, {}, 0, Precision::float64, 1);
  PassShape shape{Precision::float64, Plan.length, layout.pitch, 1, layout.my.size(), Plan.cut};
  Index dense_size = shape.lines() * Plan.length;
  std::unique_ptr<Backend> cpu = host::make_backend();

  template <class Run>
  void for_each_tile(int fields, const Run& run) const {
    const Values table = roots(Plan.length);
    const auto columns = static_cast<unsigned>(shape.columns);
    for (unsigned tile = 0; tile < ceil_div<Index>(shape.lines(), Plan.width); ++tile) {
      Cluster::begin(Plan, fields);
      run(StridedTile<Plan, double, Cluster>{
          {table.data()}, columns, 1, static_cast<unsigned>(shape.rows), columns, tile});
    }
  }
};

template <int N>
void expect_passes() {
  SCOPED_TRACE(N);
  const AlongZ<tiling(Kernel::pass, N)> lines;
  Values modes = noise(lines.layout.field_size(), 0);
  const ZMap<double> map{{lines.layout, {}}, modes.data(), 1.0 / N};
  Values expected(lines.dense_size);
  lines.cpu->inverse_pass(lines.shape, Load(map), {})->run(Load(map), expected.data());

  Values dense(lines.dense_size);
  lines.for_each_tile(1, [&](const auto& tile) { tile.inverse_pass(map, dense.data()); });
  expect_same(dense, expected);

  std::ranges::fill(modes, Value{});
  lines.for_each_tile(1, [&](const auto& tile) { tile.forward_pass(expected.data(), map); });
  expect_same(modes, noise(lines.layout.field_size(), 0));
}

template <int N, Card Gpu = Card{}>
void expect_spectral_update() {
  SCOPED_TRACE(N);
  const AlongZ<tiling(Kernel::update, N, 3, 5, Gpu)> lines;
  using Updater = UpdateInPass<NavierStokes, double, Stage>;
  struct Outcome {
    Values registers, dense;
    Updater::Sums sums{};
  };
  const auto outcome = [&](const auto& run) {
    Outcome result{noise(9 * lines.layout.field_size(), 0), noise(5 * lines.dense_size, 1)};
    const Fields<double> all{result.registers.data(), lines.layout.field_size()};
    const Updater updater{
        {{{lines.layout, lines.grid.k_unit()}, {{.viscosity = 1e-3}}, {all, all, {}, {}}},
         registers_for(rk4_stages[2], all, 3),
         rk4_stages[2],
         1.0 / N},
        {1 / std::sqrt(N), true, true}};
    run(updater, Fields<double>{result.dense.data(), lines.dense_size}, result.sums);
    return result;
  };
  const Outcome expected =
      outcome([&](const Updater& updater, Fields<double> dense, Updater::Sums& sums) {
        lines.cpu->spectral_update(lines.shape, ModeKernel(updater), {}, {})
            ->run(ModeKernel(updater), dense_fields(dense), sums.begin());
      });
  const Outcome actual = outcome([&](const Updater& updater, Fields<double> dense,
                                     Updater::Sums& sums) {
    lines.for_each_tile(5, [&](const auto& tile) { tile.spectral_update(updater, dense, sums); });
  });
  expect_same(actual.dense, expected.dense, 3 * lines.dense_size);
  expect_same(actual.registers, expected.registers);
  EXPECT_NEAR(actual.sums[0] / expected.sums[0], 1, 1e-13);
}

/// With a passive scalar, and an odd number of rows.
template <int N>
void expect_product() {
  SCOPED_TRACE(N);
  constexpr int rows = 7;
  constexpr Tiling plan = tiling(Kernel::product, N, 4, 8);
  Layout layout = make_layout({{N, rows, 1}}, {}, 0, Precision::float64, 1);
  layout.pitch = layout.mx.count;
  Values inputs = noise(Index{4} * rows * layout.pitch, 0);
  const XMap<double> load{layout, inputs.data()};
  const Products<NavierStokes, double> map{{}, {{1, 2, 3}, 0}, 1};

  Values expected(Index{8} * rows * layout.pitch);
  double expected_peak = 0;
  const auto cpu = host::make_backend();
  cpu->real_space_product({Precision::float64, N, rows, Load(load), PointKernel(map),
                           Store(XMap<double>{layout, expected.data()}), plan.cut},
                          {})
      ->run(&expected_peak);

  using Map = WithScalars<Products<NavierStokes, double>, 1>;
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
  }(std::integer_sequence<int, 1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16>{});
}

TEST(FusedKernels, PassesAgreeWithFftw) {
  expect_passes<1>();
  expect_passes<45>();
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

}  // namespace
}  // namespace whorl::fused
