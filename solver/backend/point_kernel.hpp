// Defines the type-erased wrapper of the functor that forms the products in real space.
#pragma once

#include "solver/backend/functor.hpp"

namespace whorl {

/// Wraps a functor that forms the nonlinear products at one point of real space:
///
///   Array<Real, n_products> operator()(int row, int x, Array<Real, n_inputs>)
///
/// This must have no side effects. The functor may also have
/// `Real signal_rate`, with the same arguments, for the CFL condition, which must not be negative.
/// If it has a member `n_scalars`, each passive scalar adds one input, and `flux` gives three more
/// products for it.
class PointKernel : public Functor {
 public:
  /// Points in host memory, whose inputs and products are stored as [field][x][row].
  struct Points {
    static constexpr int most_rows = 32;

    std::span<const int> x, rows;
    void* inputs;
    Index input_stride;
    void* products;
    Index product_stride;
    /// If this is given, the rows are the y of that plane, as in RowPlaces::of_plane.
    std::optional<int> plane{};

    int count() const { return static_cast<int>(x.size() * rows.size()); }
  };
  using Apply = void (*)(const PointKernel&, const Points&);
  using Peak = double (*)(const PointKernel&, const Points&);

  template <class F>
  explicit PointKernel(const F& functor)
      : Functor(functor),
        n_inputs_(F::n_inputs),
        n_products_(F::n_products),
        apply_(vectorised<apply_as<F>>()) {
    if constexpr (requires { &F::signal_rate; }) peak_ = vectorised<peak_as<F>>();
    if constexpr (requires { functor.n_scalars; }) n_scalars_ = functor.n_scalars;
  }

  /// The operands begin with their RowPlaces. `counts` are those of the inputs and of the products.
  template <class Operands>
  PointKernel(const Operands& operands, std::shared_ptr<const Generated> type, Array<int, 2> counts,
              Apply on_host, Peak peak_on_host)
      : Functor(operands, std::move(type)),
        n_inputs_(counts[0]),
        n_products_(counts[1]),
        apply_(on_host),
        peak_(peak_on_host) {
    static_assert(offsetof(Operands, rows) + offsetof(RowPlaces, first_plane) == 0);
  }
  /// Tells such a kernel the z of the first plane of its rows.
  void move_to(int first_plane) {
    std::memcpy(writable_bytes(), &first_plane, sizeof(first_plane));
  }

  int n_inputs() const { return n_inputs_ + n_scalars_; }
  int n_products() const { return n_products_ + 3 * n_scalars_; }
  int n_scalars() const { return n_scalars_; }
  bool has_signal_rate() const { return peak_ != nullptr; }

  void apply(const Points& points) const { apply_(*this, points); }
  /// Returns the largest signal rate. It overwrites the first product.
  double peak(const Points& points) const { return peak_(*this, points); }

 private:
  template <class F, class Real = typename F::Real>
  static void apply_as(const PointKernel& self, const Points& points) {
    const F functor = self.as<F>();
    const Arrays<const Real> inputs{static_cast<const Real*>(points.inputs), points.input_stride};
    const Arrays<Real> products{static_cast<Real*>(points.products), points.product_stride};
    const int count = points.count();
    if constexpr (F::n_inputs == 0) {  // only a kernel that samples a field looks at the position
      for (Index i = 0; const int x : points.x) {
        for (const int row : points.rows) products.store(i++, functor(row, x, {}));
      }
    } else {
      WHORL_INDEPENDENT
      for (int i = 0; i < count; ++i) products.store(i, functor(0, 0, point<F>(inputs, i)));
    }
    if constexpr (requires { functor.n_scalars; }) {
      for (int s = 0; s < functor.n_scalars; ++s) {
        const Real* scalar = inputs[F::n_inputs + s];
        const Arrays<Real> fluxes = products.from(F::n_products + 3 * s);
        WHORL_INDEPENDENT
        for (int i = 0; i < count; ++i) {
          fluxes.store(i, F::flux(point<F>(inputs, i), scalar[i]));
        }
      }
    }
  }

  /// A compiler does not vectorise a running maximum of reals, so the rates are stored and then
  /// folded in half until one is left.
  template <class F, class Real = typename F::Real>
  static double peak_as(const PointKernel& self, const Points& points) {
    const F functor = self.as<F>();
    const Arrays<const Real> inputs{static_cast<const Real*>(points.inputs), points.input_stride};
    Real* const rates = static_cast<Real*>(points.products);
    int count = points.count();
    WHORL_INDEPENDENT
    for (int i = 0; i < count; ++i) rates[i] = functor.signal_rate(0, 0, point<F>(inputs, i));
    for (; count > 1; count -= count / 2) {
      const Real* const upper = rates + (count - count / 2);
      WHORL_INDEPENDENT
      for (int i = 0; i < count / 2; ++i) rates[i] = greater(rates[i], upper[i]);
    }
    return rates[0];
  }

  template <class F, class Real>
  static Array<Real, F::n_inputs> point(Arrays<const Real> inputs, int i) {
    Array<Real, F::n_inputs> values{};
    for (int field = 0; field < F::n_inputs; ++field) values[field] = inputs[field][i];
    return values;
  }

  int n_inputs_, n_products_;
  int n_scalars_ = 0;
  Apply apply_;
  Peak peak_ = nullptr;
};

}  // namespace whorl
