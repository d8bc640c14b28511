// Defines the kernels of the diagnostics that a deck asks for: histograms, conditional means,
// profiles along any axis, and transfers between shells.
#pragma once

#include "physics/forces.hpp"
#include "solver/kernels/statistics_kernels.hpp"

namespace whorl {

// The loops of the next three have a cell for every point of a chunk.

/// Counts the points in each pair of bins of two fields, which may be the same one. One further bin
/// counts the points that are outside.
template <class Real>
struct CountPairs : RealChunk<Real> {
  int second_field;
  EqualBins first, second;

  constexpr Binned<1, Count> operator()(Cell cell) const {
    if (!this->holds(cell)) return {};
    const double f = this->fields.at(0, this->index(cell.column, cell.row));
    const double g = this->fields.at(second_field, this->index(cell.column, cell.row));
    if (!has_value(f) || !has_value(g)) return {};
    if (!first.contains(f) || !second.contains(g)) return {first.count * second.count, {1}};
    return {first.of(f) * second.count + second.of(g), {1}};
  }
};

/// Sums the first field, and counts the points, in each bin of the second. One further bin takes
/// the points that are outside.
template <class Real>
struct SumByCondition : RealChunk<Real> {
  EqualBins bins;

  constexpr Binned<2> operator()(Cell cell) const {
    if (!this->holds(cell)) return {};
    const double f = this->fields.at(0, this->index(cell.column, cell.row));
    const double given = this->fields.at(1, this->index(cell.column, cell.row));
    if (!has_value(f) || !has_value(given)) return {};
    return {bins.contains(given) ? bins.of(given) : bins.count, {f, 1}};
  }
};

/// Sums d and d^2, and counts the points, on each plane across an axis. Here d is the field's
/// departure from its plane's value in `centres`.
template <class Real>
struct SumByPlane : RealChunk<Real> {
  int axis;
  const double* centres;

  constexpr Binned<3> operator()(Cell cell) const {
    if (!this->holds(cell)) return {};
    const double f = this->fields.at(0, this->index(cell.column, cell.row));
    if (!has_value(f)) return {};
    const Vec3<int> at = this->indices(cell);
    const int level = axis == 0 ? at[0] : axis == 1 ? at[1] : at[2];
    const double d = f - centres[level];
    return {level, {d, d * d, 1}};
  }
};

/// Shell s has the modes with edges[s] <= |k| < edges[s + 1].
struct ShellEdges {
  const double* edges;
  int shells;

  /// Returns `no_bin` for a mode that is in no shell.
  constexpr int of(double k2) const {
    int below = -1;  // the last edge that is known not to exceed |k|
    for (int above = shells + 1; above - below > 1;) {
      const int middle = (below + above) / 2;
      (Interval{edges[middle]}.contains(k2) ? below : above) = middle;
    }
    return below >= 0 && below < shells ? below : no_bin;
  }
};

template <class Real>
struct KeepShell : ModeMap {
  ShellEdges edges;
  int shell;
  Fields<Real> field, result;

  constexpr void operator()(Cell cell) const {
    if (!retains(cell)) return;
    const bool is_kept = edges.of(mode<double>(cell).k2) == shell;
    result.at(0, index(cell)) = is_kept ? field.at(0, index(cell)) : Complex<Real>{};
  }
};

template <class Real>
struct TakeDivergence : ModeMap {
  Fields<Real> field, result;

  constexpr void operator()(Cell cell) const {
    if (!retains(cell)) return;
    result.at(0, index(cell)) = divergence(mode<Real>(cell), field.template load<3>(index(cell)));
  }
};

/// Bins by shell the rate at which one component gains energy from the advection of another field.
template <class Advected, class Real>
struct GainByShell : ModeMap {
  ShellEdges edges;
  Fields<Real> field, products;

  Binned<1> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const int shell = edges.of(mode<double>(cell).k2);
    if (shell == no_bin) return {};
    const auto slope = Advected::nonlinear(
        mode<Real>(cell), products.template load<Advected::n_products>(index(cell)));
    return {shell, {weight(cell) * inner(field.template load<1>(index(cell)), slope)}};
  }
};

}  // namespace whorl
