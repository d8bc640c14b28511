// Defines the binned reductions over a chunk of real space: extremes, moments, PDFs, plane averages
// and structure functions. Each works on the chunk's first field, or on its first two.
#pragma once

#include "solver/kernels/binned.hpp"
#include "solver/kernels/real_space_kernels.hpp"

namespace whorl {

/// A formula may have no value at some points, and its reductions leave those out.
constexpr bool has_value(double f) { return f * 0 == 0; }

/// The base of reductions in which a few cells, called lanes, share each row. The lanes are the
/// loop's columns, and lane c takes the points x = c, c + lanes, c + 2 lanes, ...
template <class Real>
struct AlongRows : RealChunk<Real> {
  int lanes;
  int first_bin;

  /// Combines `term(x, value)` over the cell's points, for the bin `first_bin + offset`.
  template <class Item, class Term>
  constexpr Item gather(Cell cell, int offset, const Term& term) const {
    if (!this->holds(cell)) return {};
    Item item{first_bin + offset};
    for (double& value : item.values) value = Item::Rule::neutral;
    for (int x = cell.column; x < this->layout.n[0]; x += lanes) {
      const auto part = term(x, at(x, cell));
      for (int i = 0; i < Item::size; ++i) {
        item.values[i] = Item::Rule::combine(item.values[i], part[i]);
      }
    }
    return item;
  }

  constexpr double at(int x, Cell cell, int field = 0) const {
    return this->fields.at(field, this->index(x, cell.row));
  }
};

/// Finds the maxima of -f and of f, which give the field's minimum and maximum.
template <class Real>
struct Extremes : AlongRows<Real> {
  constexpr auto operator()(Cell cell) const {
    return this->template gather<Binned<2, Largest>>(cell, 0, [](int /*x*/, double f) {
      constexpr double lowest = Largest::neutral;
      return has_value(f) ? Array<double, 2>{-f, f} : Array<double, 2>{lowest, lowest};
    });
  }
};

/// Sums the first four powers of f - `centre`, and counts the points.
template <class Real>
struct Moments : AlongRows<Real> {
  double centre;

  constexpr auto operator()(Cell cell) const {
    return this->template gather<Binned<5>>(cell, 0, [&](int /*x*/, double f) {
      const double d = f - centre;
      return has_value(f) ? Array<double, 5>{d, d * d, d * d * d, d * d * d * d, 1}
                          : Array<double, 5>{};
    });
  }
};

/// Equal bins from `least` to `most`. Each holds its lower edge, and the last also its upper one.
struct EqualBins {
  int count;
  double least, most;
  double bins_per_unit;

  constexpr bool contains(double f) const { return least <= f && f <= most; }
  constexpr int of(double f) const {
    const double place = (f - least) * bins_per_unit;
    return place > 0 ? static_cast<int>(lesser(place, count - 1.0)) : 0;
  }
};

/// Counts the points in each bin of a histogram. Its loop must have a column for every x.
template <class Real>
struct PdfBins : AlongRows<Real> {
  EqualBins bins;

  constexpr Binned<1, Count> operator()(Cell cell) const {
    if (!this->holds(cell)) return {};
    return {this->first_bin + bins.of(this->at(cell.column, cell)), {1}};
  }
};

/// Sums d, d^2 and d e in one bin for each z plane. Here d is the field's departure from its
/// plane's value in `centres`, and e is the next field's departure from `next_centres`.
template <class Real>
struct PlaneSums : AlongRows<Real> {
  const double *centres, *next_centres;

  constexpr Binned<3> operator()(Cell cell) const {
    const int level = this->z.first + this->plane(cell);
    return this->template gather<Binned<3>>(cell, level, [&](int x, double f) {
      const double d = f - centres[level];
      return Vec3<double>{d, d * d, d * (this->at(x, cell, 1) - next_centres[level])};
    });
  }
};

inline constexpr int lowest_order = 2, n_orders = 7;

/// Sums the powers 2 to 8 of the increment f(x + r) - f(x), followed by the same powers of its
/// magnitude. Each separation r has one plane of the loop and one bin.
template <class Real>
struct Increments : AlongRows<Real> {
  const int* separations;

  auto operator()(Cell cell) const {
    const int length = this->layout.n[0];
    const int separation = separations[cell.plane];
    return this->template gather<Binned<2 * n_orders>>(cell, cell.plane, [&](int x, double f) {
      const int ahead = x + separation;
      const double increment = this->at(ahead < length ? ahead : ahead - length, cell) - f;
      Array<double, 2 * n_orders> powers{};
      double product = increment;
      for (int i = 0; i < n_orders; ++i) {
        product *= increment;
        powers[i] = product;
        powers[n_orders + i] = fabs(product);
      }
      return powers;
    });
  }
};

}  // namespace whorl
