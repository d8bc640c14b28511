// Interpolates three fields at a rank's points, which may lie anywhere in the box, while the fields
// pass through real space a chunk at a time.
//
// Each point is sent to the ranks that hold grid points within the spline's reach. Those sort the
// points by place, add up their own shares, and send the sums back. A point's value does not depend
// on the order of the points, so the sorts need not be stable.
#pragma once

#include <optional>

#include "core/communicator.hpp"
#include "solver/kernels/point_sorts.hpp"
#include "solver/particles/item_loops.hpp"

namespace whorl {

/// Returns a run's layout with the chunks that splines pass through real space in. They are smaller
/// than a step's, and on a CPU they are one plane, so that no sum depends on the threads.
Layout spline_layout(Layout layout, bool on_gpu);

class Interpolator {
 public:
  /// With `is_staged`, messages pass through the host's memory.
  Interpolator(Backend& backend, Communicator ranks, const Layout& layout, const SplineGrid& grid,
               bool is_staged);

  int width() const { return grid_.width; }

  /// Starts on some points in the back end's memory, in a box with this strain. Collective.
  void begin(const Point* points, int count, double strain);
  /// Takes the chunks of `spline_layout`.
  template <class Real>
  void add(const SplineChunk<Real>& chunk);
  /// Returns the values, which stay valid until the next `begin`. Collective.
  Point* finish();

 private:
  /// An array that grows when it must, and then loses its contents.
  template <class T>
  struct Room {
    std::optional<Buffer<T>> buffer;

    void reserve(Backend& backend, Index size);
    T* data() const { return buffer.value().data(); }
  };

  /// Runs both passes of `sort`, and calls `prepare` between them. That gets the place of the first
  /// item of each group of keys, followed by the number of items, and may redirect the output.
  template <class Sort, class Prepare>
  void counting_sort(int count, int groups, Sort& sort, const Prepare& prepare);
  void send_to_ranks(const Point* points);
  void sort_by_tile(const Point* points);
  void exchange(const Point* from, const Parts& sent, Point* to, const Parts& received);

  Backend& backend_;
  Communicator ranks_;
  Layout layout_;  ///< with the chunks of `spline_layout`
  SplineGrid grid_;
  bool is_staged_;
  int most_copies_;
  ItemLoops loops_{backend_};

  int n_own_ = 0;       ///< the points of `begin`
  int n_received_ = 0;  ///< the points that reach this rank's part of the box
  Parts sent_, received_;
  /// The layer of each plane, followed by the number of layers; and a copy for the kernels.
  std::vector<int> layers_;
  Buffer<int> layer_table_;
  std::vector<int> first_of_layer_;  ///< among the sorted points
  Room<int> counters_, groups_;
  Room<int> places_by_rank_, places_by_tile_, order_;
  /// Points and values go back and forth between these two. While the chunks pass, the first has
  /// the points and the second their values.
  Room<Point> front_, back_;
};

}  // namespace whorl
