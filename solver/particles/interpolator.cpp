// Routes the points to the ranks, sorts them, and finds those that each chunk reaches.
#include "solver/particles/interpolator.hpp"

#include <bit>
#include <limits>
#include <numeric>

#include "solver/kernels/spline_shares.hpp"
#include "solver/problem/particle_law.hpp"

namespace whorl {
namespace {

/// A point reaches a chunk if its first plane is in the chunk, or is one of the planes just before.
/// Returns those planes, which may wrap around the box.
Range first_planes_for(Range chunk, const SplineGrid& grid) {
  const int n = grid.n[2];
  const int count = std::min(chunk.count + grid.width - 1, n);
  return {(chunk.end() - count + n) % n, count};
}

/// Numbers the runs of planes that reach the same chunks of this rank.
std::vector<int> layers_of(const Layout& layout, const SplineGrid& grid) {
  std::vector<int> layers(grid.n[2] + 1);
  for (int chunk = 0; chunk < layout.chunks(); ++chunk) {
    if (const Range z = layout.planes(chunk); z.count > 0) {
      layers[first_planes_for(z, grid).first] = layers[z.end()] = 1;
    }
  }
  layers.front() = 0;
  layers.back() = 1;
  std::inclusive_scan(layers.begin(), layers.end(), layers.begin());
  return layers;
}

/// Returns the smallest tiles that have enough points to pay for their counters.
Tiles tiles_for(const Layout& layout, int layers, int points) {
  constexpr int points_per_key = 16, most_keys = 1 << 20;
  const int most = std::max(std::min(points / points_per_key, most_keys) / layers, 1);
  const Vec3<int> extent{layout.n[0], layout.n[1],
                         static_cast<int>(std::bit_ceil(unsigned(layout.chunk_planes)))};
  Tiles tiles{{3, 3, 3}, {}};
  for (int axis = 0;; axis = (axis + 1) % 3) {
    for (int i = 0; i < 3; ++i) tiles.counts[i] = ((extent[i] - 1) >> tiles.log_sides[i]) + 1;
    if (tiles.count() <= most) return tiles;
    ++tiles.log_sides[axis];
  }
}

/// Returns the sum of the counts before each one, followed by the sum of all.
std::vector<int> offsets_of(const std::vector<int>& counts) {
  if (std::reduce(counts.begin(), counts.end(), Index{0}) > std::numeric_limits<int>::max()) {
    throw Failure("a rank would exchange more than 2^31 particles at once; use more ranks");
  }
  std::vector<int> offsets(counts.size() + 1);
  std::inclusive_scan(counts.begin(), counts.end(), offsets.begin() + 1);
  return offsets;
}

/// Tells each rank how many points every other one has for it.
std::vector<int> counts_received(const Communicator& ranks, const std::vector<int>& sent) {
  const std::vector<int> ones(ranks.size(), 1);
  const Parts one_each{ones, offsets_of(ones)};
  std::vector<int> received(ranks.size());
  ranks.all_to_all(sent.data(), one_each, received.data(), one_each, sizeof(int));
  return received;
}

}  // namespace

Layout spline_layout(Layout layout, bool on_gpu) {
  layout.chunk_planes = on_gpu ? std::max(layout.chunk_planes / 2, 1) : 1;
  while (layout.batch_planes % layout.chunk_planes != 0) --layout.chunk_planes;
  return layout;
}

template <class T>
void Interpolator::Room<T>::reserve(Backend& backend, Index size) {
  if (buffer && buffer->size() >= size) return;
  const Index spare = buffer ? size / 32 : 0;  // so that it need not grow at every step
  buffer.reset();
  buffer.emplace(backend, size + spare);
}

Interpolator::Interpolator(Backend& backend, Communicator ranks, const Layout& layout,
                           const SplineGrid& grid, bool is_staged)
    : backend_(backend),
      ranks_(std::move(ranks)),
      layout_(spline_layout(layout, !backend.is_host())),
      grid_(grid),
      is_staged_(is_staged),
      most_copies_(parts_in_reach(layout.z_split, grid.width) *
                   parts_in_reach(layout.y_split, grid.width)),
      layers_(layers_of(layout_, grid)),
      layer_table_(backend, std::ssize(layers_)) {
  layer_table_.upload(layers_);
}

template <class Sort, class Prepare>
void Interpolator::counting_sort(int count, int groups, Sort& sort, const Prepare& prepare) {
  const Index keys = Index{groups} * SortingPass::keys_per_group;
  counters_.reserve(backend_, keys);
  groups_.reserve(backend_, groups);
  backend_.zero(counters_.data(), keys * sizeof(int));
  sort.pass = {counters_.data(), groups_.data(), true};
  loops_.run(count, sort);
  loops_.run(groups, ScanCounters{sort.pass});
  const std::vector<int> offsets = offsets_of(groups_.buffer.value().download(0, groups));
  groups_.buffer.value().upload(std::span(offsets).first(groups));
  prepare(offsets);
  sort.pass.is_first = false;
  loops_.run(count, sort);
}

void Interpolator::begin(const Point* points, int count, double strain) {
  grid_.strain = strain;
  n_own_ = n_received_ = count;
  if (ranks_.size() > 1) {
    send_to_ranks(points);
    points = back_.data();
  } else {
    front_.reserve(backend_, count);
    back_.reserve(backend_, count);
    places_by_tile_.reserve(backend_, count);
    order_.reserve(backend_, count);
  }
  sort_by_tile(points);
  backend_.zero(back_.data(), n_received_ * sizeof(Point));
}

/// Leaves the points that this rank gets in `back_`.
void Interpolator::send_to_ranks(const Point* points) {
  Index room = n_own_;
  ranks_.together([&] {
    places_by_rank_.reserve(backend_, Index{most_copies_} * n_own_);
    SortByRank sort{grid_,
                    layout_.z_split,
                    layout_.y_split,
                    {},
                    points,
                    nullptr,
                    {places_by_rank_.data(), n_own_},
                    most_copies_};
    counting_sort(n_own_, ranks_.size(), sort, [&](const std::vector<int>& offsets) {
      sent_.offsets = offsets;
      sent_.counts.resize(ranks_.size());
      for (int rank = 0; rank < ranks_.size(); ++rank) {
        sent_.counts[rank] = offsets[rank + 1] - offsets[rank];
      }
      room = offsets.back();
      front_.reserve(backend_, room);
      sort.sorted = front_.data();
    });
  });

  received_.counts = counts_received(ranks_, sent_.counts);
  ranks_.together([&] {
    received_.offsets = offsets_of(received_.counts);
    n_received_ = received_.offsets.back();
    back_.reserve(backend_, std::max<Index>(room, n_received_));
    places_by_tile_.reserve(backend_, n_received_);
    order_.reserve(backend_, n_received_);
  });
  exchange(front_.data(), sent_, back_.data(), received_);
  ranks_.together([&] { front_.reserve(backend_, n_received_); });
}

void Interpolator::sort_by_tile(const Point* points) {
  const int layers = layers_.back();
  const Tiles tiles = tiles_for(layout_, layers, n_received_);
  SortByTile sort{grid_,         layer_table_.data(),    tiles,        {}, points,
                  front_.data(), places_by_tile_.data(), order_.data()};
  counting_sort(n_received_, layers * tiles.groups(), sort, [&](const std::vector<int>& offsets) {
    first_of_layer_.resize(layers + 1);
    for (int layer = 0; layer <= layers; ++layer) {
      first_of_layer_[layer] = offsets[Index{layer} * tiles.groups()];
    }
  });
}

template <class Real>
void Interpolator::add(const SplineChunk<Real>& chunk) {
  const int lowest = first_planes_for(chunk.z, grid_).first;
  const int first = first_of_layer_[layers_[lowest]];
  // If the planes wrap around the box, the points run on through the end of the list to its start.
  const Index count =
      first_of_layer_[layers_[chunk.z.end()]] - first + (lowest < chunk.z.end() ? 0 : n_received_);
  const int threads = backend_.is_host() ? 1 : gpu_threads_per_point(grid_.width);

  const auto add_with = [&]<int Width>() {
    loops_.run(count * threads,
               AddSplineShares<Real, Width>{chunk, grid_, order_.data(), front_.data(),
                                            back_.data(), first, n_received_});
  };
  if (grid_.width == 2) add_with.template operator()<2>();
  if (grid_.width == 4) add_with.template operator()<4>();
  if (grid_.width == 6) add_with.template operator()<6>();
}

Point* Interpolator::finish() {
  if (ranks_.size() > 1) {
    exchange(back_.data(), received_, front_.data(), sent_);
    loops_.run(
        n_own_,
        CollectCopies{{places_by_rank_.data(), n_own_}, most_copies_, front_.data(), back_.data()});
  }
  return back_.data();
}

void Interpolator::exchange(const Point* from, const Parts& sent, Point* to,
                            const Parts& received) {
  backend_.synchronize();
  if (!is_staged_) return ranks_.all_to_all(from, sent, to, received, sizeof(Point));
  std::vector<Point> outgoing(sent.offsets.back());
  std::vector<Point> incoming(received.offsets.back());
  backend_.copy(from, outgoing.data(), outgoing.size() * sizeof(Point));
  ranks_.all_to_all(outgoing.data(), sent, incoming.data(), received, sizeof(Point));
  backend_.copy(incoming.data(), to, incoming.size() * sizeof(Point));
}

template void Interpolator::add(const SplineChunk<float>&);
template void Interpolator::add(const SplineChunk<double>&);

}  // namespace whorl
