// Defines the three kernels of the textbook solver, which integrates du/dt = P(u x curl u) + nu lap
// u on full arrays. P is the projection onto solenoidal fields.
#pragma once

#include "physics/damping.hpp"
#include "solver/kernels/etdrk4.hpp"
#include "solver/kernels/modes.hpp"
#include "solver/kernels/runge_kutta.hpp"

namespace whorl {

/// Locates a cell in the full output of a 3D real-to-complex transform, [nz][ny][nx / 2 + 1].
struct FullModeMap : ModeMap {
  constexpr Index full_index(Cell cell) const {
    const Index row = static_cast<Index>(cell.plane) * layout.n[1] + cell.row;
    return row * (layout.n[0] / 2 + 1) + cell.column;
  }

  constexpr Vec3<int> full_numbers(Cell cell) const {
    return {cell.column, mode_number(cell.row, layout.n[1]), mode_number(cell.plane, layout.n[2])};
  }

  bool survives(Vec3<int> m) const {
    return layout.mx.contains(m[0]) && layout.my.contains(m[1]) && layout.mz.contains(m[2]) &&
           retains_mode(m);
  }
};

/// Writes the velocity and its curl to `work`. The velocity is copied because a complex-to-real
/// transform destroys its input.
template <class Real>
struct TextbookCurl : FullModeMap {
  Fields<Real> u_hat, work;

  constexpr void operator()(Cell cell) const {
    const Vec3Hat<Real> velocity = u_hat.template load<3>(full_index(cell));
    work.store(full_index(cell), velocity);
    work.from(3).store(full_index(cell),
                       curl(make_mode<Real>(full_numbers(cell), k_unit), velocity));
  }
};

template <class Real>
struct TextbookCross {
  Layout layout;
  Arrays<Real> points;

  constexpr void operator()(Cell cell) const {
    const Index row = static_cast<Index>(cell.plane) * layout.n[1] + cell.row;
    const Index i = row * layout.n[0] + cell.column;
    points.store(i, cross(points.template load<3>(i), points.from(3).template load<3>(i)));
  }
};

template <class Real, class StageType>
struct TextbookUpdate : FullModeMap {
  Damping damping;
  Fields<Real> work;
  Registers<Real> registers;
  StageType stage;
  double dt;
  Real scale;

  void operator()(Cell cell) const { advance(stage, cell); }

 private:
  Mode<Real> mode_at(Cell cell) const { return make_mode<Real>(full_numbers(cell), k_unit); }

  Vec3Hat<Real> slope(Cell cell, const Vec3Hat<Real>& product_hat) const {
    const Real mask = survives(full_numbers(cell)) && mode_at(cell).k2 > 0 ? scale : 0;
    return solenoidal(mode_at(cell), mask * product_hat);
  }

  void advance(const Stage& rk, Cell cell) const {
    const Vec3Hat<Real> product_hat = work.template load<3>(full_index(cell));
    const StageAtMode<Real, 3> here{rk, registers, full_index(cell)};
    const double rate = damping.rate(mode_at(cell).k2);
    registers.result.store(here.index,
                           here.advance(dt, slope(cell, product_hat), {{rate, rate, rate}},
                                        [](const Vec3Hat<Real>& result) { return result; }));
  }

  void advance(const EtdStage& etd, Cell cell) const {
    const Vec3Hat<Real> product_hat = work.template load<3>(full_index(cell));
    EtdStageAtMode<Real, 3> here{etd, registers, full_index(cell)};
    here.advance(0, 3, etd_factors(damping.rate(mode_at(cell).k2) * dt), dt,
                 slope(cell, product_hat));
    here.store();
    registers.result.store(here.index, here.result);
  }
};

}  // namespace whorl
