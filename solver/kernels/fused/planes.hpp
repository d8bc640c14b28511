// Does one task of a PlaneSchedule, with the tiles of the separate kernels along y and x. A plane's
// buffer is [y][field][column], and its products overwrite its inputs.
#pragma once

#include "solver/kernels/fused/plane_schedule.hpp"
#include "solver/kernels/fused/product.hpp"
#include "solver/kernels/fused/strided.hpp"

namespace whorl::fused {

/// The load or the store of the x transforms in a plane's buffer. Its lines are numbered as
/// [y][field] with `Used` fields, while the buffer has `Stored` of them.
template <class Real, int Used, int Stored>
struct PlaneRows {
  Layout layout;
  Complex<Real>* buffer;

  /// As in XMap, the mode mx = 0 is made real, and the padding is filled with zeros.
  Complex<Real> load(Line line, int mx) const {
    const Complex<Real> value =
        load_if<Caching::coherent>(mx <= layout.cut[0], [&] { return address(line, mx); });
    return {value.re, mx == 0 ? 0 : value.im};
  }
  void store(Line line, int mx, Complex<Real> value) const {
    *global(address(line, mx)) = mx <= layout.cut[0] ? value : Complex<Real>{};
  }

 private:
  Complex<Real>* address(Line line, int mx) const {
    const unsigned row = line.row;
    return buffer + (row / Used * Stored + row % Used) * layout.pitch + mx;
  }
};

/// A YMap whose elements are used only once, and so should not push the planes out of the cache.
template <class Map>
struct Streamed : Map {
  auto load(Line line, int i) const {
    const int my = mode_number(i, this->layout.n[1]);
    return load_if<Caching::streaming>(this->holds(line, my),
                                       [&] { return this->address(line, my); });
  }
  template <class Value>
  void store(Line line, int i, Value value) const {
    const int my = mode_number(i, this->layout.n[1]);
    if (this->holds(line, my)) store_streaming(this->address(line, my), value);
  }
};

/// `Map` is a WithScalars. Both tilings have the same number of threads, and no cluster.
template <Tiling AlongY, Tiling AlongX, class Map, class Block>
struct PlaneTile {
  using Real = typename Map::Real;
  static constexpr int n_fields = greater(Map::n_inputs, Map::n_products);
  static_assert(AlongY.threads == AlongX.threads && AlongY.cluster == 1);

  const Complex<Real>* y_roots;
  const Complex<Real>* x_roots;
  Complex<Real>* ring;
  PlaneSchedule schedule;

  /// `load` and `store` are YMaps. If `has_signal_rate`, this raises `peak` as an XTile does.
  template <class YMap>
  void run(PlaneSchedule::Task task, YMap load, Map map, YMap store, bool has_signal_rate,
           Real& peak) const {
    const Layout layout = load.layout;
    const Index row_size = Index{n_fields} * layout.pitch;
    Complex<Real>* const buffer = ring + row_size * layout.n[1] * (task.plane % schedule.ring);
    const auto along_y = [&](unsigned fields) {
      return StridedTile<AlongY, Real, Block>{
          {y_roots}, static_cast<unsigned>(layout.pitch),          fields,
          1,         static_cast<unsigned>(layout.used_columns()), static_cast<unsigned>(task.tile),
          row_size};
    };
    load.first_plane += task.plane;
    store.first_plane += task.plane;
    if constexpr (requires { map.map.rows; }) map.map.rows = map.map.rows.of_plane(task.plane);

    if (task.part == PlaneSchedule::inverse_y) {
      along_y(Map::n_inputs).inverse_pass(Streamed<YMap>{load}, buffer);
    } else if (task.part == PlaneSchedule::product) {
      XTile<AlongX, Map, Block>{{x_roots}, layout.n[1], task.tile}.real_space_product(
          PlaneRows<Real, Map::n_inputs, n_fields>{layout, buffer}, map,
          PlaneRows<Real, Map::n_products, n_fields>{layout, buffer}, has_signal_rate, peak);
    } else {
      along_y(Map::n_products).forward_pass(buffer, Streamed<YMap>{store});
    }
  }
};

}  // namespace whorl::fused
