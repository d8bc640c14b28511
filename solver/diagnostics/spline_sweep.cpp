// Divides the modes by those of the spline, and transforms them along z, y and x.
#include "solver/diagnostics/spline_sweep.hpp"

#include <cmath>

#include "solver/model/model.hpp"
#include "solver/transform/pipelined_transpose.hpp"

namespace whorl {
namespace {

/// Returns the discrete Fourier transform of a spline's values at the grid points, for a wave that
/// advances by `angle` from one point to the next.
template <int Width>
double spline_transform(double angle) {
  double sum = 0;
  for (int offset = 1 - Width / 2; const double weight : spline_weights<Width>(0)) {
    sum += weight * std::cos(angle * offset++);
  }
  return sum;
}

/// The coefficients of a linear spline are the field's own values.
double spline_transform(int width, double angle) {
  if (width == 2) return 1;
  return width == 4 ? spline_transform<4>(angle) : spline_transform<6>(angle);
}

/// The CPU's loop over one row of cells. The compiler vectorises each run of modes.
template <class Real>
struct DivideRow : DivideBySpline<Real> {
  Complex<Real>* result;

  void operator()(Cell end) const {
    this->for_each_run({0, end.row, end.plane}, end.column, end.column, [&](Cell cell, int length) {
      const Vec3<int> m = this->numbers(cell);
      const Complex<Real>* const from = this->field + this->index(cell);
      Complex<Real>* const to = result + this->index(cell);
      WHORL_INDEPENDENT
      for (int i = 0; i < length; ++i) {
        const Complex<Real> value = this->divided({m[0] + i, m[1], m[2]}, {from[i].re, from[i].im});
        to[i].re = value.re;
        to[i].im = value.im;
      }
    });
  }
};

}  // namespace

template <class Real>
SplineSweep<Real>::SplineSweep(Workspace<Real>& workspace, LoopCache& mode_loops)
    : workspace_(workspace), mode_loops_(mode_loops) {
  Backend& backend = workspace.backend;
  inverse_z_ =
      backend.inverse_pass(workspace.z_shape(layout_), z_load(divide({workspace.slots()[0]}, 4)),
                           {workspace.slot_bytes(0, 1), workspace.slot_bytes(1, 1)});
  inverse_y_ =
      backend.inverse_pass(workspace.y_shape(layout_, n_fields), Load(workspace.y_map(layout_, 0)),
                           {workspace.y_map_bytes(n_fields), workspace.chunk_in.bytes()});
  const Load x_load(workspace.x_map(layout_, Chunk::inputs, n_fields));
  inverse_x_ =
      backend.real_pass({precision_of<Real>, layout_.n[0], layout_.chunk_rows(), n_fields, x_load},
                        {workspace.x_map_bytes(Chunk::inputs), chunk_.bytes()});
  workspace.clear();
}

template <class Real>
DivideBySpline<Real> SplineSweep<Real>::divide(const Source& source, int width) {
  const Index stride = std::ranges::max(layout_.n) / 2 + 1 + layout_.pitch;  // with the padding
  const auto [table, is_new] = factors_.try_emplace(width, workspace_.backend, 3 * stride);
  for (int axis = 0; is_new && axis < 3; ++axis) {
    std::vector<Real> factors;
    for (int m = 0; m <= layout_.cut[axis]; ++m) {
      const double angle = 2 * pi * m / layout_.n[axis];
      factors.push_back(static_cast<Real>(1 / spline_transform(width, angle)));
    }
    table->second.upload(factors, axis * stride);
  }
  return {
      {workspace_.modes.map(), source.modes, 1}, source.multiplier, {table->second.data(), stride}};
}

template <class Real>
Load SplineSweep<Real>::z_load(const DivideBySpline<Real>& division) const {
  if (!workspace_.backend.is_host()) return Load(division);
  return load_field(workspace_.modes.map(), workspace_.slots()[0], GridShift<Real>{});
}

template <class Real>
void SplineSweep<Real>::run(const Sources& sources, std::span<Interpolator* const> interpolators) {
  for (int field = 0; field < n_fields; ++field) {
    const DivideBySpline<Real> division = divide(sources(field), interpolators.front()->width());
    if (workspace_.backend.is_host()) {
      mode_loops_.run(LoopKernel::for_whole_rows(DivideRow<Real>{division, workspace_.slots()[0]}));
    }
    inverse_z_->run(z_load(division), workspace_.slots()[field + 1]);
  }

  PipelinedTranspose<Real> zy_transpose(workspace_, layout_, n_fields, 0);
  for (int chunk = 0; chunk < layout_.chunks(); ++chunk) {
    zy_transpose.enter(chunk);
    if (const Range z = layout_.planes(chunk); z.count > 0) {
      inverse_y_->run(Load(workspace_.y_map(layout_, chunk)), workspace_.chunk_in.data());
      workspace_.transpose.wait(workspace_.start_among_q(Chunk::inputs, yx_plan_));
      inverse_x_->run(chunk_.data());
      const SplineChunk<Real> planes{layout_, chunk_.data(), z};
      for (auto* interpolator : interpolators) interpolator->add(planes);
    }
    zy_transpose.leave(chunk);
  }
}

template class SplineSweep<float>;
template class SplineSweep<double>;

}  // namespace whorl
