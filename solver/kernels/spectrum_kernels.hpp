// Defines the kernels that sum over the modes of each wavenumber shell, for spectra, and the kernel
// that evaluates a field at a point.
#pragma once

#include "solver/kernels/binned.hpp"
#include "solver/kernels/force_kernels.hpp"
#include "solver/kernels/mean_kernels.hpp"

namespace whorl {

template <class Set, class Real>
struct SumMeansByShell : SumMeans<Set, Real> {
  Shells shells;

  auto operator()(Cell cell) const {
    using Item = Binned<SumMeans<Set, Real>::n_sums>;
    if (!this->retains(cell)) return Item{};
    return Item{shells.of(sqrt(this->template mode<double>(cell).k2)),
                SumMeans<Set, Real>::operator()(cell)};
  }
};

/// Bins a field's energy and the number of modes by the magnitude of the wavevector's components
/// along `axes`.
template <class Real>
struct EnergyByShell : ModeMap {
  Shells shells;
  Vec3<double> axes;  ///< 1 for an axis that counts, and 0 for one that does not
  FieldView<Real> field;

  Binned<2> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const Vec3<double> k = mode<double>(cell).k;
    const Vec3<double> part{axes[0] * k[0], axes[1] * k[1], axes[2] * k[2]};
    const Vec3Hat<double> value = field.load(index(cell));
    return {shells.of(sqrt(dot(part, part))),
            {weight(cell) * inner(value, value) / 2, weight(cell)}};
  }
};

/// Bins by shell the rates at which advection changes a field's energy and, for a vector, its
/// enstrophy and helicity.
template <class Advected, class Real>
struct TransferByShell : ModeMap {
  Shells shells;
  Fields<Real> field, products;

  Binned<3> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const Mode<Real> k = mode<Real>(cell);
    const auto value = field.template load<Advected::n_components>(index(cell));
    const auto slope =
        Advected::nonlinear(k, products.template load<Advected::n_products>(index(cell)));
    // NOLINTNEXTLINE(misc-const-correctness): it changes for a vector
    Array<double, 3> gains{inner(value, slope), k.k2 * inner(value, slope), 0};
    if constexpr (Advected::n_components == 3) gains[2] = 2 * inner(curl(k, value), slope);
    return {shells.of(sqrt(k.k2)), weight(cell) * gains};
  }
};

/// Sums a field's Fourier series at one point.
template <class Real>
struct Interpolate : ModeMap {
  FieldView<Real> field;
  Vec3<double> point;

  Vec3<double> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const double phase = dot(mode<double>(cell).k, point);
    const Vec3Hat<double> terms = Complex<double>{cos(phase), sin(phase)} * field.load(index(cell));
    return weight(cell) * Vec3<double>{terms[0].re, terms[1].re, terms[2].re};
  }
};

}  // namespace whorl
