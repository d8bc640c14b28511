// This file chooses the grid of ranks from a simple model of time and memory, and sizes each rank's
// rows, chunks and batches.
#include "core/decomposition.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// Estimates the time of a transpose among `size` ranks that are `stride` apart, as a multiple of
/// the time of the FFTs. The network is taken to be five times slower than the links within a node.
double transpose_cost(int size, int stride, int per_node) {
  const double near = std::clamp(1.0 * per_node / stride, 1.0, 1.0 * size);
  return (0.2 * (near - 1) + (size - near)) / size;
}

/// Estimates the relative time of a step. The transpose among q ranks moves 1.5 times as much data
/// as the one among p, because y has been padded by then. A rank with few planes has too little
/// work to overlap with its transposes, and a rank with few columns reads memory in short runs
/// during its strided FFTs.
double cost_of(const Grid& grid, RankGrid ranks, int per_node) {
  const bool straddles =
      per_node < ranks.size() && per_node % ranks.q != 0 && ranks.q % per_node != 0;
  const double exchanges = transpose_cost(ranks.p, ranks.q, per_node) +
                           1.5 * transpose_cost(ranks.q, 1, straddles ? per_node / 2 : per_node);
  const double unhidden = 2.0 * ranks.p / grid.n[2];
  const double short_runs = 1.0 / ceil_div(grid.cut()[0] + 1, ranks.q);
  return imbalance(grid, ranks) * (1 + exchanges + unhidden + short_runs);
}

/// Estimates the memory of a rank's chunk buffers, divided by the memory of its fields. A chunk is
/// at least one plane, and pencils hold two copies of it, one on either side of a transpose.
double thinness(const Grid& grid, RankGrid ranks) {
  return (ranks.q > 1 ? 4.0 : 2.0) * ranks.p / grid.n[2];
}

/// The acceptable thinness, which corresponds to slabs of 16 planes or pencils of 32.
constexpr double fair_thinness = 0.125;

/// Returns the factor by which thin and uneven shares raise the memory use. All acceptable
/// arrangements get the same value, so that the choice among them depends on speed alone.
double waste(const Grid& grid, RankGrid ranks) {
  constexpr double fair_imbalance = 1.05;
  return std::max(imbalance(grid, ranks) * (1 + thinness(grid, ranks)),
                  fair_imbalance * (1 + fair_thinness));
}

/// Returns whether slabs are thick and even enough to use. They are preferred because they need
/// only one transpose, and all but one batch of that overlaps with the FFTs.
bool slabs_balance(const Grid& grid, int ranks) {
  const RankGrid slabs{ranks, 1};
  return ranks <= most_ranks(grid).p && thinness(grid, slabs) <= fair_thinness &&
         imbalance(grid, slabs) <= 1.1;
}

std::optional<RankGrid> best_arrangement(const Grid& grid, int ranks, int per_node) {
  if (slabs_balance(grid, ranks)) return RankGrid{ranks, 1};
  const auto drawbacks = [&](RankGrid option) {
    return std::pair{waste(grid, option), cost_of(grid, option, per_node)};
  };
  const RankGrid most = most_ranks(grid);
  std::optional<RankGrid> best;
  for (int p = std::min(ranks, most.p); p >= 1; --p) {
    const RankGrid option{p, ranks / p};
    if (option.size() != ranks || option.q > most.q) continue;
    if (!best || drawbacks(option) < drawbacks(*best)) best = option;
  }
  return best;
}

/// Returns the length of a row, padded to `alignment` bytes. Short rows get a smaller alignment,
/// since the padding would cost more than it gains. Pencils tolerate less padding than slabs,
/// because they send it in both transposes.
int padded_pitch(const Split& mx_split, Precision precision, int alignment) {
  const int columns = mx_split.largest();
  const int most_padding = columns / (mx_split.parts > 1 ? 16 : 8);
  for (; alignment >= cache_line_bytes; alignment /= 2) {
    const int unit = alignment / static_cast<int>(complex_bytes(precision));
    const int padded = ceil_div(columns, unit) * unit;
    if (padded - columns <= most_padding) return padded;
  }
  return columns;
}

/// Chooses the number of z planes in a chunk. The last chunk is filled up with empty planes, which
/// are transformed too, so this prefers a size that leaves few of them.
int chunk_planes(int planes, Index points_per_plane, ChunkSize chunk) {
  const int room = static_cast<int>(std::clamp<Index>(chunk.points / points_per_plane, 1, planes));
  const int unit = room >= chunk.unit ? chunk.unit : 1;
  const int most = room / unit * unit;
  const auto transformed = [&](int size) { return ceil_div(planes, size) * size; };
  int best = most;
  for (int size = most; 2 * size >= most; size -= unit) {
    if (transformed(size) < transformed(best)) best = size;
  }
  return best;
}

/// Chooses the number of z planes in a batch of the transpose. With more batches, more of the
/// transpose overlaps with the FFTs and its buffers are smaller, but MPI is slow with small
/// messages.
int batch_planes(const Layout& layout, Precision precision) {
  constexpr double good_message = 512 * 1024;
  const double to_each = 2.0 * layout.my_split.largest() * layout.z_split.largest() * layout.pitch *
                         static_cast<double>(complex_bytes(precision));
  const int batches = layout.z_split.parts == 1
                          ? 1
                          : static_cast<int>(std::clamp(to_each / good_message, 6.0, 16.0));
  return ceil_div(layout.chunks(), batches) * layout.chunk_planes;
}

/// Returns the busiest rank's lines along z divided by the mean, if the retained modes are round.
/// That rank has the lowest mx. It is the first of the p ranks or, as my = 0 has one sign, the
/// second.
double excess_of_lines(const RetainedModes& retained, RankGrid ranks) {
  const int columns = ceil_div(retained.cut()[0] + 1, ranks.q);
  double all = 0;
  std::array<double, 2> first_ranks{};
  for (int my = 0; my <= retained.cut()[1]; ++my) {
    const int length = retained.reach(0, {0, my, 0}) + 1;
    const double signs = my == 0 ? 1 : 2;
    all += signs * length;
    if (my % ranks.p < 2) first_ranks.at(my % ranks.p) += signs * std::min(length, columns);
  }
  return std::ranges::max(first_ranks) * ranks.size() / all;
}

/// Gives a layout its modes. `line_group` is as in Layout.
void share_modes(Layout& layout, RankGrid ranks, int rank, int line_group) {
  layout.line_group = line_group;
  layout.my_split = Split::of(layout.cut[1] + 1, ranks.p);
  layout.mx_split = Split::of(layout.cut[0] + 1, ranks.q);
  layout.my = layout.my_of(rank / ranks.q);
  layout.mx = layout.mx_split.range(rank % ranks.q);
  layout.mz = Band::up_to(layout.cut[2]);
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

RankGrid choose_ranks(const Grid& grid, int ranks, int per_node) {
  if (const auto best = best_arrangement(grid, ranks, per_node)) return *best;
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
    throw BadInput(
        "run.ranks = [{}, {}] needs {}, not {}; change run.ranks or the number of ranks, or use "
        "\"auto\"",
        wanted.p, wanted.q, counted(needed, "rank"), ranks);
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
  const RetainedModes retained = grid.retained();
  const double lines = retained.is_round() ? excess_of_lines(retained, ranks) : my * mx;
  return (lines + z * mx + z * y) / 3;  // the z, y and x transforms
}

Layout make_layout(const Grid& grid, RankGrid ranks, int rank, Precision precision, ChunkSize chunk,
                   int alignment) {
  Layout layout = make_layout(grid.n, grid.cut(), ranks, rank, precision, chunk, alignment);
  if (grid.retained().is_round()) {
    // A group fills at least the widest vector of doubles, with which a CPU updates modes.
    const int line_group = std::max(alignment / static_cast<int>(complex_bytes(precision)), 8);
    share_modes(layout, ranks, rank, line_group);
  }
  return layout;
}

Layout make_layout(Vec3<int> n, Vec3<int> cut, RankGrid ranks, int rank, Precision precision,
                   ChunkSize chunk, int alignment) {
  Layout layout{};
  layout.n = n;
  layout.cut = cut;
  layout.z_split = Split::of(n[2], ranks.p);
  layout.y_split = Split::of(n[1], ranks.q);
  layout.z = layout.z_split.range(rank / ranks.q);
  layout.y = layout.y_split.range(rank % ranks.q);
  share_modes(layout, ranks, rank, 0);

  layout.pitch = padded_pitch(layout.mx_split, precision, alignment);
  const Index points_per_plane = static_cast<Index>(n[0]) * layout.y_split.largest();
  layout.chunk_planes = chunk_planes(layout.z_split.largest(), points_per_plane, chunk);
  layout.batch_planes = batch_planes(layout, precision);
  return layout;
}

Layout clipped(Layout layout, Vec3<int> cut) {
  layout.cut = cut;
  layout.mx.count = overlap(layout.mx, {0, cut[0] + 1}).count;
  layout.my = layout.my.within({0, cut[1] + 1});
  layout.mz = layout.mz.within({0, cut[2] + 1});
  layout.pitch = layout.mx.count;
  return layout;
}

}  // namespace whorl
