// Routes the points to the ranks, sorts them, and finds those that each chunk reaches.
#include "solver/particles/interpolator.hpp"

#include <limits>
#include <numeric>

#include "solver/problem/particle_law.hpp"

namespace whorl {
namespace {

/// Bands of 8 rows, unless that would make many more counters than this.
int bands_of(Vec3<int> n) {
  constexpr int most_keys = 1 << 16;
  return std::clamp(most_keys / n[2], 1, ceil_div(n[1], 8));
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
      layout_(layout),
      grid_(grid),
      is_staged_(is_staged),
      most_copies_(parts_in_reach(layout.z_split, grid.width) *
                   parts_in_reach(layout.y_split, grid.width)),
      bands_(bands_of(grid.n)),
      by_rank_(backend, Index{ranks_.size()} * SortByRank::keys_per_rank),
      by_plane_(backend, Index{grid.n[2]} * bands_) {}

template <class Sort, class Prepare>
void Interpolator::counting_sort(int count, Sort& sort, Buffer<int>& counters,
                                 const Prepare& prepare) {
  counters.zero();
  sort.pass = {counters.data(), true};
  loops_.run(count, sort);
  const std::vector<int> offsets = offsets_of(counters.download());
  counters.upload(std::span(offsets).first(counters.size()));
  prepare(offsets);
  sort.pass.is_first = false;
  loops_.run(count, sort);
}

void Interpolator::begin(const Point* points, int count) {
  n_own_ = n_received_ = count;
  if (ranks_.size() > 1) {
    send_to_ranks(points);
    points = back_.data();
  } else {
    front_.reserve(backend_, count);
    back_.reserve(backend_, count);
    places_by_plane_.reserve(backend_, count);
  }
  sort_by_plane(points);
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
    counting_sort(n_own_, sort, by_rank_, [&](const std::vector<int>& offsets) {
      sent_.counts.clear();
      for (std::size_t key = 0; key + 1 < offsets.size(); key += SortByRank::keys_per_rank) {
        sent_.counts.push_back(offsets[key + SortByRank::keys_per_rank] - offsets[key]);
      }
      sent_.offsets = offsets_of(sent_.counts);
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
    places_by_plane_.reserve(backend_, n_received_);
  });
  exchange(front_.data(), sent_, back_.data(), received_);
  ranks_.together([&] { front_.reserve(backend_, n_received_); });
}

void Interpolator::sort_by_plane(const Point* points) {
  SortByPlane sort{grid_,  bands_,        ceil_div(grid_.n[1], bands_), {},
                   points, front_.data(), places_by_plane_.data()};
  counting_sort(n_received_, sort, by_plane_,
                [&](const std::vector<int>& offsets) { first_of_key_ = offsets; });
}

template <class Real>
void Interpolator::add(const RealChunk<Real>& chunk) {
  // A point reaches the chunk if its first plane is in it, or is one of the planes just before.
  const int n = grid_.n[2];
  const int planes = std::min(chunk.z.count + grid_.width - 1, n);
  const int lowest = (chunk.z.end() - planes + n) % n;
  const auto points_before = [&](int plane) { return first_of_key_[Index{plane} * bands_]; };
  const int first = points_before(lowest);
  const int count =
      points_before(chunk.z.end()) - first + (lowest < chunk.z.end() ? 0 : n_received_);

  const auto add_with = [&]<int Width>() {
    loops_.run(count, AddSplineShares<Real, Width>{chunk, grid_, front_.data(), back_.data(), first,
                                                   n_received_});
  };
  if (grid_.width == 2) add_with.template operator()<2>();
  if (grid_.width == 4) add_with.template operator()<4>();
  if (grid_.width == 6) add_with.template operator()<6>();
}

const Point* Interpolator::finish() {
  loops_.run(n_received_,
             CollectCopies{{places_by_plane_.data(), 0}, 1, back_.data(), front_.data()});
  if (ranks_.size() > 1) {
    exchange(front_.data(), received_, back_.data(), sent_);
    loops_.run(
        n_own_,
        CollectCopies{{places_by_rank_.data(), n_own_}, most_copies_, back_.data(), front_.data()});
  }
  return front_.data();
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

template void Interpolator::add(const RealChunk<float>&);
template void Interpolator::add(const RealChunk<double>&);

}  // namespace whorl
