#include "core/decomposition.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// A rough price of the exchanges. The one among q ranks carries half as much again as the one
/// among p, because y is padded by then, and pencils pay for both.
double exchange_cost(RankGrid ranks) {
  return 1 + (ranks.p > 1 ? 0.2 : 0) + (ranks.q > 1 ? 0.3 : 0);
}

std::optional<RankGrid> best_arrangement(const Grid& grid, int ranks) {
  const RankGrid most = most_ranks(grid);
  const auto cost = [&](RankGrid option) {
    return imbalance(grid, option) * exchange_cost(option);
  };
  std::optional<RankGrid> best;
  for (int p = std::min(ranks, most.p); p >= 1; --p) {
    const RankGrid option{p, ranks / p};
    if (option.size() != ranks || option.q > most.q) continue;
    if (!best || cost(option) < cost(*best)) best = option;
  }
  return best;
}

/// Rows are less well aligned than is wanted if they are so short that the padding would cost more.
int padded_pitch(int columns, Precision precision, int alignment) {
  for (; alignment >= cache_line_bytes; alignment /= 2) {
    const int unit = alignment / static_cast<int>(complex_bytes(precision));
    const int padded = ceil_div(columns, unit) * unit;
    if (8 * (padded - columns) <= columns) return padded;
  }
  return columns;
}

/// The last chunk is filled up with empty planes, so prefer a size that leaves few.
int chunk_planes(int planes, Index points_per_plane, Index chunk_points) {
  const int most = static_cast<int>(std::clamp<Index>(chunk_points / points_per_plane, 1, planes));
  const auto transformed = [&](int size) { return ceil_div(planes, size) * size; };
  int best = most;
  for (int size = most; 2 * size >= most; --size) {
    if (transformed(size) < transformed(best)) best = size;
  }
  return best;
}

}  // namespace

RankGrid most_ranks(const Grid& grid) {
  return {std::min(grid.n[2], grid.cut()[1] + 1), std::min(grid.n[1], grid.cut()[0] + 1)};
}

int usable_ranks(const Grid& grid, int ranks) {
  const RankGrid most = most_ranks(grid);
  int usable = 1;
  for (int p = 1; p <= std::min(ranks, most.p); ++p) {
    usable = std::max(usable, p * std::min(most.q, ranks / p));
  }
  return usable;
}

RankGrid choose_ranks(const Grid& grid, int ranks) {
  if (const auto best = best_arrangement(grid, ranks)) return *best;
  const RankGrid most = most_ranks(grid);
  throw BadInput(
      "a {} grid cannot be split over {} ranks: they must form p x q with p <= {} and q <= {}; "
      "use {}",
      dimensions(grid.n), ranks, most.p, most.q, counted(usable_ranks(grid, ranks), "rank"));
}

void check_ranks(const Grid& grid, RankGrid wanted, int ranks) {
  const RankGrid most = most_ranks(grid);
  if (wanted.p > most.p || wanted.q > most.q) {
    throw BadInput(
        "run.ranks = [{}, {}] leaves ranks without work: a {} grid allows up to [{}, {}]", wanted.p,
        wanted.q, dimensions(grid.n), most.p, most.q);
  }
  const Index needed = static_cast<Index>(wanted.p) * wanted.q;
  if (needed != ranks) {
    throw BadInput("run.ranks = [{}, {}] needs {}, not {}; change one, or use \"auto\"", wanted.p,
                   wanted.q, counted(needed, "rank"), ranks);
  }
}

double imbalance(const Grid& grid, RankGrid ranks) {
  const auto excess = [](int items, int parts) {
    return static_cast<double>(ceil_div(items, parts)) * parts / items;
  };
  const double z = excess(grid.n[2], ranks.p);
  const double y = excess(grid.n[1], ranks.q);
  const double my = excess(grid.cut()[1] + 1, ranks.p);
  const double mx = excess(grid.cut()[0] + 1, ranks.q);
  return (my * mx + z * mx + z * y) / 3;  // the outer, middle and inner passes
}

Layout make_layout(const Grid& grid, RankGrid ranks, int rank, Precision precision,
                   Index chunk_points, int alignment) {
  return make_layout(grid.n, grid.cut(), ranks, rank, precision, chunk_points, alignment);
}

Layout make_layout(Vec3<int> n, Vec3<int> cut, RankGrid ranks, int rank, Precision precision,
                   Index chunk_points, int alignment) {
  Layout layout{};
  layout.n = n;
  layout.cut = cut;
  layout.z_split = Split::of(n[2], ranks.p);
  layout.my_split = Split::of(layout.cut[1] + 1, ranks.p);
  layout.y_split = Split::of(n[1], ranks.q);
  layout.mx_split = Split::of(layout.cut[0] + 1, ranks.q);

  layout.z = layout.z_split.range(rank / ranks.q);
  layout.my = {layout.my_split.range(rank / ranks.q)};
  layout.y = layout.y_split.range(rank % ranks.q);
  layout.mx = layout.mx_split.range(rank % ranks.q);
  layout.mz = {{0, layout.cut[2] + 1}};

  layout.pitch = padded_pitch(layout.mx_split.largest(), precision, alignment);
  const Index points_per_plane = static_cast<Index>(n[0]) * layout.y_split.largest();
  layout.chunk_planes = chunk_planes(layout.z.count, points_per_plane, chunk_points);
  return layout;
}

Layout clipped(Layout layout, Vec3<int> cut) {
  const auto clip = [](Range& range, int largest) {
    range.count = std::clamp(largest + 1 - range.first, 0, range.count);
  };
  layout.cut = cut;
  clip(layout.mx, cut[0]);
  clip(layout.my.magnitudes, cut[1]);
  clip(layout.mz.magnitudes, cut[2]);
  layout.pitch = layout.mx.count;
  return layout;
}

}  // namespace whorl
