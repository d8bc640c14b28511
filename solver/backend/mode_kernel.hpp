// Defines the type-erased wrapper of the functor that a SpectralUpdate calls for each mode, between
// its forward and inverse z transforms.
#pragma once

#include "solver/backend/functor.hpp"
#include "solver/backend/lanes.hpp"

namespace whorl {

/// Equally spaced dense arrays of complex numbers, in either precision.
struct DenseFields {
  void* data;
  Index stride;  ///< elements from one field to the next
};

template <class Real>
DenseFields dense_fields(Fields<Real> fields) {
  return {fields.data, fields.stride};
}

/// Wraps a functor with `Hats<n_inputs> operator()(Cell, Hats<n_products>, Sums&)`, which takes the
/// products of one mode (or of Lanes of modes) and returns the next stage's inputs. It is called
/// once for each mode of its layout. The inputs are used only if its member `goes_on` is set, which
/// means that another stage follows.
class ModeKernel : public Functor {
 public:
  template <class F>
  explicit ModeKernel(const F& functor)
      : Functor(functor),
        n_products_(F::n_products),
        n_inputs_(functor.goes_on ? F::n_inputs : 0),
        n_sums_(F::Sums::size()),
        visit_(Hot<visit_as<F>>::best()) {}

  int n_products() const { return n_products_; }
  int n_inputs() const { return n_inputs_; }
  int n_sums() const { return n_sums_; }

  /// Updates the modes of a tile in place on the CPU, and adds to `sums`. `fields` has one tile of
  /// whole lines along z for each field.
  void visit(Tile tile, DenseFields fields, double* sums) const {
    visit_(*this, tile, fields, sums);
  }

 private:
  template <class F, class Real = typename F::Real>
  static void visit_as(const ModeKernel& self, Tile tile, DenseFields dense, double* sums) {
    const F functor = self.as<F>();
    const Fields<Real> fields{static_cast<Complex<Real>*>(dense.data), dense.stride};
    const Band mz = functor.layout.mz;
    constexpr int ahead = 4;
    constexpr int n_lanes = Lanes<Real>::n_lanes;
    Array<Lanes<double>, F::Sums::size()> total{};
    for (int plane = 0; plane < mz.size(); ++plane) {
      const int i = mz.mode(plane) + (mz.mode(plane) < 0 ? tile.length : 0);
      for (int line = 0; line < tile.count; line += n_lanes) {
        const Cell cell{tile.first.column + line, tile.first.row, plane};
        const Index place = line * tile.distance + i;
        const int count = std::min(n_lanes, tile.count - line);
        if (plane + ahead < mz.size()) functor.prefetch({cell.column, cell.row, plane + ahead});
        if (count == n_lanes && functor.suits_lanes(cell, n_lanes)) {
          visit_lanes(functor, cell, {fields.data + place, fields.stride}, tile.distance, total);
        } else {
          visit_singly<F>(self, cell, count, {fields.data + place, fields.stride}, tile.distance,
                          sums);
        }
      }
    }
    for (int field = 0; field < self.n_inputs(); ++field) {
      for (int line = 0; line < tile.count; ++line) {
        std::fill_n(fields[field] + line * tile.distance + mz.count, tile.length - mz.size(),
                    Complex<Real>{});
      }
    }
    for (int i = 0; i < total.size(); ++i) sums[i] += total[i].sum();
  }

  /// Updates four neighbouring modes at once. The products of lanes that are not retained are
  /// zeroed first: the state is zero there, and without products it stays zero.
  template <class F, class Sums, class Real = typename F::Real>
  static void visit_lanes(const F& functor, Cell cell, Fields<Real> fields, Index step,
                          Sums& sums) {
    for (int lane = Lanes<Real>::n_lanes - 1;
         lane > 0 && !functor.retains({cell.column + lane, cell.row, cell.plane}); --lane) {
      fields.store(lane * step, Array<Complex<Real>, F::n_products>{});
    }
    const auto products = Lanes<Real>::template load<F::n_products>(fields, 0, step);
    Lanes<Real>::store(fields, 0, step, functor(cell, products, sums));
  }

  template <class F, class Real = typename F::Real>
  [[gnu::noinline]] static void visit_singly(const ModeKernel& self, Cell cell, int count,
                                             Fields<Real> fields, Index step, double* sums) {
    const F functor = self.as<F>();
    typename F::Sums total{};
    for (int lane = 0; lane < count; ++lane, ++cell.column) {
      const auto products = fields.template load<F::n_products>(lane * step);
      fields.store(lane * step, functor(cell, products, total));
    }
    for (int i = 0; i < total.size(); ++i) sums[i] += total[i];
  }

  int n_products_, n_inputs_, n_sums_;
  void (*visit_)(const ModeKernel&, Tile, DenseFields, double*);
};

}  // namespace whorl
