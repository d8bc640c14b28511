// Interpolates three fields at a rank's points, which may lie anywhere in the box, while the fields
// pass through real space a chunk at a time.
//
// Each point is sent to the ranks that hold grid points within the spline's reach. Those sort the
// points by plane, add up their own shares, and send the sums back. A point's value does not depend
// on the order of the points, so the sorts need not be stable.
#pragma once

#include <optional>

#include "core/communicator.hpp"
#include "solver/kernels/spline_kernels.hpp"
#include "solver/particles/item_loops.hpp"

namespace whorl {

class Interpolator {
 public:
  /// With `is_staged`, messages pass through the host's memory.
  Interpolator(Backend& backend, Communicator ranks, const Layout& layout, const SplineGrid& grid,
               bool is_staged);

  int width() const { return grid_.width; }

  /// Starts on some points in the back end's memory. Collective.
  void begin(const Point* points, int count);
  /// The chunk's first three fields are the coefficients of the splines.
  template <class Real>
  void add(const RealChunk<Real>& chunk);
  /// Returns the values, which stay valid until the next `begin`. Collective.
  const Point* finish();

 private:
  /// An array that grows when it must, and then loses its contents.
  template <class T>
  struct Room {
    std::optional<Buffer<T>> buffer;

    void reserve(Backend& backend, Index size);
    T* data() const { return buffer.value().data(); }
  };

  /// Runs both passes of `sort`, and calls `prepare` between them. That gets the place of the first
  /// item of each key, followed by the number of items, and may redirect the sort's output.
  template <class Sort, class Prepare>
  void counting_sort(int count, Sort& sort, Buffer<int>& counters, const Prepare& prepare);
  void send_to_ranks(const Point* points);
  void sort_by_plane(const Point* points);
  void exchange(const Point* from, const Parts& sent, Point* to, const Parts& received);

  Backend& backend_;
  Communicator ranks_;
  Layout layout_;
  SplineGrid grid_;
  bool is_staged_;
  int most_copies_;
  int bands_;
  ItemLoops loops_{backend_};

  int n_own_ = 0;       ///< the points of `begin`
  int n_received_ = 0;  ///< the points that reach this rank's part of the box
  Parts sent_, received_;
  std::vector<int> first_of_key_;  ///< among the sorted points
  Buffer<int> by_rank_, by_plane_;
  Room<int> places_by_rank_, places_by_plane_;
  /// Points and values go back and forth between these two at each sort and each exchange.
  Room<Point> front_, back_;
};

}  // namespace whorl
