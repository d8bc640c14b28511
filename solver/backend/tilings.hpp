// Chooses the Tiling of a fused kernel (its radices, tile width, cluster and threads), or finds
// that none fits the GPU. kernels/fused/block_fft.hpp explains the terms.
//
// The rules depend on sizes alone and never on a timing, so a run repeats bit for bit. They are
// constexpr so that the tests can run the same kernels on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "core/precision.hpp"
#include "solver/kernels/fused/tiling.hpp"

namespace whorl::fused {

/// The kinds of fused kernel: a transform along y or z, the spectral update along z, and the
/// real-space product along x.
enum class Kernel { pass, update, product };

/// The most bytes of shared memory that a block needs besides its tile: the kernel's sums, and 1 kB
/// that the driver reserves.
inline constexpr int shared_overhead = 2560;
inline constexpr int longest_length = 8192;

/// The limits of a GPU. The defaults are those of an H100.
struct Card {
  /// The bytes of shared memory that a block can have, which is about all that a multiprocessor
  /// has.
  int shared_limit = 227 * 1024;
  int largest_cluster = 8;
  int multiprocessors = 132;
  int l2_bytes = 50 << 20;
};

/// What a fused kernel has to do, and on which GPU.
struct Task {
  Kernel kernel;
  Precision precision;
  int length, cut;
  int n_inputs = 1, n_products = 1;
  Card card{};

  constexpr int element_bytes() const { return static_cast<int>(complex_bytes(precision)); }
  /// The number of 32-bit registers that `values` complex numbers take.
  constexpr int registers(int values) const { return values * element_bytes() / 4; }
  constexpr int fields() const { return std::max(n_inputs, n_products); }
  constexpr int shared_bytes(const Tiling& tiling) const {
    return tiling.field_size() * fields() * element_bytes();
  }
  /// How many blocks fit in the shared memory of one multiprocessor.
  constexpr int blocks_that_fit(const Tiling& tiling) const {
    return card.shared_limit / (shared_bytes(tiling) + shared_overhead);
  }
};

inline constexpr int warp = 32;
inline constexpr int kilobyte = 1024;
/// The registers of a multiprocessor, and how many of one thread's registers can hold data points.
inline constexpr int all_registers = 65536, point_registers = 96;

constexpr bool suits_cluster(const Tiling& tiling, int size) {
  return tiling.radices[0] % size == 0 && tiling.stride(0) % size == 0;
}

/// A heuristic cost of a choice of radices. Radix 8, or eight points to a thread, suits every
/// kernel. An extra round costs as much as a somewhat larger radix in an intermediate round. Large
/// radices cost more in the top and bottom rounds, which hold their points for longer. In the
/// bottom round of the real-space product a thread holds the points of all inputs at once.
constexpr int cost_of(const Task& task, const Tiling& tiling) {
  const int bottom = tiling.radices[tiling.rounds - 1];
  const bool is_product = task.kernel == Kernel::product;
  const bool spills = is_product && task.registers(task.n_inputs * bottom) > point_registers;
  int cost = 400 * tiling.rounds + 80 * magnitude(tiling.radices[0] - 8) +
             40 * std::max(bottom - 8, 0) + (is_product ? bottom : -bottom) +
             (spills ? 1000 * bottom : 0);
  for (int round = 1; round < tiling.rounds; ++round) {
    cost += 20 * std::max(tiling.radices[round] - 8, 0) + 4 * tiling.radices[round];
  }
  // A product's loads and stores are in its top round, which should have no idle threads. An
  // update's work is in the bottom round of a block that has one part in `top` of 8 lines.
  const auto idle = [](int lanes) { return 1 - 1.0 * lanes / (ceil_div(lanes, warp) * warp); };
  const int top = tiling.radices[0];
  if (is_product && task.length > 256) {
    cost += static_cast<int>(800 * idle(task.length / top)) + (top > 8 ? 200 : 0);
  } else if (task.kernel == Kernel::update && task.length > 256 && task.card.largest_cluster > 1) {
    cost += static_cast<int>(20 * idle(ceil_div(8 * task.length / bottom, top)));
  }
  // The spectral update's tile of long lines fits only if it can be spread over a cluster.
  const bool can_spread =
      suits_cluster(tiling, 3) || suits_cluster(tiling, 4) || suits_cluster(tiling, 5);
  return task.kernel == Kernel::update && task.length > 256 && !can_spread ? cost + 1000 : cost;
}

/// Completes the rounds of `tiling` with the cheapest factorisation of `rest`, the factor of the
/// length that remains. Returns nothing if there is none.
constexpr std::optional<Tiling> factorised(const Task& task, Tiling tiling, int rest) {
  if (rest == 1) {
    while (tiling.rounds < 2) tiling.radices[tiling.rounds++] = 1;
    return tiling;
  }
  std::optional<Tiling> best;
  if (tiling.rounds++ == Tiling::most_rounds) return best;
  for (const int radix : {8, 4, 6, 5, 7, 10, 9, 12, 16, 15, 14, 3, 2}) {
    if (rest % radix != 0) continue;
    tiling.radices[tiling.rounds - 1] = radix;
    const std::optional<Tiling> whole = factorised(task, tiling, rest / radix);
    if (whole && (!best || cost_of(task, *whole) < cost_of(task, *best))) best = whole;
  }
  return best;
}

/// Returns a tiling with only its radices chosen. Returns nothing if the length is too great or has
/// a prime factor above 7.
constexpr std::optional<Tiling> factors_of(const Task& task) {
  if (task.length > longest_length) return std::nullopt;
  return factorised(task, {.length = task.length, .cut = task.cut, .threads = warp}, task.length);
}

/// Counts the serialised shared-memory accesses of the first two warps over all rounds. Bank
/// conflicts raise the count.
constexpr int bank_conflicts(const Task& task, const Tiling& tiling) {
  const int banks = 128 / task.element_bytes();
  const bool along = task.kernel == Kernel::product;
  int accesses = 0;
  for (int round = 0; round < tiling.rounds; ++round) {
    const int radix = tiling.radices[round];
    const int stride = tiling.stride(round);
    const int per_line = tiling.length / radix / tiling.cluster;
    for (int first = 0; first < 2 * warp; first += banks) {
      std::array<int, 16> hits{};
      for (int item = first; item < std::min(first + banks, per_line * tiling.width); ++item) {
        const int number = along ? item % per_line : item / tiling.width;
        const auto position =
            static_cast<int>(tiling.moved(number / stride * stride * radix + number % stride));
        ++hits[(along ? item / per_line * tiling.line_size() + position
                      : position * tiling.width + item % tiling.width) %
               banks];
      }
      accesses += std::ranges::max(hits);
    }
  }
  return accesses;
}

/// Returns `plain` with the swizzle or padding that has the fewest bank conflicts. The first one
/// tried wins a tie, and padding is tried last because it costs memory.
constexpr Tiling spread_over_banks(const Task& task, const Tiling& plain) {
  Tiling best = plain;
  int fewest = bank_conflicts(task, plain);
  const int banks = 128 / task.element_bytes();
  const int bottom = plain.radices[plain.rounds - 1];
  const auto consider = [&](int period, int swizzle) {
    Tiling tiling = plain;
    tiling.period = period;
    tiling.swizzle = swizzle;
    if (const int conflicts = bank_conflicts(task, tiling); conflicts < fewest) {
      best = tiling;
      fewest = conflicts;
    }
  };
  if (plain.length / plain.cluster % banks == 0) {
    for (const int period : {8, 16}) consider(period, banks - 1);
  }
  for (const int period : {32, 16, 2 * bottom, std::max(bottom, 2), 8}) consider(period, 0);
  return best;
}

/// The threads that give each butterfly of the top round its own, rounded up to whole warps.
constexpr int top_threads(const Tiling& tiling) {
  return ceil_div(tiling.length / tiling.radices[0] / tiling.cluster * tiling.width, warp) * warp;
}

/// Tiles a kernel along y or z. The tile is `bytes` wide, or wider if its lines are short. It gets
/// the smallest cluster in which each block holds at most `part` bytes, or else the largest
/// cluster.
constexpr Tiling strided(const Task& task, Tiling tiling, int bytes, int part,
                         int largest_cluster) {
  const int top = tiling.radices[0];
  tiling.width = bytes / task.element_bytes();
  while (tiling.width * tiling.length < 64 * top) tiling.width *= 2;
  for (int size = 2; size <= std::min(largest_cluster, task.card.largest_cluster); ++size) {
    if (suits_cluster(tiling, size) && task.shared_bytes(tiling) > part) tiling.cluster = size;
  }
  return spread_over_banks(task, tiling);
}

/// Tiles a transform along y or z. Global memory is fastest in contiguous runs of 256 bytes and
/// much slower below 128, so the tile is made narrower only if too few blocks fit.
constexpr Tiling pass_tiling(const Task& task, const Tiling& factors) {
  Tiling tiling = strided(task, factors, 256, 64 * kilobyte, 4);
  for (int bytes = 128; bytes >= 32 && task.blocks_that_fit(tiling) < (bytes == 128 ? 2 : 1);
       bytes /= 2) {
    tiling = strided(task, factors, bytes, 128 * kilobyte, 2);
  }
  const int registers = 48 + task.registers(std::ranges::max(tiling.radices) > 8 ? 20 : 8);
  tiling.threads = std::min(top_threads(tiling), task.blocks_that_fit(tiling) > 1 ? 256 : 512);
  const auto blocks_of = [&](int threads) {
    return std::min(task.blocks_that_fit(tiling), all_registers / registers / threads);
  };
  // Half of the block would idle in its last iteration. Smaller blocks do better, provided that as
  // many threads fit on a multiprocessor.
  if (tiling.threads == 256 && top_threads(tiling) % 256 == 128) {
    if (blocks_of(128) >= 2 * blocks_of(256)) {
      tiling.threads = 128;
    } else if (top_threads(tiling) % 192 == 0 && 3 * blocks_of(192) >= 4 * blocks_of(256)) {
      tiling.threads = 192;
    }
  }
  tiling.blocks = blocks_of(tiling.threads);
  return tiling;
}

/// Tiles the spectral update. While one block computes its update, others must keep memory busy, so
/// the tile is spread over a cluster until several blocks fit on a multiprocessor.
constexpr Tiling update_tiling(const Task& task, const Tiling& factors) {
  Tiling tiling = strided(task, factors, 128, 40 * kilobyte, 8);
  for (int bytes = 64; bytes >= 32 && task.blocks_that_fit(tiling) < 1; bytes /= 2) {
    tiling = strided(task, factors, bytes, 40 * kilobyte, 8);
  }
  // `strided` widens a tile of short lines to use more threads, but a small GPU may lack the room.
  while (task.blocks_that_fit(tiling) < 1 && tiling.width * task.element_bytes() > 32) {
    tiling.width /= 2;
    tiling.period = tiling.swizzle = 0;
    tiling = spread_over_banks(task, tiling);
  }
  const int resident = all_registers / (task.n_products > 5 ? 256 : 128);
  const int lanes = std::min(top_threads(tiling), resident);
  const int fit = std::max(task.blocks_that_fit(tiling), 1);
  tiling.groups = 4 * lanes * fit <= 3 * resident ? std::min(2, resident / lanes) : 1;
  // Without clusters one block holds a whole tile. In double precision its threads spill if there
  // are so many that each has only 128 registers.
  if (task.card.largest_cluster == 1 && task.precision == Precision::float64 &&
      lanes * tiling.groups >= all_registers / 128) {
    tiling.groups = 1;
  }
  tiling.threads = lanes * tiling.groups;
  tiling.blocks = std::min(task.blocks_that_fit(tiling), resident / tiling.threads);
  tiling.batch = std::max((all_registers / resident - 32) / task.registers(tiling.radices[0]), 1);
  // Where most modes of a line are retained, the update itself needs more of the registers.
  tiling.batch = std::min(tiling.batch, 3 * task.cut > task.length && tiling.groups == 1 ? 2 : 5);
  return tiling;
}

/// Tiles the real-space product. Blocks are kept small, because barriers cost less with fewer
/// warps.
constexpr Tiling product_tiling(const Task& task, Tiling tiling) {
  tiling.width = std::max(warp * tiling.radices[0] / tiling.length, 1);
  tiling = spread_over_banks(task, tiling);
  const int registers = 32 + task.registers(20 + task.n_inputs * tiling.radices[tiling.rounds - 1]);
  tiling.threads = std::min(top_threads(tiling), 256);
  tiling.blocks = std::min(task.blocks_that_fit(tiling),
                           std::max(all_registers / registers / tiling.threads, 1));
  tiling.batch = std::clamp(point_registers / task.registers(3 * tiling.radices[0] / 2), 1, 3);
  // Long lines of many fields fill the shared memory with too few warps to hide their latency. A
  // second group of threads helps, as long as each thread still has 168 registers.
  if (task.length > 256 && task.fields() > 5 &&
      2 * tiling.threads * tiling.blocks <= all_registers / 168) {
    tiling.groups = 2;
    tiling.threads *= 2;
    tiling.batch = 1;
  }
  return tiling;
}

/// Returns the best tiling. If none fits the GPU, returns the smallest, with `blocks` = 0. Returns
/// nothing if `factors_of` does.
constexpr std::optional<Tiling> best_tiling(const Task& task) {
  const std::optional<Tiling> factors = factors_of(task);
  if (!factors) return std::nullopt;
  Tiling tiling = task.kernel == Kernel::pass     ? pass_tiling(task, *factors)
                  : task.kernel == Kernel::update ? update_tiling(task, *factors)
                                                  : product_tiling(task, *factors);
  // The most that every GPU allows on a multiprocessor.
  tiling.blocks = std::min(tiling.blocks, 16);
  return tiling;
}

/// The best tiling, if there is one and it fits the card.
constexpr std::optional<Tiling> tiling_for(const Task& task) {
  const std::optional<Tiling> tiling = best_tiling(task);
  return tiling && tiling->blocks > 0 ? tiling : std::nullopt;
}

}  // namespace whorl::fused
