// The rules that say how a fused kernel is tiled, or that it cannot be. They go by sizes alone, and
// never by a timing, so a run repeats bit for bit. They are constexpr for the sake of the tests,
// which run the kernels on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "core/precision.hpp"
#include "solver/kernels/fused/tiling.hpp"

namespace whorl::fused {

enum class Kernel { pass, update, product };

/// A block's own shared memory is its tile and at most this: the kernel's sums, and 1 kB that the
/// driver reserves.
inline constexpr int shared_overhead = 2560;
inline constexpr int longest_length = 8192;

/// By default an H100.
struct Card {
  int shared_limit = 227 * 1024;  ///< in bytes, of a block and about of a multiprocessor
  int largest_cluster = 8;
};

struct Task {
  Kernel kernel;
  Precision precision;
  int length, cut;
  int n_inputs = 1, n_products = 1;
  Card card{};

  constexpr int element_bytes() const { return static_cast<int>(complex_bytes(precision)); }
  /// The registers that some complex numbers take.
  constexpr int registers(int values) const { return values * element_bytes() / 4; }
  constexpr int fields() const { return std::max(n_inputs, n_products); }
  constexpr int shared_bytes(const Tiling& tiling) const {
    return tiling.field_size() * fields() * element_bytes();
  }
  /// The blocks that one multiprocessor has shared memory for.
  constexpr int blocks_that_fit(const Tiling& tiling) const {
    return card.shared_limit / (shared_bytes(tiling) + shared_overhead);
  }
};

inline constexpr int warp = 32;
inline constexpr int kilobyte = 1024;
/// Of a multiprocessor's registers, and of those of a thread that can go to holding points.
inline constexpr int all_registers = 65536, point_registers = 96;

constexpr bool suits_cluster(const Tiling& tiling, int size) {
  return tiling.radices[0] % size == 0 && tiling.stride(0) % size == 0;
}

/// Eight points to a thread suit every kernel. A round costs as much as a few more in the middle,
/// and the ends hold points for longer. At the bottom of the inner kernel a thread holds all
/// inputs.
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
  // A long outer tile fits only if it is spread over several blocks.
  const bool can_spread =
      suits_cluster(tiling, 3) || suits_cluster(tiling, 4) || suits_cluster(tiling, 5);
  return task.kernel == Kernel::update && task.length > 256 && !can_spread ? cost + 1000 : cost;
}

/// The cheapest way to go on from the rounds that `tiling` has, with `rest` of the length to go.
constexpr std::optional<Tiling> factorised(const Task& task, Tiling tiling, int rest) {
  if (rest == 1) {
    while (tiling.rounds < 2) tiling.radices[tiling.rounds++] = 1;
    return tiling;
  }
  std::optional<Tiling> best;
  if (tiling.rounds++ == Tiling::most_rounds) return best;
  for (const int radix : {8, 4, 6, 5, 10, 9, 12, 16, 15, 3, 2}) {
    if (rest % radix != 0) continue;
    tiling.radices[tiling.rounds - 1] = radix;
    const std::optional<Tiling> whole = factorised(task, tiling, rest / radix);
    if (whole && (!best || cost_of(task, *whole) < cost_of(task, *best))) best = whole;
  }
  return best;
}

/// The turns that the first two warps take at shared memory, over all rounds.
constexpr int bank_conflicts(const Task& task, const Tiling& tiling) {
  const int banks = 128 / task.element_bytes();
  const bool along = task.kernel == Kernel::product;
  int turns = 0;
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
      turns += std::ranges::max(hits);
    }
  }
  return turns;
}

/// With the first arrangement that has the fewest conflicts. Gaps cost memory, so they come last.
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

/// A thread for each butterfly of the top round.
constexpr int lanes_of(const Tiling& tiling) {
  return ceil_div(tiling.length / tiling.radices[0] / tiling.cluster * tiling.width, warp) * warp;
}

/// A strided tile that is `bytes` wide, or wider if its lines are short, in the smallest cluster in
/// which a block's part is at most `part` bytes, or else in the largest.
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

/// Memory is fastest in runs of 256 bytes, and much slower below 128.
constexpr Tiling pass_tiling(const Task& task, const Tiling& factors) {
  Tiling tiling = strided(task, factors, 256, 64 * kilobyte, 4);
  for (int bytes = 128; bytes >= 32 && task.blocks_that_fit(tiling) < (bytes == 128 ? 2 : 1);
       bytes /= 2) {
    tiling = strided(task, factors, bytes, 128 * kilobyte, 2);
  }
  const int registers = 48 + task.registers(std::ranges::max(tiling.radices) > 8 ? 20 : 8);
  tiling.threads = std::min(lanes_of(tiling), task.blocks_that_fit(tiling) > 1 ? 256 : 512);
  const auto blocks_of = [&](int threads) {
    return std::min(task.blocks_that_fit(tiling), all_registers / registers / threads);
  };
  // Half of a block would idle in its last turn. Smaller ones do better, if as many threads fit.
  if (tiling.threads == 256 && lanes_of(tiling) % 256 == 128 &&
      blocks_of(128) >= 2 * blocks_of(256)) {
    tiling.threads = 128;
  }
  tiling.blocks = blocks_of(tiling.threads);
  return tiling;
}

/// While one block updates, others must keep memory busy. So a tile is spread over a cluster.
constexpr Tiling update_tiling(const Task& task, const Tiling& factors) {
  Tiling tiling = strided(task, factors, 128, 40 * kilobyte, 8);
  for (int bytes = 64; bytes >= 32 && task.blocks_that_fit(tiling) < 1; bytes /= 2) {
    tiling = strided(task, factors, bytes, 40 * kilobyte, 8);
  }
  // Short lines have been widened for the sake of more threads, which a small card has no room for.
  while (task.blocks_that_fit(tiling) < 1 && tiling.width * task.element_bytes() > 32) {
    tiling.width /= 2;
    tiling.period = tiling.swizzle = 0;
    tiling = spread_over_banks(task, tiling);
  }
  const int resident = all_registers / (task.n_products > 5 ? 256 : 128);
  const int lanes = std::min(lanes_of(tiling), resident);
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
  tiling.batch = std::min(tiling.batch, 5);
  return tiling;
}

/// The fewer warps a block has, the less its barriers cost.
constexpr Tiling product_tiling(const Task& task, Tiling tiling) {
  tiling.width = std::max(warp * tiling.radices[0] / tiling.length, 1);
  tiling = spread_over_banks(task, tiling);
  const int registers = 32 + task.registers(20 + task.n_inputs * tiling.radices[tiling.rounds - 1]);
  tiling.threads = std::min(lanes_of(tiling), 256);
  tiling.blocks = std::min(task.blocks_that_fit(tiling),
                           std::max(all_registers / registers / tiling.threads, 1));
  tiling.batch = std::clamp(point_registers / task.registers(3 * tiling.radices[0] / 2), 1, 3);
  return tiling;
}

/// The best tiling, or else the smallest, of which no block fits. Empty if the length is too great
/// or has a prime factor above 5.
constexpr std::optional<Tiling> best_tiling(const Task& task) {
  if (task.length > longest_length) return std::nullopt;
  const auto factors =
      factorised(task, {.length = task.length, .cut = task.cut, .threads = warp}, task.length);
  if (!factors) return std::nullopt;
  Tiling tiling = task.kernel == Kernel::pass     ? pass_tiling(task, *factors)
                  : task.kernel == Kernel::update ? update_tiling(task, *factors)
                                                  : product_tiling(task, *factors);
  tiling.blocks = std::min(tiling.blocks, 16);  // the most that every card takes
  return tiling;
}

/// The best tiling, if there is one and it fits the card.
constexpr std::optional<Tiling> tiling_for(const Task& task) {
  const std::optional<Tiling> tiling = best_tiling(task);
  return tiling && tiling->blocks > 0 ? tiling : std::nullopt;
}

}  // namespace whorl::fused
